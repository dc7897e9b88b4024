"""Every test gets its own home, cache and project, and never sees the caller's Claude Code."""

import io
import json
import os
import subprocess
import sys
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from pathfinder.cli import main
from pathfinder.tools.table import Call, invoke
from tests.rig.host import CLAUDE, LAUNCHER, LIBRARIES, Host, scratch_cache
from tests.rig.outside import Outside
from tests.rig.site import Site

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_FOREIGN = ("ANTHROPIC_", "CLAUDE", "PATHFINDER_", "XDG_", "GIT_", "TMUX", "ZELLIJ", "DEEP_WORK_", "SSH_")


def pytest_sessionstart(session):
    """Build the launcher's libraries before any test hides the user's pip settings."""
    if not hasattr(session.config, "workerinput"):
        env = {**os.environ, "PATHFINDER_CACHE": str(LIBRARIES.parent)}
        env["PATHFINDER_PYTHON"] = os.path.realpath(sys.executable)
        subprocess.run([LAUNCHER, "--version"], env=env, check=True, stdout=subprocess.DEVNULL)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(_FOREIGN) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("PATHFINDER_SERVICES", "off")
    monkeypatch.setenv("PATHFINDER_CACHE", str(scratch_cache(folder / "cache")))
    monkeypatch.setenv("PATHFINDER_CLAUDE", str(folder / "no-claude"))
    (folder / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.org\n[init]\ndefaultBranch = main\n"
    )
    return folder


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = tmp_path / "my 프로젝트"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(project, capsys, monkeypatch):
    """Runs the command line in this process."""

    def run(*arguments, stdin=""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        capsys.readouterr()
        code = main.run([str(argument) for argument in arguments])
        result = Result(code, *capsys.readouterr())
        assert "hit a bug" not in result.out + result.err, _last_error()
        return result

    return run


def _last_error():
    with open(os.path.join(os.environ["PATHFINDER_CACHE"], "last-error.log"), encoding="utf-8") as log:
        return log.read()


@pytest.fixture
def call(project):
    """Calls a tool as the model would. A refusal is raised."""
    return lambda tool, /, **arguments: json.loads(json.dumps(invoke(tool, Call(project), arguments)))


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("PATHFINDER_ALLOW_HOSTS", "127.0.0.1")
    with Site() as server:
        yield server


@pytest.fixture
def outside(site, home, monkeypatch):
    """Turns the outside services on, and points them and every public name at loopback."""
    return Outside(site, home, monkeypatch)


@pytest.fixture
def host(project, home):
    if not CLAUDE.exists():
        missing = "Claude Code is not in .tools/host: `make test` installs it where npm is available"
        pytest.fail(missing) if os.environ.get("CI") else pytest.skip(missing)
    return Host(project, home, home / "cache")
