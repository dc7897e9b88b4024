"""Clues from history: the files that changed, and the folders that gained a file, along with these files."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator

from pathfinder.codebase.commits import Commit
from pathfinder.codebase.impact.change import Change
from pathfinder.codebase.impact.clue import Clue
from pathfinder.codebase.impact.completeness import is_young
from pathfinder.filetree.paths import parent

# A commit counts half as much once this many later ones have changed the same file.
_HALF_LIFE = 15
_RECENT_COMMITS = 100
# Keeps a file that has had one commit from seeming to need everything in that commit.
_PRIOR_COMMITS = 1.5
# The same for the last few commits of the project, whatever they changed.
_WORK_HALF_LIFE = 5
# A file that was in this share of another's latest commits is expected, whatever else the change is like.
_HABIT_SHARE = 0.7
# A file that is yet to be written has no words to speak for it, so less is asked of its folder.
_FOLDER_HABIT_SHARE = 0.5
_HABIT_COMMITS = 60
_MIN_SHARED = 2
_MIN_SHARED_ADDITIONS = 3


def co_change_clues(change: Change, commits: list[Commit]) -> Iterator[Clue]:
    """Yield clues for what history changes along with the changed files.

    A path that ends with a slash stands for a new file in that folder, such as a migration.
    """
    changed = _items(change.paths, list(change.added))
    past = [_items(commit.paths, commit.added) for commit in commits]
    totals = Counter(item for items in past for item in items)
    commits_of = defaultdict(list)
    for items in past:
        for item in changed & items:
            commits_of[item].append(items)
    for item, own_commits in sorted(commits_of.items()):
        yield from _partners(item, own_commits, changed)
        yield from _habits(own_commits, changed, in_young_project=is_young(commits))
    yield from _similar_changes(changed, past, totals)
    yield from _recent_work(commits)


def _items(paths: list[str], added: list[str]) -> set[str]:
    """Return the changed paths, and the folder of each added file."""
    return {*paths, *(parent(path) + "/" for path in added if "/" in path)}


def _partners(item: str, commits: list[set[str]], changed: set[str]) -> Iterator[Clue]:
    """Yield clues for what changed in the commits of one item, by how often each did so of late."""
    weights = [
        1 / (1 + age / _HALF_LIFE) / max(len(items) / 4, 1) ** 0.5 for age, items in enumerate(commits)
    ]
    counts: Counter[str] = Counter()
    shares: dict[str, float] = defaultdict(float)
    whole = sum(weights) + _PRIOR_COMMITS
    for weight, items in zip(weights, commits, strict=True):
        for other in items - changed:
            counts[other] += 1
            shares[other] += weight / whole
    for other, count in counts.items():
        yield Clue(other, "co_change", shares[other] ** 0.5, _explain(item, other, count, len(commits)))


def _habits(commits: list[set[str]], changed: set[str], *, in_young_project: bool) -> Iterator[Clue]:
    """Yield a clue for what nearly all of one item's latest commits changed too.

    In a young project a few commits are all that there is to go by, so they count in full.
    """
    latest = commits[:_HABIT_COMMITS]
    for other, count in Counter(other for items in latest for other in items - changed).items():
        is_folder = other.endswith("/")
        needed = _FOLDER_HABIT_SHARE if is_folder else _HABIT_SHARE
        counts_in_full = in_young_project and not is_folder and count >= _MIN_SHARED
        if count / (len(latest) + (0 if counts_in_full else _PRIOR_COMMITS)) >= needed:
            yield Clue(other, "habit", 1.0)


def _recent_work(commits: list[Commit]) -> Iterator[Clue]:
    """Yield a clue for each file that the last few commits worked on."""
    scores: dict[str, float] = defaultdict(float)
    for age, commit in enumerate(commits[:_RECENT_COMMITS]):
        for path in commit.paths:
            scores[path] += 1 / (1 + (age / _WORK_HALF_LIFE) ** 2) / math.sqrt(len(commit.paths))
    for path, score in scores.items():
        yield Clue(path, "recent", math.sqrt(min(score, 1)))


def _explain(item: str, other: str, count: int, total: int) -> str:
    these = f"added a file to {item}" if item.endswith("/") else f"changed {item}"
    if other.endswith("/") and count >= _MIN_SHARED_ADDITIONS:
        return f"gained a new file in {count:,} of the {total:,} commits that {these}"
    if not other.endswith("/") and count >= _MIN_SHARED:
        return f"changed in {count:,} of the {total:,} commits that {these}"
    return ""


def _similar_changes(changed: set[str], past: list[set[str]], totals: Counter[str]) -> Iterator[Clue]:
    """Let each commit vote for its other files, by how much of this whole change it also made."""
    rarity = {item: math.log(1 + len(past) / (1 + totals[item])) for item in changed}
    whole = sum(rarity.values())
    votes: dict[str, float] = defaultdict(float)
    all_votes = 0.3
    for age, items in enumerate(past):
        if shared := changed & items:
            weight = (sum(rarity[item] for item in shared) / whole) ** 2 / (1 + age / _RECENT_COMMITS)
            all_votes += weight
            for other in items - changed:
                votes[other] += weight / len(items - changed) ** 0.5
    for other, count in votes.items():
        yield Clue(other, "similar_change", (count / all_votes) ** 0.5)
