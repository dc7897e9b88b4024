"""Get a workspace's terminal session ready to be put on a person's screen."""

from pathlib import Path

from pathfinder.branches.terminals.multiplexer import AttachCommand
from pathfinder.branches.workspaces import remotes
from pathfinder.branches.workspaces.open import OpenRequest, OpenResult, ensure_session
from pathfinder.branches.workspaces.workspace import workspace_lock


def prepare_attach(project: Path, name: str | None, remote: str | None, mux: str | None) -> OpenResult:
    """Find the workspace `name`, or the current one, and make its session again if it is gone.

    The layout is restored but the commands are not, since they may not be safe to run twice.
    """
    with workspace_lock(project):
        workspaces, workspace = remotes.find(project, name, remote)
        opened = ensure_session(workspaces, workspace, OpenRequest(workspace.label, mux=mux))
        remotes.remember(project, workspaces, workspace, opened.terminal)
    return opened


def attach_command(opened: OpenResult) -> AttachCommand | None:
    """Build the command that shows the session, or return None if the caller is already in it."""
    mux = opened.workspaces.terminals.mux[opened.terminal.mux]
    if mux.contains_caller(opened.terminal.name):
        return None
    return mux.attach_command(opened.terminal.name)
