"""The project's memory of workspaces on other machines, so that they are listed, and found by name alone."""

from pathlib import Path

from pathfinder.branches import names
from pathfinder.branches.machines import ssh
from pathfinder.branches.terminals.multiplexer import Terminal
from pathfinder.branches.workspaces import metadata
from pathfinder.branches.workspaces.metadata import Record
from pathfinder.branches.workspaces.workspace import Workspace, Workspaces
from pathfinder.branches.worktrees import repository as repositories
from pathfinder.branches.worktrees.repository import NoRepository, Repository
from pathfinder.core.errors import Refusal


def pointers(project: Path) -> list[Record]:
    local = _local(project)
    return [record for record in metadata.load(local).values() if record.address] if local else []


def address(project: Path, host: str | None) -> str | None:
    """`--host` completed with the path that was last used there."""
    if host is None or ssh.parse(host)[1]:
        return host
    known = {record.address for record in pointers(project) if metadata.host_of(record) == ssh.parse(host)[0]}
    return known.pop() if len(known) == 1 else host


def remember(project: Path, workspaces: Workspaces, workspace: Workspace, terminal: Terminal) -> None:
    if workspaces.address and (local := _local(project)):
        owner = names.digest(workspaces.address, workspace.owner)
        record = Record(owner, workspace.label, workspace.path, terminal.mux, terminal.name)
        metadata.save(local, record._replace(address=workspaces.address))


def forget(project: Path, workspaces: Workspaces, workspace: Workspace) -> None:
    if workspaces.address and (local := _local(project)):
        metadata.forget(local, names.digest(workspaces.address, workspace.owner))


def abandon(project: Path, name: str, host: str | None) -> list[Record]:
    """Stop listing the workspaces called `name` on other machines, without asking those machines."""
    local = repositories.locate(project, None)
    chosen = [record for record in on_host(pointers(project), host) if record.branch == name]
    if not chosen:
        raise Refusal(
            f"No workspace {name!r} on another machine is remembered. See `pathfinder branch list`."
        )
    for record in chosen:
        metadata.forget(local, record.owner)
    return chosen


def on_host(known: list[Record], host: str | None) -> list[Record]:
    return [record for record in known if host is None or metadata.host_of(record) == ssh.parse(host)[0]]


def find(project: Path, name: str | None, host: str | None) -> tuple[Workspaces, Workspace]:
    """The workspace `name`, or the current one: here if it is here, else on the one host that has it."""
    workspaces = Workspaces(repositories.locate(project, address(project, host)))
    workspace = workspaces.current() if name is None else workspaces.named(name)
    if workspace:
        return workspaces, workspace
    elsewhere = sorted(r.address for r in workspaces.records.values() if r.address and r.branch == name)
    if host is None and len(elsewhere) == 1:
        return find(project, name, elsewhere[0])
    if host is None and elsewhere:
        raise Refusal(f"{name} is open on several hosts. Add --host {' or --host '.join(elsewhere)}.")
    if name is None:
        raise Refusal("This folder is in no worktree. Name a branch; `pathfinder branch list` shows them.")
    there = ", ".join(workspace.label for workspace in workspaces.all[:20]) or "none"
    raise Refusal(
        f"No worktree or session for {name!r}{workspaces.machine.where}. There are: {there}. "
        f"To make one, run {workspaces.command('open', name)}."
    )


def _local(project: Path) -> Repository | None:
    try:
        return repositories.locate(project, None)
    except NoRepository:
        return None
