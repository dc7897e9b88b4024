"""Make or reuse a branch, its worktree and its session: all of them, or none."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pathfinder.branches import agent_events, names
from pathfinder.branches.terminals import layouts
from pathfinder.branches.terminals.multiplexer import Terminal
from pathfinder.branches.workspaces import agents, metadata, remotes
from pathfinder.branches.workspaces.metadata import WorkspaceRecord
from pathfinder.branches.workspaces.workspace import Workspace, Workspaces, workspace_lock
from pathfinder.branches.worktrees import bases, checkouts, include, relocation
from pathfinder.branches.worktrees.repository import (
    Repository,
    locate_repository,
)
from pathfinder.core.errors import Refusal
from pathfinder.git import Worktree


class OpenRequest(NamedTuple):
    """The branch to open, with the options of `pathfinder branch open`."""

    name: str
    base: str | None = None
    worktree: bool = True
    mux: str | None = None
    remote: str | None = None
    layout: str | None = None
    commands: Sequence[str] = ()
    own_folder: bool = True
    """False lets the main checkout serve, when the branch is checked out there."""


class OpenResult(NamedTuple):
    """A workspace that is ready, with what was created and copied for it."""

    workspaces: Workspaces
    workspace: Workspace
    terminal: Terminal
    created: list[str]
    copied: list[str]
    notes: list[str]

    def to_json(self) -> dict[str, object]:
        """Return what `open --json` and `attach --json` print."""
        return {
            "branch": self.workspace.branch,
            "path": self.workspace.path,
            "session": self.terminal.name,
            "mux": self.terminal.mux,
            "host": self.workspaces.machine.remote,
            "state": "alive",
            "created": self.created,
            "copied": self.copied,
            "notes": self.notes,
        }


def open_branch(project: Path, request: OpenRequest) -> OpenResult:
    """Make whichever of the branch, its worktree and its session is missing. A failure undoes it all."""
    check_name(request.name)
    layouts.pane_commands(request.layout or "single", request.commands)
    with workspace_lock(project):
        repository = locate_repository(project, remotes.complete_address(project, request.remote))
        if any(worktree.branch == request.name for worktree in repository.worktrees):
            repository = relocation.relink(repository)
        opened = _open(Workspaces(repository), request)
        remotes.remember(project, opened.workspaces, opened.workspace, opened.terminal)
    return opened


def check_name(name: str) -> None:
    """Refuse a name that git would not accept for a branch."""
    if names.is_branch(name):
        return
    raise Refusal(
        f"{name!r} is not a valid branch name, so nothing was made. A name cannot start with `-`, or hold "
        "a space, `..`, `@{` or any of ~ ^ : ? * [ \\. Choose another, such as feat/login."
    )


def ensure_session(workspaces: Workspaces, workspace: Workspace, request: OpenRequest) -> OpenResult:
    """Reuse the workspace's terminal session if it is alive, and make one otherwise."""
    _check_present(workspaces, workspace)
    if workspace.terminal and workspace.alive:
        return _reuse(workspaces, workspace, workspace.terminal, request)
    saved = workspace.record
    mux = workspaces.terminals.choose(request.mux or (saved.mux if saved else None))
    layout = request.layout or (saved.layout if saved and not request.commands else "single")
    terminal = Terminal(mux, workspaces.session_name(workspace, mux), workspace.owner)
    agents.forget(workspaces.machine, workspace.owner)
    variables = {agent_events.FOLDER_VARIABLE: agents.records_folder(workspaces.machine, workspace.owner)}
    workspaces.terminals.create(terminal, workspace.path, layout, request.commands, variables)
    with _undone_on_failure() as undo:
        undo.append(lambda: workspaces.terminals.mux[mux].end(terminal.name))
        branch = workspace.branch or ""
        record = WorkspaceRecord(
            workspace.owner, branch, workspace.path, mux, terminal.name, layout, workspace.shared
        )
        metadata.save(workspaces.repository, record)
    return OpenResult(workspaces, workspace, terminal, created=["session"], copied=[], notes=[])


