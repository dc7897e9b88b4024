"""Get a workspace's session ready to be put on a person's screen."""

from pathlib import Path

from pathfinder.branches.workspaces import open, remotes
from pathfinder.branches.workspaces.open import Opened, Request
from pathfinder.branches.workspaces.workspace import one_at_a_time


def prepare(project: Path, name: str | None, host: str | None, mux: str | None) -> Opened:
    """A lost session comes back with its layout but not its commands, which may not bear a second run."""
    with one_at_a_time(project):
        workspaces, workspace = remotes.find(project, name, host)
        opened = open.revive(workspaces, workspace, Request(workspace.label, mux=mux))
        remotes.remember(project, workspaces, workspace, opened.terminal)
    return opened


def command(opened: Opened) -> list[str] | None:
    """The words that show the session; None if the caller is in it already."""
    mux = opened.workspaces.terminals.mux[opened.terminal.mux]
    return None if mux.surrounds(opened.terminal.name) else mux.attachment(opened.terminal.name)
