"""The signals by which a file is ranked for a task. Each runs from 0 to about 1."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Mapping
from posixpath import splitext
from typing import NamedTuple

from pathfinder.codebase.commits import Commit
from pathfinder.codebase.locate import rerank
from pathfinder.codebase.locate.index import CodeIndex
from pathfinder.codebase.locate.past_commits import PastCommits
from pathfinder.codebase.locate.retrieve import FirstPass, TaskMention, retrieve
from pathfinder.codebase.locate.task import Task, scope_of
from pathfinder.codebase.roles import Role
from pathfinder.codebase.terms import Vocabulary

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
_MIN_TITLE_SHARE = 0.05
_WRITTEN_AS_CODE = 1.0
_HISTORY_IN_FIRST_PASS = 0.4
_TELLING_HISTORY = 0.6


class Candidate(NamedTuple):
    """A file that may matter, with its signals and the reasons that they give.

    `commit` is a past commit that changed it and is much like the task, if there is one.
    """

    role_factor: float
    signals: dict[str, float]
    reasons: list[str]
    commit: Commit | None


def find_candidates(
    index: CodeIndex, past: PastCommits, vocabulary: Vocabulary, count: int
) -> dict[int, Candidate]:
    """Pick the best `count` files of the first pass, and work out the signals of each, by file id."""
    task = past.task
    first_pass = retrieve(index, task)
    factors = _role_factors(index, task, first_pass.mentions)
    similar = past.similar()
    by_signal = {
        "terms": _scaled(first_pass.term_scores, factors),
        "rare_terms": first_pass.rare_terms,
        "definition": {
            file: mention.strength * _share_of_title(mention.words, task)
            for file, mention in first_pass.definitions.items()
        },
        "mention": {file: mention.strength for file, mention in first_pass.mentions.items()},
        "similar_commits": _scaled(similar.scores, factors),
        "messages": _scaled(past.messages(), factors),
    }
    first_scores = _first_pass_scores(first_pass, by_signal)
    # Ties go by path, never by the order of indexing, so that an updated index answers like a new one.
    chosen = heapq.nsmallest(
        count, first_scores, key=lambda file: (-factors[file] * first_scores[file], index.files[file])
    )
    passages = {file: rerank.score_passages(index.passages(file), task, first_pass.idf) for file in chosen}
    by_signal |= _passage_signals(passages, task, factors)
    by_signal["code_names"] = _code_name_scores(index, task, vocabulary, chosen)
    by_signal["scope_commits"] = past.in_scope()
    scope = set(vocabulary.terms(scope_of(task.first_line)))
    recent, freshness = past.recent(), past.freshness()
    candidates = {}
    for file in chosen:
        path, _, length = index.files[file]
        path_match = rerank.match_path(path, task, vocabulary)
        name_rarity = first_pass.idf.get(path_match.term, 0) / math.log(2 + len(index.files))
        # What makes any file likelier must not lift one that has nothing to do with the task.
        relevance = min(1.0, 10 * first_scores[file])
        signals = {name: values.get(file, 0.0) for name, values in by_signal.items()}
        signals["file_name"] = path_match.name * (1 + name_rarity) / 2
        signals["own_folder"] = float(path_match.title_in_folder)
        signals["scope"] = len(scope.intersection(vocabulary.terms(splitext(path)[0]))) / max(len(scope), 1)
        signals["folders"] = relevance / (1 + path_match.unmatched_folders / 3)
        signals["size"] = max(relevance, 0.001) * math.log(1 + length) / 10
        signals["recent"] = relevance * recent.get(file, 0)
        signals["fresh"] = relevance * freshness.get(file, 0)
        signals["wanted_role"] = relevance * (factors[file] >= _ASKED_FOR_FACTOR)
        reasons = _explain(file, task, first_pass, passages[file], path_match)
        commit = similar.nearest.get(file) if signals["similar_commits"] >= _TELLING_HISTORY else None
        candidates[file] = Candidate(factors[file], signals, reasons, commit)
    return candidates


def _first_pass_scores(
    first_pass: FirstPass, by_signal: Mapping[str, Mapping[int, float]]
) -> dict[int, float]:
    """Combine the scores of the first pass and of history into one for each file."""
    scores = {
        file: score + 0.5 * first_pass.rare_terms.get(file, 0) for file, score in by_signal["terms"].items()
    }
    for file, mention in first_pass.definitions.items():
        scores[file] += 0.3 * mention.strength
    for file, mention in first_pass.mentions.items():
        scores[file] += mention.strength
    for name in ("similar_commits", "messages"):
        for file, score in by_signal[name].items():
            scores[file] += _HISTORY_IN_FIRST_PASS * score
    return scores


def _passage_signals(
    passages: Mapping[int, rerank.PassageScores], task: Task, factors: Mapping[int, float]
) -> dict[str, dict[int, float]]:
    """Return the four signals of the second pass, each by file."""
    signals = {
        "passage": {file: scores.best_score for file, scores in passages.items()},
        "passages": {file: scores.top_three_score for file, scores in passages.items()},
        "title": {file: scores.title_score for file, scores in passages.items()},
        "phrases": _phrase_scores(passages, task),
    }
    return {name: _scaled(by_file, factors) for name, by_file in signals.items()}


def _code_name_scores(
    index: CodeIndex, task: Task, vocabulary: Vocabulary, files: list[int]
) -> dict[int, float]:
    """Score the files that use the names which the task writes as code. A name in many counts less."""
    weights = {}
    for name, weight in task.names.items():
        terms = vocabulary.terms(name.rpartition(".")[2])
        if terms and weight >= _WRITTEN_AS_CODE:
            weights[terms[0]] = weight
    totals = dict.fromkeys(files, 0.0)
    for term, weight in weights.items():
        holders = index.postings(term).keys() & files
        if sources := sum(index.files[file].role == "source" for file in holders):
            for file in holders:
                totals[file] += weight / math.sqrt(sources)
    return {file: total / (total + 2) for file, total in totals.items()}


def _share_of_title(name: str, task: Task) -> float:
    """Measure how much of the title a name makes up. Most names in a report are not its subject."""
    if name not in task.first_line:
        return _MIN_TITLE_SHARE
    return max(_MIN_TITLE_SHARE, len(name) / len(task.first_line))


def _role_factors(index: CodeIndex, task: Task, mentions: Mapping[int, TaskMention]) -> dict[int, float]:
    """Give each file the factor of its role, raised if the title asks for that role or names the file."""
    by_role = dict(_ROLE_FACTORS)
    for role, pattern in _ASKS_FOR.items():
        if pattern.search(task.first_line.lower()):
            by_role[role] = _ASKED_FOR_FACTOR
    factors = {file_id: by_role[file.role] for file_id, file in index.files.items()}
    for file_id, mention in mentions.items():
        if mention.words in task.first_line and mention.strength > 0.5:
            factors[file_id] = 1.0
    return factors


def _scaled(scores: Mapping[int, float], factors: Mapping[int, float]) -> dict[int, float]:
    """Express each score as a share of the best one, where the best is judged with its role's factor."""
    best = max((score * factors[file] for file, score in scores.items()), default=0) or 1
    return {file: min(score / best, 1.25) for file, score in scores.items()}