def _open(workspaces: Workspaces, request: OpenRequest) -> OpenResult:
    repository, name = workspaces.repository, request.name
    existing = _find_reusable(workspaces, request)
    if existing:
        opened = ensure_session(workspaces, existing, request)
        if not existing.record and not existing.shared:
            opened.notes.append(
                f"{name} is already checked out in {existing.path}, so that worktree is used."
            )
        if request.base and opened.created:
            opened.notes.append(f"{name} exists already, so --base was not used.")
        return opened
    request = request._replace(mux=workspaces.terminals.choose(request.mux))
    created, copied, notes = [], [], []
    with _undone_on_failure() as undo:
        if f"refs/heads/{name}" not in (refs := repository.branch_refs(name)):
            _create_branch(repository, name, request.base, refs)
            undo.append(lambda: repository.try_git("branch", "-D", "--", name))
            created.append("branch")
        elif request.base:
            notes.append(f"{name} exists already, so --base was not used.")
        if request.worktree:
            path = _free_path(workspaces, name)
            planned = Worktree(
                path, head="", branch=name, main=False, bare=False, locked=False, missing=False
            )
            workspace = workspaces.for_worktree(name, planned)
            # A failing post-checkout hook leaves the worktree behind, so this comes first.
            undo.append(lambda: _undo_worktree(repository, workspace))
            checkouts.add_worktree(repository, path, name)
            copied = include.copy(repository, path, workspace.owner)
            created.append("worktree")
        else:
            workspace = workspaces.for_worktree(name, repository.main)
            notes.append(
                f"The checkout stays on {repository.main.branch or 'its commit'}; `git switch` moves it."
            )
        opened = ensure_session(workspaces, workspace, request)
    _release_name(workspaces, name, workspace.owner)
    return opened._replace(created=created + opened.created, copied=copied, notes=notes + opened.notes)


def _release_name(workspaces: Workspaces, name: str, owner: str) -> None:
    """Remove the branch `name` from the records of every workspace but `owner`, which now has it."""
    for other in workspaces.all:
        if other.owner == owner or other.record is None:
            continue
        if other.branch == name and not other.alive:
            metadata.forget(workspaces.repository, other.owner)
        elif other.record.branch == name:
            metadata.save(workspaces.repository, other.record._replace(branch=other.branch or ""))


def _find_reusable(workspaces: Workspaces, request: OpenRequest) -> Workspace | None:
    """Find the branch's workspace, and refuse if one in the main checkout conflicts with the request."""
    name, main = request.name, workspaces.repository.main
    if main.bare and not request.worktree:
        raise Refusal(f"{main.path} is a bare repository and has no checkout. Leave out --no-worktree.")
    own = [workspace for workspace in workspaces.all if workspace.branch == name]
    workspace = max(
        own, key=lambda workspace: (workspace.alive, workspace.worktree is not None), default=None
    )
    if workspace is None or not workspace.shared:
        return workspace
    share_command = workspaces.suggest("open", name, "--no-worktree")
    if main.branch == name:
        if workspace.alive or not request.worktree or not request.own_folder:
            return workspace
        raise Refusal(
            f"{name} is checked out in the main checkout, {main.path}, and git allows a branch only one. "
            f"For a session there, run {share_command}; "
            "for a worktree, switch that checkout to another branch."
        )
    if workspace.alive and request.worktree:
        raise Refusal(
            f"{name} has a session in the main checkout, which is on another branch. To keep that, run "
            f"{share_command}; for a worktree, first end it with {workspaces.suggest('remove', name)}."
        )
    return workspace if workspace.alive else None


