"""The header of a table without rules between its columns: which lines it is, and what each heading spans."""

import re
from itertools import product
from typing import NamedTuple

from pathfinder.documents.formats import tables
from pathfinder.documents.formats.pdf import cells
from pathfinder.documents.formats.pdf.cells import Row
from pathfinder.documents.formats.pdf.columns import Column, part_cells, touched
from pathfinder.documents.formats.pdf.pieces import Piece
from pathfinder.documents.formats.pdf.rules import Rules

_MOST_LINES = 9
# A dash for a missing value, or a number with its share or its error.
_VALUE = re.compile(r"[-–—]+|[\d.,]+%? ?(?:\([\d.,% –-]+\)|± ?[\d.,]+)")
_OFF_CENTRE = 0.4  # how far a heading may be from the middle of its columns, in widths of one


class _Heading(NamedTuple):
    pieces: list[Piece]
    columns: range


def count_lines(run: list[Row], rules: Rules) -> int:
    """Count the labels above the first numbers, down to the last rule right across that is among them."""
    left = min(piece.right for line in run for piece in line)
    right = max(piece.left for line in run for piece in line)
    ruled = []
    for index, line in enumerate(run[: _MOST_LINES + 1]):
        above = rules.between(line[0].baseline, run[index - 1][0].baseline) if index else []
        is_ruled = any(rule.covers(left) and rule.covers(right) for rule in above)
        if is_ruled and any(len(each) > 1 for each in run[:index]):
            ruled.append(index)
        texts = [piece.text for piece in line[len(line) > 1 :]]
        is_numbers = not tables.is_labels(texts) or any(map(_VALUE.fullmatch, texts))
        if is_numbers and not _is_ruled_off(run, index, rules):
            labels = _without_section_labels(run, index)
            return max([count for count in ruled if count <= labels] or ruled[:1] or [labels])
    return ruled[0] if ruled else 0


def _is_ruled_off(run: list[Row], index: int, rules: Rules) -> bool:
    """Tell whether numbers under a word head the columns: a rule follows them, but not the line after."""
    if (
        index + 2 >= len(run)
        or not run[index][0].text[0].isalpha()
        or any(len(line) > 2 for line in run[:index])
    ):
        return False
    first, second, third = (line[0].baseline for line in run[index : index + 3])
    return bool(rules.between(second, first)) and not rules.between(third, second)


def _without_section_labels(run: list[Row], count: int) -> int:
    """Leave to the body any line that is only a label in its first column, and the rows that follow it."""
    if not count:
        return 0
    second_column = run[count][min(1, len(run[count]) - 1)].left
    labelled = [index for index in range(count) if run[index][0].right < second_column]
    for index in labelled:
        is_mid_phrase = cells.is_mid_phrase(run[index][0])
        is_close = index and cells.drop(*run[index - 1 : index + 1]) < 0.8 * cells.drop(
            *run[index : index + 2]
        )
        if index and (len(run[index]) == 1 or index > labelled[0]) and not (is_mid_phrase or is_close):
            return index
    return count


def with_empty_columns(header: list[Row], columns: list[Column]) -> list[Column]:
    """Add a column for each heading that has nothing below it, and no column without a heading beside it."""
    pieces = cells.pieces_in(header)
    headed = {index for piece in pieces for index in touched(piece.left, piece.right, columns)}
    placed = [(each.left, each.right) for each in pieces if len(touched(each.left, each.right, columns)) == 1]
    empty = [
        (piece.left, piece.right)
        for piece in (header[-1] if header else [])
        if not touched(piece.left, piece.right, columns + placed) and headed >= set(_beside(piece, columns))
    ]
    return sorted(columns + empty)


def _beside(piece: Piece, columns: list[Column]) -> range:
    following = sum(right <= piece.left for _, right in columns)
    return range(max(0, following - 1), min(len(columns), following + 1))


