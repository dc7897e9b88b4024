"""Merge a workspace's branch into its base and remove the workspace, or refuse and change nothing."""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from pathfinder.branches.machines.machine import LONG_TIMEOUT
from pathfinder.branches.workspaces import remotes, removal
from pathfinder.branches.workspaces.removal import RemovalRequest, RemovalResult, paragraph
from pathfinder.branches.workspaces.workspace import Workspace, Workspaces, workspace_lock
from pathfinder.branches.worktrees import bases, checkouts, research
from pathfinder.branches.worktrees.bases import Bases
from pathfinder.branches.worktrees.repository import Repository
from pathfinder.core.errors import Refusal
from pathfinder.core.layout import RESEARCH_FOLDER

_OPERATION_UNDER_WAY = """
cd "$(git rev-parse --git-dir)" || exit
for marker in merge:MERGE_HEAD rebase:rebase-merge rebase:rebase-apply cherry-pick:CHERRY_PICK_HEAD \\
    revert:REVERT_HEAD bisection:BISECT_START; do
    [ ! -e "${marker#*:}" ] || exec printf %s "${marker%:*}"
done
"""
# Each overrides a default or a setting with which git would lose a file, or leave the merge unfinished.
_MERGE_OPTIONS = ("--commit", "--no-edit", "--no-squash", "--no-autostash", "--no-overwrite-ignore")


@dataclass(frozen=True)
class MergeRequest:
    """The workspace to merge, with the options of `pathfinder branch merge`."""

    name: str
    remote: str | None = None
    into: str | None = None
    keep: bool = False
    discard_ignored: bool = False


class MergeResult(TypedDict):
    """What was merged and then removed, as `branch merge --json` prints it."""

    branch: str
    base: str
    commits: int
    head: str
    cleanup: RemovalResult | None


def merge_workspace(project: Path, request: MergeRequest) -> MergeResult:
    """Merge a workspace's branch into its base. Unless `keep` is set, remove the workspace and the branch."""
    with workspace_lock(project):
        workspaces, workspace = remotes.find(project, request.name, request.remote)
        repository, known = workspaces.repository, Bases(workspaces.repository)
        branch, base = _choose_branches(workspaces, workspace, known, request)
        _check_mergeable(workspaces, workspace, base, request)
        commits = int(
            repository.git("rev-list", "--count", f"{known.tips[base]}..{known.tips[branch]}", "--")
        )
        if commits:
            _merge(workspace, repository, known.tips[branch], base)
        head = repository.git("rev-parse", f"refs/heads/{base}").strip()
        result = MergeResult(branch=branch, base=base, commits=commits, head=head, cleanup=None)
        if request.keep:
            return result
        for stacked, its_base in known.recorded.items():
            if its_base == branch and stacked != base:
                bases.set_base(repository, stacked, base)
    cleanup = RemovalRequest(
        branch, workspaces.address or None, discard_ignored=request.discard_ignored, delete_branch=True
    )
    try:
        result["cleanup"] = removal.remove_workspace(project, cleanup)
    except Refusal as refusal:
        raise Refusal(
            f"{branch} was merged into {base}, but could not be cleaned up.", *refusal.problems
        ) from None
    return result


def _choose_branches(
    workspaces: Workspaces, workspace: Workspace, known: Bases, request: MergeRequest
) -> tuple[str, str]:
    """Return the branch to merge and the branch to merge it into."""
    branch = workspace.branch
    if branch is None or branch not in known.tips:
        raise Refusal(f"{workspace.path} is on no branch that has a commit. `git switch -c NAME` makes one.")
    base = request.into or known.of_branch(branch)
    if base is None or base == branch:
        raise Refusal(f"{branch} has no other branch as its base. Name one with --into BRANCH.")
    if base not in known.tips:
        raise Refusal(f"There is no local branch {base!r} to merge into. `git branch` lists them.")
    if branch == workspaces.repository.main.branch and not request.keep:
        raise Refusal(f"{branch} is checked out in the main checkout, so it cannot be deleted. Add --keep.")
    return branch, base


