"""Find a snippet in a file.

A quotation may change the indentation, skip blank lines, comments and docstrings,
and leave out what it marks with `...`. It may not add, reorder, reword or silently drop code.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from pathfinder.core.redact import MARK
from pathfinder.verify.code.results import LineRange
from pathfinder.verify.code.snippets import COMMENT
from pathfinder.verify.code.source import SourceFile, normalize_whitespace

_DOTS = r"(?:\.{3,6}|…|⋮)"
_GAP_LINE = re.compile(
    rf"[\[(<]?{_DOTS}(?: ?\([^()]*\))?[\])>]?[,;]?|{re.escape(MARK)}"
    rf"|{COMMENT} ?(?:[\[(]?{_DOTS}.*|.*{_DOTS}[\])]?(?: ?(?:\*/\}}?|-->))?)"
    rf"|{COMMENT}.*\b(?:omitted|snip|elided|생략)\b.*"
)
# How a careful writer hides a secret by hand.
_MASK = rf"{re.escape(MARK)}|\*{{3,}}|[<\[](?i:redacted|secret|hidden)[>\]]|\bREDACTED\b"
_GAP_IN_LINE = re.compile(rf" ?(?:(?:/\*|#|//) ?{_DOTS}(?: ?\*/)?|{_DOTS}|{_MASK}) ?")
_ANNOTATION = re.compile(r" (?:#|//) ?(?:<[-=]|←|(?i:lines?) [0-9]|L[0-9]|\S+:[0-9]).*")


def find(snippet: Sequence[str], file: SourceFile) -> Iterator[list[LineRange]]:
    """Yield each occurrence of a snippet in a file, as the line ranges of the parts between its gaps."""
    runs, lines = _split_at_gaps(snippet), file.nonblank_lines
    for start in range(len(lines) if runs else 0):
        is_excerpt = len(runs) == len(runs[0]) == 1 and _is_part_of(runs[0][0], lines[start][1])
        stop = start + 1 if is_excerpt else _match(runs[0], file, start)
        if stop is None:
            continue
        spans = [(start, stop)]
        for run in runs[1:]:
            if (later := _next_match(run, file, spans[-1][1])) is None:
                return  # a later start leaves even less of the file for this run
            spans.append(later)
        yield [(lines[first][0], lines[after - 1][0]) for first, after in spans]


def first_missing_line(snippet: Sequence[str], file: SourceFile) -> str | None:
    """Return the first line of a snippet that is nowhere in the file, or None."""
    for run in _split_at_gaps(snippet):
        for quoted in run:
            if not any(_lines_match(quoted, file, index) for index in range(len(file.nonblank_lines))):
                return quoted
    return None


def is_empty(snippet: Sequence[str]) -> bool:
    """Tell whether a snippet has no word outside its gaps."""
    return not longest_word(snippet)


def longest_word(snippet: Sequence[str]) -> str:
    """Return the snippet's longest literal word, which any file that holds the snippet must contain."""
    literal = " ".join(
        _GAP_IN_LINE.sub(" ", _ANNOTATION.sub("", line)) for run in _split_at_gaps(snippet) for line in run
    )
    return max(re.findall(r"[A-Za-z0-9_]+", literal) or re.findall(r"\w+", literal), key=len, default="")


def _split_at_gaps(snippet: Sequence[str]) -> list[list[str]]:
    """Split a snippet at its `...` marks into runs of consecutive lines."""
    runs: list[list[str]] = [[]]
    for line in filter(None, map(normalize_whitespace, snippet)):
        if _GAP_LINE.fullmatch(line):
            runs.append([])
        else:
            runs[-1].append(line)
            if line.endswith(("...", "…", "... }", "...)", "...):")):
                runs.append([])
    return [run for run in runs if run]


def _next_match(run: list[str], file: SourceFile, at: int) -> LineRange | None:
    return next(
        (
            (start, stop)
            for start in range(at, len(file.nonblank_lines))
            if (stop := _match(run, file, start))
        ),
        None,
    )


def _match(run: list[str], file: SourceFile, start: int) -> int | None:
    """Match a run at this index of the file's nonblank lines, and return the index after it, or None."""
    lines = file.nonblank_lines
    index = start
    for quoted in run:
        while index < len(lines) and not _lines_match(quoted, file, index):
            if index == start or lines[index][0] not in file.skippable_lines:
                return None
            index += 1
        if index == len(lines):
            return None
        index += 1
    return index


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


def _is_part_of(quoted: str, actual: str) -> bool:
    """Tell whether a one-line snippet is an expression from a longer line, with no name cut in half."""
    return quoted in actual and bool(re.search(rf"(?<![\w.]){re.escape(quoted)}(?!\w|\.[0-9])", actual))
