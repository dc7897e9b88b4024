"""What history says of a task: which of its words lead to the right files, and what like commits changed."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from pathfinder.codebase.commits import Commit
from pathfinder.codebase.locate.index import CodeIndex
from pathfinder.codebase.locate.task import Task, scope_of

_SIMILAR_COMMITS = 30
_AVERAGE_MESSAGE_LENGTH = 12
_BODY_WEIGHT = 0.4
# A commit counts half as much towards `recent` once this many others have followed it.
_HALF_LIFE = 3
# The same for the commits of a scope.
_SCOPE_HALF_LIFE = 300
# A term is taken to be this reliable until more than a few commits show otherwise.
_USUAL_RELIABILITY = 0.6
_PRIOR_COMMITS = 4


class SimilarCommits(NamedTuple):
    """Scores by file id, and for each file the commit whose message is most like the task."""

    scores: dict[int, float]
    nearest: dict[int, Commit]


class PastCommits:
    """A project's commits, matched with one task.

    `files` lists the ids that each commit changed, newest first. `task` is the task with each term weighed
    by how reliable history shows it to be.
    """

    def __init__(self, commits: list[Commit], task: Task, index: CodeIndex) -> None:
        file_ids = {file.path: file_id for file_id, file in index.files.items()}
        self.files = [[file_ids[path] for path in commit.paths if path in file_ids] for commit in commits]
        self._commits = commits
        self._index = index
        self._shared = [_shared_terms(commit, task) for commit in commits]
        ratings = self._reliability()
        weights = {term: weight * (1 + ratings.get(term, 1)) / 2 for term, weight in task.weights.items()}
        self.task = replace(task, weights=weights)
        holders = Counter(term for shared in self._shared for term in shared)
        self._weights = {}
        for term, count in holders.items():
            idf = math.log(1 + (len(commits) - count + 0.5) / (count + 0.5))
            self._weights[term] = task.weights[term] * ratings.get(term, 1) * idf

    def _reliability(self) -> dict[str, float]:
        """Rate each term by how much more often than by chance a commit that used it changed a file with it.

        The usual term rates 1. Words such as "remove" or "error", which say little of where, rate less.
        """
        is_source = {file for file, entry in self._index.files.items() if entry.role == "source"}
        changes: Counter[int] = Counter()
        by_term: dict[str, list[list[int]]] = defaultdict(list)
        for files, shared in zip(self.files, self._shared, strict=True):
            if sources := [file for file in files if file in is_source]:
                changes.update(sources)
                for term in shared:
                    by_term[term].append(sources)
        total = changes.total()
        ratings = {}
        for term, commits in by_term.items():
            holders = self._index.postings(term).keys()
            chance = sum(map(changes.__getitem__, holders & changes.keys())) / total
            found = sum(len(holders & files) / len(files) for files in commits)
            beyond_chance = found - chance * len(commits) + _USUAL_RELIABILITY * _PRIOR_COMMITS
            rate = beyond_chance / ((1 - chance) * len(commits) + _PRIOR_COMMITS)
            ratings[term] = max(rate, 0.05) / _USUAL_RELIABILITY
        return ratings

    def similar(self) -> SimilarCommits:
        """Score the files of the few commits whose messages are most like the task."""
        likeness = {
            age: self._likeness(age) for age, files in enumerate(self.files) if files and self._shared[age]
        }
        totals: dict[int, float] = defaultdict(float)
        nearest: dict[int, Commit] = {}
        for age in heapq.nlargest(_SIMILAR_COMMITS, likeness, key=likeness.__getitem__):
            for file in self.files[age]:
                totals[file] += likeness[age] ** 3 / math.sqrt(len(self.files[age]))
                nearest.setdefault(file, self._commits[age])
        return SimilarCommits({file: math.sqrt(total) for file, total in totals.items()}, nearest)

    def messages(self) -> dict[int, float]:
        """Score each file by BM25, taking all the messages of its commits as one text."""
        lengths: dict[int, float] = defaultdict(float)
        counts: dict[int, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for files, shared in zip(self.files, self._shared, strict=True):
            for file in files:
                weight = 1 / math.sqrt(len(files))
                lengths[file] += weight
                for term, share in shared.items():
                    counts[file][term] += share * weight
        scores = {}
        for file, by_term in counts.items():
            norm = 1 + lengths[file] / 40
            scores[file] = sum(
                self._weights[term] * count / (count + norm) for term, count in by_term.items()
            )
        return scores

    def in_scope(self) -> dict[int, float]:
        """Score each file, up to 1, by its share of the commits whose subject opens with the task's scope."""
        scope = scope_of(self.task.first_line)
        if not scope:
            return {}
        counts: dict[int, float] = defaultdict(float)
        total = 1.0
        for age, commit in enumerate(self._commits):
            if scope_of(commit.subject) == scope:
                weight = 1 / (1 + age / _SCOPE_HALF_LIFE)
                total += weight
                for file in self.files[age]:
                    counts[file] += weight
        return {file: math.sqrt(count / total) for file, count in counts.items()}

    def freshness(self) -> dict[int, float]:
        """Score each file by how lately it last changed. One that history never changed has no score."""
        ages: dict[int, int] = {}
        for age, files in enumerate(self.files):
            for file in files:
                ages.setdefault(file, age)
        return {file: math.log((1 + len(self.files)) / (1 + age)) / 7 for file, age in ages.items()}

    def recent(self) -> dict[int, float]:
        """Score each file by how much the last few commits worked on it."""
        scores: dict[int, float] = defaultdict(float)
        for age, files in enumerate(self.files[: 50 * _HALF_LIFE]):
            for file in files:
                scores[file] += 1 / math.sqrt(len(files)) / (1 + (age / _HALF_LIFE) ** 2)
        return {file: math.log1p(score) / 2 for file, score in scores.items()}

    def _likeness(self, age: int) -> float:
        commit = self._commits[age]
        length = commit.subject_terms.count(" ") + _BODY_WEIGHT * commit.body_terms.count(" ")
        total = sum(self._weights[term] * share for term, share in self._shared[age].items())
        return total / (2 + length / _AVERAGE_MESSAGE_LENGTH)


def _shared_terms(commit: Commit, task: Task) -> Mapping[str, float]:
    """Weigh the terms that a commit's message shares with the task. The subject counts more than the body."""
    shared = dict.fromkeys(filter(task.weights.__contains__, commit.body_terms.split()), _BODY_WEIGHT)
    shared.update(dict.fromkeys(filter(task.weights.__contains__, commit.subject_terms.split()), 1.0))
    return shared
