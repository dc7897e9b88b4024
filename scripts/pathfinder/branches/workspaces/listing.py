"""List workspaces with their state, agent, changes and research, for one repository or all under a folder."""

import os
import shlex
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Literal, TypedDict

from pathfinder.branches.machines import ssh
from pathfinder.branches.machines.machine import LONG_TIMEOUT, Machine, SshError
from pathfinder.branches.terminals.registry import Terminals
from pathfinder.branches.workspaces import changes, metadata, remotes
from pathfinder.branches.workspaces.agents import Agents, AgentState
from pathfinder.branches.workspaces.changes import Changes, Overlap
from pathfinder.branches.workspaces.metadata import WorkspaceRecord
from pathfinder.branches.workspaces.workspace import Workspace, Workspaces
from pathfinder.branches.worktrees import relocation, research, unsaved_work
from pathfinder.branches.worktrees.bases import Bases
from pathfinder.branches.worktrees.repository import (
    absolute_path,
    locate_repository,
    read_repository,
)
from pathfinder.branches.worktrees.research import ResearchProgress
from pathfinder.core.errors import Refusal

# sshd allows ten commands at once on a shared connection.
_MAX_THREADS = 6


class WorkspaceRow(TypedDict):
    """One workspace, as `branch list --json` prints it."""

    repository: str
    branch: str | None
    path: str
    session: str
    mux: str
    host: str | None
    state: Literal["alive", "gone", "unreachable"]
    shared: bool
    missing: bool
    changes: int | None
    base: str | None
    ahead: int | None
    behind: int | None
    overlaps: list[Overlap]
    agent: AgentState | None
    agent_since: str | None
    research: list[ResearchProgress]


class Listing(TypedDict):
    """Some workspaces, with a message for each thing that could not be read."""

    branches: list[WorkspaceRow]
    problems: list[str]


class AgentRow(TypedDict):
    """What the agent of one branch is doing."""

    branch: str
    agent: AgentState
    agent_since: str


class RepositoryRow(TypedDict):
    """A repository that a scan found."""

    name: str
    path: str


class ScanListing(Listing):
    """The workspaces of all the repositories that a scan found."""

    repositories: list[RepositoryRow]


def list_workspaces(project: Path, remote: str | None = None) -> Listing:
    """List the project's workspaces on `remote`, or else here and on every remote that it has used."""
    if remote:
        known = remotes.filter_by_remote(remotes.remote_records(project), remote)
        return _list_remote(
            project, remotes.complete_address(project, remote) or remote, known, everything=True
        )
    local = Workspaces(locate_repository(project, None))
    by_address: dict[str, list[WorkspaceRecord]] = {}
    for record in local.records.values():
        if record.address:
            by_address.setdefault(record.address, []).append(record)
    with ThreadPoolExecutor(_MAX_THREADS) as pool:
        futures = [
            pool.submit(_list_remote, project, *item, everything=False) for item in sorted(by_address.items())
        ]
        return _merge([_list_repository(local), *(future.result() for future in futures)])


def local_agents(project: Path) -> list[AgentRow]:
    """List the agents in the project's workspaces on this machine, without comparing any branches."""
    workspaces = Workspaces(locate_repository(project, None))
    agents = Agents(workspaces.machine)
    rows: list[AgentRow] = []
    for workspace in workspaces.all:
        if agent := agents.of_workspace(workspace.owner):
            rows.append({"branch": workspace.label, "agent": agent.state, "agent_since": agent.since_text})
    return rows


def scan_repositories(folder: str, remote: str | None, depth: int) -> ScanListing:
    """List the workspaces of every repository at most `depth` folders below `folder`.

    Links are not followed.
    """
    machine = Machine(ssh.parse(remote)[0] if remote else None)
    root = absolute_path(machine, folder) if remote else os.path.abspath(folder)
    skipped = []
    for name in sorted({*unsaved_work.REGENERABLE, "venv"}):
        skipped += ["-name", name, "-prune", "-o"]
    search = [
        "find",
        "-H",
        root,
        "-maxdepth",
        str(depth + 1),
        *skipped,
        "-name",
        "*.git",
        "-prune",
        "-print0",
    ]
    if machine.run(["test", "-d", root]).code:
        raise Refusal(
            f"{root}{machine.on_remote} is not a folder. Name the folder that holds your repositories."
        )
    result = machine.run(search, timeout=LONG_TIMEOUT)
    listings: list[Listing] = []
    if result.code:
        listings.append({"branches": [], "problems": [result.reason]})
    terminals = Terminals(machine)
    names: dict[str, str] = {}
    seen: set[str] = set()
    for candidate in sorted(path.removesuffix("/.git") for path in result.out.split("\0") if path):
        if candidate in seen or not (
            machine.exists(f"{candidate}/.git") or machine.exists(f"{candidate}/HEAD")
        ):
            continue
        try:
            repository = read_repository(machine, candidate)
            seen.update(worktree.path for worktree in repository.worktrees)
            if repository.main.path not in names:
                names[repository.main.path] = repository.name
                listings.append(_list_repository(Workspaces(repository, terminals)))
        except SshError:
            raise
        except Refusal as refusal:
            listings.append({"branches": [], "problems": [str(refusal)]})
    return {
        "repositories": [{"name": name, "path": path} for path, name in names.items()],
        **_merge(listings),
    }


