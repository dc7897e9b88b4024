"""The columns of a table that has no rules between them, found from where its words line up."""

from itertools import pairwise

from pathfinder.documents.formats import tables
from pathfinder.documents.formats.pdf.cells import Cells, Row
from pathfinder.documents.formats.pdf.pieces import SPACE, cut_by

SENTENCE_WORDS = 6

Column = tuple[float, float]  # its left and right edges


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
    return columns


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
