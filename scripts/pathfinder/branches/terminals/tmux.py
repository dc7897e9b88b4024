"""Sessions in tmux 3.1 or later, on the server that `$TMUX` or `TMUX_TMPDIR` selects."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from pathfinder.branches import names
from pathfinder.branches.machines.machine import CommandResult, Machine
from pathfinder.branches.machines.processes import Processes
from pathfinder.branches.terminals.layouts import PaneLayout
from pathfinder.branches.terminals.multiplexer import AttachCommand, Terminal, session_environment
from pathfinder.core.errors import Refusal
from pathfinder.core.process import NOT_STARTED

_OWNER = "@pathfinder-owner"
_NO_SERVER = re.compile(r"no server running|error connecting .*\((No such file|Connection refused)")
# A server whose last session has just ended drops the clients that arrive while it shuts down.
_SERVER_LEFT = re.compile(r"server exited|lost server")


class Tmux:
    """The `Multiplexer` for tmux. A session's owner is kept in a user option of the session."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine

    def terminals(self) -> list[Terminal]:
        """List the sessions with their owners. There are none if tmux is not installed."""
        result = self._run("list-sessions", "-F", f"#{{{_OWNER}}} #{{session_name}}")
        if result.code == NOT_STARTED or _NO_SERVER.search(result.err):
            return []
        rows = (
            line.partition(" ") for line in self._checked(result, "list its sessions").split("\n") if line
        )
        return [Terminal("tmux", name, owner) for owner, _, name in rows]

    def name(self, project: str, branch: str, owner: str, taken: Collection[str] = ()) -> str:
        """Choose a name of the form `project/branch` that is not among `taken`."""
        return names.for_tmux(project, branch, owner, taken)

    def works_in(self, name: str, path: str) -> bool:
        """Tell whether the session `name` was started in `path`."""
        return f"\n{name}:{path}\n" in self._folders

    def create(
        self,
        terminal: Terminal,
        path: str,
        layout: PaneLayout,
        panes: Sequence[Sequence[str]],
        variables: Mapping[str, str],
    ) -> None:
        """Make a session with the caller's environment and the given panes. A failure ends it again."""
        target = ["-t", _exact(terminal.name)]
        env = {**session_environment(self.machine), **variables}
        # A pane takes the server's environment, which is that of whoever started it. So `cat` holds the
        # session open until the caller's is in place.
        name = terminal.name.replace("#", "##")
        commands = [
            ["new-session", "-d", "-x", "200", "-y", "50", "-s", name, "cat", "-"],
            ["set-option", *target, "destroy-unattached", "off"],
            ["set-option", *target, _OWNER, terminal.owner],
        ]
        for variable in self._server_variables() - set(env):
            commands.append(["set-environment", *target, "-r", "--", variable])
        for variable, value in env.items():
            commands.append(["set-environment", *target, "--", variable, value])
        commands.append(["new-window", "-k", "-t", _exact(terminal.name) + "^", *panes[0]])
        for split, argv in zip(layout.tmux, panes[1:], strict=True):
            commands.append(["split-window", split, *target, *argv])
        commands.append(["select-pane", "-t", _exact(terminal.name) + ".{top-left}"])
        # On stdin, keys stay out of `ps` and no length limit applies. On one line, a failure stops the rest.
        # The folder is the client's own, because `-c` is expanded as a format and can run commands.
        script = " ; ".join(" ".join(map(_quote, command)) for command in commands) + "\n"
        result = self._run("start-server", ";", "source-file", "-", cwd=path, stdin=script)
        if result.code and terminal in self.terminals():
            self.end(terminal.name)
        self._checked(result, f"make the session {terminal.name}")

    def pane_processes(self, name: str, processes: Processes) -> list[int]:
        """Return the id of the first process in each pane of the session `name`."""
        listed = self._run("list-panes", "-s", "-t", _exact(name), "-F", "#{pane_pid}").out
        return [int(pid) for pid in listed.split()]

    def launch(self, name: str, title: str, argv: Sequence[str]) -> None:
        """Run a program in a new background window of the session `name`."""
        command = ["new-window", "-d", "-n", title, "-t", _exact(name), *argv]
        result = self._run("source-file", "-", stdin=" ".join(map(_quote, command)) + "\n")
        self._checked(result, f"open a window in {name}")

    def end(self, name: str) -> None:
        """End the session `name`, and refuse if it is still there afterwards."""
        result = self._run("kill-session", "-t", _exact(name))
        if result.code and any(terminal.name == name for terminal in self.terminals()):
            self._checked(result, f"end the session {name}")

    def contains_caller(self, name: str) -> bool:
        """Tell whether this process runs inside the session `name`."""
        return self._own_session() == name

    def attach_command(self, name: str) -> AttachCommand:
        """Build the command that attaches to the session or, inside tmux, switches the caller's client."""
        if self.machine.remote or not os.environ.get("TMUX"):
            attach = ["tmux", "-u", "attach-session", "-t", _exact(name)]
            return AttachCommand(self.machine.interactive_command(attach))
        # Left to choose, tmux would move a client that is looking at some other session.
        own = self._own_session()
        listed = self._run("list-clients", "-F", "#{client_activity} #{client_name} #{client_session}").out
        clients = [line.split(" ", 2) for line in listed.split("\n") if line]
        watching = [
            (int(activity), client) for activity, client, session in clients if own in (None, session)
        ]
        if not watching:
            raise Refusal(
                f"The session {name} is ready, but no screen shows the tmux session that this ran in. "
                "Run the same command in your own terminal."
            )
        _, most_recent = max(watching)
        switch = ["tmux", "-u", "switch-client", "-c", most_recent, "-t", _exact(name)]
        return AttachCommand(switch, needs_terminal=False)

    @cached_property
    def _folders(self) -> str:
        """The lines `NAME:PATH` of all sessions, as one text, since a path may hold a line break."""
        return "\n" + self._run("list-sessions", "-F", "#{session_name}:#{session_path}").out

    def _own_session(self) -> str | None:
        """Return the name of the session that this process runs in, if any."""
        pane = os.environ.get("TMUX_PANE")
        if self.machine.remote or not pane or not os.environ.get("TMUX"):
            return None
        return self._run("display-message", "-p", "-t", pane, "#{session_name}").out[:-1] or None

    def _server_variables(self) -> set[str]:
        """Return the variables that a pane would inherit from the server, or from us if we start it."""
        listed = self._run("show-environment", "-g").out
        return set(re.findall(r"^([A-Za-z_]\w*)=", listed, re.MULTILINE)) | set(self.machine.login.env)

    def _run(self, *args: str, cwd: str = "/", stdin: str = "") -> CommandResult:
        # Without -u, tmux prints `_` for all that is not ASCII in the C locale.
        argv = ["tmux", "-u", *args]
        result = self.machine.run(argv, cwd=cwd, stdin=stdin)
        return self.machine.run(argv, cwd=cwd, stdin=stdin) if _SERVER_LEFT.search(result.err) else result

    def _checked(self, result: CommandResult, action: str) -> str:
        """Return the output of a tmux command, or refuse with what it failed to do."""
        if result.code:
            raise Refusal(
                f"tmux could not {action}{self.machine.on_remote}: {result.reason}. "
                "See that `tmux ls` works and `tmux -V` says 3.1 or later, then try again."
            )
        return result.out


def _exact(name: str) -> str:
    """Build a target that matches only this session. A bare name also matches as a prefix or a pattern."""
    return f"={name}:"


def _quote(word: str) -> str:
    """Quote one word for tmux's command language, writing every special byte in octal."""
    escaped = re.sub(rb"[^A-Za-z0-9 /_.,:=+-]", lambda match: b"\\%03o" % match[0][0], os.fsencode(word))
    return f'"{escaped.decode()}"'
