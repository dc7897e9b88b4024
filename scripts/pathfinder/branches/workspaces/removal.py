"""End a workspace's session and remove its worktree, unless that would lose something."""

import os
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pathfinder.branches.machines.machine import SLOW
from pathfinder.branches.workspaces import metadata, remotes
from pathfinder.branches.workspaces.workspace import Workspace, Workspaces, one_at_a_time
from pathfinder.branches.worktrees import research, unsaved_commits, unsaved_work
from pathfinder.branches.worktrees.unsaved_work import Losses
from pathfinder.core import strings
from pathfinder.core.errors import Refusal

_LISTED = 20
_SECONDS_TO_STOP = 10


@dataclass(frozen=True)
class Request:
    name: str
    host: str | None = None
    session_only: bool = False
    discard_ignored: bool = False
    force: bool = False
    delete_branch: bool = False


def remove(project: Path, request: Request) -> dict[str, Any]:
    with one_at_a_time(project):
        workspaces, workspace = remotes.find(project, request.name, request.host)
        repository, terminal = workspaces.repository, workspace.terminal
        _check(workspaces, workspace, request)
        mux = workspaces.terminals.mux[terminal.mux if terminal else "tmux"]
        # The session ends first, so that nothing writes behind the last check. But if this command runs
        # in it, its end is ours too.
        ends_last = terminal is not None and mux.surrounds(terminal.name)
        if terminal and not ends_last:
            mux.end(terminal.name)
        removed = ["session"] if workspace.alive else []
        moved: list[str] = []
        if _takes_worktree(workspace, request):
            if workspace.alive and not ends_last:
                _let_runs_stop(workspaces, workspace)
                _check(workspaces, workspace, request)
            moved = _remove_worktree(workspaces, workspace, request)
            removed.append("worktree")
        if not request.session_only:
            metadata.forget(repository, workspace.owner)
            remotes.forget(project, workspaces, workspace)
        if request.delete_branch and repository.has_ref(f"refs/heads/{request.name}"):
            repository.git("branch", "-D", "--", request.name)
            removed.append("branch")
    if terminal and ends_last:
        mux.end(terminal.name)
    return {
        "branch": workspace.branch,
        "path": workspace.path,
        "session": terminal.name if terminal else None,
        "host": workspaces.machine.host,
        "removed": removed,
        "moved": moved,
        "moved_to": repository.keeper if moved else None,
    }


def objections(found: Losses, discard_ignored: bool) -> list[str]:
    """One paragraph for each kind of loss that was not waived."""
    kinds = {
        "Uncommitted changes": found.uncommitted,
        "Untracked files": found.untracked,
        "Ignored files that exist only there": [] if discard_ignored else found.ignored,
        "Commits that nothing else refers to": found.commits,
    }
    return [_paragraph(title, items) for title, items in kinds.items() if items]


def _takes_worktree(workspace: Workspace, request: Request) -> bool:
    return workspace.tree is not None and not workspace.shared and not request.session_only


def _check(workspaces: Workspaces, workspace: Workspace, request: Request) -> None:
    if request.delete_branch and request.name == workspaces.repository.main.branch:
        raise Refusal(f"{request.name} is checked out in the main checkout. Leave out --delete-branch.")
    if request.delete_branch and workspace.branch != request.name:
        raise Refusal(
            f"{workspace.path} is not on a branch called {request.name}. Leave out --delete-branch."
        )
    if request.force:
        return
    problems = []
    if live := research.running(workspaces.machine, [workspace.path]).get(workspace.path):
        runs = [f"{run['id']} (iteration {run['iteration']} of {run['budget']})" for run in live]
        problems.append(_paragraph("Research that is still running; wait for it, or stop it", runs))
    if _takes_worktree(workspace, request) and workspace.tree and workspace.tree.locked:
        problems.append("The worktree is locked; `git worktree unlock` releases it.")
    if _takes_worktree(workspace, request):
        trees = (tree.path for tree in workspaces.repository.worktrees if not tree.missing)
        if inner := [path for path in trees if path.startswith(f"{workspace.path}/")]:
            problems.append(_paragraph("Other worktrees inside it; remove or move them first", inner))
    found = _losses(workspaces, workspace, request)
    problems += objections(found, request.discard_ignored)
    if not problems:
        return
    steps = ["Commit, move or delete what is listed"] if objections(found, request.discard_ignored) else []
    if found.ignored and not request.discard_ignored:
        steps.append("--discard-ignored gives up the ignored files")
    if not live and not request.session_only:
        steps.append("--session-only ends just the session")
    steps.append("--force goes ahead and loses it all")
    place = f"{workspace.path}{workspaces.machine.where}"
    raise Refusal(f"{workspace.label} ({place}) was not removed.", *problems, "; ".join(steps) + ".")


def _losses(workspaces: Workspaces, workspace: Workspace, request: Request) -> Losses:
    repository, found = workspaces.repository, Losses()
    if workspace.tree and _takes_worktree(workspace, request):
        if not workspace.missing:
            moving = tuple(
                f"{research.SESSIONS}/{name}/" for name in _to_move(workspaces, workspace, request)
            )
            found = unsaved_work.of_worktree(repository, workspace.path, workspace.owner)
            found = found.without(lambda name: name in research.DERIVED or name.startswith(moving))
        found.commits += unsaved_commits.of_worktree(repository, workspace.path)
    if request.delete_branch and (tip := repository.commit(f"refs/heads/{request.name}")):
        found.commits += unsaved_commits.unreferenced(repository, [tip], request.name)
    return found


def _to_move(workspaces: Workspaces, workspace: Workspace, request: Request) -> list[str]:
    """The research that would go with the worktree, or with the commits that go too."""
    holders = unsaved_commits.holders(request.name if request.delete_branch else None)
    return [] if workspace.missing else research.made_in(workspaces.repository, workspace.path, holders)


def _let_runs_stop(workspaces: Workspaces, workspace: Workspace) -> None:
    """A run saves its state as its terminal closes."""
    deadline = time.monotonic() + _SECONDS_TO_STOP
    while research.running(workspaces.machine, [workspace.path]) and time.monotonic() < deadline:
        time.sleep(0.1)


def _remove_worktree(workspaces: Workspaces, workspace: Workspace, request: Request) -> list[str]:
    repository, path = workspaces.repository, workspace.path
    if workspace.missing and workspaces.machine.exists(path):
        raise Refusal(
            f"{path}{workspaces.machine.where} has lost its link to the repository, so git cannot tell what "
            f"is in it. Run `git worktree repair` in {repository.main.path}, then try again."
        )
    made = _to_move(workspaces, workspace, request)
    moved = [research.move_to_safety(repository, path, name) for name in made]
    # Ours was the stricter check. `prune` is never used: it would also drop worktrees on unmounted disks.
    repository.git("worktree", "remove", "--force", "--force", "--", path, timeout=SLOW)
    if (parent := os.path.dirname(path)) == f"{repository.home}.worktrees":
        workspaces.machine.run(["rmdir", parent])
    return moved


def _paragraph(title: str, items: list[str]) -> str:
    lines = [f"  {strings.one_line(item)}" for item in items[:_LISTED]]
    more = [f"  and {len(items) - _LISTED:,} more"] if len(items) > _LISTED else []
    return "\n".join([f"{title}:", *lines, *more])