def _phrase_scores(passages: Mapping[int, rerank.PassageScores], task: Task) -> dict[int, float]:
    """Score each file by the task's pairs of terms that it holds. A pair that few files hold counts more."""
    file_counts = Counter(pair for scores in passages.values() for pair in scores.pairs)
    weights = {
        pair: task.pairs[pair] * math.log((len(passages) + 1) / count) for pair, count in file_counts.items()
    }
    return {file: math.fsum(weights[pair] for pair in scores.pairs) for file, scores in passages.items()}


def _explain(
    file: int, task: Task, first_pass: FirstPass, passages: rerank.PassageScores, path_match: rerank.PathMatch
) -> list[str]:
    """List what a file's text and path share with the task."""
    reasons = []
    if mention := first_pass.mentions.get(file):
        reasons.append(f"the task names {mention.words}")
    elif path_match.name > 0.5:
        reasons.append("its name fits")
    definition = first_pass.definitions.get(file)
    if definition and definition.strength > 0.1:
        reasons.append(f"defines {definition.words}")
    if best := passages.best:
        words = ", ".join(dict.fromkeys(task.spelling.get(term, term) for term in passages.terms[:4]))
        if best.name:
            reasons.append(f"{best.name} (line {best.line}) has {words}")
        else:
            reasons.append(f"the text from line {best.line} has {words}")
    if not reasons and first_pass.term_scores[file]:
        reasons.append("its path shares words with the task")
    return reasons
