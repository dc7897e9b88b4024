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

from pathfinder.languages.symbols import Symbol
from pathfinder.verify.code.source import File, Source, even

State = Literal["holds", "moved", "changed", "gone"]
STATES: tuple[State, ...] = ("holds", "moved", "changed", "gone")

_CONTEXT = 3
# A statement about one line of a function this short is a statement about the function.
_SHORT_FUNCTION = 80


@dataclass(frozen=True)
class Anchor:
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
class Fate:
    state: State
    path: str
    first: int
    last: int
    detail: str = ""


def digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:10]


def drop(file: File, start: int, end: int) -> Anchor | None:
    """The anchor of some lines. Blank ones take the next line that says something; None if no line does."""
    said = file.said
    covered = [at for at, (number, _) in enumerate(said) if start <= number <= end]
    covered = covered or [at for at, (number, _) in enumerate(said) if number > end][:1]
    if not covered:
        return None
    at, stop = covered[0], covered[-1] + 1
    first, opening = said[at]
    lines = [line for _, line in said[at:stop]]
    home = next(reversed(file.around(first)), None)
    twins = sum(
        not home or home.start <= number <= home.end
        for index, (number, line) in enumerate(said)
        if line == opening and [later for _, later in said[index : index + len(lines)]] == lines
    )
    return Anchor(
        path=file.path,
        first=first,
        last=said[stop - 1][0],
        count=len(lines),
        head=digest(opening),
        text=digest("\n".join(lines)),
        word=_word(opening),
        before=_neighbours(file, at, stop)[0],
        after=_neighbours(file, at, stop)[1],
        twins=twins,
        symbol=home.name if home else "",
        body=_body(file, home) if home and _speaks_for(file, home, first) else "",
    )


def trace(anchor: Anchor, source: Source, touched: Sequence[str], new: Collection[str]) -> Fate:
    """What became of an anchor. Code can have moved only to a `touched` file; `new` ones are among those."""
    file = source.file(anchor.path)
    if isinstance(file, File) and (fate := _within(anchor, file)):
        return fate
    if fate := _elsewhere(anchor, source, touched, new, file_remains=isinstance(file, File)):
        return fate
    if not isinstance(file, File):
        return _at_old_place("gone", anchor, f"{anchor.path}: {file}")
    if not anchor.symbol:
        if _was_replaced(anchor, file):
            return _at_old_place("changed", anchor, "the cited lines were edited")
        return _at_old_place("gone", anchor, "the cited lines were removed")
    for at in _occurrences(anchor, file):
        if _company(anchor, file, at) >= _CONTEXT:
            return _found("changed", anchor, file, at, f"the cited lines are no longer in {anchor.symbol}")
    return _at_old_place("gone", anchor, f"{anchor.symbol} is no longer defined")


def _within(anchor: Anchor, file: File) -> Fate | None:
    """The anchor's fate if this file settles it."""
    homes = [symbol for symbol in file.symbols if symbol.name == anchor.symbol]
    if anchor.symbol and not homes:
        return None
    intact = [home for home in homes if not anchor.body or _body(file, home) == anchor.body]
    places = [
        at
        for at in _occurrences(anchor, file)
        if not homes or any(home.start <= file.said[at][0] <= home.end for home in intact)
    ]
    if len(places) < anchor.twins:
        # One of several equal lines is missing, and it may be ours.
        places = [at for at in places if _company(anchor, file, at) >= len(anchor.before + anchor.after) - 1]
    if places:
        best = max(places, key=lambda at: (_company(anchor, file, at), -abs(file.said[at][0] - anchor.first)))
        fate = _found("moved", anchor, file, best)
        stayed = (fate.path, fate.first, fate.last) == (anchor.path, anchor.first, anchor.last)
        return _at_old_place("holds", anchor) if stayed else fate
    if homes:
        return Fate("changed", file.path, homes[0].start, homes[0].end, f"{anchor.symbol} was edited")
    return None


