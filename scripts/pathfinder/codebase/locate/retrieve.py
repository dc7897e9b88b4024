"""The first pass, over every file: the task's terms, the names it mentions, and the paths it mentions."""

import math
import re
from collections import defaultdict
from typing import NamedTuple

from pathfinder.codebase.locate.index import Index
from pathfinder.codebase.locate.indexed_file import INDEX_NAMES
from pathfinder.codebase.locate.task import Task
from pathfinder.languages.file_types import is_code

_SATURATION = 2.4
_LENGTH_EFFECT = 0.75
_SEPARATOR = re.compile(r"[./\\]|::")


class Evidence(NamedTuple):
    """A strength from 0 to 1, and the words of the task that gave it."""

    strength: float
    source: str


class Overview(NamedTuple):
    """By file, apart from `rarities`, which holds each term of the task that occurs in the project."""

    rarities: dict[str, float]
    term_scores: dict[int, float]
    rare_terms: dict[int, float]
    definitions: dict[int, Evidence]
    mentions: dict[int, Evidence]


def look(index: Index, task: Task) -> Overview:
    postings = {term: found for term in task.weights if (found := index.postings(term))}
    rarities = {
        term: math.log(1 + (len(index.files) - len(found) + 0.5) / (len(found) + 0.5))
        for term, found in postings.items()
    }
    scores = _bm25(index, [(task.weights[term] * rarities[term], found) for term, found in postings.items()])
    rare = _rare_terms(index, [found for term, found in postings.items() if term in task.title])
    return Overview(rarities, scores, rare, _definitions(index, task), _mentions(index, task))


def _bm25(index: Index, weighted: list[tuple[float, dict[int, int]]]) -> dict[int, float]:
    sources = [file.length for file in index.files.values() if file.role == "source"]
    average = max(sum(sources) / max(len(sources), 1), 50)
    damping = {
        number: _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * file.length / average)
        for number, file in index.files.items()
    }
    scores = dict.fromkeys(index.files, 0.0)
    for weight, counts in weighted:
        for file, count in counts.items():
            scores[file] += weight * count / (count + damping[file])
    return scores


def _rare_terms(index: Index, title_postings: list[dict[int, int]]) -> dict[int, float]:
    """A term of the title that only a few source files hold, such as an error code, all but names them."""
    shares: dict[int, float] = defaultdict(float)
    for holders in title_postings:
        sources = [file for file in holders if index.files[file].role == "source"]
        for file in sources:
            shares[file] += 1 / len(sources)
    return {file: share / (share + 1) for file, share in shares.items()}


def _definitions(index: Index, task: Task) -> dict[int, Evidence]:
    """The files that define what the task names. A name with many definitions says little about each."""
    shares: dict[int, dict[str, float]] = defaultdict(dict)
    for name, weight in task.names.items():
        files = index.defining(name)
        sources = [file for file in files if index.files[file].role == "source"]
        for file in sources or files:
            shares[file][name] = weight / len(sources or files)
    found = {}
    for file, names in shares.items():
        total = sum(names.values())
        best = sorted(names, key=lambda name: (-names[name], -len(name)))[0]
        found[file] = Evidence(total / (total + 2), best)
    return found


def _mentions(index: Index, task: Task) -> dict[int, Evidence]:
    """The files that the task points at: by a path, as in a stack trace, or by a dotted module name."""
    wanted = {part for path in task.paths for part in _SEPARATOR.split(path)}
    by_ending: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for number, file in index.files.items():
        folder, _, name = file.path.rpartition("/")
        stem = name.lstrip(".").partition(".")[0]
        if stem in wanted or (stem in INDEX_NAMES and folder.rpartition("/")[2] in wanted):
            for parts in _spellings(file.path):
                # One part alone is an ordinary word, unless it is a whole name such as Dockerfile.
                for start in range(len(parts) - ("." in name)):
                    by_ending[tuple(parts[start:])].append(number)
    found: dict[int, Evidence] = {}
    for path in task.paths:
        files = _meant(path, by_ending)
        sources = [file for file in files if index.files[file].role == "source"]
        for number in sources or files:
            evidence = Evidence(1 / len(sources or files), path)
            found[number] = max(evidence, found.get(number, evidence))
    # Of the many frames in a stack trace, few are at fault.
    crowd = math.sqrt(max(sum(each.strength for each in found.values()), 1))
    return {file: Evidence(strength / crowd, source) for file, (strength, source) in found.items()}


def _spellings(path: str) -> list[list[str]]:
    """A file's parts with its extension and, for code, as a module."""
    parts = _SEPARATOR.split(path)
    if not is_code(path):
        return [parts]
    return [parts, parts[:-2] if parts[-2] in INDEX_NAMES else parts[:-1]]


def _meant(path: str, by_ending: dict[tuple[str, ...], list[int]]) -> list[int]:
    """The longest run of parts that ends some file's path. A dotted name may go on into the module."""
    parts = tuple(_SEPARATOR.split(path))[-12:]
    if len(parts) == 1:
        return by_ending.get(parts, [])
    for end in range(len(parts), 1, -1):
        for start in range(end - 1):
            if files := by_ending.get(parts[start:end]):
                return files
    return []
