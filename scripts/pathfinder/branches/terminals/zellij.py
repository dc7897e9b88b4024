"""Sessions in zellij, under the socket folder that `ZELLIJ_SOCKET_DIR` or the system selects."""

import os
import re
import time
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from pathfinder.branches import names
from pathfinder.branches.machines.machine import COMMAND_TIMEOUT, CommandResult, Machine
from pathfinder.branches.machines.processes import Processes
from pathfinder.branches.terminals.layouts import PaneLayout
from pathfinder.branches.terminals.multiplexer import AttachCommand, Terminal, session_environment
from pathfinder.core.errors import Refusal
from pathfinder.core.process import NOT_STARTED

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
    """The `Multiplexer` for zellij. It cannot store a session's owner, so a file in the cache does."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine

    def terminals(self) -> list[Terminal]:
        """List the sessions with their owners. There are none if zellij is not installed."""
        # Starting zellij twice would slow every command of those who have it but use tmux.
        return self._list() if self._in_use() else []

    def name(self, project: str, branch: str, owner: str, taken: Collection[str] = ()) -> str:
        """Choose a name that fits the socket path, and is neither taken nor another owner's ended session."""
        held = {terminal.name for terminal in self._ended if terminal.owner != owner}.union(taken)
        return names.for_zellij(
            project, branch, owner, max(self._max_name_bytes, names.SHORTEST_BUDGET), held
        )

    def works_in(self, name: str, path: str) -> bool:
        """Tell whether the layout of the session `name` has `path` as its folder."""
        layout = self._send(name, "action", "dump-layout").out
        match = re.search(r'^\s*cwd "(.*)"$', layout, re.MULTILINE)
        return match is not None and match[1] == path

    def create(
        self,
        terminal: Terminal,
        path: str,
        layout: PaneLayout,
        panes: Sequence[Sequence[str]],
        variables: Mapping[str, str],
    ) -> None:
        """Make a session from a layout file, and wait until its first pane is running."""
        if len(terminal.name.encode()) > self._max_name_bytes:
            raise Refusal(
                f"zellij's socket folder{self.machine.on_remote} is so long that no session name fits. "
                "Set ZELLIJ_SOCKET_DIR to a short folder, or use --mux tmux."
            )
        # An ended session of this name would be revived with its old panes.
        self._run("delete-session", "--", terminal.name)
        file = self._session_file(terminal.name, "kdl")
        first = ["/bin/sh", "-c", _ANNOUNCE, "sh", file, *panes[0]]
        self.machine.write(file, _kdl(layout, [first, *panes[1:]]))
        try:
            # The folder is the client's own, because zellij expands `$` and `~` in a layout's.
            result = self._run(
                "--layout",
                file,
                "attach",
                "--create-background",
                "--",
                terminal.name,
                cwd=path,
                variables=variables,
            )
            self._checked(result, f"make the session {terminal.name}")
            self._claim_and_wait(terminal, file)
        except BaseException:
            self.machine.run(["rm", "-f", file])
            raise

    def pane_processes(self, name: str, processes: Processes) -> list[int]:
        """Return the ids of the children of the session's server, whose command line names its socket."""
        ending = f" --server {self._sockets}/{name}"
        servers = {process.pid for process in processes.values() if " ".join(process.argv).endswith(ending)}
        return [process.pid for process in processes.values() if process.parent in servers]

    def launch(self, name: str, title: str, argv: Sequence[str]) -> None:
        """Run a program in a new pane of the session `name`."""
        result = self._send(name, "run", "--close-on-exit", "--name", title, "--", *argv)
        self._checked(result, f"open a pane in {name}")

    def end(self, name: str) -> None:
        """End the session `name`, and refuse if it is still there afterwards."""
        # Its exit status is wrong both ways, and a dying server may still save itself for revival.
        deadline = time.monotonic() + COMMAND_TIMEOUT
        while True:
            result = self._run("delete-session", "--force", "--", name)
            time.sleep(0.1)
            if all(terminal.name != name for terminal in self._list()):
                break
            if time.monotonic() > deadline:
                self._checked(result._replace(code=1), f"end the session {name}")
        self.machine.run(["rm", "-f", self._session_file(name, "owner")])

    def contains_caller(self, name: str) -> bool:
        """Tell whether this process runs inside the session `name`."""
        return not self.machine.remote and os.environ.get("ZELLIJ_SESSION_NAME") == name

    def attach_command(self, name: str) -> AttachCommand:
        """Build the command that attaches to the session. Inside zellij there is none, so it refuses."""
        if not self.machine.remote and "ZELLIJ" in os.environ:
            raise Refusal(
                f"The session {name} is ready, but zellij cannot be switched from a command line. "
                "Pick it in the session manager (Ctrl-o w), or detach (Ctrl-o d) and run this again."
            )
        return AttachCommand(self.machine.interactive_command(["zellij", "attach", "--", name]))

    def _in_use(self) -> bool:
        """Tell, without starting zellij, whether there is any session's socket or owner file."""
        if self.machine.remote:
            return self.machine.shell(_IN_USE, self._home, self._cache_folder).code == 0
        sockets = filter(Path.is_socket, Path(self._home).glob("*/*"))
        return any(sockets) or any(Path(self._cache_folder).glob("*.owner"))

    def _list(self) -> list[Terminal]:
        result = self._run("list-sessions", "--no-formatting")
        if result.code == NOT_STARTED:
            return []
        listed = (
            "" if "No active zellij sessions" in result.err else self._checked(result, "list its sessions")
        )
        alive = {name: not exited for name, exited in _ROW.findall(listed)}
        # The listing can overlook a busy session. But it has deleted the sockets of dead ones.
        sockets = self.machine.shell(_READ_SOCKETS, cwd=self._sockets).out.split("\0")
        alive |= dict.fromkeys(filter(None, sockets), True)
        lines = self.machine.read_lines(self._cache_folder, ".owner") if alive else []
        owners = {name: owner for owner, _, name in (line.partition(" ") for line in lines)}
        return [Terminal("zellij", name, owners.get(name, ""), alive[name]) for name in alive]

    @cached_property
    def _ended(self) -> list[Terminal]:
        """The sessions that have ended, which their owners may still want to revive."""
        return [terminal for terminal in self._list() if not terminal.alive]

    def _claim_and_wait(self, terminal: Terminal, layout_file: str) -> None:
        """Record the owner of a session that was just started, and wait for its first pane."""
        try:
            self.machine.write(
                self._session_file(terminal.name, "owner"), f"{terminal.owner} {terminal.name}\n"
            )
            deadline = time.monotonic() + COMMAND_TIMEOUT
            while self.machine.exists(layout_file):
                if time.monotonic() > deadline:
                    self._checked(
                        CommandResult(1, "", "its first pane never started"), f"start {terminal.name}"
                    )
                time.sleep(0.02)
        except BaseException:
            self.end(terminal.name)
            raise

    def _send(self, name: str, *args: str) -> CommandResult:
        """Send a command to a live session, again if zellij overlooked it and so sent nothing."""
        for _ in range(_TRIES):
            result = self._run(f"--session={name}", *args)
            if not _OVERLOOKED.search(result.err):
                break
            time.sleep(0.1)
        return result

    @cached_property
    def _sockets(self) -> str:
        version = self._checked(self._run("--version"), "say its version").strip().rpartition(" ")[2]
        return names.zellij_sockets(self._home, version)

    @property
    def _home(self) -> str:
        login = self.machine.login
        return names.zellij_home(login.env, login.system, login.uid)

    @property
    def _max_name_bytes(self) -> int:
        return names.zellij_budget(self._sockets, self.machine.login.system)

    @property
    def _cache_folder(self) -> str:
        return f"{self.machine.cache}/zellij"

    def _session_file(self, name: str, kind: str) -> str:
        return f"{self._cache_folder}/{names.digest(name)}.{kind}"

    def _run(self, *args: str, cwd: str = "/", variables: Mapping[str, str] | None = None) -> CommandResult:
        without = self.machine.login.env.keys() - session_environment(self.machine).keys()
        argv = ["zellij", *args]
        if variables:
            argv = ["env", *(f"{name}={value}" for name, value in variables.items()), *argv]
        return self.machine.run(argv, cwd=cwd, without=without)

    def _checked(self, result: CommandResult, action: str) -> str:
        """Return the output of a zellij command, or refuse with what it failed to do."""
        if result.code:
            raise Refusal(
                f"zellij could not {action}{self.machine.on_remote}: {result.reason}. "
                "See what `zellij setup --check` says, or use --mux tmux."
            )
        return result.out


def _kdl(layout: PaneLayout, panes: Sequence[Sequence[str]]) -> str:
    """Write the layout file that arranges the panes and starts their programs."""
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
