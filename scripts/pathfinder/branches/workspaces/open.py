"""Make or reuse a branch, its worktree and its session: all of them, or none."""

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pathfinder.branches import names
from pathfinder.branches.machines.machine import SLOW
from pathfinder.branches.terminals import layouts
from pathfinder.branches.terminals.multiplexer import Terminal
from pathfinder.branches.workspaces import metadata, remotes
from pathfinder.branches.workspaces.metadata import Record
from pathfinder.branches.workspaces.workspace import Workspace, Workspaces, one_at_a_time
from pathfinder.branches.worktrees import include
from pathfinder.branches.worktrees import repository as repositories
from pathfinder.branches.worktrees.repository import Repository, Worktree
from pathfinder.core.errors import Refusal


class Request(NamedTuple):
    name: str
    base: str | None = None
    worktree: bool = True
    mux: str | None = None
    host: str | None = None
    layout: str | None = None
    commands: Sequence[str] = ()
    own_folder: bool = True
    """False lets the main checkout serve, when the branch is checked out there."""


class Opened(NamedTuple):
    """A workspace that is ready, and what it took."""

    workspaces: Workspaces
    workspace: Workspace
    terminal: Terminal
    created: list[str]
    copied: list[str]
    notes: list[str]

    def report(self) -> dict[str, object]:
        return {
            "branch": self.workspace.branch,
            "path": self.workspace.path,
            "session": self.terminal.name,
            "mux": self.terminal.mux,
            "host": self.workspaces.machine.host,
            "state": "alive",
            "created": self.created,
            "copied": self.copied,
            "notes": self.notes,
        }


def open_branch(project: Path, request: Request) -> Opened:
    check_name(request.name)
    layouts.programs(request.layout or "single", request.commands)
    with one_at_a_time(project):
        repository = repositories.locate(project, remotes.address(project, request.host))
        opened = _open(Workspaces(repository), request)
        remotes.remember(project, opened.workspaces, opened.workspace, opened.terminal)
    return opened


def check_name(name: str) -> None:
    if names.is_branch(name):
        return
    raise Refusal(
        f"{name!r} is not a valid branch name, so nothing was made. A name cannot start with `-`, or hold "
        "a space, `..`, `@{` or any of ~ ^ : ? * [ \\. Choose another, such as feat/login."
    )


def revive(workspaces: Workspaces, workspace: Workspace, request: Request) -> Opened:
    """The workspace's session, made if it is gone."""
    _check_present(workspaces, workspace)
    if workspace.terminal and workspace.alive:
        return _reuse(workspaces, workspace, workspace.terminal, request)
    known = workspace.record
    mux = workspaces.terminals.choose(request.mux or (known.mux if known else None))
    layout = request.layout or (known.layout if known and not request.commands else "single")
    terminal = Terminal(mux, workspaces.session_name(workspace, mux), workspace.owner)
    workspaces.terminals.create(terminal, workspace.path, layout, request.commands)
    with _undone_on_failure() as undo:
        undo.append(lambda: workspaces.terminals.mux[mux].end(terminal.name))
        branch = workspace.branch or ""
        record = Record(workspace.owner, branch, workspace.path, mux, terminal.name, layout, workspace.shared)
        metadata.save(workspaces.repository, record)
    return Opened(workspaces, workspace, terminal, created=["session"], copied=[], notes=[])


def _open(workspaces: Workspaces, request: Request) -> Opened:
    repository, name = workspaces.repository, request.name
    existing = _existing(workspaces, request)
    if existing:
        opened = revive(workspaces, existing, request)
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
        if f"refs/heads/{name}" not in (refs := repository.refs_of(name)):
            _create_branch(repository, name, request.base, refs)
            undo.append(lambda: repository.attempt("branch", "-D", "--", name))
            created.append("branch")
        elif request.base:
            notes.append(f"{name} exists already, so --base was not used.")
        if request.worktree:
            path = _free_path(workspaces, name)
            workspace = workspaces.at(name, Worktree(path, branch=name))
            # A failing post-checkout hook leaves the worktree behind, so this comes first.
            undo.append(lambda: _take_back(repository, workspace))
            repository.git("worktree", "add", "--quiet", "--", path, name, timeout=SLOW)
            copied = include.copy(repository, path, workspace.owner)
            created.append("worktree")
        else:
            workspace = workspaces.at(name, repository.main)
            notes.append(
                f"The checkout stays on {repository.main.branch or 'its commit'}; `git switch` moves it."
            )
        opened = revive(workspaces, workspace, request)
    _release_name(workspaces, name, workspace.owner)
    return opened._replace(created=created + opened.created, copied=copied, notes=notes + opened.notes)


def _release_name(workspaces: Workspaces, name: str, owner: str) -> None:
    """The name now means the workspace `owner`, and no longer one that was once opened by it."""
    for other in workspaces.all:
        if other.owner == owner or other.record is None:
            continue
        if other.branch == name and not other.alive:
            metadata.forget(workspaces.repository, other.owner)
        elif other.record.branch == name:
            metadata.save(workspaces.repository, other.record._replace(branch=other.branch or ""))


