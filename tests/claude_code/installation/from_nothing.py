"""The trials that from_nothing.sh runs. Each starts with an empty home and an empty cache."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from pathfinder.core import bundle
from tests.branches.probes import Sockets
from tests.rig.host import CLAUDE, ROOT
from tests.rig.model import ours, tool
from tests.rig.researcher import WORKER_LANE, Researcher, holes, publish

PYTHON = os.path.realpath(sys.executable)
FIRST_RELEASE = "15705e7"
# Read at import, before the `home` fixture hides them.
NETWORK = {
    name: value
    for name, value in os.environ.items()
    if name.startswith(("PIP_", "UV_", "SSL_CERT_", "REQUESTS_CA_")) or name.lower().endswith("_proxy")
} | {"no_proxy": "127.0.0.1"}


class Newcomer:
    """Someone at a terminal, with Python, git and the pinned host, and nothing of Pathfinder's yet."""

    def __init__(self, host, sockets):
        self.host, self.home = host, host.home
        self.path = [self.home / ".local" / "bin", self.home / "venv" / "bin", "/usr/bin", "/bin"]
        self.path.append(os.path.dirname(PYTHON))
        self.variables = {
            **NETWORK,
            **sockets.variables,
            "SHELL": "/bin/sh",
            "LANG": "C",
            "PATHFINDER_CACHE": "",
        }

    @property
    def env(self):
        return {"PATH": os.pathsep.join(map(str, self.path)), **self.variables}

    def run(self, *command, script=(), lanes=None, **env):
        done = self.host.execute(command, script, lanes=lanes, env=self.env | env, timeout=900)
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    def start(self, *command):
        env = {name: value for name, value in (self.host.env() | self.env).items() if value}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen(command, env=env, text=True, start_new_session=True, **pipes)


@pytest.fixture
def user(host, project):
    (project / "wal.md").write_text("# WAL\n\nIn WAL mode there can be only one writer at a time.\n")
    (project / "shop.py").write_text("def total(prices):\n    return sum(prices)\n")
    (project / "yaml.py").write_text("raise SystemExit('the project was imported')\n")
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "Start"]):
        subprocess.run(["git", *step], check=True)
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        sockets = Sockets(Path(name), host.home)
        yield Newcomer(host, sockets)
        sockets.close()


@pytest.fixture
def clone(tmp_path):
    folder = tmp_path / "my clones" / "길잡이"
    subprocess.run(["git", "clone", "-q", ROOT, folder], check=True)
    return folder


