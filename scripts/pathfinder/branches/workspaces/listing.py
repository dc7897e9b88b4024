"""Every workspace with its state, changes and research: of one repository, or of all under a folder."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from pathfinder.branches.machines import ssh
from pathfinder.branches.machines.machine import SLOW, Machine, Unreachable
from pathfinder.branches.terminals.registry import Terminals
from pathfinder.branches.workspaces import metadata, remotes
from pathfinder.branches.workspaces.metadata import Record
from pathfinder.branches.workspaces.workspace import Workspace, Workspaces
from pathfinder.branches.worktrees import repository as repositories
from pathfinder.branches.worktrees import research, unsaved_work
from pathfinder.core.errors import Refusal

Report = dict[str, Any]

# sshd allows ten commands at once on a shared connection.
_AT_ONCE = 6


def of_project(project: Path, host: str | None = None) -> Report:
    """Without `host`: this machine, and what was opened from here on others."""
    if host:
        known = remotes.on_host(remotes.pointers(project), host)
        return _of_host(project, remotes.address(project, host) or host, known, everything=True)
    local = Workspaces(repositories.locate(project, None))
    by_address: dict[str, list[Record]] = {}
    for record in local.records.values():
        if record.address:
            by_address.setdefault(record.address, []).append(record)
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        asked = [
            pool.submit(_of_host, project, *item, everything=False) for item in sorted(by_address.items())
        ]
        return _merged([_of_repository(local), *(answer.result() for answer in asked)])


def scan(folder: str, host: str | None, depth: int) -> Report:
    """Every repository at most `depth` folders below `folder`. Links are not followed."""
    machine = Machine(ssh.parse(host)[0] if host else None)
    top = repositories.absolute(machine, folder) if host else os.path.abspath(folder)
    skipped = [
        word
        for name in sorted({*unsaved_work.REGENERABLE, "venv"})
        for word in ("-name", name, "-prune", "-o")
    ]
    search = ["find", "-H", top, "-maxdepth", str(depth + 1), *skipped, "-name", "*.git", "-prune", "-print0"]
    if machine.run(["test", "-d", top]).code:
        raise Refusal(f"{top}{machine.where} is not a folder. Name the folder that holds your repositories.")
    found = machine.run(search, timeout=SLOW)
    reports: list[Report] = [{"branches": [], "problems": [found.reason] if found.code else []}]
    terminals = Terminals(machine)
    names: dict[str, str] = {}
    seen: set[str] = set()
    for place in sorted(path.removesuffix("/.git") for path in found.out.split("\0") if path):
        if place in seen or not (machine.exists(f"{place}/.git") or machine.exists(f"{place}/HEAD")):
            continue
        try:
            repository = repositories.read(machine, place)
            seen.update(tree.path for tree in repository.worktrees)
            if repository.main.path not in names:
                names[repository.main.path] = repository.name
                reports.append(_of_repository(Workspaces(repository, terminals)))
        except Unreachable:
            raise
        except Refusal as refusal:
            reports.append({"branches": [], "problems": [str(refusal)]})
    return {
        "repositories": [{"name": name, "path": path} for path, name in names.items()],
        **_merged(reports),
    }


def _of_host(project: Path, address: str, known: list[Record], *, everything: bool) -> Report:
    try:
        report = _of_repository(Workspaces(repositories.locate(project, address)))
    except Refusal as refusal:
        if not known:
            raise
        return {"branches": [_unreachable(record) for record in known], "problems": [str(refusal)]}
    if not everything:
        opened = {record.branch for record in known}
        rows = report["branches"]
        report["branches"] = [row for row in rows if not row["shared"] or row["branch"] in opened]
    return report


def _of_repository(workspaces: Workspaces) -> Report:
    present = [workspace.path for workspace in workspaces.all if not workspace.missing]
    paths = list(dict.fromkeys(present))
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        counted = pool.map(lambda path: _changes(workspaces, path), paths)
        running = research.running(workspaces.machine, paths)
        changes = dict(zip(paths, counted, strict=True))
    rows: list[Report] = []
    problems = []
    for workspace in workspaces.all:
        mux, session = _session(workspaces, workspace, [row["session"] for row in rows])
        rows.append(
            {
                "repository": workspaces.repository.name,
                "branch": workspace.branch,
                "path": workspace.path,
                "session": session,
                "mux": mux,
                "host": workspaces.machine.host,
                "state": "alive" if workspace.alive else "gone",
                "shared": workspace.shared,
                "missing": workspace.missing,
                "changes": changes.get(workspace.path),
                "research": running.get(workspace.path, []),
            }
        )
        if workspace.missing:
            problems.append(
                f"The worktree {workspace.path}{workspaces.machine.where} is missing. "
                f"If it was deleted, run {workspaces.command('remove', workspace.label)}. "
                "If it was moved, run `git worktree repair` in its new place."
            )
    return {"branches": rows, "problems": problems}


def _session(workspaces: Workspaces, workspace: Workspace, shown: list[str]) -> tuple[str, str]:
    """The multiplexer and name of the session that it has, had, or would get."""
    if workspace.terminal:
        return workspace.terminal.mux, workspace.terminal.name
    mux = workspace.record.mux if workspace.record else workspaces.terminals.preferred
    if workspace.record and not workspaces.machine.has(mux):
        return mux, workspace.record.session
    return mux, workspaces.session_name(workspace, mux, shown)


def _changes(workspaces: Workspaces, path: str) -> int | None:
    """How many lines `git status` would show; None if it fails or is too slow."""
    try:
        done = workspaces.repository.attempt("status", "--porcelain", "--untracked-files=normal", cwd=path)
    except Unreachable:
        raise
    except Refusal:
        return None
    return None if done.code else done.out.count("\n")


def _unreachable(record: Record) -> Report:
    return {
        "repository": os.path.basename(record.address),
        "branch": record.branch,
        "path": record.path,
        "session": record.session,
        "mux": record.mux,
        "host": metadata.host_of(record),
        "state": "unreachable",
        "shared": record.shared,
        "missing": False,
        "changes": None,
        "research": [],
    }


def _merged(reports: list[Report]) -> Report:
    return {key: [item for report in reports for item in report[key]] for key in ("branches", "problems")}
