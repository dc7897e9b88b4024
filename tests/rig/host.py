"""The project's pinned Claude Code, with a scratch home, a made-up key and nothing inherited."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.rig.model import MockApi

ROOT = Path(__file__).resolve().parents[2]
LAUNCHER = ROOT / "pathfinder"
CLAUDE = ROOT / ".tools" / "host" / "node_modules" / ".bin" / "claude"
# Built once by `make test`; every scratch cache links to it.
LIBRARIES = ROOT / ".tools" / "cache" / "libraries"


def scratch_cache(folder):
    folder.mkdir(parents=True)
    LIBRARIES.mkdir(parents=True, exist_ok=True)
    (folder / "libraries").symlink_to(LIBRARIES)
    (folder / "python").write_text(os.path.realpath(sys.executable) + "\n")
    return folder


@dataclass
class Run:
    """What one program did under the scripted model."""

    returncode: int
    stdout: str
    stderr: str
    requests: list
    home: Path

    @property
    def events(self):
        return [json.loads(line) for line in self.stdout.split("\n") if line.startswith("{")]

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def result(self):
        return next((event for event in reversed(self.events) if event.get("type") == "result"), {})

    @property
    def denials(self):
        """Over all turns: a background worker's wake-up starts a new one."""
        return [denial for event in self.events for denial in event.get("permission_denials", ())]

    @property
    def main(self):
        return self.lane("main")

    def lane(self, name):
        return [request for request in self.requests if request.lane == name]

    @property
    def transcript(self):
        return next(self.home.glob(f".claude/projects/*/{self.result['session_id']}.jsonl"))


@dataclass
class Host:
    project: Path
    home: Path
    cache: Path

    def env(self, api_url="http://127.0.0.1:9"):
        (self.home / "tmp").mkdir(parents=True, exist_ok=True)
        return {
            "PATH": "/usr/bin:/bin",
            "HOME": str(self.home),
            "TMPDIR": str(self.home / "tmp"),
            "CLAUDE_CONFIG_DIR": str(self.home / ".claude"),
            "ANTHROPIC_BASE_URL": api_url,
            "ANTHROPIC_API_KEY": "scripted-model-dummy-key",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "PATHFINDER_CLAUDE": str(CLAUDE),
            "PATHFINDER_CACHE": str(self.cache),
            "PATHFINDER_ALLOW_HOSTS": "127.0.0.1",
            "PATHFINDER_SERVICES": "off",
        }

    @contextmanager
    def model(self, script, lanes=None):
        """The scripted model, for a test that starts its own processes with `env(api.url)`."""
        with MockApi(script, lanes) as api:
            yield api
        if api.failures:
            raise api.failures[0]

    def execute(self, command, script=(), *, lanes=None, env=None, timeout=180):
        with self.model(script, lanes) as api:
            done = subprocess.run(
                [str(word) for word in command],
                stdin=subprocess.DEVNULL,
                cwd=self.project,
                env={name: value for name, value in (self.env(api.url) | (env or {})).items() if value},
                capture_output=True,
                encoding="utf-8",
                timeout=timeout,
            )
        return Run(done.returncode, done.stdout, done.stderr, api.requests, self.home)

    def run(self, prompt, script, *, args=(), plugin=ROOT, **options):
        """One `claude -p` conversation with the plugin loaded. Later calls share its home."""
        command = [CLAUDE, "-p", "--output-format", "stream-json", "--verbose"]
        command += ["--plugin-dir", plugin] if plugin else []
        return self.execute([*command, *args, "--", prompt], script, **options)

    def pathfinder(self, *arguments, script=(), **options):
        """The launcher, which finds this host through PATHFINDER_CLAUDE."""
        return self.execute([LAUNCHER, *arguments], script, **options)
