"""Find a snippet in a file.

A quotation may change the indentation, skip blank lines, comments and docstrings,
and leave out what it marks with `...`. It may not add, reorder, reword or silently drop code.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from pathfinder.core.redact import MARK
from pathfinder.verify.code.snippets import COMMENT
from pathfinder.verify.code.source import File, even

Span = tuple[int, int]

_DOTS = r"(?:\.{3,6}|…|⋮)"
_GAP_LINE = re.compile(
    rf"[\[(<]?{_DOTS}(?: ?\([^()]*\))?[\])>]?[,;]?|{re.escape(MARK)}"
    rf"|{COMMENT} ?(?:[\[(]?{_DOTS}.*|.*{_DOTS}[\])]?(?: ?(?:\*/\}}?|-->))?)"
    rf"|{COMMENT}.*\b(?:omitted|snip|elided|생략)\b.*"
)
# How a careful writer hides a secret by hand.
_MASK = rf"{re.escape(MARK)}|\*{{3,}}|[<\[](?i:redacted|secret|hidden)[>\]]|\bREDACTED\b"
_GAP_IN_LINE = re.compile(rf" ?(?:(?:/\*|#|//) ?{_DOTS}(?: ?\*/)?|{_DOTS}|{_MASK}) ?")
_REMARK = re.compile(r" (?:#|//) ?(?:<[-=]|←|(?i:lines?) [0-9]|L[0-9]|\S+:[0-9]).*")
_TRAILING_COMMENT = re.compile(r" ?(?:#|//|/\*|-- )")


def find(snippet: Sequence[str], file: File) -> Iterator[list[Span]]:
    """Each place where the snippet stands, as the first and last line of every stretch between its gaps."""
    runs, said = _runs(snippet), file.said
    for start in range(len(said) if runs else 0):
        is_excerpt = len(runs) == len(runs[0]) == 1 and _is_part_of(runs[0][0], said[start][1])
        stop = start + 1 if is_excerpt else _match(runs[0], file, start)
        if stop is None:
            continue
        found = [(start, stop)]
        for run in runs[1:]:
            if (later := _next_match(run, file, found[-1][1])) is None:
                return  # a later start leaves even less of the file for this run
            found.append(later)
        yield [(said[first][0], said[after - 1][0]) for first, after in found]


def first_stray(snippet: Sequence[str], file: File) -> str | None:
    """The first line of a snippet that stands nowhere in the file."""
    quoted = (line for run in _runs(snippet) for line in run)
    return next((line for line in quoted if not any(_same(line, real) for _, real in file.said)), None)


def is_empty(snippet: Sequence[str]) -> bool:
    """Whether nothing is left once the gaps are taken out."""
    return not clue(snippet)


def clue(snippet: Sequence[str]) -> str:
    """The longest word that any file holding the snippet must contain."""
    literal = " ".join(_GAP_IN_LINE.sub(" ", _REMARK.sub("", line)) for run in _runs(snippet) for line in run)
    return max(re.findall(r"[A-Za-z0-9_]+", literal) or re.findall(r"\w+", literal), key=len, default="")


def _runs(snippet: Sequence[str]) -> list[list[str]]:
    """The stretches of lines between the gaps."""
    runs: list[list[str]] = [[]]
    for line in filter(None, map(even, snippet)):
        if _GAP_LINE.fullmatch(line):
            runs.append([])
        else:
            runs[-1].append(line)
            if line.endswith(("...", "…", "... }", "...)", "...):")):
                runs.append([])
    return [run for run in runs if run]


def _next_match(run: list[str], file: File, at: int) -> Span | None:
    return next(
        ((start, stop) for start in range(at, len(file.said)) if (stop := _match(run, file, start))), None
    )


def _match(run: list[str], file: File, start: int) -> int | None:
    """Where a run ends if it starts at this index of the file's lines."""
    at, said = start, file.said
    for line in run:
        while start < at < len(said) and said[at][0] in file.remarks and not _same(line, said[at][1]):
            at += 1
        if at == len(said) or not _same(line, said[at][1]):
            return None
        at += 1
    return at


def _same(quoted: str, real: str) -> bool:
    if quoted == real:
        return True
    if quoted[0] != real[0] and quoted[0] not in ".…[" and real.isascii():
        return False
    if not real.isascii() and max(real) <= "\xff":
        # A file in an older encoding was read as Latin-1, so only its ASCII can be compared.
        quoted, real = (even(line.encode("ascii", "ignore").decode()) for line in (quoted, real))
    quoted = _REMARK.sub("", quoted)
    if real.startswith(quoted):
        rest = real[len(quoted) :]
        return not rest.strip(" {:;,") or bool(_TRAILING_COMMENT.match(rest))
    return _fills_gaps(quoted, real)


def _fills_gaps(quoted: str, real: str) -> bool:
    """Whether the real line is the quoted one with something in place of each gap."""
    first, *rest = _GAP_IN_LINE.split(quoted)
    if not rest or not real.startswith(first):
        return False
    *middle, last = rest
    at = len(first)
    for piece in middle:
        if (at := real.find(piece, at)) < 0:
            return False
        at += len(piece)
    # What closes a gap may stand many lines further down, as in `class Cart { ... }`.
    return last in real[at:] or not last.strip(" })]:;,")


def _is_part_of(quoted: str, real: str) -> bool:
    """A one-line snippet may be an expression out of a longer line, but never half a name or number."""
    return quoted in real and bool(re.search(rf"(?<![\w.]){re.escape(quoted)}(?!\w|\.[0-9])", real))