def _check_mergeable(workspaces: Workspaces, workspace: Workspace, base: str, request: MergeRequest) -> None:
    """Refuse, listing every reason, if either side has uncommitted work or the clean-up would fail."""
    repository, cleanup = workspaces.repository, RemovalRequest(workspace.label)
    unsaved = removal.find_unsaved(workspaces, workspace, cleanup)
    if not workspace.shared and not workspace.missing:
        # A removal would move such a session whole, but a merge would bring only its committed part.
        in_research = set(research.uncommitted_files(repository, workspace.path)).difference(
            unsaved.untracked
        )
        unsaved.uncommitted = sorted(in_research.union(unsaved.uncommitted))
    obstacles = []
    if not request.keep:
        obstacles += removal.describe_running(workspaces, workspace, cleanup)
        obstacles += removal.describe_holds(workspaces, workspace, cleanup)
    else:
        unsaved.commits.clear()
    problems = obstacles + removal.describe_unsaved(unsaved, request.keep or request.discard_ignored)
    if workspace.worktree and not workspace.missing:
        problems += _describe_operation(repository, workspace.path)
        if workspace.shared:
            problems += _describe_uncommitted(repository, workspace.path)
    if checkout := _checkout_of(repository, base):
        problems += _describe_operation(repository, checkout) + _describe_uncommitted(repository, checkout)
    if not problems:
        return
    steps = ["Deal with what is listed, and try again"]
    loses_ignored = unsaved.ignored and not request.keep and not request.discard_ignored
    if loses_ignored:
        steps.append("--discard-ignored gives up the ignored files")
    if obstacles or loses_ignored:
        steps.append("--keep merges and leaves the workspace as it is")
    raise Refusal(_not_merged(workspace, base), *problems, "; ".join(steps) + ".")


def _describe_operation(repository: Repository, path: str) -> list[str]:
    operation = repository.machine.shell(_OPERATION_UNDER_WAY, cwd=path).out
    return [f"A {operation} is under way in {path}; finish or abort it."] if operation else []


def _describe_uncommitted(repository: Repository, path: str) -> list[str]:
    """Describe a checkout's changes to tracked files. git itself protects the untracked ones in a merge."""
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=dirty")
    listed = repository.git("status", *options, cwd=path, timeout=LONG_TIMEOUT)
    names = [entry[3:] for entry in listed.split("\0") if entry]
    return [paragraph(f"Uncommitted changes in {path}", names)] if names else []


def _merge(workspace: Workspace, repository: Repository, tip: str, base: str) -> None:
    """Merge the commit `tip` into `base`, and put everything back if that fails."""
    # From 2.38 on, git can find conflicts without touching a file. Before, the merge itself finds them.
    options = ("--write-tree", "--name-only", "--no-messages", "-z", f"refs/heads/{base}", tip)
    trial = repository.try_git("merge-tree", *options, timeout=LONG_TIMEOUT)
    if trial.code == 1 and (conflicts := trial.out.split("\0")[1:-1]):
        raise _conflict(workspace, base, conflicts)
    with _checked_out(repository, base) as path:
        message = f"Merge branch '{workspace.branch}' into {base}"
        result = repository.try_git(
            "merge", *_MERGE_OPTIONS, "-m", message, tip, cwd=path, timeout=LONG_TIMEOUT
        )
        if not result.code:
            return
        conflicts = repository.git("diff", "--name-only", "-z", "--diff-filter=U", cwd=path).split("\0")[:-1]
        if _describe_operation(repository, path):
            repository.git("merge", "--abort", cwd=path, timeout=LONG_TIMEOUT)
    if conflicts:
        raise _conflict(workspace, base, conflicts)
    raise Refusal(_not_merged(workspace, base), f"git says: {result.reason}")


@contextmanager
def _checked_out(repository: Repository, branch: str) -> Iterator[str]:
    """Yield the checkout of a branch. If it has none, a worktree is made and then removed."""
    if path := _checkout_of(repository, branch):
        yield path
        return
    path = f"{checkouts.make_worktrees_folder(repository)}/.merge-{os.urandom(4).hex()}"
    try:
        checkouts.add_worktree(repository, path, branch)
        yield path
    finally:
        if repository.machine.exists(path):
            checkouts.remove_worktree(repository, path)


def _checkout_of(repository: Repository, branch: str) -> str | None:
    return next((worktree.path for worktree in repository.worktrees if worktree.branch == branch), None)


def _conflict(workspace: Workspace, base: str, paths: list[str]) -> Refusal:
    place = f"on {workspace.branch}" if workspace.shared else f"in {workspace.path}"
    advice = f"Run `git merge {shlex.quote(base)}` {place}, resolve the conflicts, commit, and try again."
    if any(f"/{RESEARCH_FOLDER}/" in f"/{path}" for path in paths):
        advice += f" During that merge, `pathfinder merge` resolves those under {RESEARCH_FOLDER}/."
    return Refusal(_not_merged(workspace, base), paragraph("Files that conflict", paths), advice)


def _not_merged(workspace: Workspace, base: str) -> str:
    return f"{workspace.label} was not merged into {base}, and nothing was changed."
