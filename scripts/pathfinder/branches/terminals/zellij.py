"""Sessions in zellij, under the socket folder that `ZELLIJ_SOCKET_DIR` or the system selects."""

import os
import re
import time
from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path

from pathfinder.branches import names
from pathfinder.branches.machines.machine import QUICK, Done, Machine
from pathfinder.branches.terminals.layouts import Layout
from pathfinder.branches.terminals.multiplexer import Terminal, session_environment
from pathfinder.core.errors import Refusal

_ROW = re.compile(r"^(.+) \[Created [^\]]*\] ?(\(EXITED)?", re.MULTILINE)
_FRAME = """layout {
default_tab_template {
pane size=1 borderless=true { plugin location="tab-bar"; }
children
pane size=1 borderless=true { plugin location="status-bar"; }
}
tab {
%s
}
}
"""
# `attach -b` returns before the session works, and a listing at that moment can crash its server.
# So the first pane says when it is up, by deleting the layout file.
_ANNOUNCE = 'rm -f "$1"; shift; [ $# -gt 0 ] || set -- "${SHELL:-/bin/sh}"; exec "$@"'
_IN_USE = """
for socket in "$1"/*/*; do [ ! -S "$socket" ] || exit 0; done
set -- "$2"/*.owner; [ -f "$1" ]
"""
_READ_SOCKETS = 'for name in * .*; do [ ! -S "$name" ] || printf "%s\\0" "$name"; done'
_OVERLOOKED = re.compile(r"no active session|not found", re.IGNORECASE)
_TRIES = 10


