"""What a task says: weighted terms, the names of code, and the paths of files."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from pathfinder.codebase.terms import WORD, Vocabulary, term_spellings

MAX_TASK_LENGTH = 30_000

_MAX_TERMS = 300
_TITLE_BONUS = 2.0
_GUESS_WEIGHT = 1.0
_NAME = re.compile(r"(`?)\b([A-Za-z_]\w*(?:(?:\.|::|#)[A-Za-z_]\w*)*)(\(?)", re.ASCII)
_LOOKS_LIKE_CODE = re.compile(r"_|[a-z][A-Z]|[A-Z]{2}[a-z]{2}")
# How a request opens says nothing of its subject.
_OPENING = re.compile(
    r"(?i)^(add|allow|ensure|fix|implement|improve|make|provide|support)(e?[sd])?( support for)? (?=\S+ \S)"
)
_SCOPE = re.compile(r"\w+\(([^)]+)\)!?:|\[([^\]]+)\]|([\w./, -]{1,30}):\s")
_PATH = re.compile(r"[\w-]+(?:(?:[./\\]|::)[\w-]+)*")


@dataclass(frozen=True)
class Task:
    """A task, analysed for searching.

    `weights` weighs each term and `pairs` each two neighbouring terms. `title` holds the terms of the first
    line, and `spelling` gives each term as the task wrote it. `names` and `paths` are the words that may
    name a definition or a file.
    """

    first_line: str
    weights: dict[str, float]
    title: frozenset[str]
    pairs: dict[tuple[str, str], float]
    spelling: dict[str, str]
    names: dict[str, float]
    paths: list[str]


def parse_task(text: str, vocabulary: Vocabulary) -> Task:
    """Extract the weighted terms, the names of code and the paths from a request or a bug report."""
    text = unicodedata.normalize("NFC", text.strip()[:MAX_TASK_LENGTH])
    first_line = text.partition("\n")[0]
    text = _OPENING.sub("", text)
    subject = text.partition("\n")[0]
    title = vocabulary.terms(subject)
    terms = vocabulary.terms(text)
    pairs = dict.fromkeys(pairwise(terms), 1.0) | dict.fromkeys(pairwise(title), 3.0)
    # Saying a word again adds less each time, so that a pasted log cannot drown the request.
    weights = {term: 3 * count / (count + 2) for term, count in Counter(terms).items()}
    for term in set(title):
        weights[term] += _TITLE_BONUS
    weights = dict(Counter(weights).most_common(_MAX_TERMS))
    spelling = term_spellings(text)
    for term, written in (_agent_nouns(title, spelling) | _compound_words(subject, vocabulary)).items():
        weights.setdefault(term, _GUESS_WEIGHT)
        spelling.setdefault(term, written)
        title.append(term)
    paths = [path for path in dict.fromkeys(_PATH.findall(text)) if not path.islower() or not path.isalnum()]
    return Task(
        first_line, weights, frozenset(title), pairs, spelling, _code_names(text, len(subject)), paths
    )


def scope_of(title: str) -> str:
    """Return the part of a project that a title opens with, as in "cart: ", "fix(cart): " or "[cart] "."""
    match = _SCOPE.match(title)
    return match[match.lastindex or 0].lower() if match else ""


def _compound_words(line: str, vocabulary: Vocabulary) -> dict[str, str]:
    """Map the term for each two neighbouring words, joined, to those words.

    People write "lock file" where code says `lockfile` or `lockFile`.
    """
    pairs = [pair for pair in pairwise(WORD.findall(line)[:40]) if "".join(pair).isascii()]
    joined = vocabulary.joined_terms("".join(pair).lower() for pair in pairs)
    compounds = {}
    for terms, pair in zip(joined, pairs, strict=True):
        if terms:
            compounds[terms.split()[0]] = " ".join(pair)
    return compounds


def _agent_nouns(terms: list[str], spelling: dict[str, str]) -> dict[str, str]:
    """Map the possible -er nouns of each verb to the verb as it was written.

    People write "parsing" where code says `parser`, and the stemmer leaves so short a word whole.
    """
    nouns = {}
    for term in terms:
        if term.isascii() and spelling[term].endswith(("ing", "ies", "ied", "y")):
            for stem in (term.removesuffix("e"), term + term[-1], re.sub("i$", "y", term)):
                nouns[stem + "er"] = spelling[term]
    return nouns


def _code_names(text: str, title_length: int) -> dict[str, float]:
    """Weigh each word that may name a definition, by how much it looks like code and whether it is in the
    title.
    """
    names: dict[str, float] = {}
    for match in _NAME.finditer(text):
        parts = re.split(r"\.|::|#", match[2])
        is_marked = bool(match[1] or match[3]) or len(parts) > 1 or match[2] == text
        weight = 3.0 if match.start() < title_length else 1.0
        candidates = dict.fromkeys(map(".".join, pairwise(parts)), weight)
        for part in parts:
            if is_marked or _LOOKS_LIKE_CODE.search(part):
                candidates[part] = weight
            elif part[0].isupper():
                candidates[part] = 0.4 * weight
        for name, name_weight in candidates.items():
            names[name] = max(name_weight, names.get(name, 0))
    return dict(Counter(names).most_common(_MAX_TERMS))