def to_grid(header: list[Row], columns: list[Column], rules: Rules) -> tables.Grid:
    """Return a row for each level of the header. A heading is repeated over the columns that it spans."""
    stacks: list[list[_Heading]] = [[] for _ in columns]  # from the lowest heading upwards
    for index in reversed(range(len(header))):
        line = part_cells(header[index], columns, at_numbers=index == len(header) - 1)
        for piece in line:
            below = [stack[-1] if stack else None for stack in stacks]
            span = _underlined(piece, line, below, columns, rules) or _span(piece, line, below, columns)
            lower = below[span[0]]
            if lower and lower.columns == span:
                lower.pieces.insert(sum(each in line for each in lower.pieces), piece)
                continue
            heading = _Heading([piece], span)
            for column in span:
                stacks[column].append(heading)
    names = [[cells.cell_text(heading.pieces) for heading in reversed(stack)] or [""] for stack in stacks]
    depth = max(map(len, stacks))
    return [[column[min(level, len(column) - 1)] for column in names] for level in range(depth)]


def _underlined(
    piece: Piece, line: Row, below: list[_Heading | None], columns: list[Column], rules: Rules
) -> range:
    """Return the columns of a short rule that is drawn under this heading alone, and over lower ones."""
    for rule in reversed(rules.between(piece.baseline - 1.2 * piece.line.size, piece.baseline)):
        is_own = [each for each in line if rule.covers((each.left + each.right) / 2)] == [piece]
        covered = [index for index, column in enumerate(columns) if rule.covers(sum(column) / 2)]
        starts_with_it = piece.left - rule.start < piece.line.size
        is_placed = starts_with_it or _offset(piece, (rule.start, rule.end)) < (rule.end - rule.start) / 6
        if is_own and is_placed and 1 < len(covered) < len(columns) and below[covered[-1]]:
            return range(covered[0], covered[-1] + 1)
    return range(0)


def _span(piece: Piece, line: Row, below: list[_Heading | None], columns: list[Column]) -> range:
    """Return the columns that a heading touches, or the wider group of headed ones that it is centred on."""
    own = _own_columns(piece, below, columns)
    lower = below[own[0]]
    rivals = [each for each in line if below[_own_columns(each, below, columns)[0]]]
    is_line_full = 2 * len(rivals) > sum(map(bool, below))
    if lower is None or (lower.columns == own and (is_line_full or _wraps_into(piece, lower.pieces[0]))):
        return own
    extents = [_extent(column, heading) for column, heading in zip(columns, below, strict=True)]
    # It may take the columns that are nearer to it than to the other headings of its line.
    free = {
        index
        for index, extent in enumerate(extents)
        if index and below[index] and min(rivals, key=lambda each: _offset(each, extent)) is piece
    }
    best = own
    for first, last in product(free, repeat=2):
        group = range(first, last + 1)
        if len(group) > len(best) and set(own) <= set(group) <= free | set(own):
            left, right = extents[first][0], extents[last][1]
            if _offset(piece, (left, right)) < _OFF_CENTRE * (right - left) / len(group):
                best = group
    return best


def _own_columns(piece: Piece, below: list[_Heading | None], columns: list[Column]) -> range:
    """Return the columns that a piece touches, or else the nearer one beside it that lacks a heading."""
    own = touched(piece.left, piece.right, columns)
    if not own:
        beside = _beside(piece, columns)
        own = [min(beside, key=lambda index: (bool(below[index]), _offset(piece, columns[index])))]
    return range(own[0], own[-1] + 1)


def _extent(column: Column, heading: _Heading | None) -> Column:
    """Widen a column to its own heading."""
    pieces = heading.pieces if heading and len(heading.columns) == 1 else []
    return min([column[0], *(each.left for each in pieces)]), max(
        [column[1], *(each.right for each in pieces)]
    )


def _wraps_into(piece: Piece, lower: Piece) -> bool:
    """Tell whether a piece is the first line of the heading below it, and so heads no other column."""
    misalignment = min(
        abs(piece.left - lower.left),
        abs(piece.right - lower.right),
        _offset(piece, (lower.left, lower.right)),
    )
    is_next_line = cells.drop([piece], [lower]) < cells.LINE_GAP
    return cells.is_mid_phrase(lower) or (is_next_line and misalignment < 1)


def _offset(piece: Piece, stretch: Column) -> float:
    """Return how far a piece's middle is from that of a stretch of its line."""
    return abs(piece.left + piece.right - sum(stretch)) / 2