def _check_present(workspaces: Workspaces, workspace: Workspace) -> None:
    """Refuse a workspace whose worktree is missing."""
    if workspace.missing and workspace.worktree is None:
        raise Refusal(
            f"git has removed or forgotten the worktree {workspace.path}{workspaces.machine.on_remote}, "
            "but its session lives on. "
            f"End that with {workspaces.suggest('remove', workspace.label)}, and try again."
        )
    # The folder may only be on a disk that is not mounted, so git's entry is not cleared unasked.
    if workspace.missing:
        raise Refusal(
            f"The worktree of {workspace.label}, {workspace.path}{workspaces.machine.on_remote}, is missing. "
            f"If it was deleted, run {workspaces.suggest('remove', workspace.label)} and open it again; the "
            "branch keeps its commits. If it was moved, run `git worktree repair` in its new place."
        )


def _reuse(
    workspaces: Workspaces, workspace: Workspace, terminal: Terminal, request: OpenRequest
) -> OpenResult:
    """Return a live session unchanged, with a note if the request asked for a layout or commands."""
    end_command = workspaces.suggest("remove", workspace.label, "--session-only")
    if request.mux not in (None, terminal.mux):
        raise Refusal(
            f"{workspace.label} already has the {terminal.mux} session {terminal.name}. "
            f"Leave out --mux, or end that one with {end_command}."
        )
    opened = OpenResult(workspaces, workspace, terminal, created=[], copied=[], notes=[])
    if request.layout or request.commands:
        opened.notes.append(
            f"The session is left as it is: nothing was run. To start afresh, run {end_command} first."
        )
    return opened


def _create_branch(repository: Repository, name: str, base: str | None, remote_refs: list[str]) -> None:
    """Create a branch that tracks the git remote's branch of the same name, or else starts at `base`.

    A branch that starts at `base` tracks nothing, so that a push cannot go to its base.
    """
    upstreams = [ref for ref in remote_refs if base in (None, ref.removeprefix("refs/remotes/"))]
    if len(upstreams) > 1:
        choices = " or ".join(f"--base {ref.removeprefix('refs/remotes/')}" for ref in upstreams)
        raise Refusal(f"Several remotes have a branch {name}. Choose one with {choices}.")
    start: str | None
    if upstreams:
        start = upstreams[0]
    else:
        start = repository.resolve_commit(base, cwd=repository.start_folder) if base else repository.head()
    if start is None and base:
        raise Refusal(
            f"--base {base!r} is no branch, tag or commit of {repository.name}. Try `git fetch` first."
        )
    if start is None:
        raise Refusal(f"{repository.name} has no commit to start a branch from. Make a first commit.")
    result = repository.try_git("branch", "--track" if upstreams else "--no-track", "--", name, start)
    if result.code:
        raise Refusal(f"git cannot make the branch {name}: {result.reason}. Choose another name.")
    if not upstreams:
        bases.remember(repository, name, base)


def _free_path(workspaces: Workspaces, name: str) -> str:
    """Choose an unused folder for a worktree."""
    repository = workspaces.repository
    parent = checkouts.make_worktrees_folder(repository)
    # A session can outlive its worktree or follow it elsewhere, and is known by that path.
    listed = {workspace.path for workspace in workspaces.all}
    listed.update(workspace.record.path for workspace in workspaces.all if workspace.record)
    paths = (f"{parent}/{folder}" for folder in names.folders(name))
    return next(path for path in paths if path not in listed and not repository.machine.exists(path))


def _undo_worktree(repository: Repository, workspace: Workspace) -> None:
    with contextlib.suppress(Refusal):
        checkouts.remove_worktree(repository, workspace.path)
    metadata.forget(repository, workspace.owner)


@contextlib.contextmanager
def _undone_on_failure() -> Iterator[list[Callable[[], object]]]:
    """Yield a list for undo steps, and run them in reverse if the block fails."""
    steps: list[Callable[[], object]] = []
    try:
        yield steps
    except BaseException:
        for step in reversed(steps):
            # The first failure is the one to report.
            with contextlib.suppress(Refusal):
                step()
        raise
