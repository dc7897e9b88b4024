"""Ranking a project's files for a task, each with the reason."""

import heapq
import math
import re
import sqlite3
from collections import Counter
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from pathfinder.codebase.locate import rerank, retrieve
from pathfinder.codebase.locate.index import DATABASE, Index, updated
from pathfinder.codebase.locate.task import Task, read
from pathfinder.codebase.locate.terms import Vocabulary
from pathfinder.codebase.parse_cache import Progress, with_database
from pathfinder.codebase.roles import Role

CANDIDATES = 40

# Each signal runs from 0 to about 1. The weights were fitted on tasks in several languages, and rounded.
_WEIGHTS = {
    "terms": 3.0,
    "rare_terms": 3.0,
    "passage": 2.0,
    "passages": 1.0,
    "title": 1.0,
    "phrases": 2.0,
    "definition": 3.0,
    "mention": 2.3,
    "file_name": 3.0,
    "folders": 0.8,
    "size": 0.8,
}
# Tests and documentation repeat a task's words more faithfully than the code that has to change.
_ROLE_FACTORS: dict[Role, float] = {
    "source": 1.0,
    "markup": 0.75,
    "config": 0.7,
    "example": 0.55,
    "test": 0.5,
    "docs": 0.45,
    "vendored": 0.45,
}
_ASKS_FOR: dict[Role, re.Pattern[str]] = {
    "test": re.compile(r"\b(add|write|missing|flaky|more)( \w+)? tests?\b|\btests? (for|coverage)\b|테스트"),
    "docs": re.compile(r"^(document|docs?\b)|\b(the docs|documentation|readme|changelog)\b|문서"),
    "markup": re.compile(r"\b(css|stylesheets?|styling)\b"),
    "config": re.compile(r"\b(ci|dockerfile|makefile|workflow)\b"),
}
_ASKED_FOR_FACTOR = 0.9


class Hit(NamedTuple):
    path: str
    why: str


class Candidate(NamedTuple):
    hit: Hit
    factor: float
    signals: dict[str, float]

    def score(self) -> float:
        return self.factor * sum(_WEIGHTS[name] * value for name, value in self.signals.items())


def locate(root: Path, task: str, limit: int = 10, progress: Progress | None = None) -> list[Hit]:
    """The best `limit` files, best first. Brings the index up to date on the way."""

    def search(database: sqlite3.Connection) -> list[Candidate]:
        with closing(Vocabulary()) as vocabulary:
            index = updated(database, root, vocabulary, progress)
            return _candidates(index, read(task, vocabulary), vocabulary, max(limit, CANDIDATES))

    found = with_database(root, DATABASE, search)
    return [each.hit for each in sorted(found, key=lambda each: (-each.score(), each.hit.path))[:limit]]


def _candidates(index: Index, task: Task, vocabulary: Vocabulary, count: int) -> list[Candidate]:
    seen = retrieve.look(index, task)
    factors = _factors(index, task, seen.mentions)
    terms = _scaled(seen.term_scores, factors)
    promise = {file: terms[file] + 0.5 * seen.rare_terms.get(file, 0) for file in terms}
    for weight, evidence in ((0.3, seen.definitions), (1.0, seen.mentions)):
        promise |= {file: promise[file] + weight * each.strength for file, each in evidence.items()}
    # Ties go by path, never by the order of indexing, so that an updated index answers like a new one.
    chosen = heapq.nsmallest(
        count, promise, key=lambda file: (-factors[file] * promise[file], index.files[file])
    )
    readings = {file: rerank.read(index.passages(file), task, seen.rarities) for file in chosen}
    shares = {
        "terms": terms,
        "rare_terms": seen.rare_terms,
        "passage": _scaled({file: each.best_score for file, each in readings.items()}, factors),
        "passages": _scaled({file: each.top_three_score for file, each in readings.items()}, factors),
        "title": _scaled({file: each.title_score for file, each in readings.items()}, factors),
        "phrases": _scaled(_phrase_scores(readings, task), factors),
        "definition": {
            file: each.strength * _centrality(each.source, task) for file, each in seen.definitions.items()
        },
        "mention": {file: each.strength for file, each in seen.mentions.items()},
    }
    found = []
    for file, reading in readings.items():
        path, role, length = index.files[file]
        fit = rerank.path_fit(path, task, vocabulary)
        # What makes any file likelier must not lift one that has nothing to do with the task.
        relevance = min(1.0, 10 * promise[file])
        signals = {name: values.get(file, 0.0) for name, values in shares.items()} | {
            "file_name": fit.name * (1 + seen.rarities.get(fit.term, 0) / math.log(2 + len(index.files))) / 2,
            "folders": relevance / (1 + fit.stray_folders / 3),
            "size": max(relevance, 0.001) * math.log(1 + length) / 10,
        }
        why = _why(task, reading, fit.name, seen.definitions.get(file), seen.mentions.get(file))
        why = why or (
            "its path shares words with the task" if terms[file] else "shares no word with the task"
        )
        found.append(
            Candidate(Hit(path, why if role == "source" else f"{why} ({role})"), factors[file], signals)
        )
    return found


def _centrality(name: str, task: Task) -> float:
    """Most names in a report are bystanders; one that makes up much of the title is the subject."""
    return max(0.05, len(name) / len(task.first_line) if name in task.first_line else 0)


def _factors(index: Index, task: Task, mentioned: Mapping[int, retrieve.Evidence]) -> dict[int, float]:
    asked = (role for role, pattern in _ASKS_FOR.items() if pattern.search(task.first_line.lower()))
    by_role = _ROLE_FACTORS | dict.fromkeys(asked, _ASKED_FOR_FACTOR)
    named = (
        file for file, each in mentioned.items() if each.source in task.first_line and each.strength > 0.5
    )
    return {number: by_role[file.role] for number, file in index.files.items()} | dict.fromkeys(named, 1.0)


def _scaled(scores: Mapping[int, float], factors: Mapping[int, float]) -> dict[int, float]:
    """As a share of the best score, where the best is judged with each file's role in mind."""
    best = max((score * factors[file] for file, score in scores.items()), default=0) or 1
    return {file: min(score / best, 1.25) for file, score in scores.items()}


def _phrase_scores(readings: Mapping[int, rerank.Reading], task: Task) -> dict[int, float]:
    holders = Counter(pair for reading in readings.values() for pair in reading.pairs)
    worth = {
        pair: task.pairs[pair] * math.log((len(readings) + 1) / count) for pair, count in holders.items()
    }
    return {file: math.fsum(worth[pair] for pair in reading.pairs) for file, reading in readings.items()}


def _why(
    task: Task,
    reading: rerank.Reading,
    name_fit: float,
    defined: retrieve.Evidence | None,
    mentioned: retrieve.Evidence | None,
) -> str:
    reasons = []
    if mentioned:
        reasons.append(f"the task names {mentioned.source}")
    elif name_fit > 0.5:
        reasons.append("its name fits")
    if defined and defined.strength > 0.1:
        reasons.append(f"defines {defined.source}")
    if reading.best:
        words = ", ".join(dict.fromkeys(task.spelling.get(term, term) for term in reading.terms[:4]))
        place = f"{reading.best.name} (line {reading.best.line})" if reading.best.name else ""
        reasons.append(f"{place or f'the text from line {reading.best.line}'} has {words}")
    return "; ".join(reasons)
