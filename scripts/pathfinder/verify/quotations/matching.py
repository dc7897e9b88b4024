"""Finding a phrase in normalised text: first its letters, then the punctuation between and round them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pathfinder.text import boundaries
from pathfinder.text.normalize import DASH, Folded

_SEPARATORS = re.compile(r"([\W_]+)")
# What a writer puts round a quotation to fit it into a sentence of their own.
_OPENERS = " \n'\""
_MAX_OCCURRENCES = 5000
_CLOSERS = " \n'\".,;:"


class Occurrence(NamedTuple):
    """A stretch of the original text, and whether a quotation may begin and end as it does.

    `added_spaces` are the offsets at which the quotation has a space in what the source writes as one word.
    """

    start: int
    end: int
    clean_start: bool
    clean_end: bool
    added_spaces: list[int]


class Phrase(NamedTuple):
    """Normalised words as bare letters, the separator before each letter's index, and the outer marks."""

    letters: str
    separators: dict[int, str]
    prefix: str
    suffix: str


def parse_phrase(folded: str) -> Phrase:
    """Split normalised words into their letters and the punctuation between and round them."""
    letters, separators = _split_letters(folded)
    return Phrase(letters, separators, separators.pop(0, ""), separators.pop(len(letters), ""))


def _split_letters(folded: str) -> tuple[str, dict[int, str]]:
    pieces = _SEPARATORS.split(folded)
    separators = {}
    count = 0
    for word, separator in zip(pieces[::2], pieces[1::2], strict=False):
        count += len(word)
        separators[count] = separator
    return "".join(pieces[::2]), separators


def letter_offsets(source: Folded, phrase: Phrase, window: range | None = None) -> Iterator[int]:
    """Yield each index at which the phrase's letters occur in the source's letters, ignoring punctuation."""
    window = window or range(len(source.letters))
    offset = max(0, window.start) - 1
    for _ in range(_MAX_OCCURRENCES if phrase.letters else 0):
        offset = source.letters.find(phrase.letters, offset + 1, window.stop)
        if offset < 0:
            return
        yield offset


def occurrences(source: Folded, phrase: Phrase, window: range | None = None) -> Iterator[Occurrence]:
    """Yield each place where the source has both the phrase's letters and its punctuation."""
    for offset in letter_offsets(source, phrase, window):
        first, last = source.position(offset), source.position(offset + len(phrase.letters) - 1) + 1
        added_spaces = _added_spaces(source.text[first:last], phrase)
        if added_spaces is None or source.splits_ligature(first) or source.splits_ligature(last):
            continue
        start = _prefix_start(source.text, first, phrase.prefix)
        end = _suffix_end(source.text, last, phrase.suffix)
        if start is None or end is None:
            continue
        # "5." is no quotation of "5.5", so the cut is judged before a closing stop as well.
        bare = last + len(source.text[last:end].rstrip(".,:'"))
        positions = (source.position(offset + index) for index in added_spaces)
        yield Occurrence(
            *source.origin(start, end),
            clean_start=boundaries.may_start(source.text, start),
            clean_end=all(boundaries.may_end(source.text, cut) for cut in {bare, end}),
            added_spaces=[source.origin(position, position + 1)[0] for position in positions],
        )


def _added_spaces(text: str, phrase: Phrase) -> list[int] | None:
    """List the letters before which the quotation adds a space, or return None if more than that differs."""
    letters, separators = _split_letters(text)
    added_spaces = []
    for index in {index for index, _ in separators.items() ^ phrase.separators.items()}:
        in_source, in_quote = separators.get(index, ""), phrase.separators.get(index, "")
        if not boundaries.same_separator(in_source, in_quote, letters[index - 1], letters[index]):
            if in_source or in_quote.strip() or letters[index - 1 : index + 1].isdigit():
                return None
            added_spaces.append(index)
    return added_spaces


def _marks_pattern(marks: str) -> str:
    """Build a pattern for punctuation that lets spaces, and the style of quotes and dashes, vary."""
    alike = {"'": "['\"]", '"': "['\"]", "-": f"[-{DASH}]", "--": f"(?:{DASH}|--)", DASH: f"(?>{DASH}|--?)"}
    return "".join(r"\s*" + alike.get(mark, re.escape(mark)) for mark in re.findall(r"--|\S", marks))


def _prefix_start(text: str, first: int, prefix: str) -> int | None:
    """Return where the marks before the first letter begin in the source, or None if it lacks them."""
    if not prefix.strip():
        return first
    before = text[max(0, first - 4 * len(prefix) - 200) : first][::-1]
    for marks in (prefix, prefix.lstrip(_OPENERS)):
        if match := re.match(_marks_pattern(marks[::-1]), before):
            # A bullet is no minus sign, nor a full stop a decimal point.
            touches_in_quote = marks.endswith(("-", DASH, "."))
            touches_in_source = before[:1] in ("-", DASH, ".")
            if text[first].isdigit() and marks and touches_in_quote != touches_in_source:
                return None
            return first - match.end()
    return None


def _suffix_end(text: str, last: int, suffix: str) -> int | None:
    """Return where the marks after the last letter end in the source, or None if it lacks them."""
    marks = suffix.rstrip()
    after = text[last : last + 4 * len(suffix) + 200]
    required = len(marks.rstrip(_CLOSERS))
    for length in range(len(marks), required - 1, -1):
        if match := re.match(_marks_pattern(marks[:length]), after):
            answers_a_question = "." in marks[length:] and after[match.end() :].startswith("?")
            return None if answers_a_question else last + match.end()
    return None
