"""Rebuilding a PDF's tables from where their words stand, and from the order in which they are drawn."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from pathfinder.documents.blocks import ExtractedBlock
from pathfinder.documents.formats import tables
from pathfinder.documents.formats.pdf.lines import PdfLine
from pathfinder.documents.formats.pdf.pieces import Piece, piece_of

NOT_REBUILT = (
    "[The table below could not be rebuilt. Its cells may be out of order, or under the wrong heading.]"
)
_ROW_GAP = 3.6  # the most that two rows are apart, in sizes of their type
_LINE_GAP = 1.45  # the same for two lines of one cell
_SENTENCE_WORDS = 6
_DRAWN_RULE = re.compile(r"[-=_ ]{8,}")
# Formulas and the leaders of a table of contents also leave gaps in their lines.
_NOT_A_CELL = re.compile(r"[=∑∫∂∈≤≥{}]|\.{6}")

Row = list[Piece]
Column = tuple[float, float]  # its left and right edges
Cells = list[list[Piece]]  # the pieces in each column


@dataclass(frozen=True, eq=False)
class Table:
    """The pieces of a table, and a line that holds its rows or else the notice that it was not rebuilt."""

    pieces: list[Piece]
    line: PdfLine
    is_rebuilt: bool


def find_tables(rows: list[Row]) -> Iterator[Table]:
    """Yield the tables among the rows of one column of a page."""
    for run in _runs([row for row in rows if not _DRAWN_RULE.fullmatch(row[0].text)]):
        divided = [row for row in run if len(row) > 1]
        pieces = [piece for row in run for piece in row]
        numbers = sum(tables.is_number(word.text) for piece in pieces for word in piece.words)
        is_large_enough = len(divided) > 2 or (len(divided) == 2 and numbers and min(map(len, divided)) > 2)
        is_code = not numbers and all(piece.line.monospaced for piece in pieces)
        if (
            not is_large_enough
            or is_code
            or 4 * sum(bool(_NOT_A_CELL.search(each.text)) for each in pieces) > len(pieces)
        ):
            continue
        columns = _find_columns(run)
        lines = [_place(row, columns) for row in run]
        joined = _join_wrapped(*_share_centred_labels(run, lines))
        if _is_running_text(joined):
            continue
        blocks = _to_blocks(joined) if _lines_up(lines, joined) else []
        if blocks or (numbers > len(run) and len(divided) > 2):
            shown = blocks or [ExtractedBlock(NOT_REBUILT)]
            line = run[0][0].line._replace(text="\n".join(block.text for block in shown), table=tuple(shown))
            yield Table(pieces, line, is_rebuilt=bool(blocks))


def _drop(above: Row, below: Row) -> float:
    return (above[0].baseline - below[0].baseline) / below[0].line.size


def _runs(rows: list[Row]) -> Iterator[list[Row]]:
    """Yield each run of rows that are divided into pieces, with the undivided lines that fit between them."""
    run: list[Row] = []
    for row in rows:
        if run and (_drop(run[-1], row) > _ROW_GAP or (len(row) == 1 and _crosses_columns(row[0], run))):
            yield _trimmed(run)
            run = []
        if run or len(row) > 1:
            run.append(row)
    if run:
        yield _trimmed(run)


def _crosses_columns(piece: Piece, run: list[Row]) -> bool:
    fullest = max(run, key=len)
    return sum(piece.left < other.right and other.left < piece.right for other in fullest) > 1


def _trimmed(run: list[Row]) -> list[Row]:
    """Drop the undivided lines at the end, except those that finish a cell."""
    end = max(index for index, row in enumerate(run) if len(row) > 1) + 1
    while end < len(run) and _drop(run[end - 1], run[end]) < _LINE_GAP:
        piece = run[end][0]
        is_drawn_inside = piece.index < max(other.index for row in run[:end] for other in row)
        if not is_drawn_inside and piece.left < run[0][0].right:
            break
        end += 1
    return run[:end]


def _is_running_text(rows: list[Cells]) -> bool:
    """Tell whether sentences go on from row to row, as in prose that has something beside it."""
    continuing = 0
    for row in rows:
        firsts = [cell[0] for cell in row if cell]
        continuing += any(len(each.words) >= _SENTENCE_WORDS and each.text[0].islower() for each in firsts)
    return len(rows) < 2 or 5 * continuing > len(rows)


def _lines_up(lines: list[Cells], rows: list[Cells]) -> bool:
    """Tell whether most cells are filled, and few lines have several numbers in one column."""
    crowded = sum(any(len(cell) > 1 and any(map(_is_number, cell)) for cell in line) for line in lines)
    filled = sum(bool(cell) for row in rows for cell in row)
    width = len(rows[0])
    return width > 1 and 8 * crowded <= len(lines) and filled >= 0.5 * len(rows) * width


def _to_blocks(rows: list[Cells]) -> list[ExtractedBlock]:
    grid = [[_cell_text(cell) for cell in row] for row in rows]
    header_rows = tables.count_header_rows(grid)
    # A heading that is centred over several columns leaves gaps, which the labels below it fill.
    while 0 < header_rows < min(3, len(grid) - 1) and not all(grid[header_rows - 1][1:]):
        if not tables.is_labels(grid[header_rows]) or tables.is_labels(grid[-1]):
            break
        header_rows += 1
    return tables.to_blocks(grid, header_rows)


def _find_columns(run: list[Row]) -> list[Column]:
    """Find the columns from the fullest rows first, so that a spanning cell does not fuse two of them."""
    columns: list[Column] = []
    for row in sorted(run, key=len, reverse=True):
        for piece in row:
            touched = _touched(piece.left, piece.right, columns)
            if not touched:
                columns = sorted([*columns, (piece.left, piece.right)])
            elif len(touched) == 1:
                left, right = columns[touched[0]]
                columns[touched[0]] = min(left, piece.left), max(right, piece.right)
    return _fuse_offset_headings(run, columns)


def _fuse_offset_headings(run: list[Row], columns: list[Column]) -> list[Column]:
    """Join a column that has only a heading to a neighbour that has none, as when they are aligned apart."""
    used: list[set[int]] = [set() for _ in columns]
    for number, row in enumerate(run):
        for piece in row:
            for index in _touched(piece.left, piece.right, columns):
                used[index].add(number)
    fused = columns[:1]
    is_free = True
    for (before, after), column in zip(pairwise(used), columns[1:], strict=True):
        if is_free and {0} in (before, after) and before.isdisjoint(after):
            fused[-1] = fused[-1][0], column[1]
            is_free = False
        else:
            fused.append(column)
            is_free = True
    return fused


def _touched(left: float, right: float, columns: list[Column]) -> list[int]:
    return [index for index, column in enumerate(columns) if left < column[1] and column[0] < right]


def _place(row: Row, columns: list[Column]) -> Cells:
    """Put each piece in the columns that it touches. Cells that nearly touch each other are parted."""
    cells: Cells = [[] for _ in columns]
    for piece in row:
        touched = _touched(piece.left, piece.right, columns)
        homes = [_touched(word.left, word.right, columns) for word in piece.words]
        has_number = any(tables.is_number(word.text) for word in piece.words)
        if len(touched) > 1 and has_number and all(len(home) == 1 for home in homes):
            for home, group in groupby(zip(homes, piece.words, strict=True), key=lambda pair: pair[0][0]):
                cells[home].append(piece_of(piece.index, piece.line, [word for _, word in group]))
        else:
            for index in touched[:1] if len(piece.words) >= _SENTENCE_WORDS else touched:
                cells[index].append(piece)
    return cells


def _share_centred_labels(run: list[Row], lines: list[Cells]) -> tuple[list[Row], list[Cells]]:
    """Move a line of labels that stands halfway between two rows of numbers into both, which it spans."""
    lines = list(lines)
    labels = set()
    for index in range(1, len(run) - 1):
        above, label, below = lines[index - 1 : index + 2]
        is_between = _drop(run[index - 1], run[index + 1]) < _LINE_GAP + 0.3
        is_free = not any(
            own and (upper or lower) for upper, own, lower in zip(above, label, below, strict=True)
        )
        if is_between and is_free and all(any(map(_is_number, run[row])) for row in (index - 1, index + 1)):
            labels.add(index)
            for row in (index - 1, index + 1):
                lines[row] = [cell or own for cell, own in zip(lines[row], label, strict=True)]
    kept = [index for index in range(len(run)) if index not in labels]
    return [run[index] for index in kept], [lines[index] for index in kept]


def _join_wrapped(run: list[Row], lines: list[Cells]) -> list[Cells]:
    """Join the lines of cells that wrap. Such a cell is drawn whole, before the cell to its right."""
    is_drawn_by_column = min(piece.index for piece in run[-1]) < max(piece.index for piece in run[0])
    rows = lines[:1]
    for (above, below), line in zip(pairwise(run), lines[1:], strict=True):
        row = rows[-1]
        pairs = [(upper, lower) for upper, lower in zip(row, line, strict=True) if upper and lower]
        stacks_numbers = any(_is_number(upper[-1]) and _is_number(lower[0]) for upper, lower in pairs)
        last_drawn = max((piece.index for cell in row for piece in cell), default=0)
        interleaves = not is_drawn_by_column and min(piece.index for piece in below) < last_drawn
        is_remainder = len(pairs) == len(below) < sum(map(bool, row)) and not any(map(_is_number, below))
        goes_on = not line[0] or below[0].text[0].islower() or below[0].text[0] == "("
        if not stacks_numbers and (
            interleaves or (is_remainder and goes_on and _drop(above, below) < _LINE_GAP)
        ):
            rows[-1] = [upper + lower for upper, lower in zip(row, line, strict=True)]
        else:
            rows.append(line)
    return rows


def _is_number(piece: Piece) -> bool:
    return tables.is_number(piece.text)


def _cell_text(cell: list[Piece]) -> str:
    return " ".join(piece.text for piece in cell)