def _elsewhere(
    anchor: Anchor, source: Source, touched: Sequence[str], new: Collection[str], *, file_remains: bool
) -> Fate | None:
    name, suffix = posixpath.basename(anchor.path), posixpath.splitext(anchor.path)[1]
    others = [path for path in touched if path != anchor.path and (anchor.symbol or path.endswith(suffix))]
    others.sort(key=lambda path: (posixpath.basename(path) != name, path not in new))
    edited = None
    for file in source.holding(anchor.symbol.rpartition(".")[2], others):
        fate = _within(anchor, file)
        renamed = not file_remains and file.path in new
        if fate and fate.state == "moved":
            at = next(at for at, (number, _) in enumerate(file.said) if number == fate.first)
            if (
                anchor.symbol
                or _company(anchor, file, at) > 1
                or (file.path in new and len(file.said[at][1]) > 12)
            ):
                return fate
            if renamed and posixpath.basename(file.path) == name:
                return fate
        elif fate and file.path in new:
            edited = edited or fate
        elif renamed and posixpath.basename(file.path) == name and not anchor.symbol:
            edited = edited or Fate(
                "changed", file.path, anchor.first, anchor.last, "the cited lines were edited"
            )
    return edited


def _occurrences(anchor: Anchor, file: File) -> list[int]:
    """Indexes into `file.said` at which the anchored text starts."""
    return [
        at
        for at, (_, line) in enumerate(file.said)
        if digest(line) == anchor.head
        and digest("\n".join(later for _, later in file.said[at : at + anchor.count])) == anchor.text
    ]


def _neighbours(file: File, at: int, stop: int) -> tuple[list[str], list[str]]:
    """Digests of the lines above and below, nearest first."""
    above, below = file.said[max(0, at - _CONTEXT) : at][::-1], file.said[stop : stop + _CONTEXT]
    return [digest(line) for _, line in above], [digest(line) for _, line in below]


def _company(anchor: Anchor, file: File, at: int) -> int:
    """How many of its old neighbours an occurrence has."""
    before, after = _neighbours(file, at, at + anchor.count)
    pairs = [*zip(before, anchor.before, strict=False), *zip(after, anchor.after, strict=False)]
    return sum(now == then for now, then in pairs)


def _was_replaced(anchor: Anchor, file: File) -> bool:
    """Whether other text took the place of the cited lines, rather than their neighbours closing ranks."""
    digests = ["", *(digest(line) for _, line in file.said), ""]
    above, below = (anchor.before or [""])[0], (anchor.after or [""])[0]
    if (above, below) in pairwise(digests):
        return False
    beside_a_neighbour = any(each and each in digests for each in (above, below))
    return beside_a_neighbour or any(_word(line) == anchor.word for _, line in file.said)


def _word(line: str) -> str:
    return digest((re.search(r"\w+", line) or [line])[0])


def _speaks_for(file: File, home: Symbol, line: int) -> bool:
    """Whether citing this line is citing the whole definition."""
    name = home.name.rpartition(".")[2]
    at_head = not any(name in above for above in file.lines[home.start - 1 : line - 1])
    if home.kind in ("function", "method"):
        return at_head or home.end - home.start < _SHORT_FUNCTION
    return at_head and not any(home.start < inner.start <= home.end for inner in file.symbols)


def _body(file: File, symbol: Symbol) -> str:
    """A digest that comments and spacing leave alone. Python's nesting counts, as it is part of the code."""
    lines = [
        line
        for line in file.lines[symbol.start - 1 : symbol.end]
        if line.strip() and not file.is_comment(line)
    ]
    indents = [len(line) - len(line.lstrip()) if file.path.endswith(".py") else 0 for line in lines]
    levels = sorted(set(indents))
    return digest(
        "\n".join(f"{levels.index(n)} {even(line)}" for n, line in zip(indents, lines, strict=True))
    )


def _found(state: State, anchor: Anchor, file: File, at: int, detail: str = "") -> Fate:
    return Fate(state, file.path, file.said[at][0], file.said[at + anchor.count - 1][0], detail)


def _at_old_place(state: State, anchor: Anchor, detail: str = "") -> Fate:
    return Fate(state, anchor.path, anchor.first, anchor.last, detail)
