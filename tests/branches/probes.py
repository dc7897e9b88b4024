"""The ground truth for these tests: what git, tmux and zellij say when asked directly."""

import os
import pty
import shutil
import subprocess
import termios
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pytest


def need(program):
    if not (shutil.which(program) or shutil.which(program, path="/usr/sbin")):
        reason = f"{program} is not installed: tests/setup/terminals.sh gets it where it can"
        pytest.fail(reason) if os.environ.get("CI") == "true" else pytest.skip(reason)
    return program


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.03)
    return found


def written(path):
    """A file's text, once a pane has finished its line."""
    return until(lambda: path.exists() and (text := path.read_text()).endswith("\n") and text)[:-1]


def git(folder, *args):
    done = subprocess.run(["git", *args], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)


def commit(folder, files, message="Work"):
    put(folder, files)
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "-m", message)


def make_repository(folder):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-q")
    ignored = ".env\n*.ckpt\nnode_modules/\n__pycache__/\n/data/\n"
    commit(folder, {"README": "Hello\n", ".gitignore": ignored}, "Start")
    return folder


def branches(folder):
    return git(folder, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split("\n")


def rows(result):
    assert result.code == 0, result.err
    return {row["branch"]: row for row in result.json["branches"]}


def opened(cli, *args):
    result = cli("branch", "open", "--json", *args)
    assert result.code == 0, result.err
    return result.json["session"], Path(result.json["path"])


@dataclass
class Sockets:
    folder: Path
    home: Path

    @property
    def variables(self):
        folder = str(self.folder)
        return {"TMUX_TMPDIR": folder, "XDG_RUNTIME_DIR": folder, "ZELLIJ_SOCKET_DIR": f"{folder}/zellij"}

    def run(self, *argv, cwd="/", **more):
        env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "SHELL": "/bin/sh",
            **self.variables,
            **more,
        }
        return subprocess.run(
            argv, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=30
        ).stdout

    def tmux(self, *args, **options):
        return self.run("tmux", "-u", *args, **options).splitlines()

    def sessions(self, mux):
        if mux == "tmux":
            return sorted(self.tmux("list-sessions", "-F", "#{session_name}"))
        # The listing can overlook a busy session, but it clears away the sockets of dead ones.
        self.run("zellij", "list-sessions")
        return sorted(path.name for path in self.folder.glob("zellij/*/*") if path.is_socket())

    def kill(self, mux, name):
        """zellij sometimes drops the request, so it is repeated."""
        target = ("-t", f"={name}:") if mux == "tmux" else ("--", name)

        def ended():
            self.run(mux, "kill-session", *target)
            return name not in self.sessions(mux)

        until(ended)

    def close(self):
        if any(self.folder.glob("tmux-*/*")):
            self.tmux("kill-server")
        if any(self.folder.glob("zellij/*/*")):
            for name in self.sessions("zellij"):
                self.kill("zellij", name)


@dataclass
class Remote:
    server: subprocess.Popen
    sockets: Sockets
    clone: Path
    log: Path

    def stop(self):
        for shared in self.sockets.folder.parent.glob("pathfinder-*/*"):
            subprocess.run(["ssh", "-S", shared, "-O", "exit", "box"], capture_output=True)
        self.server.terminate()
        self.server.wait()


@contextmanager
def on_a_screen(*argv):
    """Runs a command on a terminal of its own, as a person would, and gives what it has drawn."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (40, 160))
    process = subprocess.Popen(
        argv,
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env={**os.environ, "TERM": "xterm"},
        start_new_session=True,
    )
    os.close(theirs)
    shown = bytearray()

    def watch():
        with suppress(OSError):
            while piece := os.read(ours, 65536):
                shown.extend(piece)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield shown
    finally:
        process.kill()
        process.wait()
        os.close(ours)
