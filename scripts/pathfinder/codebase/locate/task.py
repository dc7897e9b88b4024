"""What a task says: weighted terms, the names of code, and the paths of files."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from pathfinder.codebase.locate.terms import WORD, Vocabulary

LONGEST_TASK = 30_000

_MOST_TERMS = 300
_TITLE_BONUS = 2.0
_GUESS_WEIGHT = 1.0
_NAME = re.compile(r"(`?)\b([A-Za-z_]\w*(?:(?:\.|::|#)[A-Za-z_]\w*)*)(\(?)", re.ASCII)
_LOOKS_LIKE_CODE = re.compile(r"_|[a-z][A-Z]|[A-Z]{2}[a-z]{2}")
# How a request opens says nothing of its subject.
_OPENING = re.compile(
    r"(?i)^(add|allow|ensure|fix|implement|improve|make|provide|support)(e?[sd])?( support for)? (?=\S+ \S)"
)
_PATH = re.compile(r"[\w-]+(?:(?:[./\\]|::)[\w-]+)*")


@dataclass(frozen=True)
class Task:
    """`title` holds the terms of the first line. `spelling` gives each term as the task wrote it."""

    first_line: str
    weights: dict[str, float]
    title: frozenset[str]
    pairs: dict[tuple[str, str], float]
    spelling: dict[str, str]
    names: dict[str, float]
    paths: list[str]


def read(text: str, vocabulary: Vocabulary) -> Task:
    text = unicodedata.normalize("NFC", text.strip()[:LONGEST_TASK])
    first_line = text.partition("\n")[0]
    text = _OPENING.sub("", text)
    subject = text.partition("\n")[0]
    title, terms = vocabulary.terms(subject), vocabulary.terms(text)
    pairs = dict.fromkeys(pairwise(terms), 1.0) | dict.fromkeys(pairwise(title), 3.0)
    # Saying a word again adds less each time, so that a pasted log cannot drown the request.
    weights = {term: 3 * count / (count + 2) for term, count in Counter(terms).items()}
    weights |= {term: weights[term] + _TITLE_BONUS for term in title}
    weights = dict(Counter(weights).most_common(_MOST_TERMS))
    spelling = vocabulary.spellings(text)
    for term, written in (_doers(title, spelling) | _run_together(subject, vocabulary)).items():
        weights.setdefault(term, _GUESS_WEIGHT)
        spelling.setdefault(term, written)
        title.append(term)
    paths = [path for path in dict.fromkeys(_PATH.findall(text)) if not path.islower() or not path.isalnum()]
    return Task(first_line, weights, frozenset(title), pairs, spelling, _names(text, len(subject)), paths)


def _run_together(line: str, vocabulary: Vocabulary) -> dict[str, str]:
    """People write "lock file" where code says `lockfile` or `lockFile`."""
    neighbours = [pair for pair in pairwise(WORD.findall(line)[:40]) if "".join(pair).isascii()]
    streams = vocabulary.streams("".join(pair).lower() for pair in neighbours)
    return {
        stream.split()[0]: " ".join(pair) for stream, pair in zip(streams, neighbours, strict=True) if stream
    }


def _doers(terms: list[str], spelling: dict[str, str]) -> dict[str, str]:
    """People write "parsing" where code says `parser`, and the stemmer leaves so short a word whole."""
    return {
        stem + "er": spelling[term]
        for term in terms
        if term.isascii() and spelling[term].endswith(("ing", "ies", "ied", "y"))
        for stem in (term.removesuffix("e"), term + term[-1], re.sub("i$", "y", term))
    }


def _names(text: str, title_length: int) -> dict[str, float]:
    """Each word that may name a definition, with how likely and how central it is."""
    names: dict[str, float] = {}
    for match in _NAME.finditer(text):
        parts = re.split(r"\.|::|#", match[2])
        is_marked = bool(match[1] or match[3]) or len(parts) > 1 or match[2] == text
        weight = 3.0 if match.start() < title_length else 1.0
        found = dict.fromkeys(map(".".join, pairwise(parts)), weight)
        for part in parts:
            if is_marked or _LOOKS_LIKE_CODE.search(part):
                found[part] = weight
            elif part[0].isupper():
                found[part] = 0.4 * weight
        names |= {name: max(weight, names.get(name, 0)) for name, weight in found.items()}
    return dict(Counter(names).most_common(_MOST_TERMS))
