"""End a workspace's session and remove its worktree, unless that would lose something."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from pathfinder.branches.workspaces import activity, agents, metadata, remotes
from pathfinder.branches.workspaces.workspace import Workspace, Workspaces, workspace_lock
from pathfinder.branches.worktrees import checkouts, research, unsaved_commits, unsaved_work
from pathfinder.branches.worktrees.research import UnsavedSessions
from pathfinder.branches.worktrees.unsaved_work import UnsavedWork
from pathfinder.core import strings
from pathfinder.core.errors import Refusal
from pathfinder.core.layout import session_folder

_MAX_LISTED = 20
_SECONDS_TO_STOP = 10


@dataclass(frozen=True)
class RemovalRequest:
    """The workspace to remove, with the options of `pathfinder branch remove`."""

    name: str
    remote: str | None = None
    session_only: bool = False
    discard_ignored: bool = False
    force: bool = False
    delete_branch: bool = False


class RemovalResult(TypedDict):
    """What was removed, and which research was moved first, as `remove --json` prints it."""

    branch: str | None
    path: str
    session: str | None
    host: str | None
    removed: list[str]
    moved: list[str]
    moved_to: str | None


def remove_workspace(project: Path, request: RemovalRequest) -> RemovalResult:
    """End a workspace's session, move its research to safety, and remove its worktree.

    Unless `force` is set, it refuses before changing anything if work would be lost or a program stopped.
    """
    with workspace_lock(project):
        workspaces, workspace = remotes.find(project, request.name, request.remote)
        repository, terminal = workspaces.repository, workspace.terminal
        _check_removable(workspaces, workspace, request)
        mux = workspaces.terminals.mux[terminal.mux if terminal else "tmux"]
        # The session ends first, so that nothing writes behind the last check. But if this command runs
        # in it, its end is ours too.
        ends_last = terminal is not None and mux.contains_caller(terminal.name)
        if terminal and not ends_last:
            mux.end(terminal.name)
        removed = ["session"] if workspace.alive else []
        moved: list[str] = []
        if _removes_worktree(workspace, request):
            if workspace.alive and not ends_last:
                _wait_for_runs(workspaces, workspace)
                _check_removable(workspaces, workspace, request)
            moved = _remove_worktree(workspaces, workspace, request)
            removed.append("worktree")
        if not request.session_only:
            metadata.forget(repository, workspace.owner)
            agents.forget(workspaces.machine, workspace.owner)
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
        "host": workspaces.machine.remote,
        "removed": removed,
        "moved": moved,
        "moved_to": repository.research_destination if moved else None,
    }


def describe_running(workspaces: Workspaces, workspace: Workspace, request: RemovalRequest) -> list[str]:
    """Write a paragraph on the research, or else the programs, that this request would stop."""
    if live := research.running(workspaces.machine, [workspace.path]).get(workspace.path):
        runs = [f"{run['id']} (iteration {run['iteration']} of {run['budget']})" for run in live]
        return [paragraph("Research that is still running; wait for it, or stop it", runs)]
    in_folder = _removes_worktree(workspace, request)
    if programs := activity.running_programs(workspaces, workspace, in_folder=in_folder):
        lines = [f"{strings.clip(program.command, 100)} (pid {program.pid})" for program in programs]
        return [paragraph("Programs that are still running there; wait for them, or stop them", lines)]
    return []


def describe_holds(workspaces: Workspaces, workspace: Workspace, request: RemovalRequest) -> list[str]:
    """Write a paragraph for a lock on the worktree, and one for other worktrees inside it."""
    if not _removes_worktree(workspace, request):
        return []
    holds = []
    if workspace.worktree and workspace.worktree.locked:
        holds.append("The worktree is locked; `git worktree unlock` releases it.")
    worktrees = (worktree.path for worktree in workspaces.repository.worktrees if not worktree.missing)
    if inner := [path for path in worktrees if path.startswith(f"{workspace.path}/")]:
        holds.append(paragraph("Other worktrees inside it; remove or move them first", inner))
    return holds


def describe_unsaved(unsaved: UnsavedWork, discard_ignored: bool) -> list[str]:
    """Write one paragraph for each kind of unsaved work that the user has not given up."""
    kinds = {
        "Uncommitted changes": unsaved.uncommitted,
        "Untracked files": unsaved.untracked,
        "Ignored files that exist only there": [] if discard_ignored else unsaved.ignored,
        "Commits that nothing else refers to": unsaved.commits,
    }
    return [paragraph(title, items) for title, items in kinds.items() if items]


def _removes_worktree(workspace: Workspace, request: RemovalRequest) -> bool:
    return workspace.worktree is not None and not workspace.shared and not request.session_only


def _check_removable(workspaces: Workspaces, workspace: Workspace, request: RemovalRequest) -> None:
    """Refuse, listing every reason, if the removal would lose work or stop a program."""
    if request.delete_branch and request.name == workspaces.repository.main.branch:
        raise Refusal(f"{request.name} is checked out in the main checkout. Leave out --delete-branch.")
    if request.delete_branch and workspace.branch != request.name:
        raise Refusal(
            f"{workspace.path} is not on a branch called {request.name}. Leave out --delete-branch."
        )
    if request.force:
        return
    running = describe_running(workspaces, workspace, request)
    unsaved = find_unsaved(workspaces, workspace, request)
    unsaved_paragraphs = describe_unsaved(unsaved, request.discard_ignored)
    problems = running + describe_holds(workspaces, workspace, request) + unsaved_paragraphs
    if not problems:
        return
    steps = []
    if unsaved_paragraphs:
        steps.append("Commit, move or delete what is listed")
    if unsaved.ignored and not request.discard_ignored:
        steps.append("--discard-ignored gives up the ignored files")
    if not running and not request.session_only:
        steps.append("--session-only ends just the session")
    steps.append("--force goes ahead and loses it all")
    location = f"{workspace.path}{workspaces.machine.on_remote}"
    raise Refusal(f"{workspace.label} ({location}) was not removed.", *problems, "; ".join(steps) + ".")


def find_unsaved(workspaces: Workspaces, workspace: Workspace, request: RemovalRequest) -> UnsavedWork:
    """Find the files and commits that this request would lose. Research that will move is not lost."""
    repository, unsaved = workspaces.repository, UnsavedWork()
    if workspace.worktree and _removes_worktree(workspace, request):
        if not workspace.missing:
            sessions = _unsaved_research(workspaces, workspace, request)
            moving = tuple(f"{session_folder(name)}/" for name in sessions.own)
            shared = tuple(f"{session_folder(name)}/" for name in sessions.continued + sessions.inherited)
            unsaved = unsaved_work.of_worktree(repository, workspace.path, workspace.owner)
            unsaved = unsaved.without(lambda name: name in research.DERIVED or name.startswith(moving))
            unsaved.ignored = [name for name in unsaved.ignored if not name.startswith(shared)]
        unsaved.commits += unsaved_commits.of_worktree(repository, workspace.path)
    if request.delete_branch and (tip := repository.resolve_commit(f"refs/heads/{request.name}")):
        unsaved.commits += unsaved_commits.unreferenced(repository, [tip], request.name)
    return unsaved


def _unsaved_research(
    workspaces: Workspaces, workspace: Workspace, request: RemovalRequest
) -> UnsavedSessions:
    """Find the research sessions of which something would be lost with the worktree or the deleted branch."""
    if workspace.missing:
        return UnsavedSessions(own=[], continued=[], inherited=[])
    surviving_refs = unsaved_commits.surviving_refs(request.name if request.delete_branch else None)
    return research.unsaved_sessions(workspaces.repository, workspace.path, surviving_refs)


def _wait_for_runs(workspaces: Workspaces, workspace: Workspace) -> None:
    """Wait a few seconds for running research to save its state after its terminal has closed."""
    deadline = time.monotonic() + _SECONDS_TO_STOP
    while research.running(workspaces.machine, [workspace.path]) and time.monotonic() < deadline:
        time.sleep(0.1)


def _remove_worktree(workspaces: Workspaces, workspace: Workspace, request: RemovalRequest) -> list[str]:
    """Move the worktree's research out, remove the worktree, and return the moved sessions' ids."""
    repository, path = workspaces.repository, workspace.path
    if workspace.missing and workspaces.machine.exists(path):
        raise Refusal(
            f"{path}{workspaces.machine.on_remote} has lost its link to the repository, "
            "so git cannot tell what is in it. "
            f"Run `git worktree repair` in {repository.main.path}, then try again."
        )
    sessions = _unsaved_research(workspaces, workspace, request)
    for name in sessions.inherited:
        research.hand_over_ignored(repository, path, name)
    # Only --force comes this far with a continued session, and even that gives up no research.
    moved = [research.move_session(repository, path, name) for name in sessions.own + sessions.continued]
    checkouts.remove_worktree(repository, path)
    return moved


def paragraph(title: str, items: list[str]) -> str:
    """Format a title and the first of its items, one to a line."""
    lines = [f"  {strings.one_line(item)}" for item in items[:_MAX_LISTED]]
    if len(items) > _MAX_LISTED:
        lines.append(f"  and {len(items) - _MAX_LISTED:,} more")
    return "\n".join([f"{title}:", *lines])
