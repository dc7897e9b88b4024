"""The interface that tmux and zellij share."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Protocol

from pathfinder.branches import agent_events
from pathfinder.branches.machines.machine import Machine
from pathfinder.branches.machines.processes import Processes
from pathfinder.branches.terminals.layouts import PaneLayout

# These describe the caller's own pane, folder, login or conversation, and would be false in a new session.
_CALLER_ONLY = frozenset(
    {
        *("_", "PWD", "OLDPWD", "SHLVL", "COLUMNS", "LINES", "SSH_TTY"),
        *("TMUX", "TMUX_PANE", "ZELLIJ", "ZELLIJ_SESSION_NAME", "ZELLIJ_PANE_ID"),
        *("CLAUDECODE", "CLAUDE_PID", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_ENV_FILE"),
        *("CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"),
        agent_events.FOLDER_VARIABLE,
    }
)


def session_environment(machine: Machine) -> dict[str, str]:
    """Return the environment for a new session or run: the caller's, less what is only theirs."""
    return {name: value for name, value in machine.login.env.items() if name not in _CALLER_ONLY}


class Terminal(NamedTuple):
    """A session of a multiplexer."""

    mux: str
    name: str
    owner: str
    """The workspace that Pathfinder made it for; empty if someone else made it."""
    alive: bool = True
    """zellij keeps the names of sessions that have ended."""


class AttachCommand(NamedTuple):
    """A command that puts a session on the caller's screen."""

    argv: list[str]
    needs_terminal: bool = True
    """False if it only switches a client that is already attached."""


class Multiplexer(Protocol):
    """A multiplexer on one machine. Every method takes a whole name and never matches a prefix."""

    def terminals(self) -> list[Terminal]:
        """List the sessions. There are none if the multiplexer is not installed."""

    def name(self, project: str, branch: str, owner: str, taken: Collection[str] = ()) -> str:
        """Choose a name for a branch's session that is not among `taken`."""

    def works_in(self, name: str, path: str) -> bool:
        """Tell whether the session `name` has `path` as its working folder."""

    def create(
        self,
        terminal: Terminal,
        path: str,
        layout: PaneLayout,
        panes: Sequence[Sequence[str]],
        variables: Mapping[str, str],
    ) -> None:
        """Make a session in the background, whole or not at all. `variables` add to its environment."""

    def pane_processes(self, name: str, processes: Processes) -> list[int]:
        """Return the id of the first process in each pane of the session `name`."""

    def launch(self, name: str, title: str, argv: Sequence[str]) -> None:
        """Run a program in a new window or pane of a session, which closes when the program ends."""

    def end(self, name: str) -> None:
        """End a session, if it exists."""

    def contains_caller(self, name: str) -> bool:
        """Tell whether this process runs inside the session `name`."""

    def attach_command(self, name: str) -> AttachCommand:
        """Build the command that puts the session on the caller's screen."""
