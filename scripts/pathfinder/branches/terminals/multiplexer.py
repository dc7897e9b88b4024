"""What tmux and zellij have in common."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

from pathfinder.branches.machines.machine import Machine
from pathfinder.branches.terminals.layouts import Layout

# These describe the caller's own pane, folder, login or conversation, and would be false in a new session.
_CALLER_ONLY = frozenset(
    {
        *("_", "PWD", "OLDPWD", "SHLVL", "COLUMNS", "LINES", "SSH_TTY"),
        *("TMUX", "TMUX_PANE", "ZELLIJ", "ZELLIJ_SESSION_NAME", "ZELLIJ_PANE_ID"),
        *("CLAUDECODE", "CLAUDE_PID", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_ENV_FILE"),
        *("CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"),
    }
)


def session_environment(machine: Machine) -> dict[str, str]:
    """The caller's environment, as a new session or run should get it."""
    return {name: value for name, value in machine.login.env.items() if name not in _CALLER_ONLY}


class Terminal(NamedTuple):
    """A session of a multiplexer."""

    mux: str
    name: str
    owner: str
    """The workspace that Pathfinder made it for; empty if someone else made it."""
    alive: bool = True
    """zellij keeps the names of sessions that have ended."""


class Multiplexer(Protocol):
    """A multiplexer on one machine. Every method takes a whole name and never matches a prefix."""

    def terminals(self) -> list[Terminal]: ...

    def name(self, project: str, branch: str, owner: str, taken: Collection[str] = ()) -> str: ...

    def works_in(self, name: str, path: str) -> bool: ...

    def create(self, terminal: Terminal, path: str, layout: Layout, panes: Sequence[Sequence[str]]) -> None:
        """Make a session in the background, whole or not at all."""

    def launch(self, name: str, title: str, argv: Sequence[str]) -> None:
        """Run a program in a session, in a place of its own that closes when it ends."""

    def end(self, name: str) -> None: ...

    def surrounds(self, name: str) -> bool:
        """Whether this process runs inside that session."""

    def attachment(self, name: str) -> list[str]:
        """The words that put the session on the caller's screen."""
