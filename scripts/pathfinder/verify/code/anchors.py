"""Remember cited code by its text and its definition, so that it is found again wherever it goes.

Line numbers and commits both lie after an edit or a rebase. Only digests are kept, so no secret is copied.
"""

from __future__ import annotations

import hashlib
import posixpath
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from pathfinder.languages.api import Symbol
from pathfinder.verify.code.source import SourceFile, SourceTree, normalize_whitespace

AnchorState = Literal["holds", "moved", "changed", "gone"]
STATES: tuple[AnchorState, ...] = ("holds", "moved", "changed", "gone")

_CONTEXT_LINES = 3
# A statement about one line of a function this short is a statement about the function.
_SHORT_FUNCTION = 80


@dataclass(frozen=True)
class Anchor:
    """A fingerprint of cited lines. The field names are those of the stored JSON."""

    path: str
    first: int
    last: int
    """`first` and `last` are the outermost cited lines that aren't blank."""
    count: int
    head: str
    text: str
    word: str
    """Digests of the first line, of all `count` lines, and of the first word."""
    before: list[str]
    after: list[str]
    twins: int
    """How often the same text stood in the definition, or in the file if there is none."""
    symbol: str
    body: str
    """The digest of the whole definition, where a change anywhere in it counts."""


@dataclass(frozen=True)
class AnchorStatus:
    """What became of anchored lines, and where they are now or were last seen."""

    state: AnchorState
    path: str
    first: int
    last: int
    detail: str = ""


def digest(text: str) -> str:
    """Return a short hash of a text."""
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:10]


def create_anchor(file: SourceFile, start: int, end: int) -> Anchor | None:
    """Fingerprint the cited lines, so that they can be found again after an edit.

    If they are all blank, the next line of code is used. If there is none, the result is None.
    """
    nonblank = file.nonblank_lines
    covered = [index for index, (number, _) in enumerate(nonblank) if start <= number <= end]
    if not covered:
        covered = [index for index, (number, _) in enumerate(nonblank) if number > end][:1]
    if not covered:
        return None
    first_index, stop = covered[0], covered[-1] + 1
    first, first_line = nonblank[first_index]
    lines = [line for _, line in nonblank[first_index:stop]]
    definition = next(reversed(file.symbols_at(first)), None)
    body = ""
    if definition and _cites_whole_definition(file, definition, first):
        body = _definition_digest(file, definition)
    before, after = _neighbours(file, first_index, stop)
    return Anchor(
        path=file.path,
        first=first,
        last=nonblank[stop - 1][0],
        count=len(lines),
        head=digest(first_line),
        text=digest("\n".join(lines)),
        word=_first_word_digest(first_line),
        before=before,
        after=after,
        twins=_count_duplicates(file, lines, definition),
        symbol=definition.name if definition else "",
        body=body,
    )


def _count_duplicates(file: SourceFile, lines: list[str], definition: Symbol | None) -> int:
    """Count how often these lines occur in the definition, or in the file if there is none."""
    texts = [text for _, text in file.nonblank_lines]
    count = 0
    for index, (number, text) in enumerate(file.nonblank_lines):
        if definition and not definition.start <= number <= definition.end:
            continue
        if text == lines[0] and texts[index : index + len(lines)] == lines:
            count += 1
    return count


def trace(anchor: Anchor, source: SourceTree, touched: Sequence[str], new: Collection[str]) -> AnchorStatus:
    """Find out whether the anchored lines are still in place, have moved, were changed or are gone.

    Only the `touched` files are searched for moved code. `new` lists those of them that did not exist when
    the anchor was made.
    """
    file = source.file(anchor.path)
    if file and (status := _trace_in_file(anchor, file)):
        return status
    if status := _trace_in_other_files(anchor, source, touched, new, file_remains=file is not None):
        return status
    if file is None:
        return _at_old_place("gone", anchor, f"{anchor.path}: {source.why_unreadable(anchor.path)}")
    if not anchor.symbol:
        if _was_replaced(anchor, file):
            return _at_old_place("changed", anchor, "the cited lines were edited")
        return _at_old_place("gone", anchor, "the cited lines were removed")
    for at in _occurrences(anchor, file):
        if _matching_neighbours(anchor, file, at) >= _CONTEXT_LINES:
            return _at_occurrence(
                "changed", anchor, file, at, f"the cited lines are no longer in {anchor.symbol}"
            )
    return _at_old_place("gone", anchor, f"{anchor.symbol} is no longer defined")


