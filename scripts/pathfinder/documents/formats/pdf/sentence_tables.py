"""Finding tables without rules whose cells are sentences.

Their columns look like a page's columns of running text. But a page is drawn a column at a time, and a table
a row at a time.
"""

from collections.abc import Iterator
from itertools import accumulate, pairwise

from pathfinder.documents.blocks import ExtractedBlock
from pathfinder.documents.formats import tables
from pathfinder.documents.formats.pdf import cells
from pathfinder.documents.formats.pdf.cells import LINE_GAP, ROW_GAP, Cells, Row, Table, drop, pieces_in
from pathfinder.documents.formats.pdf.columns import SENTENCE_WORDS, Column, touched
from pathfinder.documents.formats.pdf.pieces import Piece, rows_of

_FEWEST_ROWS = 3
_LABEL_WORDS = 3

TableRow = list[Row]  # the lines of type that make one row of a table


def with_sentence_tables(found: list[Table], pieces: list[Piece]) -> list[Table]:
    """Add the tables of sentences among some pieces to those found, in place of any part of one."""
    drawn_apart = _drawn_apart(rows_of(pieces))
    for run in _runs(drawn_apart):
        if _wraps(run) and all(map(_is_drawn_by_cell, run)):
            found = _with_table(found, run, _rebuild(run))
        elif _is_labelled(run):
            found = _with_table(found, run, [])
    # Drawn a line at a time, a table differs from a page's columns only by the gaps between its rows.
    for run in _runs(_set_apart(drawn_apart)):
        if _wraps(run) and all(map(_cells_start_together, run)):
            found = _with_table(found, run, [])
    return found


def _with_table(found: list[Table], run: list[TableRow], blocks: list[ExtractedBlock]) -> list[Table]:
    """Add a table, unless one that was found is at least as whole."""
    pieces = [piece for row in run for piece in pieces_in(row)]
    own = set(pieces)
    rivals = [table for table in found if not own.isdisjoint(table.pieces)]
    if any(not own > set(table.pieces) for table in rivals):
        return found
    if not blocks and 4 * sum(len(table.pieces) for table in rivals) > 3 * len(own):
        return found
    return [*(table for table in found if table not in rivals), cells.table_of(pieces, blocks)]


def _drawn_apart(lines: list[Row]) -> list[TableRow]:
    """Cut a page at each height where all that is above was drawn before all that is below."""
    latest = accumulate((max(piece.index for piece in line) for line in lines), max)
    earliest = list(accumulate((min(piece.index for piece in line) for line in reversed(lines)), min))[::-1]
    rows = [lines[:1]] if lines else []
    for line, above, below in zip(lines[1:], latest, earliest[1:], strict=False):
        if above < below and not _ends_the_last_cell(line, rows[-1]):
            rows.append([])
        rows[-1].append(line)
    return rows


def _ends_the_last_cell(line: Row, row: TableRow) -> bool:
    last = row[-1][-1]
    is_close = len(line) == 1 and drop(row[-1], line) < LINE_GAP
    return is_close and abs(line[0].left - last.left) < last.line.size and line[0].left > row[0][0].right


def _set_apart(parts: list[TableRow]) -> list[TableRow]:
    """Join the parts of a page that no gap divides."""
    rows = [list(part) for part in parts[:1]]
    for above, part in pairwise(parts):
        if drop(above[-1], part[0]) > LINE_GAP:
            rows.append([])
        rows[-1] += part
    return rows


def _runs(rows: list[TableRow]) -> Iterator[list[TableRow]]:
    """Yield each run of rows that keep to the same columns and hold sentences."""
    runs: list[list[TableRow]] = [[]]
    columns: list[Column] = []
    for row in rows:
        own = _columns_of(row)
        merged = _merged([*columns, *own])
        is_near = bool(runs[-1]) and drop(runs[-1][-1][-1], row[0]) < ROW_GAP
        if is_near and len(own) > 1 and len(merged) == max(len(columns), len(own)):
            runs[-1].append(row)
            columns = merged
        else:
            runs.append([row] if len(own) > 1 else [])
            columns = own
    return filter(_is_table_of_sentences, runs)


def _is_table_of_sentences(run: list[TableRow]) -> bool:
    return len(run) >= _FEWEST_ROWS and 2 * sum(map(_has_sentence, run)) > len(run)


def _columns_of(lines: list[Row]) -> list[Column]:
    return _merged([(piece.left, piece.right) for piece in pieces_in(lines)])


def _merged(spans: list[Column]) -> list[Column]:
    columns: list[Column] = []
    for left, right in sorted(spans):
        if columns and left < columns[-1][1]:
            columns[-1] = columns[-1][0], max(columns[-1][1], right)
        else:
            columns.append((left, right))
    return columns


def _cells(row: TableRow, columns: list[Column]) -> Cells:
    pieces = pieces_in(row)
    return [[piece for piece in pieces if touched(piece.left, piece.right, [column])] for column in columns]


def _has_sentence(row: TableRow) -> bool:
    """Tell whether a row has a word in its first cell and a sentence in another, unlike a list or code."""
    first, *others = map(cells.cell_text, _cells(row, _columns_of(row)))
    is_named = sum(map(str.isalpha, first)) > 1 or len(others) > 1
    is_prose = any(sum(map(str.isalpha, text.split())) >= SENTENCE_WORDS for text in others)
    return is_named and is_prose and not all(piece.line.monospaced for piece in pieces_in(row))


def _wraps(run: list[TableRow]) -> bool:
    return 2 * sum(len(row) > 1 for row in run) >= len(run)


def _is_drawn_by_cell(row: TableRow) -> bool:
    order = [piece.index for cell in _cells(row, _columns_of(row)) for piece in cell]
    return order == sorted(order)


def _cells_start_together(row: TableRow) -> bool:
    return len(row[0]) == len(_columns_of(row))


def _is_labelled(run: list[TableRow]) -> bool:
    return all(len(row[0][0].words) <= _LABEL_WORDS for row in run)


def _rebuild(run: list[TableRow]) -> list[ExtractedBlock]:
    """Return a table's rows, or none if one lacks its first cell, and so may be the rest of another."""
    columns = _columns_of([line for row in run for line in row])
    grid = [list(map(cells.cell_text, _cells(row, columns))) for row in run]
    if not all(row[0] for row in grid[1:]):
        return []
    has_header = all(len(text.split()) < SENTENCE_WORDS for text in grid[0]) and tables.is_labels(grid[0])
    return tables.to_blocks(grid, int(has_header))
