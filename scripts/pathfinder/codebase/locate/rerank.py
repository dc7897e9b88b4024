"""The second pass, over the best few files: do the task's terms meet in one place, and in its order?"""

from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from pathfinder.codebase.locate.indexed_file import CodePassage, split_path
from pathfinder.codebase.locate.task import Task
from pathfinder.codebase.terms import Vocabulary

# The parameters of BM25 for passages.
_K1 = 1.2
_B = 0.6
_AVERAGE_PASSAGE_LENGTH = 100
_SHORTEST_ABBREVIATION = 4


class PassageScores(NamedTuple):
    """How well one file's passages match a task.

    `terms` are those that the best passage shares with the task, the highest scoring first.
    """

    best: CodePassage | None
    terms: list[str]
    best_score: float
    top_three_score: float
    title_score: float
    pairs: set[tuple[str, str]]


class _ScoredPassage(NamedTuple):
    score: float
    passage: CodePassage
    term_scores: dict[str, float]


def score_passages(passages: list[CodePassage], task: Task, idf: Mapping[str, float]) -> PassageScores:
    """Score each passage of one file by BM25, and collect the pairs of terms that it shares with the task."""
    scored = []
    title_score = 0.0
    pairs: set[tuple[str, str]] = set()
    for passage in passages:
        terms = passage.terms.split()
        matching = list(filter(idf.__contains__, terms))
        if not matching:
            continue
        counts = Counter(matching)
        length_norm = _K1 * (1 - _B + _B * len(terms) / _AVERAGE_PASSAGE_LENGTH)
        term_scores = {term: idf[term] * count / (count + length_norm) for term, count in counts.items()}
        total = sum(task.weights[term] * score for term, score in term_scores.items())
        scored.append(_ScoredPassage(total, passage, term_scores))
        title_score = max(
            title_score, sum(score for term, score in term_scores.items() if term in task.title)
        )
        if len(counts) > 1:
            pairs.update(filter(task.pairs.__contains__, pairwise(terms)))
    if not scored:
        return PassageScores(None, [], 0, 0, 0, pairs)
    scored.sort(key=lambda entry: -entry.score)
    best = scored[0]
    best_terms = sorted(best.term_scores, key=lambda term: -best.term_scores[term] * task.weights[term])
    top_three_score = sum(entry.score for entry in scored[:3])
    return PassageScores(best.passage, best_terms, best.score, top_three_score, title_score, pairs)


class PathMatch(NamedTuple):
    """How well a path matches a task.

    `name` is the share of the file's name that the task holds, from 0 to 1, and `term` is that name as a
    term. `title_in_folder` tells whether the name of the file's own folder holds a term of the title.
    """

    name: float
    term: str
    unmatched_folders: int
    title_in_folder: bool


def match_path(path: str, task: Task, vocabulary: Vocabulary) -> PathMatch:
    """Measure how much of a file's name and folders the task's terms hold."""
    folders, name = split_path(path)
    whole, *parts = vocabulary.terms(name.split(" ")[0]) or [""]
    name_match = max(
        _term_match(whole, task), sum(_term_match(part, task) for part in parts) / max(len(parts), 1)
    )
    unmatched_folders = set(vocabulary.terms(folders)).difference(task.weights)
    own_folder = vocabulary.terms(path.rpartition("/")[0].rpartition("/")[2])
    return PathMatch(
        name=name_match,
        term=whole,
        unmatched_folders=len(unmatched_folders),
        title_in_folder=not task.title.isdisjoint(own_folder),
    )


def _term_match(term: str, task: Task) -> float:
    """Rate a term from 0 to 1: best in the title, less as an abbreviation, and less again in the body."""
    if term in task.title:
        return 1.0
    if len(term) >= _SHORTEST_ABBREVIATION and any(word.startswith(term) for word in task.title):
        return 0.6  # `auth` for "authentication"
    return 0.5 if term in task.weights else 0.0