class Zellij:
    """zellij has nowhere to note whose a session is, so a file in the machine's cache does."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine

    def terminals(self) -> list[Terminal]:
        # Starting zellij twice would slow every command of those who have it but use tmux.
        return self._list() if self._in_use() else []

    def name(self, project: str, branch: str, owner: str, taken: Collection[str] = ()) -> str:
        held = {terminal.name for terminal in self._ended if terminal.owner != owner}.union(taken)
        return names.for_zellij(project, branch, owner, max(self._budget, names.SHORTEST_BUDGET), held)

    def works_in(self, name: str, path: str) -> bool:
        layout = self._tell(name, "action", "dump-layout").out
        match = re.search(r'^\s*cwd "(.*)"$', layout, re.MULTILINE)
        return match is not None and match[1] == path

    def create(self, terminal: Terminal, path: str, layout: Layout, panes: Sequence[Sequence[str]]) -> None:
        if len(terminal.name.encode()) > self._budget:
            raise Refusal(
                f"zellij's socket folder{self.machine.where} is so long that no session name fits. "
                "Set ZELLIJ_SOCKET_DIR to a short folder, or use --mux tmux."
            )
        # An ended session of this name would be revived with its old panes.
        self._run("delete-session", "--", terminal.name)
        file = self._note(terminal.name, "kdl")
        first = ["/bin/sh", "-c", _ANNOUNCE, "sh", file, *panes[0]]
        self.machine.write(file, _kdl(layout, [first, *panes[1:]]))
        try:
            # The folder is the client's own, because zellij expands `$` and `~` in a layout's.
            done = self._run("--layout", file, "attach", "--create-background", "--", terminal.name, cwd=path)
            self._checked(done, f"make the session {terminal.name}")
            self._adopt(terminal, file)
        except BaseException:
            self.machine.run(["rm", "-f", file])
            raise

    def launch(self, name: str, title: str, argv: Sequence[str]) -> None:
        done = self._tell(name, "run", "--close-on-exit", "--name", title, "--", *argv)
        self._checked(done, f"open a pane in {name}")

    def end(self, name: str) -> None:
        # Its exit status is wrong both ways, and a dying server may still save itself for revival.
        deadline = time.monotonic() + QUICK
        while True:
            done = self._run("delete-session", "--force", "--", name)
            time.sleep(0.1)
            if all(terminal.name != name for terminal in self._list()):
                break
            if time.monotonic() > deadline:
                self._checked(done._replace(code=1), f"end the session {name}")
        self.machine.run(["rm", "-f", self._note(name, "owner")])

    def surrounds(self, name: str) -> bool:
        return not self.machine.host and os.environ.get("ZELLIJ_SESSION_NAME") == name

    def attachment(self, name: str) -> list[str]:
        if not self.machine.host and "ZELLIJ" in os.environ:
            raise Refusal(
                f"The session {name} is ready, but zellij cannot be switched from a command line. "
                "Pick it in the session manager (Ctrl-o w), or detach (Ctrl-o d) and run this again."
            )
        return self.machine.interactive(["zellij", "attach", "--", name])

    def _in_use(self) -> bool:
        """Whether there is any session's socket, or any note of an owner."""
        if self.machine.host:
            return self.machine.shell(_IN_USE, self._home, self._notes).code == 0
        sockets = filter(Path.is_socket, Path(self._home).glob("*/*"))
        return any(sockets) or any(Path(self._notes).glob("*.owner"))

    def _list(self) -> list[Terminal]:
        done = self._run("list-sessions", "--no-formatting")
        if done.code == 127:
            return []
        listed = "" if "No active zellij sessions" in done.err else self._checked(done, "list its sessions")
        alive = {name: not exited for name, exited in _ROW.findall(listed)}
        # The listing can overlook a busy session. But it has deleted the sockets of dead ones.
        sockets = self.machine.shell(_READ_SOCKETS, cwd=self._sockets).out.split("\0")
        alive |= dict.fromkeys(filter(None, sockets), True)
        lines = self.machine.read_all(self._notes, ".owner") if alive else []
        owners = {name: owner for owner, _, name in (line.partition(" ") for line in lines)}
        return [Terminal("zellij", name, owners.get(name, ""), alive[name]) for name in alive]

    @cached_property
    def _ended(self) -> list[Terminal]:
        """Sessions that their owner may yet want revived."""
        return [terminal for terminal in self._list() if not terminal.alive]

    def _adopt(self, terminal: Terminal, layout_file: str) -> None:
        """Note the owner of a session that we have just started, and wait for its first pane."""
        try:
            self.machine.write(self._note(terminal.name, "owner"), f"{terminal.owner} {terminal.name}\n")
            deadline = time.monotonic() + QUICK
            while self.machine.exists(layout_file):
                if time.monotonic() > deadline:
                    self._checked(Done(1, "", "its first pane never started"), f"start {terminal.name}")
                time.sleep(0.02)
        except BaseException:
            self.end(terminal.name)
            raise

    def _tell(self, name: str, *args: str) -> Done:
        """Send a command to a live session, again if zellij overlooked it and so sent nothing."""
        for _ in range(_TRIES):
            done = self._run(f"--session={name}", *args)
            if not _OVERLOOKED.search(done.err):
                break
            time.sleep(0.1)
        return done

    @cached_property
    def _sockets(self) -> str:
        version = self._checked(self._run("--version"), "say its version").strip().rpartition(" ")[2]
        return names.zellij_sockets(self._home, version)

    @property
    def _home(self) -> str:
        login = self.machine.login
        return names.zellij_home(login.env, login.system, login.uid)

    @property
    def _budget(self) -> int:
        return names.zellij_budget(self._sockets, self.machine.login.system)

    @property
    def _notes(self) -> str:
        return f"{self.machine.cache}/zellij"

    def _note(self, name: str, kind: str) -> str:
        return f"{self._notes}/{names.digest(name)}.{kind}"

    def _run(self, *args: str, cwd: str = "/") -> Done:
        without = self.machine.login.env.keys() - session_environment(self.machine).keys()
        return self.machine.run(["zellij", *args], cwd=cwd, without=without)

    def _checked(self, done: Done, action: str) -> str:
        if done.code:
            raise Refusal(
                f"zellij could not {action}{self.machine.where}: {done.reason}. "
                "See what `zellij setup --check` says, or use --mux tmux."
            )
        return done.out


def _kdl(layout: Layout, panes: Sequence[Sequence[str]]) -> str:
    remaining = iter(panes)
    return _FRAME % re.sub("@", lambda _: _pane(next(remaining)), layout.zellij)


def _pane(argv: Sequence[str]) -> str:
    if not argv:
        return "pane"
    program, *args = map(_quote, argv)
    return f'pane name="shell" command={program} close_on_exit=true {{ args {" ".join(args)}; }}'


def _quote(word: str) -> str:
    escaped = re.sub(r'["\\\x00-\x1f\x7f\x85\u2028\u2029]', lambda match: f"\\u{{{ord(match[0]):x}}}", word)
    return f'"{escaped}"'
