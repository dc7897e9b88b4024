"""Find a snippet in a file.

A quotation may shift the indentation, skip blank lines, comments and docstrings,
and leave out what it marks with `...`. It may not add, reorder, reword or silently drop code.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from pathfinder.core.redact import MARK
from pathfinder.verify.code import excerpts
from pathfinder.verify.code.distortions import ShownLine, find_distortion
from pathfinder.verify.code.nesting import indent_of
from pathfinder.verify.code.results import LineRange
from pathfinder.verify.code.snippets import COMMENT, COMMENT_END
from pathfinder.verify.code.source import SourceFile, normalize_whitespace

_MOST_TRIED = 50
_DOTS = r"(?:\.{3,6}|…|⋮)"
_GAP_LINE = re.compile(
    rf"[\[(<]?{_DOTS}(?: ?\([^()]*\))?[\])>]?[,;]?|{re.escape(MARK)}"
    rf"|{COMMENT} ?(?:[\[(]?{_DOTS}.*|.*{_DOTS}[\])]?(?: ?{COMMENT_END})?)"
    rf"|{COMMENT}.*\b(?:omitted|snip|elided|생략)\b.*"
)
# How a careful writer hides a secret by hand.
_MASK = rf"{re.escape(MARK)}|\*{{3,}}|[<\[](?i:redacted|secret|hidden)[>\]]|\bREDACTED\b"
_GAP_IN_LINE = re.compile(rf" ?(?:(?:/\*|#|//) ?{_DOTS}(?: ?\*/)?|{_DOTS}|{_MASK}) ?")
_ANNOTATION = re.compile(r" (?:#|//) ?(?:<[-=]|←|(?i:lines?) [0-9]|L[0-9]|\S+:[0-9]).*")


def find(snippet: Sequence[str], file: SourceFile, *, as_code: bool = True) -> Iterator[list[LineRange]]:
    """Yield each faithful occurrence of a snippet, as the line ranges of the parts between its gaps."""
    runs = _split_at_gaps(snippet)
    if not runs:
        return
    for shown in _matches(runs[0], file, 0, may_be_excerpt=len(runs) == 1):
        if find_distortion(shown, file, as_code=as_code):
            continue
        spans = [(shown[0].number, shown[-1].number)]
        for run in runs[1:]:
            candidates = list(islice(_matches(run, file, shown[-1].number), _MOST_TRIED))
            if not candidates:
                return  # a later start leaves even less of the file for this run
            faithful = (
                each for each in candidates if not find_distortion(shown + each, file, as_code=as_code)
            )
            if (later := next(faithful, None)) is None:
                break
            shown = shown + later
            spans.append((later[0].number, later[-1].number))
        else:
            yield spans


def explain_distortion(snippet: Sequence[str], file: SourceFile, line: int) -> str | None:
    """Say why a snippet whose lines are all in the file, from this line on, is still not its code."""
    shown: list[ShownLine] = []
    for run in _split_at_gaps(snippet):
        match = next(_matches(run, file, shown[-1].number if shown else line - 1), None)
        if match is None:
            return None
        shown += match
    return find_distortion(shown, file, as_code=True)


def first_missing_line(snippet: Sequence[str], file: SourceFile) -> str | None:
    """Return the first line of a snippet that is nowhere in the file, or None."""
    for run in _split_at_gaps(snippet):
        for quoted in map(normalize_whitespace, run):
            if not any(_lines_match(quoted, file, index) for index in range(len(file.nonblank_lines))):
                return quoted
    return None


def is_empty(snippet: Sequence[str]) -> bool:
    """Tell whether a snippet has no word outside its gaps."""
    return not longest_word(snippet)


def longest_word(snippet: Sequence[str]) -> str:
    """Return the snippet's longest literal word, which any file that holds the snippet must contain."""
    literal = " ".join(
        _GAP_IN_LINE.sub(" ", _ANNOTATION.sub("", normalize_whitespace(line)))
        for run in _split_at_gaps(snippet)
        for line in run
    )
    return max(re.findall(r"[A-Za-z0-9_]+", literal) or re.findall(r"\w+", literal), key=len, default="")


def _split_at_gaps(snippet: Sequence[str]) -> list[list[str]]:
    """Split a snippet at its `...` marks into runs of consecutive lines."""
    runs: list[list[str]] = [[]]
    for written in filter(str.strip, snippet):
        line = normalize_whitespace(written)
        if _GAP_LINE.fullmatch(line):
            runs.append([])
        else:
            runs[-1].append(written)
            if line.endswith(("...", "…", "... }", "...)", "...):")):
                runs.append([])
    return [run for run in runs if run]


def _matches(
    run: list[str], file: SourceFile, after: int, *, may_be_excerpt: bool = False
) -> Iterator[list[ShownLine]]:
    """Yield each match of a run below the line `after`. A single line `may_be_excerpt` of a longer one."""
    quoted = [normalize_whitespace(line) for line in run]
    for index, (number, actual) in enumerate(file.nonblank_lines):
        if number <= after:
            continue
        numbers = _match(quoted, file, index)
        if not numbers and may_be_excerpt and len(run) == 1 and quoted[0] in actual:
            code = actual if quoted[0].startswith(("#", "//")) else normalize_whitespace(file.code_of(number))
            numbers = [number] if excerpts.is_whole_part(quoted[0], code) else []
        if numbers:
            yield list(map(ShownLine, quoted, map(indent_of, run), numbers))


def _match(run: list[str], file: SourceFile, start: int) -> list[int]:
    """Match a run at this index of the file's nonblank lines. Return its line numbers, or none at all."""
    lines = file.nonblank_lines
    index = start
    numbers = []
    for quoted in run:
        while index < len(lines) and not _lines_match(quoted, file, index):
            if index == start or lines[index][0] not in file.skippable_lines:
                return []
            index += 1
        if index == len(lines):
            return []
        numbers.append(lines[index][0])
        index += 1
    return numbers


def _lines_match(quoted: str, file: SourceFile, index: int) -> bool:
    """Tell whether a quoted line is this nonblank line of the file, but for gaps or a trailing comment."""
    number, actual = file.nonblank_lines[index]
    if quoted == actual:
        return True
    if quoted[0] != actual[0] and quoted[0] not in ".…[":
        return False
    quoted = _ANNOTATION.sub("", quoted)
    if actual.startswith(quoted):
        rest = actual[len(quoted) :]
        return not rest.strip(" {:;,") or file.is_trailing_comment(number, rest)
    return _fills_gaps(quoted, actual)


def _fills_gaps(quoted: str, actual: str) -> bool:
    """Whether the real line is the quoted one with something in place of each gap."""
    first, *rest = _GAP_IN_LINE.split(quoted)
    if not rest or not actual.startswith(first):
        return False
    *middle, last = rest
    at = len(first)
    for piece in middle:
        if (at := actual.find(piece, at)) < 0:
            return False
        at += len(piece)
    # What closes a gap may stand many lines further down, as in `class Cart { ... }`.
    return last in actual[at:] or not last.strip(" })]:;,")