def _trace_in_file(anchor: Anchor, file: SourceFile) -> AnchorStatus | None:
    """Look for the anchored lines or their definition in one file. Return None if neither is there."""
    definitions = [symbol for symbol in file.symbols if symbol.name == anchor.symbol]
    if anchor.symbol and not definitions:
        return None
    intact = [definition for definition in definitions if _is_intact(anchor, file, definition)]
    occurrences = [
        at
        for at in _occurrences(anchor, file)
        if not definitions
        or any(definition.start <= file.nonblank_lines[at][0] <= definition.end for definition in intact)
    ]
    if len(occurrences) < anchor.twins:
        # One of several equal lines is missing, and it may be ours.
        occurrences = [
            at
            for at in occurrences
            if _matching_neighbours(anchor, file, at) >= len(anchor.before + anchor.after) - 1
        ]
    if occurrences:
        best = max(
            occurrences,
            key=lambda at: (
                _matching_neighbours(anchor, file, at),
                -abs(file.nonblank_lines[at][0] - anchor.first),
            ),
        )
        status = _at_occurrence("moved", anchor, file, best)
        stayed = (status.path, status.first, status.last) == (anchor.path, anchor.first, anchor.last)
        return _at_old_place("holds", anchor) if stayed else status
    if not anchor.body and any(each.start < anchor.first <= each.end for each in definitions):
        # The head of a long class or function would be far from the lines that the statement is about.
        return _at_old_place("changed", anchor, f"{anchor.symbol} was edited")
    if definitions:
        return AnchorStatus(
            "changed", file.path, definitions[0].start, definitions[0].end, f"{anchor.symbol} was edited"
        )
    return None


def _trace_in_other_files(
    anchor: Anchor, source: SourceTree, touched: Sequence[str], new: Collection[str], *, file_remains: bool
) -> AnchorStatus | None:
    """Look for the anchored lines in the files that they can have moved to, the likeliest first."""
    name, suffix = posixpath.basename(anchor.path), posixpath.splitext(anchor.path)[1]
    others = [path for path in touched if path != anchor.path and (anchor.symbol or path.endswith(suffix))]
    others.sort(key=lambda path: (posixpath.basename(path) != name, path not in new))
    edited = None
    for file in source.files_containing(anchor.symbol.rpartition(".")[2], others):
        status = _trace_in_file(anchor, file)
        renamed = not file_remains and file.path in new
        if status and status.state == "moved":
            at = next(at for at, (number, _) in enumerate(file.nonblank_lines) if number == status.first)
            if (
                anchor.symbol
                or _matching_neighbours(anchor, file, at) > 1
                or (file.path in new and len(file.nonblank_lines[at][1]) > 12)
            ):
                return status
            if renamed and posixpath.basename(file.path) == name:
                return status
        elif status and file.path in new:
            edited = edited or status
        elif renamed and posixpath.basename(file.path) == name and not anchor.symbol:
            edited = edited or AnchorStatus(
                "changed", file.path, anchor.first, anchor.last, "the cited lines were edited"
            )
    return edited


def _occurrences(anchor: Anchor, file: SourceFile) -> list[int]:
    """Return each index into `file.nonblank_lines` at which the anchored text starts."""
    return [
        at
        for at, (_, line) in enumerate(file.nonblank_lines)
        if digest(line) == anchor.head
        and digest("\n".join(later for _, later in file.nonblank_lines[at : at + anchor.count]))
        == anchor.text
    ]