def _list_remote(project: Path, address: str, known: list[WorkspaceRecord], *, everything: bool) -> Listing:
    """List the workspaces of a clone on a remote. If that fails, list the `known` ones as unreachable.

    Unless `everything` is set, the main checkout there is listed only if it was opened from here.
    """
    try:
        listing = _list_repository(Workspaces(locate_repository(project, address)))
    except Refusal as refusal:
        if not known:
            raise
        return {"branches": [_unreachable_row(record) for record in known], "problems": [str(refusal)]}
    if not everything:
        opened = {record.branch for record in known}
        rows = listing["branches"]
        listing["branches"] = [row for row in rows if not row["shared"] or row["branch"] in opened]
    return listing


def _list_repository(workspaces: Workspaces) -> Listing:
    repository, agents = workspaces.repository, Agents(workspaces.machine)
    bases = Bases(repository)
    paths = list(dict.fromkeys(workspace.path for workspace in workspaces.all if not workspace.missing))
    with ThreadPoolExecutor(_MAX_THREADS) as pool:
        read = pool.map(partial(changes.read_status, repository), paths)
        compared = pool.map(partial(changes.compare_with_base, repository, bases), workspaces.all)
        running = research.running(workspaces.machine, paths)
        statuses, comparisons = dict(zip(paths, read, strict=True)), list(compared)
    changed = []
    for workspace, comparison in zip(workspaces.all, comparisons, strict=True):
        # What is uncommitted in the main checkout belongs only to the branch that is checked out there.
        status = statuses.get(workspace.path) if workspace.worktree else None
        changed.append(Changes(workspace.label, comparison, status.paths if status else frozenset()))
    rows: list[WorkspaceRow] = []
    all_overlaps = changes.find_overlaps(repository, changed)
    for workspace, comparison, overlaps in zip(workspaces.all, comparisons, all_overlaps, strict=True):
        mux, session = _mux_and_session(workspaces, workspace, [row["session"] for row in rows])
        status, agent = statuses.get(workspace.path), agents.of_workspace(workspace.owner)
        rows.append(
            {
                "repository": repository.name,
                "branch": workspace.branch,
                "path": workspace.path,
                "session": session,
                "mux": mux,
                "host": workspaces.machine.remote,
                "state": "alive" if workspace.alive else "gone",
                "shared": workspace.shared,
                "missing": workspace.missing,
                "changes": status.lines if status else None,
                "base": comparison.base,
                "ahead": comparison.ahead,
                "behind": comparison.behind,
                "overlaps": overlaps,
                "agent": agent.state if agent else None,
                "agent_since": agent.since_text if agent else None,
                "research": running.get(workspace.path, []),
            }
        )
    is_sound = all(row["changes"] is not None for row in rows)
    return {"branches": rows, "problems": agents.problems + ([] if is_sound else _describe_lost(workspaces))}


def _describe_lost(workspaces: Workspaces) -> list[str]:
    """Say which worktrees git cannot reach, and what to do about each."""
    repository, on_remote = workspaces.repository, workspaces.machine.on_remote
    problems = []
    if unlinked := relocation.find_unlinked(repository):
        repair = shlex.join(["git", "worktree", "repair", *unlinked.values()])
        problems.append(
            f"The project's folder has moved, so git no longer works in its worktrees{on_remote}. "
            f"Run `{repair}` in {repository.main.path}. The sessions go on."
        )
    for workspace in workspaces.all:
        if workspace.missing and workspace.path not in unlinked:
            problems.append(
                f"The worktree {workspace.path}{on_remote} is missing. "
                f"If it was moved, run `git worktree repair NEW_PATH` in {repository.main.path}. "
                f"If it was deleted, run {workspaces.suggest('remove', workspace.label)}."
            )
    return problems


def _mux_and_session(workspaces: Workspaces, workspace: Workspace, shown: list[str]) -> tuple[str, str]:
    """Return the multiplexer and the name of the session that a workspace has, had or would get."""
    if workspace.terminal:
        return workspace.terminal.mux, workspace.terminal.name
    mux = workspace.record.mux if workspace.record else workspaces.terminals.preferred
    if workspace.record and not workspaces.machine.has_program(mux):
        return mux, workspace.record.session
    return mux, workspaces.session_name(workspace, mux, shown)


def _unreachable_row(record: WorkspaceRecord) -> WorkspaceRow:
    return {
        "repository": os.path.basename(record.address),
        "branch": record.branch,
        "path": record.path,
        "session": record.session,
        "mux": record.mux,
        "host": metadata.remote_of(record),
        "state": "unreachable",
        "shared": record.shared,
        "missing": False,
        "changes": None,
        "base": None,
        "ahead": None,
        "behind": None,
        "overlaps": [],
        "agent": None,
        "agent_since": None,
        "research": [],
    }


def _merge(listings: list[Listing]) -> Listing:
    merged = Listing(branches=[], problems=[])
    for listing in listings:
        merged["branches"] += listing["branches"]
        merged["problems"] += listing["problems"]
    return merged
