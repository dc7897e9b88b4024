"""The second pass, over the best few files: do the task's terms meet in one place, and in its order?"""

from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from pathfinder.codebase.locate.indexed_file import Passage, split_path
from pathfinder.codebase.locate.task import Task
from pathfinder.codebase.locate.terms import Vocabulary

_USUAL_PASSAGE = 100
_SHORTEST_ABBREVIATION = 4


class Reading(NamedTuple):
    """`terms` are those that the best passage shares with the task, the most telling first."""

    best: Passage | None
    terms: list[str]
    best_score: float
    top_three_score: float
    title_score: float
    pairs: set[tuple[str, str]]


def read(passages: list[Passage], task: Task, rarities: Mapping[str, float]) -> Reading:
    scored, title_score = [], 0.0
    pairs: set[tuple[str, str]] = set()
    for passage in passages:
        terms = passage.terms.split()
        counts = Counter(filter(rarities.__contains__, terms))
        if not counts:
            continue
        damping = 1.2 * (0.4 + 0.6 * len(terms) / _USUAL_PASSAGE)
        gains = {term: rarities[term] * count / (count + damping) for term, count in counts.items()}
        scored.append((sum(task.weights[term] * gain for term, gain in gains.items()), passage, gains))
        title_score = max(title_score, sum(gain for term, gain in gains.items() if term in task.title))
        if len(counts) > 1:
            pairs.update(filter(task.pairs.__contains__, pairwise(terms)))
    if not scored:
        return Reading(None, [], 0, 0, 0, pairs)
    scored.sort(key=lambda entry: -entry[0])
    score, best, gains = scored[0]
    telling = sorted(gains, key=lambda term: -gains[term] * task.weights[term])
    return Reading(best, telling, score, sum(entry[0] for entry in scored[:3]), title_score, pairs)


class PathFit(NamedTuple):
    """`name` is how much of the file's name the task says, from 0 to 1, and `term` is that name as a term."""

    name: float
    term: str
    stray_folders: int


def path_fit(path: str, task: Task, vocabulary: Vocabulary) -> PathFit:
    folders, name = split_path(path)
    whole, *parts = vocabulary.terms(name.split(" ")[0]) or [""]
    fit = max(_said(whole, task), sum(_said(part, task) for part in parts) / max(len(parts), 1))
    return PathFit(fit, whole, sum(term not in task.weights for term in set(vocabulary.terms(folders))))


def _said(term: str, task: Task) -> float:
    if term in task.title:
        return 1.0
    if len(term) >= _SHORTEST_ABBREVIATION and any(word.startswith(term) for word in task.title):
        return 0.6  # `auth` for "authentication"
    return 0.5 if term in task.weights else 0.0
