"""The last pass: a file gains from its ties to the files that lead the ranking."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import chain
from typing import NamedTuple

from pathfinder.codebase.locate.index import CodeIndex
from pathfinder.codebase.roles import subject_of

_LEADERS = 5
# A file with a lower score shares nothing with the task.
_MIN_SCORE = 1.0
# How fast a file's share of the lead falls with each point of score that it is behind.
_FALL_OFF = 0.6
# Keeps a file that has had one commit from seeming to follow everything in that commit.
_PRIOR_COMMITS = 3
_TELLING_SHARE = 0.5


class Ties(NamedTuple):
    """The signals that tie one file to the leaders, and the import among them in words."""

    signals: dict[str, float]
    reasons: list[str]


def find_ties(
    index: CodeIndex, scores: Mapping[int, float], changed_files: list[list[int]]
) -> dict[int, Ties]:
    """Measure how each scored file is tied to the best ones: by imports and by history.

    `changed_files` lists the files of each commit, newest first.
    """
    paths = {file: index.files[file].path for file in scores}
    ties = {file: Ties(defaultdict(float), []) for file in scores}
    commit_counts = Counter(chain.from_iterable(changed_files))
    for leader, share in _leaders(scores, paths).items():
        shared_commits = Counter(chain.from_iterable(files for files in changed_files if leader in files))
        imported = index.imported_names(leader)
        for file, (signals, reasons) in ties.items():
            if file == leader:
                continue
            signals["co_change"] += share * shared_commits[file] / (commit_counts[file] + _PRIOR_COMMITS)
            if subject_of(paths[file]) in imported:
                signals["imported"] += share
                if share > _TELLING_SHARE and not reasons:
                    reasons.append(f"{paths[leader]} imports its name")
    return ties


def _leaders(scores: Mapping[int, float], paths: Mapping[int, str]) -> dict[int, float]:
    """Give each of the best files, in order, the chance that it is the right one."""
    ranked = sorted(scores, key=lambda file: (-scores[file], paths[file]))
    odds = {file: math.exp(_FALL_OFF * (scores[file] - scores[ranked[0]])) for file in ranked}
    leaders = [file for file in ranked[:_LEADERS] if scores[file] >= _MIN_SCORE]
    return {file: odds[file] / sum(odds.values()) for file in leaders}
