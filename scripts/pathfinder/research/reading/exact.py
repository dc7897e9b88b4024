"""Finding a literal string in the sources, as `grep -iF` would, but across line breaks too."""

import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass, field

from pathfinder.research.reading.passage_index import IndexedSource, Match, PassageIndex

# Marks that a person types plainly, whichever of them the source prints.
_ALIKE = ("'‘’", '"“”', "-‐‑–")
# Any white space, with the marks of code or emphasis that may touch it.
_GAP = r"[`*]*\s+[`*]*"
_MARKED = re.compile(r"(?<![\w*])(`+|\*+)(\w(?:[^`*]*[^`*\s])?)\1(?!\w)")
_CONTEXT = 80
_SIEVE_WORDS = 5


@dataclass
class Occurrences:
    """Where a string stands. `outside` has those in headings and menus, with a nearby passage's number."""

    counts: Counter[str] = field(default_factory=Counter)
    matches: list[Match] = field(default_factory=list)
    outside: list[tuple[IndexedSource, int, str]] = field(default_factory=list)


def find_exact(index: PassageIndex, literal: str, topic: str) -> Occurrences:
    """Find every occurrence of `literal`, whatever its case. Passages closest to `topic` come first."""
    literal = unicodedata.normalize("NFC", literal)
    # The marks of code and emphasis are gone from the text of a document that has been rendered.
    spellings = dict.fromkeys([literal, _MARKED.sub(r"\2", literal)])
    patterns = [_GAP.join(map(_word_pattern, spelling.split())) for spelling in spellings]
    pattern = re.compile("|".join(patterns), re.IGNORECASE)
    longest_words = sorted(re.findall(r"[A-Za-z0-9]+", literal), key=len, reverse=True)[:_SIEVE_WORDS]
    candidates = list(index.texts_holding(longest_words))
    ranked = index.rough_matches(f"{literal} {topic}")
    closeness = {(match.source.id, match.n): match.score for match in ranked}
    found = Occurrences()
    for source, text in candidates:
        spans = [match.span() for match in pattern.finditer(text)]
        if not spans:
            continue
        found.counts[source.address] = len(spans)
        passages = index.passages(source)
        ends = [passage.end for passage in passages]
        numbers: dict[int, None] = {}
        for start, end in spans:
            position = bisect_right(ends, start)
            touched = [each.n for each in passages[position : position + 3] if each.start < end]
            numbers |= dict.fromkeys(touched)
            if not touched:
                found.outside.append((source, min(position + 1, len(passages)), _line(text, start, end)))
        found.matches += [Match(source, n, 1 + closeness.get((source.id, n), 0)) for n in numbers]
    found.matches.sort(key=lambda match: -match.score)
    return found


def _word_pattern(word: str) -> str:
    pieces = []
    for character in word:
        alike = next((marks for marks in _ALIKE if character in marks), None)
        pieces.append(f"[{re.escape(alike)}]" if alike else re.escape(character))
    return "".join(pieces)


def _line(text: str, start: int, end: int) -> str:
    before = text[max(0, start - _CONTEXT) : start].rpartition("\n")[2]
    after = text[end : end + _CONTEXT].partition("\n")[0]
    return before + text[start:end] + after