def _neighbours(file: SourceFile, at: int, stop: int) -> tuple[list[str], list[str]]:
    """Digests of the lines above and below, nearest first."""
    above, below = (
        file.nonblank_lines[max(0, at - _CONTEXT_LINES) : at][::-1],
        file.nonblank_lines[stop : stop + _CONTEXT_LINES],
    )
    return [digest(line) for _, line in above], [digest(line) for _, line in below]


def _matching_neighbours(anchor: Anchor, file: SourceFile, at: int) -> int:
    """Count the lines around an occurrence that were also around the anchored lines."""
    before, after = _neighbours(file, at, at + anchor.count)
    pairs = [*zip(before, anchor.before, strict=False), *zip(after, anchor.after, strict=False)]
    return sum(now == then for now, then in pairs)


def _was_replaced(anchor: Anchor, file: SourceFile) -> bool:
    """Tell whether the cited lines were replaced by other text, as opposed to deleted."""
    digests = ["", *(digest(line) for _, line in file.nonblank_lines), ""]
    above, below = (anchor.before or [""])[0], (anchor.after or [""])[0]
    if (above, below) in pairwise(digests):
        return False
    beside_a_neighbour = any(each and each in digests for each in (above, below))
    return beside_a_neighbour or any(
        _first_word_digest(line) == anchor.word for _, line in file.nonblank_lines
    )


def _first_word_digest(line: str) -> str:
    return digest((re.search(r"\w+", line) or [line])[0])


def _cites_whole_definition(file: SourceFile, definition: Symbol, line: int) -> bool:
    """Whether citing this line is citing the whole definition."""
    name = definition.name.rpartition(".")[2]
    at_head = not any(name in above for above in file.lines[definition.start - 1 : line - 1])
    if definition.kind in ("function", "method"):
        return at_head or definition.end - definition.start < _SHORT_FUNCTION
    return at_head and not any(definition.start < inner.start <= definition.end for inner in file.symbols)


def _definition_digest(file: SourceFile, symbol: Symbol) -> str:
    """Hash a definition without its comment lines and spacing."""
    numbered = enumerate(file.lines[symbol.start - 1 : symbol.end], symbol.start)
    code = [line for number, line in numbered if number not in file.comment_lines]
    # The prefix keeps these digests apart from those of `_legacy_definition_digest`.
    return digest("syntax\n" + _normalize_code(file.path, code))


def _legacy_definition_digest(file: SourceFile, symbol: Symbol) -> str:
    """Hash a definition as older stored anchors did, which knew a comment by how its line starts."""
    marks = ("#",) if file.path.endswith((".py", ".pyi")) else ("//", "/*", "* ", "*/", "<!--")
    code = [line for line in file.lines[symbol.start - 1 : symbol.end] if not line.lstrip().startswith(marks)]
    return digest(_normalize_code(file.path, code))


def _is_intact(anchor: Anchor, file: SourceFile, symbol: Symbol) -> bool:
    """Tell whether a definition is as it was, or the anchor does not depend on all of it."""
    if not anchor.body:
        return True
    return anchor.body in (_definition_digest(file, symbol), _legacy_definition_digest(file, symbol))


def _normalize_code(path: str, lines: list[str]) -> str:
    """Drop blank lines and spacing. In Python each line keeps its level of nesting, which is code."""
    lines = [line for line in lines if line.strip()]
    indents = [len(line) - len(line.lstrip()) if path.endswith(".py") else 0 for line in lines]
    levels = sorted(set(indents))
    return "\n".join(
        f"{levels.index(indent)} {normalize_whitespace(line)}"
        for indent, line in zip(indents, lines, strict=True)
    )


def _at_occurrence(
    state: AnchorState, anchor: Anchor, file: SourceFile, at: int, detail: str = ""
) -> AnchorStatus:
    return AnchorStatus(
        state, file.path, file.nonblank_lines[at][0], file.nonblank_lines[at + anchor.count - 1][0], detail
    )


def _at_old_place(state: AnchorState, anchor: Anchor, detail: str = "") -> AnchorStatus:
    return AnchorStatus(state, anchor.path, anchor.first, anchor.last, detail)
