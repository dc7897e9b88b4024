"""The chance that each untouched file is the one that a change forgot."""

import math

from pathfinder.codebase.impact.clue import BROKEN
from pathfinder.codebase.impact.signals import Candidate

LIKELY = 0.5

# A conditional logit: the files compete with each other and with "nothing is missing", whose score is 0.
# It was fitted on the repositories that are set aside for tuning, with a file missing from half of the
# changes, and rounded.
_BIAS = -9.4
_WEIGHTS = {
    # What the code and the paths show.
    BROKEN: 1.8,
    "possible_user": 0.8,
    "its_test": 0.6,
    "tested": 0.4,
    "namesake": 0.4,
    "similar_path": 1.4,
    # What the words of the change show.
    "tests_definition": 1.8,
    "leftover_word": 1.7,
    "leftover_phrase": 1.9,
    "shared_word": 1.6,
    "reworked_word": 1.3,
    "similar_text": 1.8,
    "named": 1.1,
    # What history shows.
    "co_change": 2.7,
    "similar_change": 2.7,
    "recent": 0.9,
    # Whether the change has a file of this kind yet.
    "first_source": 2.8,
    "role_covered": -0.8,
    # Whether the change as a whole looks finished.
    "changes_source": 2.5,
    "changes_config": -0.7,
    "untested": 0.9,
    "rewritten_lines": -1.4,
    "files_sufficed": -1.6,
    "roles_fell_short": 1.2,
    # Where there is hardly any history, its silence says nothing against a file.
    "little_history": 2.0,
}
_ALMOST_CERTAIN = 0.9


def fitted_chances(candidates: list[Candidate]) -> dict[str, float]:
    """Give each file its chance. What the chances lack of 1 is the chance that none of them is missing."""
    odds = {each.path: math.exp(_score(each)) for each in candidates}
    total = 1 + math.fsum(odds.values())
    return {path: value / total for path, value in odds.items()}


def _score(candidate: Candidate) -> float:
    return _BIAS + sum(weight * candidate.signals.get(name, 0) for name, weight in _WEIGHTS.items())


def least_chance(candidate: Candidate) -> float:
    """Return the chance that a rule gives a file, or 0.

    Rules cover what is too rare in commits to be fitted, and what holds however many other files are missing.
    """
    signals = candidate.signals
    if BROKEN in signals:
        return _ALMOST_CERTAIN
    if "lock_file" in signals or signals.keys() >= {"first_folder", "habit"}:
        return LIKELY
    return 0.0
