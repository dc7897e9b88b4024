"""Every place where some words stand in a folded text, typography aside."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pathfinder.text import boundaries
from pathfinder.text.normalize import DASH, Folded

_SEPARATORS = re.compile(r"([\W_]+)")
# What a writer puts round a quotation to fit it into a sentence of their own.
_OPENERS = " \n'\""
_MOST_TRIES = 5000
_CLOSERS = " \n'\".,;:"


class Place(NamedTuple):
    """A stretch of the original text, and whether a quotation may begin and end as it does.

    `splits` are the offsets at which the quotation has a space in what the source writes as one word.
    """

    start: int
    end: int
    clean_start: bool
    clean_end: bool
    splits: list[int]


class Phrase(NamedTuple):
    """Folded words: their letters, the separators by the letter that they precede, and the outer marks."""

    letters: str
    separators: dict[int, str]
    lead: str
    trail: str


def phrase(folded: str) -> Phrase:
    """Take folded words apart for `places`."""
    letters, separators = _apart(folded)
    return Phrase(letters, separators, separators.pop(0, ""), separators.pop(len(letters), ""))


def _apart(folded: str) -> tuple[str, dict[int, str]]:
    pieces = _SEPARATORS.split(folded)
    separators = {}
    count = 0
    for word, separator in zip(pieces[::2], pieces[1::2], strict=False):
        count += len(word)
        separators[count] = separator
    return "".join(pieces[::2]), separators


def occurrences(source: Folded, wanted: Phrase, window: range | None = None) -> Iterator[int]:
    """Where the phrase's letters stand among the source's. Words with no letter or digit stand nowhere."""
    window = window or range(len(source.letters))
    at = max(0, window.start) - 1
    for _ in range(_MOST_TRIES if wanted.letters else 0):
        at = source.letters.find(wanted.letters, at + 1, window.stop)
        if at < 0:
            return
        yield at


def places(source: Folded, wanted: Phrase, window: range | None = None) -> Iterator[Place]:
    """The occurrences at which the marks between and round the letters agree too."""
    for at in occurrences(source, wanted, window):
        first, last = source.position(at), source.position(at + len(wanted.letters) - 1) + 1
        splits = _splits(source.text[first:last], wanted)
        if splits is None or source.parts_one(first) or source.parts_one(last):
            continue
        start = _lead_start(source.text, first, wanted.lead)
        end = _trail_end(source.text, last, wanted.trail)
        if start is None or end is None:
            continue
        # "5." is no quotation of "5.5", so the cut is judged before a closing stop as well.
        bare = last + len(source.text[last:end].rstrip(".,:'"))
        positions = (source.position(at + index) for index in splits)
        yield Place(
            *source.origin(start, end),
            clean_start=boundaries.may_start(source.text, start),
            clean_end=all(boundaries.may_end(source.text, cut) for cut in {bare, end}),
            splits=[source.origin(position, position + 1)[0] for position in positions],
        )


def _splits(text: str, wanted: Phrase) -> list[int] | None:
    """The letters before which the quotation adds a space; None if it differs in any other way."""
    letters, separators = _apart(text)
    splits = []
    for index in {index for index, _ in separators.items() ^ wanted.separators.items()}:
        ours, theirs = separators.get(index, ""), wanted.separators.get(index, "")
        if not boundaries.same_separator(ours, theirs, letters[index - 1], letters[index]):
            if ours or theirs.strip() or letters[index - 1 : index + 1].isdigit():
                return None
            splits.append(index)
    return splits


def _marks_pattern(marks: str) -> str:
    """The marks as a pattern that lets spaces, and the style of quotes and dashes, vary."""
    alike = {"'": "['\"]", '"': "['\"]", "-": f"[-{DASH}]", "--": f"(?:{DASH}|--)", DASH: f"(?>{DASH}|--?)"}
    return "".join(r"\s*" + alike.get(mark, re.escape(mark)) for mark in re.findall(r"--|\S", marks))


def _lead_start(text: str, first: int, lead: str) -> int | None:
    """Where the marks before the first letter begin in the source, or None if they are not there."""
    if not lead.strip():
        return first
    before = text[max(0, first - 4 * len(lead) - 200) : first][::-1]
    for marks in (lead, lead.lstrip(_OPENERS)):
        if found := re.match(_marks_pattern(marks[::-1]), before):
            # A bullet is no minus sign, nor a full stop a decimal point.
            touches = bool(marks) and marks[-1] in f"-{DASH}.", before[:1] in ("-", DASH, ".")
            return (
                None if text[first].isdigit() and marks and touches[0] != touches[1] else first - found.end()
            )
    return None


def _trail_end(text: str, last: int, trail: str) -> int | None:
    """Where the marks after the last letter end in the source, or None if they are not there."""
    marks = trail.rstrip()
    after = text[last : last + 4 * len(trail) + 200]
    required = len(marks.rstrip(_CLOSERS))
    for length in range(len(marks), required - 1, -1):
        if found := re.match(_marks_pattern(marks[:length]), after):
            answers_a_question = "." in marks[length:] and after[found.end() :].startswith("?")
            return None if answers_a_question else last + found.end()
    return None
