"""Remember the workspaces opened on remotes, so that they are listed here and found by name alone."""

from pathlib import Path

from pathfinder.branches import names
from pathfinder.branches.machines import ssh
from pathfinder.branches.terminals.multiplexer import Terminal
from pathfinder.branches.workspaces import metadata
from pathfinder.branches.workspaces.metadata import WorkspaceRecord
from pathfinder.branches.workspaces.workspace import Workspace, Workspaces
from pathfinder.branches.worktrees import relocation
from pathfinder.branches.worktrees.repository import (
    NoRepository,
    Repository,
    locate_repository,
)
from pathfinder.core.errors import Refusal


def remote_records(project: Path) -> list[WorkspaceRecord]:
    """Return the project's records that point to workspaces on remotes."""
    local = _local_repository(project)
    return [record for record in metadata.load(local).values() if record.address] if local else []


def complete_address(project: Path, remote: str | None) -> str | None:
    """Add to a bare `HOST` the path of the repository that was used there, if there is just one."""
    if remote is None:
        return None
    _, path = ssh.parse(remote)
    if path:
        return remote
    addresses = {record.address for record in filter_by_remote(remote_records(project), remote)}
    return addresses.pop() if len(addresses) == 1 else remote


def remember(project: Path, workspaces: Workspaces, workspace: Workspace, terminal: Terminal) -> None:
    """Record in the local repository that this workspace exists, if it is on a remote."""
    if workspaces.address and (local := _local_repository(project)):
        owner = names.digest(workspaces.address, workspace.owner)
        record = WorkspaceRecord(owner, workspace.label, workspace.path, terminal.mux, terminal.name)
        metadata.save(local, record._replace(address=workspaces.address))


def forget(project: Path, workspaces: Workspaces, workspace: Workspace) -> None:
    """Delete the local record of this workspace, if it is on a remote."""
    if workspaces.address and (local := _local_repository(project)):
        metadata.forget(local, names.digest(workspaces.address, workspace.owner))


def forget_by_name(project: Path, name: str, remote: str | None) -> list[WorkspaceRecord]:
    """Delete and return the local records of remote workspaces called `name`, without using ssh."""
    local = locate_repository(project, None)
    chosen = [record for record in filter_by_remote(remote_records(project), remote) if record.branch == name]
    if not chosen:
        raise Refusal(
            f"No workspace {name!r} on another machine is remembered. See `pathfinder branch list`."
        )
    for record in chosen:
        metadata.forget(local, record.owner)
    return chosen


def filter_by_remote(records: list[WorkspaceRecord], remote: str | None) -> list[WorkspaceRecord]:
    """Keep the records of one remote, or all of them if `remote` is None."""
    if remote is None:
        return records
    name, _ = ssh.parse(remote)
    return [record for record in records if metadata.remote_of(record) == name]


def find(project: Path, name: str | None, remote: str | None) -> tuple[Workspaces, Workspace]:
    """Find the workspace `name`, or the current one: here, or else on the one remote that has it."""
    repository = locate_repository(project, complete_address(project, remote))
    workspaces = Workspaces(relocation.relink(repository))
    workspace = workspaces.current() if name is None else workspaces.named(name)
    if workspace:
        return workspaces, workspace
    elsewhere = sorted(
        record.address for record in workspaces.records.values() if record.address and record.branch == name
    )
    if remote is None and len(elsewhere) == 1:
        return find(project, name, elsewhere[0])
    if remote is None and elsewhere:
        raise Refusal(f"{name} is open on several hosts. Add --host {' or --host '.join(elsewhere)}.")
    if name is None:
        raise Refusal("This folder is in no worktree. Name a branch; `pathfinder branch list` shows them.")
    labels = ", ".join(workspace.label for workspace in workspaces.all[:20]) or "none"
    raise Refusal(
        f"No worktree or session for {name!r}{workspaces.machine.on_remote}. There are: {labels}. "
        f"To make one, run {workspaces.suggest('open', name)}."
    )


def _local_repository(project: Path) -> Repository | None:
    try:
        return locate_repository(project, None)
    except NoRepository:
        return None