class GitOverHttp(BaseHTTPRequestHandler):
    """Claude Code takes no file:// address for a marketplace."""

    def do_GET(self):
        path, _, query = self.path.partition("?")
        env = os.environ | {
            "GIT_PROJECT_ROOT": str(self.server.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = subprocess.run(["git", "http-backend"], input=body, env=env, capture_output=True).stdout
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + reply)

    do_POST = do_GET


def from_clone(user, clone):
    user.run("make", "-C", clone, "install")


def from_wheel(user, clone):
    user.run(sys.executable, "-m", "build", "--outdir", user.home / "dist", clone)
    with_pip(user, *user.home.glob("dist/*.whl"))
    shutil.rmtree(clone)


def from_git_address(user, clone):
    plain = shutil.move(clone, user.home / "clone")
    with_pip(user, f"git+file://{plain}")
    shutil.rmtree(plain)


def with_pip(user, what):
    user.run(PYTHON, "-m", "venv", user.home / "venv")
    user.run("pip", "install", "--quiet", "--no-compile", what)
    user.run("pathfinder", "install")


def from_marketplace(user, clone):
    user.run("git", "clone", "-q", "--bare", clone, user.home / "served" / "pathfinder.git")
    with ThreadingHTTPServer(("127.0.0.1", 0), GitOverHttp) as server:
        server.folder = user.home / "served"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        user.run(
            CLAUDE, "plugin", "marketplace", "add", f"http://127.0.0.1:{server.server_port}/pathfinder.git"
        )
        user.run(CLAUDE, "plugin", "install", "pathfinder@pathfinder")
        server.shutdown()
    # The libraries are not there yet: this first tool call must wait for them, and then work.
    assert "session" in start_research(user, "What is asked before anything else?")
    user.run(user.home / ".claude/plugins/marketplaces/pathfinder/pathfinder", "install")
    [marketplace] = user.run(CLAUDE, "plugin", "marketplace", "list", "--json").json
    assert marketplace["source"] == "git"


def converse(user, prompt, script):
    done = user.run(CLAUDE, "-p", "--output-format", "stream-json", "--verbose", "--", prompt, script=script)
    assert done.denials == []
    return done.main[-1].answers[0]


def start_research(user, question):
    load = tool("ToolSearch", query="select:mcp__plugin_pathfinder_pathfinder__start")
    return converse(user, f"/dr {question}", [load, ours("start", question=question, new=True), "Started."])


@pytest.mark.parametrize("install", [from_clone, from_wheel, from_git_address, from_marketplace])
def test_install_do_each_job_and_uninstall(install, user, clone, project, site):
    install(user, clone)
    assert user.run("pathfinder", "doctor", "--json").json["ok"]

    def report(done):
        return (project / ".research" / "sessions" / done.json["session"] / "report.md").read_text()

    quoted = user.run(
        "pathfinder-research", "How many writers?", "--sources", "wal.md", "--no-model", "--json"
    )
    assert "only one writer at a time" in report(quoted)
    lanes = {WORKER_LANE: Researcher(publish(site))}
    judged = user.run("pathfinder", "run", "Does Heron wait?", "--iterations", "2", "--json", lanes=lanes)
    assert judged.json["status"] == "completed"
    assert "never wait for the disk" in report(judged)
    assert "session" in start_research(user, "Is the sky blue?")

    (project / "note.md").write_text("WAL mode allows one writer at a time.\n")
    checked = user.run("pathfinder", "verify", "note.md", "--sources", "wal.md", "--no-model", "--json")
    assert "only one writer" in checked.json["statements"][0]["passages"][0]["text"]

    script = [
        tool("Skill", skill="pathfinder:deep-research", args="sum the prices"),
        tool("Read", file_path=str(project / "missing.py")),
        tool("ToolSearch", query="select:mcp__plugin_pathfinder_pathfinder__code_start"),
        ours("code_start", task="sum the prices"),
        "Started.",
    ]
    assert converse(user, "/deep-research sum the prices", script)["action"] == "research"
    assert user.run("pathfinder", "locate", "total prices", "--json").json["files"][0]["path"] == "shop.py"
    assert user.run("pathfinder", "usages", "total", "--json").json["definitions"][0]["path"] == "shop.py"
    assert user.run("pathfinder", "impact", "--json").json["missing"] == []
    user.run("pathfinder", "remember", "Use pnpm, not npm")
    assert "pnpm" in user.run("pathfinder", "lessons").stdout
    assert "missing.py" in (project / "memory" / "gotchas" / "observations.jsonl").read_text()
    assert "clusters" in user.run("pathfinder", "distill", "--json").json
    assert user.run("pathfinder", "branch", "open", "idea", "--mux", "tmux", "--json").json["session"]
    assert "idea" in user.run("pathfinder", "branch", "list").stdout
    user.run("pathfinder", "branch", "remove", "idea")

    data = {path: path.read_bytes() for path in project.rglob("*") if path.is_file()}
    user.run("pathfinder", "uninstall")
    assert "pathfinder" not in user.run(CLAUDE, "plugin", "list", "--json").stdout
    assert user.run(CLAUDE, "plugin", "marketplace", "list", "--json").json == []
    left = [".claude/commands", ".local/share/pathfinder", ".local/bin/pathfinder"]
    assert [name for name in left if os.path.lexists(user.home / name)] == []
    assert data == {path: path.read_bytes() for path in project.rglob("*") if path.is_file()}


@pytest.mark.parametrize("way", ["clone", "marketplace"])
def test_the_first_release_upgrades_and_its_research_goes_on(way, user, clone, site):
    user.run("git", "-C", clone, "checkout", "-q", "-B", "released")
    latest = user.run("git", "-C", clone, "rev-parse", "HEAD").stdout.strip()
    user.run("git", "-C", clone, "reset", "-q", "--hard", FIRST_RELEASE)
    with ThreadingHTTPServer(("127.0.0.1", 0), GitOverHttp) as server:
        server.folder = clone.parent
        clone = clone.rename(clone.with_name("pathfinder.git"))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        if way == "clone":
            user.run(clone / "pathfinder", "install")
        else:
            address = f"http://127.0.0.1:{server.server_port}/pathfinder.git"
            user.run(CLAUDE, "plugin", "marketplace", "add", address)
            user.run(CLAUDE, "plugin", "install", "pathfinder@pathfinder")
            user.run(user.home / ".claude/plugins/marketplaces/pathfinder/pathfinder", "install")
        assert user.run("pathfinder", "--version").stdout == "pathfinder 1.0.0\n"
        researcher = Researcher(publish(site))
        researcher.spawn = lambda step: {"holes": holes(step)}  # that release takes no outline
        lanes = {WORKER_LANE: researcher}
        session = user.run("pathfinder", "run", "Does Heron wait?", "2", "--json", lanes=lanes).json[
            "session"
        ]
        claims = user.run("pathfinder", "status", "--json").json["claims"]

        user.run("git", "-C", clone, "merge", "-q", "--ff-only", latest)
        if way == "marketplace":
            user.run(CLAUDE, "plugin", "marketplace", "update", "pathfinder")
            user.run(CLAUDE, "plugin", "update", "pathfinder@pathfinder")
        user.run("pathfinder", "install")
        server.shutdown()

    plugins = user.run(CLAUDE, "plugin", "list", "--json").json
    [plugin] = [plugin for plugin in plugins if plugin["id"] == "pathfinder@pathfinder"]
    assert plugin["version"] == bundle.version() != "1.0.0"
    checks = user.run("pathfinder", "doctor", "--json").json["checks"]
    assert [check for check in checks if check["status"] != "ok"] == []
    assert (user.home / ".claude" / "commands" / "verify.md").exists()
    assert len(claims) == 2
    assert user.run("pathfinder", "status", "--json").json["claims"] == claims
    status = converse(user, "/research-status", [ours("research_status"), "Shown."])
    assert (status["session"], "steps_due" in status) == (session, True)
    more = user.run("pathfinder", "run", "--resume", "--iterations", "1", "--json", lanes=lanes).json
    assert (more["status"], more["iteration"]) == ("completed", 3)
    user.run("pathfinder", "check")


def test_make_run_writes_a_report_with_no_host(user, clone):
    user.run("make", "-C", clone, "run", PATHFINDER_CLAUDE="no-claude")
    [report] = clone.glob(".research/sessions/*/report.md")
    assert "quot" in report.read_text()
    assert user.run("git", "-C", clone, "status", "--porcelain").stdout == ""


def test_after_a_kill_in_mid_install_eight_launches_at_once_all_work(user, clone):
    libraries = user.home / ".cache" / "pathfinder" / "libraries"
    killed = user.start(clone / "pathfinder", "--version")
    while not any(libraries.glob("building/*/*/*.txt")):
        assert killed.poll() is None
        time.sleep(0.05)
    time.sleep(2)
    killed.send_signal(signal.SIGKILL)  # its installers live on
    killed.wait()
    assert [path.name for path in libraries.iterdir()] == ["building"]

    launches = [user.start(clone / "pathfinder", "call") for _ in range(8)]
    said = [process.communicate()[0] for process in launches]
    assert [process.returncode for process in launches] == [0] * 8, said
    assert "".join(said).count("Installing") == 1
    assert user.run(clone / "pathfinder", "doctor", "--json").json["ok"]


def test_with_no_index_the_failure_is_explained_and_leaves_nothing(user, clone):
    user.variables |= {"PIP_NO_INDEX": "1", "UV_OFFLINE": "1"}
    launch = user.start(clone / "pathfinder", "list")
    said = launch.communicate()[0]
    assert launch.returncode == 1
    assert "access to PyPI" in said
    assert "Traceback" not in said
    assert not any((user.home / ".cache" / "pathfinder" / "libraries").iterdir())


@pytest.mark.skipif("OTHER_PYTHON" not in os.environ, reason="OTHER_PYTHON is not set")
def test_another_python(user, clone):
    user.variables["PATHFINDER_PYTHON"] = os.environ["OTHER_PYTHON"]
    assert user.run(clone / "pathfinder", "doctor", "--json").json["ok"]
    assert "pathfinder run" in user.run(clone / "pathfinder", "run", "--help").stdout
    user.run(clone / "pathfinder", "run", "How many writers?", "--sources", "wal.md", "--no-model")


def test_a_read_only_plugin_keeps_its_bytecode_in_the_cache():
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        folder = Path(name)
        subprocess.run(["git", "clone", "-q", ROOT, folder / "plugin"], check=True)
        subprocess.run(["chmod", "-R", "a+rX,a-w", folder / "plugin"], check=True)
        folder.chmod(0o777)
        done = subprocess.run(
            [folder / "plugin" / "pathfinder", "list", "--json"],
            env=NETWORK | {"HOME": name, "PATH": "/usr/bin:/bin"},
            cwd=folder,
            user="nobody" if os.geteuid() == 0 else None,  # root can write anywhere
            capture_output=True,
        )
        assert done.returncode == 0, done.stderr
        assert any(folder.glob(".cache/pathfinder/bytecode/**/pathfinder/__main__.*.pyc"))
