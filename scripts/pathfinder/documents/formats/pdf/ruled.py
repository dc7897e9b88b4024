"""Rebuilding a PDF's tables from the rules that are drawn round their cells."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise, starmap

from pathfinder.documents.formats import tables
from pathfinder.documents.formats.pdf import cells
from pathfinder.documents.formats.pdf.cells import Cells, Table
from pathfinder.documents.formats.pdf.lattices import Box, Lattice, find_lattices
from pathfinder.documents.formats.pdf.pieces import Piece, rows_of
from pathfinder.documents.formats.pdf.rules import Rules

_LONGEST_CELL = 1500  # characters; a longer one is a column of the page, in a frame
_LEAST_FILLED = 0.25  # of the boxes; a chart's grid is emptier
_MOST_BOXES = 20_000

Contents = dict[Box, list[Piece]]


def find_tables(pieces: list[Piece], rules: Rules, direction: int) -> Iterator[Table]:
    """Yield the ruled tables of a page whose text mostly runs in this direction."""
    centres = {piece: piece.centre(direction) for piece in pieces}
    for lattice in find_lattices(rules):
        contents: Contents = defaultdict(list)
        for piece, centre in centres.items():
            if box := lattice.box_at(centre):
                contents[box].append(piece)
        if contents and (table := _read(lattice, contents, direction)):
            for piece in table.pieces:
                del centres[piece]
            yield table


def _read(lattice: Lattice, contents: Contents, direction: int) -> Table | None:
    """Return what a lattice holds as a table, or None if it is a frame, a chart or only partly ruled."""
    if len(lattice.tops) * len(lattice.lefts) > _MOST_BOXES:
        return None
    rows = _rows(lattice, contents, direction)
    # A frame may take in the table's title and its notes.
    while rows and _is_undivided(rows[0]):
        del rows[0]
    while rows and _is_undivided(rows[-1]):
        del rows[-1]
    if not _is_table(rows):
        return None
    pieces = list(dict.fromkeys(piece for row in rows for piece in cells.pieces_in(row)))
    grid = [[cells.cell_text(cell) for cell in line] for line in _with_unruled_rows(rows)]
    return cells.table_of(pieces, tables.to_blocks(grid))


def _rows(lattice: Lattice, contents: Contents, direction: int) -> list[Cells]:
    """Lay the cells out in a grid. One that spans boxes is the same list in each."""
    height, width = len(lattice.tops) - 1, len(lattice.lefts) - 1
    upright = [
        [
            piece
            for column in range(width)
            for piece in contents[row, column]
            if piece.line.direction == direction
        ]
        for row in range(height)
    ]
    lists = {column for column in range(width) if _is_unruled_list(lattice, contents, column)}
    grid: list[Cells] = []
    above: dict[range, list[Piece]] = {}
    for row in range(height):
        starts = [column for column in range(1, width) if _is_parted(lattice, upright[row], row, column)]
        own = {}
        for span in starmap(range, pairwise([0, *starts, width])):
            cell = [piece for column in span for piece in contents[row, column]]
            is_open = span in above and not any(lattice.is_ruled_above(row, column) for column in span)
            # The rules between rows may stop short of the labels, or of the values.
            if is_open and span[0] not in lists and not (_is_value(above[span]) and _is_value(cell)):
                above[span] += cell
                cell = above[span]
            own[span] = cell
        grid.append([cell for span, cell in own.items() for _ in span])
        above = own
    for cell in {id(cell): cell for row in grid for cell in row}.values():
        cell[:] = cells.pieces_in(rows_of(cell))
    columns = _without_slivers([list(column) for column in zip(*grid, strict=True)])
    return _without_slivers([list(row) for row in zip(*columns, strict=True)])


def _is_unruled_list(lattice: Lattice, contents: Contents, column: int) -> bool:
    """Tell whether most boxes of a column start a phrase of their own, with no rule above them."""
    rows = range(1, len(lattice.tops) - 1)
    starts = sum(
        not lattice.is_ruled_above(row, column) and not cells.is_mid_phrase(contents[row, column][0])
        for row in rows
        if contents[row, column] and contents[row - 1, column]
    )
    return starts > max(1, len(rows) / 2)


def _is_value(cell: list[Piece]) -> bool:
    return bool(cell) and all(map(cells.is_number, cell))


def _is_parted(lattice: Lattice, pieces: list[Piece], row: int, column: int) -> bool:
    """Tell whether a box begins a cell. Rules between columns may be drawn only in the header."""
    if lattice.is_ruled_before(row, column):
        return True
    if any(lattice.is_ruled_before(row, other) for other in range(1, len(lattice.lefts) - 1)):
        return False
    edge = lattice.lefts[column]
    is_crossed = any(piece.left < edge < piece.right for piece in pieces)
    return not is_crossed and any(len(line) > 1 for line in rows_of(pieces))


def _without_slivers(strips: list[Cells]) -> list[Cells]:
    """Drop the rows or columns that double rules, padding and rules that are out of line have made."""
    kept: list[Cells] = []
    for strip in strips:
        if kept and _adds_nothing(kept[-1], strip):
            kept[-1] = strip
        elif any(strip) and not (kept and _adds_nothing(strip, kept[-1])):
            kept.append(strip)
    return kept


def _adds_nothing(strip: Cells, neighbour: Cells) -> bool:
    return all(not cell or cell is other for cell, other in zip(strip, neighbour, strict=True))


def _is_undivided(row: Cells) -> bool:
    return all(cell is row[0] for cell in row)


def _is_table(rows: list[Cells]) -> bool:
    distinct = {frozenset(tuple(cell) for cell in row if cell) for row in rows}
    if sum(len(row) > 1 for row in distinct) < 2:
        return False
    filled = [list(cell) for row in distinct for cell in row]
    crowded = sum(map(_has_columns, filled))
    is_frame = any(len(cells.cell_text(cell)) > _LONGEST_CELL for cell in filled) and len(rows) < 3
    is_sparse = sum(bool(cell) for row in rows for cell in row) < _LEAST_FILLED * len(rows) * len(rows[0])
    return not is_frame and not is_sparse and 8 * crowded <= len(filled)


def _has_columns(cell: list[Piece]) -> bool:
    """Tell whether a cell has numbers or texts side by side, as when only groups of columns are ruled."""
    divided = [line for line in rows_of(cell) if len(line) > 1]
    texts = sum(all(len(piece.words) > 2 for piece in line) for line in divided)
    return texts > 2 or any(cells.is_number(piece) for line in divided for piece in line[1:])


def _with_unruled_rows(rows: list[Cells]) -> Iterator[Cells]:
    """Yield the rows, splitting one in which several rows of numbers stand with no rule between them."""
    heights = Counter(key for row in rows for key in set(map(id, row)))
    for row in rows:
        own = [[] if heights[id(cell)] > 1 else cell for cell in row]
        levels = [set(level) for level in rows_of(dict.fromkeys(cells.pieces_in(own)))]
        lines = [[[piece for piece in cell if piece in level] for cell in own] for level in levels]
        for line in cells.join_lines(lines) if _are_rows(lines) else [own]:
            yield [cell if heights[id(cell)] > 1 else part for cell, part in zip(row, line, strict=True)]


def _are_rows(lines: list[Cells]) -> bool:
    """Tell whether lines are rows of their own, and not values with something like a share below them."""
    records = [line for line in lines if sum(map(bool, line)) > 1]
    return any(
        cells.stacks_numbers(above, below) and not cells.pieces_in(below)[-1].text.startswith("(")
        for step in (1, 2)  # a centred label may stand between them
        for above, below in zip(records, records[step:], strict=False)
    )