def _existing(workspaces: Workspaces, request: Request) -> Workspace | None:
    """The workspace to reuse, if the branch has one."""
    name, main = request.name, workspaces.repository.main
    if main.bare and not request.worktree:
        raise Refusal(f"{main.path} is a bare repository and has no checkout. Leave out --no-worktree.")
    own = [workspace for workspace in workspaces.all if workspace.branch == name]
    workspace = max(own, key=lambda workspace: (workspace.alive, workspace.tree is not None), default=None)
    if workspace is None or not workspace.shared:
        return workspace
    share_it = workspaces.command("open", name, "--no-worktree")
    if main.branch == name:
        if workspace.alive or not request.worktree or not request.own_folder:
            return workspace
        raise Refusal(
            f"{name} is checked out in the main checkout, {main.path}, and git allows a branch only one. "
            f"For a session there, run {share_it}; for a worktree, switch that checkout to another branch."
        )
    if workspace.alive and request.worktree:
        raise Refusal(
            f"{name} has a session in the main checkout, which is on another branch. To keep that, run "
            f"{share_it}; for a worktree, first end it with {workspaces.command('remove', name)}."
        )
    return workspace if workspace.alive else None


def _check_present(workspaces: Workspaces, workspace: Workspace) -> None:
    if workspace.missing and workspace.tree is None:
        raise Refusal(
            f"git has moved or removed the worktree {workspace.path}{workspaces.machine.where}, but its "
            f"session lives on. End that with {workspaces.command('remove', workspace.label)}, and try again."
        )
    # The folder may only be on a disk that is not mounted, so git's entry is not cleared unasked.
    if workspace.missing:
        raise Refusal(
            f"The worktree of {workspace.label}, {workspace.path}{workspaces.machine.where}, is missing. "
            f"If it was deleted, run {workspaces.command('remove', workspace.label)} and open it again; the "
            "branch keeps its commits. If it was moved, run `git worktree repair` in its new place."
        )


def _reuse(workspaces: Workspaces, workspace: Workspace, terminal: Terminal, request: Request) -> Opened:
    end_it = workspaces.command("remove", workspace.label, "--session-only")
    if request.mux not in (None, terminal.mux):
        raise Refusal(
            f"{workspace.label} already has the {terminal.mux} session {terminal.name}. "
            f"Leave out --mux, or end that one with {end_it}."
        )
    opened = Opened(workspaces, workspace, terminal, created=[], copied=[], notes=[])
    if request.layout or request.commands:
        opened.notes.append(
            f"The session is left as it is: nothing was run. To start afresh, run {end_it} first."
        )
    return opened


def _create_branch(repository: Repository, name: str, base: str | None, of_remotes: list[str]) -> None:
    """A branch that only a remote has is continued. Any other tracks nothing, lest a push go to its base."""
    upstreams = [ref for ref in of_remotes if base in (None, ref.removeprefix("refs/remotes/"))]
    if len(upstreams) > 1:
        choices = " or ".join(f"--base {ref.removeprefix('refs/remotes/')}" for ref in upstreams)
        raise Refusal(f"Several remotes have a branch {name}. Choose one with {choices}.")
    start: str | None
    if upstreams:
        start = upstreams[0]
    else:
        start = repository.commit(base, cwd=repository.here) if base else repository.head()
    if start is None and base:
        raise Refusal(
            f"--base {base!r} is no branch, tag or commit of {repository.name}. Try `git fetch` first."
        )
    if start is None:
        raise Refusal(f"{repository.name} has no commit to start a branch from. Make a first commit.")
    done = repository.attempt("branch", "--track" if upstreams else "--no-track", "--", name, start)
    if done.code:
        raise Refusal(f"git cannot make the branch {name}: {done.reason}. Choose another name.")


def _free_path(workspaces: Workspaces, name: str) -> str:
    """Beside the repository, not in it, where searches and test runners would find a second copy."""
    repository = workspaces.repository
    parent = f"{repository.home}.worktrees"
    real = repository.machine.make_folder(parent)
    if real.code:
        raise Refusal(
            f"Cannot make {parent}{repository.machine.where}: {real.reason}. "
            "Make it yourself, as a folder or a link to one, or use --no-worktree."
        )
    # A session can outlive its worktree, and is known by that path.
    listed = {workspace.path for workspace in workspaces.all}
    paths = (f"{real.out}/{folder}" for folder in names.folders(name))
    return next(path for path in paths if path not in listed and not repository.machine.exists(path))


def _take_back(repository: Repository, workspace: Workspace) -> None:
    repository.attempt("worktree", "remove", "--force", "--force", "--", workspace.path, timeout=SLOW)
    repository.machine.run(["rmdir", os.path.dirname(workspace.path)])
    metadata.forget(repository, workspace.owner)


@contextlib.contextmanager
def _undone_on_failure() -> Iterator[list[Callable[[], object]]]:
    steps: list[Callable[[], object]] = []
    try:
        yield steps
    except BaseException:
        for step in reversed(steps):
            # The first failure is the one to report.
            with contextlib.suppress(Refusal):
                step()
        raise
