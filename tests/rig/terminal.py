"""The interactive pinned Claude Code, in a tmux server of its own."""

import json
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from tests.rig.host import CLAUDE, ROOT


class Terminal:
    def __init__(self, socket, env):
        self._socket = socket
        self._env = env

    def tmux(self, *arguments, check=True):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", self._socket, *map(str, arguments)]
        return subprocess.run(command, env=self._env, capture_output=True, text=True, check=check).stdout

    @property
    def screen(self):
        return self.tmux("capture-pane", "-p", "-J")

    def wait_for(self, *texts, seconds=90):
        """Gives the first of the texts that is on the screen, once one is."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            screen = self.screen
            if shown := next((text for text in texts if text in screen), None):
                return shown
            time.sleep(0.1)
        raise AssertionError(f"None of {texts} came:\n{self.screen}")

    def submit(self, text):
        self.tmux("send-keys", "-l", text)
        self.wait_for(text)
        self.tmux("send-keys", "Enter")


@contextmanager
def interactive(host, api, *args, plugin=ROOT, env=None):
    """Starts Claude Code as for a user who has seen its first-run questions and trusts the project."""
    env = host.env(api.url) | {"LANG": "C.UTF-8"} | (env or {})
    answered = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": [env["ANTHROPIC_API_KEY"][-20:]]},
        "projects": {str(host.project): {"hasTrustDialogAccepted": True}},
    }
    (host.home / ".claude").mkdir(exist_ok=True)
    (host.home / ".claude" / ".claude.json").write_text(json.dumps(answered))
    with tempfile.TemporaryDirectory() as folder:
        terminal = Terminal(str(Path(folder, "socket")), env)
        command = [CLAUDE, "--plugin-dir", plugin, *args]
        terminal.tmux("new-session", "-d", "-x", 120, "-y", 200, "-c", host.project, *command)
        try:
            yield terminal
        finally:
            terminal.tmux("kill-server", check=False)
