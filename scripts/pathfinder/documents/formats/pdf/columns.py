"""The columns of a table that has no rules between them, found from where its words line up."""

import re
from itertools import pairwise

from pathfinder.documents.formats import tables
from pathfinder.documents.formats.pdf.cells import Cells, Row, is_number
from pathfinder.documents.formats.pdf.pieces import SPACE, Piece, cut_by

SENTENCE_WORDS = 6
_PLAIN_NUMBER = re.compile(r"[-−$€£]?\d[\d.,]*%?")
_BULLETS = frozenset("•◦▪‣\uf0b7")

Column = tuple[float, float]  # its left and right edges


def part_numbers(line: Row) -> Row:
    """Cut pieces that are only numbers with a space between them, unless it may mark thousands."""
    parted = []
    for piece in line:
        is_several = all(_PLAIN_NUMBER.fullmatch(word.text) for word in piece.words)
        is_several &= all(re.search(r"[.,]\d", word.text) for word in piece.words[:-1])
        parted += cut_by(piece, list(range(len(piece.words)))) if is_several else [piece]
    return parted


def find_columns(lines: list[Row]) -> list[Column]:
    """Find the columns from the fullest lines first, so that a spanning cell does not fuse two of them."""
    columns: list[Column] = []
    for line in sorted(lines, key=len, reverse=True):
        for piece in line:
            indices = touched(piece.left, piece.right, columns)
            if not indices:
                columns = sorted([*columns, (piece.left, piece.right)])
            elif len(indices) == 1:
                left, right = columns[indices[0]]
                columns[indices[0]] = min(left, piece.left), max(right, piece.right)
    fused = columns[:1]
    for column in columns[1:]:
        if _are_one(fused[-1], column, lines):
            fused[-1] = fused[-1][0], max(fused[-1][1], column[1])
        else:
            fused.append(column)
    return fused


def _are_one(first: Column, second: Column, lines: list[Row]) -> bool:
    """Tell whether two columns are one that a stray line, a cell out of line or some bullets have split."""
    homes = [[(piece, touched(piece.left, piece.right, [first, second])) for piece in line] for line in lines]
    before, after = (
        {number: piece for number, line in enumerate(homes) for piece, home in line if home == [side]}
        for side in (0, 1)
    )
    spanning = [piece for line in homes for piece, home in line if len(home) > 1 and not _has_numbers(piece)]
    parted = len(before.keys() & after.keys())
    if spanning:
        return len(spanning) >= parted and not (parted > 1 and all(map(is_number, after.values())))
    is_stray = not parted and len(after) == 1 < len(before) and not any(map(is_number, after.values()))
    return is_stray or (bool(parted) and all(piece.text in _BULLETS for piece in before.values()))


def _has_numbers(piece: Piece) -> bool:
    return sum(tables.is_number(word.text) for word in piece.words) > 1


def touched(left: float, right: float, columns: list[Column]) -> list[int]:
    """List the columns that overlap a stretch of a line."""
    return [index for index, column in enumerate(columns) if left < column[1] and column[0] < right]


def part_cells(line: Row, columns: list[Column], *, at_numbers: bool = True) -> Row:
    """Cut pieces that are several cells which nearly touch: at a wide space, or at any by a number."""
    parted = []
    for piece in line:
        homes = [touched(word.left, word.right, columns) for word in piece.words]
        if not all(len(home) == 1 for home in homes) or homes[0] == homes[-1]:
            parted.append(piece)
            continue
        parts = cut_by(piece, [home[0] for home in homes])
        is_spaced = all(after.left - part.right > SPACE * piece.line.size for part, after in pairwise(parts))
        has_number = at_numbers and any(tables.is_number(word.text) for word in piece.words)
        parted += parts if has_number or (is_spaced and not piece.line.monospaced) else [piece]
    return parted


def place(line: Row, columns: list[Column]) -> Cells:
    """Put each piece in the columns that it touches. A sentence goes only in the first."""
    cells: Cells = [[] for _ in columns]
    for piece in part_cells(line, columns):
        indices = touched(piece.left, piece.right, columns)
        for index in indices[:1] if len(piece.words) >= SENTENCE_WORDS else indices:
            cells[index].append(piece)
    return cells
