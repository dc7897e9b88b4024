"""The first pass, over every file: the task's terms, the names it mentions, and the paths it mentions."""

import math
import re
from collections import defaultdict
from typing import NamedTuple

from pathfinder.codebase.locate.index import CodeIndex
from pathfinder.codebase.locate.indexed_file import INDEX_NAMES
from pathfinder.codebase.locate.task import Task
from pathfinder.languages.file_types import is_code

# The parameters of BM25.
_K1 = 2.4
_B = 0.75
_SEPARATOR = re.compile(r"[./\\]|::")


class TaskMention(NamedTuple):
    """How strongly the task points at a file, from 0 to 1, and the words that do so."""

    strength: float
    words: str


class FirstPass(NamedTuple):
    """The scores of the first pass, by file id. `idf` is by term, for those that occur in the project."""

    idf: dict[str, float]
    term_scores: dict[int, float]
    rare_terms: dict[int, float]
    definitions: dict[int, TaskMention]
    mentions: dict[int, TaskMention]


def retrieve(index: CodeIndex, task: Task) -> FirstPass:
    """Score every file of the index by the task's terms, and by the names and paths that it mentions."""
    postings = {term: counts for term in task.weights if (counts := index.postings(term))}
    idf = {
        term: math.log(1 + (len(index.files) - len(counts) + 0.5) / (len(counts) + 0.5))
        for term, counts in postings.items()
    }
    weighted_postings = [(task.weights[term] * idf[term], counts) for term, counts in postings.items()]
    title_postings = [counts for term, counts in postings.items() if term in task.title]
    return FirstPass(
        idf=idf,
        term_scores=_bm25(index, weighted_postings),
        rare_terms=_score_rare_terms(index, title_postings),
        definitions=_score_definitions(index, task),
        mentions=_score_path_mentions(index, task),
    )


def _bm25(index: CodeIndex, weighted: list[tuple[float, dict[int, int]]]) -> dict[int, float]:
    sources = [file.length for file in index.files.values() if file.role == "source"]
    average = max(sum(sources) / max(len(sources), 1), 50)
    length_norms = {
        file_id: _K1 * (1 - _B + _B * file.length / average) for file_id, file in index.files.items()
    }
    scores = dict.fromkeys(index.files, 0.0)
    for weight, counts in weighted:
        for file, count in counts.items():
            scores[file] += weight * count / (count + length_norms[file])
    return scores


def _score_rare_terms(index: CodeIndex, title_postings: list[dict[int, int]]) -> dict[int, float]:
    """Score the source files that hold a term of the title which few others do, such as an error code."""
    shares: dict[int, float] = defaultdict(float)
    for counts in title_postings:
        sources = [file for file in counts if index.files[file].role == "source"]
        for file in sources:
            shares[file] += 1 / len(sources)
    return {file: share / (share + 1) for file, share in shares.items()}


def _score_definitions(index: CodeIndex, task: Task) -> dict[int, TaskMention]:
    """Score the files that define what the task names. A name with many definitions counts less for each."""
    shares: dict[int, dict[str, float]] = defaultdict(dict)
    for name, weight in task.names.items():
        files = _prefer_sources(index, index.files_defining(name))
        for file in files:
            shares[file][name] = weight / len(files)
    by_file = {}
    for file, names in shares.items():
        total = sum(names.values())
        best = max(names, key=lambda name: (names[name], len(name)))
        by_file[file] = TaskMention(total / (total + 2), best)
    return by_file


def _score_path_mentions(index: CodeIndex, task: Task) -> dict[int, TaskMention]:
    """Score the files that the task names by a path, as a stack trace does, or by a dotted module name."""
    by_ending = _files_by_path_ending(index, task)
    by_file: dict[int, TaskMention] = {}
    for path in task.paths:
        files = _prefer_sources(index, _match_path(path, by_ending))
        for file_id in files:
            mention = TaskMention(1 / len(files), path)
            by_file[file_id] = max(mention, by_file.get(file_id, mention))
    # Of the many frames in a stack trace, few are at fault.
    dilution = math.sqrt(max(sum(mention.strength for mention in by_file.values()), 1))
    return {file: TaskMention(strength / dilution, words) for file, (strength, words) in by_file.items()}


def _prefer_sources(index: CodeIndex, files: list[int]) -> list[int]:
    """Keep only the source files, if there are any."""
    return [file for file in files if index.files[file].role == "source"] or files


def _files_by_path_ending(index: CodeIndex, task: Task) -> dict[tuple[str, ...], list[int]]:
    """Group the files whose name the task mentions under each run of parts that ends their path."""
    wanted = {part for path in task.paths for part in _SEPARATOR.split(path)}
    by_ending: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for file_id, file in index.files.items():
        folder, _, name = file.path.rpartition("/")
        stem = name.lstrip(".").partition(".")[0]
        if stem in wanted or (stem in INDEX_NAMES and folder.rpartition("/")[2] in wanted):
            for parts in _spellings(file.path):
                # One part alone is an ordinary word, unless it is a whole name such as Dockerfile.
                ending_count = len(parts) - 1 if "." in name else len(parts)
                for start in range(ending_count):
                    by_ending[tuple(parts[start:])].append(file_id)
    return by_ending


def _spellings(path: str) -> list[list[str]]:
    """Split a path into parts: once with its extension and, for code, once more as a module's name."""
    parts = _SEPARATOR.split(path)
    if not is_code(path):
        return [parts]
    return [parts, parts[:-2] if parts[-2] in INDEX_NAMES else parts[:-1]]


def _match_path(path: str, by_ending: dict[tuple[str, ...], list[int]]) -> list[int]:
    """Find the files whose path ends with the longest run of parts from a mentioned path.

    The run need not be at the end, since a dotted name may go on into the module.
    """
    parts = tuple(_SEPARATOR.split(path))[-12:]
    if len(parts) == 1:
        return by_ending.get(parts, [])
    for end in range(len(parts), 1, -1):
        for start in range(end - 1):
            if files := by_ending.get(parts[start:end]):
                return files
    return []
