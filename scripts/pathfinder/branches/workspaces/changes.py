"""Compare each workspace with its base, and find the files that two of them both change."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple, TypedDict

from pathfinder.branches.machines.machine import SshError
from pathfinder.branches.workspaces.workspace import Workspace
from pathfinder.branches.worktrees import research
from pathfinder.branches.worktrees.bases import Bases
from pathfinder.branches.worktrees.repository import Repository
from pathfinder.core.errors import Refusal


class Overlap(TypedDict):
    """The files that another branch changes too."""

    branch: str
    paths: list[str]


class Status(NamedTuple):
    """What is uncommitted in a checkout."""

    lines: int
    """How many lines `git status` shows. It has one for a rename, and one for a whole new folder."""
    paths: frozenset[str]


class Comparison(NamedTuple):
    """How a workspace's commits stand to its base. The counts are None if git cannot say."""

    base: str | None
    tip: str = ""
    ahead: int | None = None
    behind: int | None = None
    commits: frozenset[str] = frozenset()
    """The commits that the base lacks."""
    paths: frozenset[str] = frozenset()
    """The files that those commits change."""


class Changes(NamedTuple):
    """All that a workspace changes."""

    label: str
    committed: Comparison
    uncommitted: frozenset[str]


def read_status(repository: Repository, path: str) -> Status | None:
    """Read what is uncommitted in a checkout, or return None if git fails or is too slow."""
    listed = _ask(repository, "status", "--porcelain", "-z", "--untracked-files=normal", cwd=path)
    if listed is None:
        return None
    lines, paths = 0, set()
    entries = filter(None, listed.split("\0"))
    for entry in entries:
        lines += 1
        paths.add(entry[3:])
        if "R" in entry[:2] or "C" in entry[:2]:
            paths.add(next(entries))
    if any(name.endswith("/") for name in paths):
        untracked = _ask(repository, "ls-files", "-z", "--others", "--exclude-standard", cwd=path) or ""
        paths.update(untracked.split("\0"))
    return Status(lines, frozenset(name for name in paths if name and not name.endswith("/")))


def compare_with_base(repository: Repository, bases: Bases, workspace: Workspace) -> Comparison:
    """Count the commits that only the workspace has and those that only its base has."""
    base = bases.of_branch(workspace.branch)
    tip = bases.tips.get(workspace.branch or "") or (workspace.worktree and workspace.worktree.head)
    if not base or not tip:
        return Comparison(base)
    base_tip = bases.tips[base]
    if tip == base_tip:
        return Comparison(base, tip, ahead=0, behind=0)
    listed = _ask(repository, "rev-list", "--left-right", f"{base_tip}...{tip}", "--")
    if listed is None:
        return Comparison(base, tip)
    commits = frozenset(line[1:] for line in listed.split() if line.startswith(">"))
    paths = _changed_since_fork(repository, base_tip, tip) if commits else frozenset()
    return Comparison(base, tip, len(commits), listed.count("<"), commits, paths)


def find_overlaps(repository: Repository, changes: Sequence[Changes]) -> list[list[Overlap]]:
    """List for each workspace, in the same order, the others that change some of its files."""
    overlaps: list[list[Overlap]] = [[] for _ in changes]
    for (first, one), (second, other) in combinations(enumerate(changes), 2):
        if paths := _changed_by_both(repository, one, other):
            overlaps[first].append(Overlap(branch=other.label, paths=paths))
            overlaps[second].append(Overlap(branch=one.label, paths=paths))
    return overlaps


def _changed_by_both(repository: Repository, one: Changes, other: Changes) -> list[str]:
    both = (one.committed.paths | one.uncommitted) & (other.committed.paths | other.uncommitted)
    if both and (
        one.committed.base != other.committed.base or one.committed.commits & other.committed.commits
    ):
        # They may share work, so only what each has changed since they parted counts.
        both &= _changed_since_fork(repository, other.committed.tip, one.committed.tip) | one.uncommitted
        both &= _changed_since_fork(repository, one.committed.tip, other.committed.tip) | other.uncommitted
    return sorted(both.difference(research.DERIVED))


def _changed_since_fork(repository: Repository, other_tip: str, tip: str) -> frozenset[str]:
    """Return the files that `tip` has changed since it parted from `other_tip`. A rename gives both names."""
    listed = _ask(repository, "diff", "--name-only", "-z", "--no-renames", f"{other_tip}...{tip}", "--") or ""
    return frozenset(filter(None, listed.split("\0")))


def _ask(repository: Repository, *args: str, cwd: str | None = None) -> str | None:
    """Return git's output, or None if it fails or is too slow, so that one checkout cannot stop a listing."""
    try:
        return repository.git(*args, cwd=cwd)
    except SshError:
        raise
    except Refusal:
        return None
