"""Signs that a change as a whole is finished or not, whichever file it may lack."""

import math
from functools import cache

from pathfinder.codebase.commits import Commit
from pathfinder.codebase.impact.change import Change
from pathfinder.codebase.roles import role_of
from pathfinder.filetree.paths import parent

_COMMITS_OF_A_FILE = 60
_COMMITS_OF_THE_PROJECT = 300
# A commit counts half as much once this many later ones have changed the same file, or any file.
_FILE_HALF_LIFE = 15
_PROJECT_HALF_LIFE = 100
# What is assumed of a file that has no history.
_USUAL_SELF_SUFFICIENCY = 0.3
_MANY_LINES = 200
_FEW_COMMITS = 10
_YOUNG_PROJECT_COMMITS = 30


def is_young(commits: list[Commit]) -> bool:
    """Tell whether a project has far less history than those on which the chances were fitted."""
    return len(commits) < _YOUNG_PROJECT_COMMITS


def completeness_signals(change: Change, commits: list[Commit]) -> dict[str, float]:
    """Measure what the change has covered, and how often so much was enough in this project."""
    roles = set(map(role_of, change.paths))
    rewritten = sum(len(edit.removed_code_lines) for edit in change.edits)
    return {
        "changes_source": float("source" in roles),
        "changes_config": float("config" in roles),
        "untested": float("source" in roles and "test" not in roles),
        "rewritten_lines": math.log1p(min(rewritten, _MANY_LINES)) / 4,
        "files_sufficed": _files_sufficed(change, commits),
        "roles_fell_short": -math.log(_roles_sufficed(change, commits)) / 2,
        "little_history": 1 / (1 + len(commits) / _FEW_COMMITS),
        "young_project": float(is_young(commits)),
    }


def _files_sufficed(change: Change, commits: list[Commit]) -> float:
    """Return the share of a changed file's commits that needed nothing beyond this change, at its lowest."""
    changed = _places(change.paths, list(change.added))
    outcomes: dict[str, list[bool]] = {place: [] for place in changed}
    for commit in commits:
        places = _places(commit.paths, commit.added)
        for place in changed.intersection([*places, *commit.paths]):
            outcomes[place].append(places <= changed)
    shares = []
    for sufficed in outcomes.values():
        weights = [1 / (1 + age / _FILE_HALF_LIFE) for age in range(min(len(sufficed), _COMMITS_OF_A_FILE))]
        enough = sum(weight for weight, did in zip(weights, sufficed, strict=False) if did)
        shares.append((enough + _USUAL_SELF_SUFFICIENCY) / (sum(weights) + 1))
    return min(shares)


def _places(paths: list[str], added: list[str]) -> set[str]:
    """Return the changed paths, with its folder in place of each added file."""
    return set(paths).difference(added) | {parent(path) + "/" for path in added}


def _roles_sufficed(change: Change, commits: list[Commit]) -> float:
    """Of the commits that changed these kinds of file, return the share that changed no other kind.

    It is low for code alone in a project that adds a test and a changelog entry to every fix.
    """
    role = cache(role_of)
    changed = set(map(role, change.paths))
    enough, total = 1.0, 2.0
    for age, commit in enumerate(commits[:_COMMITS_OF_THE_PROJECT]):
        roles = set(map(role, commit.paths))
        if changed <= roles:
            weight = 1 / (1 + age / _PROJECT_HALF_LIFE)
            total += weight
            if roles == changed:
                enough += weight
    return enough / total
