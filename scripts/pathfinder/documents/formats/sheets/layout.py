"""Finding the tables, with their titles and headers, among a sheet's rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from pathfinder.documents.blocks import ExtractedBlock, strip_invisible
from pathfinder.documents.formats import tables
from pathfinder.documents.formats.extraction import Extract, name_parts

MAX_COLUMNS = 16_384
_ROWS_COMPARED = 20

# A row's number in its sheet or its file, and its cells.
Row = tuple[int, list[str]]


@dataclass
class Sheet:
    """What a workbook's reader finds in a sheet. Rows count from 1, and columns from 0."""

    name: str
    is_hidden: bool = False
    merges: list[tuple[range, range]] = field(default_factory=list)  # rows and columns
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    uncalculated: int = 0  # formulas that were saved without a value
    cells: dict[int, dict[int, str]] = field(default_factory=dict)
    _size: int = 0

    def add_row(self, number: int, cells: dict[int, str]) -> None:
        """Add the text of some cells of a row, by column."""
        filled = {column: strip_invisible(text) for column, text in cells.items() if text.strip()}
        if filled:
            self.cells.setdefault(number, {}).update(filled)
            self._size += sum(len(text) + 3 for text in filled.values())
            tables.check_size(self._size)

    def rows(self) -> list[Row]:
        """Return the visible rows that hold anything, with merged cells repeated."""
        last_row = max(self.cells, default=0)
        used = {column for cells in self.cells.values() for column in cells}
        for rows, columns in self.merges:
            if text := self.cells.get(rows.start, {}).get(columns.start):
                for number in range(rows.start, min(rows.stop, last_row + 1)):
                    self.add_row(number, {column: text for column in used if column in columns})
        # A column that is empty from top to bottom only spaces the others.
        shown = sorted(used - self.hidden_columns)
        numbers = sorted(self.cells.keys() - self.hidden_rows)
        tables.check_size(len(shown) * len(numbers))
        return [(number, [self.cells[number].get(column, "") for column in shown]) for number in numbers]


def to_extract(sheets: Sequence[Sheet], title: str, authors: tuple[str, ...]) -> Extract:
    """Return a workbook's visible sheets, each under its name, and say what was left out."""
    blocks = []
    unread = name_parts("Hidden sheets are left out", [sheet.name for sheet in sheets if sheet.is_hidden])
    for region, sheet in enumerate(sheets):
        if sheet.is_hidden:
            continue
        if rows := sheet.rows():
            blocks.append(ExtractedBlock(sheet.name, "heading", 1, region, place=f"sheet {sheet.name}"))
        for number, block in to_blocks(rows):
            blocks.append(block._replace(region=region, place=f"sheet {sheet.name}, row {number}"))
        hidden_rows = sorted(sheet.hidden_rows & sheet.cells.keys())
        unread += name_parts(f"Hidden rows of sheet {sheet.name} are left out", hidden_rows)
        if any(sheet.hidden_columns.intersection(cells) for cells in sheet.cells.values()):
            unread += (f"Hidden columns of sheet {sheet.name} are left out.",)
        if sheet.uncalculated:
            unread += (
                f"In sheet {sheet.name}, formulas with no saved value are empty, as none is ever run. "
                "Open the file and save it again.",
            )
    return Extract(blocks=blocks, title=title, authors=authors, unread=unread)


def to_blocks(rows: Sequence[Row]) -> Iterator[tuple[int, ExtractedBlock]]:
    """Yield each row's number and block. A title or a note above a table is text, and not its header."""
    rows = [row for row in rows if _values(row[1])]
    table: list[Row] = []
    for index, (number, cells) in enumerate(rows):
        after_gap = bool(table) and number > table[-1][0] + 1
        if after_gap and _starts_table(table, rows[index : index + _ROWS_COMPARED]):
            yield from _table(table)
            table = []
        if not table:
            cells = _with_groups_filled(rows[index : index + 3])
        if not table and cells == rows[index][1] and _is_caption(rows[index : index + _ROWS_COMPARED]):
            yield number, ExtractedBlock(" | ".join(_values(cells)))
        else:
            table.append((number, cells))
    yield from _table(table)


def _values(cells: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(str.strip, cells)))


def _filled(cells: list[str]) -> list[int]:
    return [column for column, text in enumerate(cells) if text.strip()]


def _with_groups_filled(rows: Sequence[Row]) -> list[str]:
    """Return the first row. If it names groups of columns, each only over its first, repeat those names."""
    number, cells = rows[0]
    if len(rows) < 3 or rows[1][0] != number + 1:
        return cells
    labels, values = rows[1][1], rows[2][1]
    filled = _filled(cells)
    has_gaps = any(after - before > 1 for before, after in pairwise(filled))
    is_header = tables.is_labels(cells) and tables.is_labels(labels) and not tables.is_labels(values)
    named = _filled(labels)
    if not (has_gaps and is_header and set(range(filled[0] + 1, filled[-1] + 1)) <= set(named)):
        return cells
    return [
        cells[max((start for start in filled if start <= column), default=0)]
        for column in range(named[-1] + 1)
    ]


def _is_caption(rows: Sequence[Row]) -> bool:
    """Tell whether the first of these rows is a title, or a note such as "Exported | 2024-03-05"."""
    cells = rows[0][1]
    values = _values(cells)
    width = max(len(_filled(cells)) for _, cells in rows)
    if len(values) == 1:
        if len(_filled(cells)) > 1 and not tables.is_labels(cells):
            return False  # the same number in each cell
        return width > 1 or len(rows) == 1
    labels_below = any(len(_filled(cells)) == width and tables.is_labels(cells) for _, cells in rows[1:6])
    return len(_filled(cells)) == 2 < width and bool(cells[0]) and labels_below


def _starts_table(table: list[Row], following: Sequence[Row]) -> bool:
    """Tell whether the rows after an empty one are a new table, and not more rows of the one above."""
    first = next((cells for _, cells in following if len(_values(cells)) > 1), None)
    if first is None:
        return len(_values(table[-1][1])) > 1  # notes under the table
    columns = {column for _, cells in table[:_ROWS_COMPARED] for column in _filled(cells)}
    if not tables.is_labels(first):
        return columns.isdisjoint(_filled(first))
    has_numbers = not tables.is_labels(table[-1][1])
    return has_numbers or not columns.issuperset(_filled(first))


def _table(rows: list[Row]) -> Iterator[tuple[int, ExtractedBlock]]:
    used = {column for _, cells in rows for column in _filled(cells)}
    if not used:
        return
    grid = [cells[min(used) : max(used) + 1] for _, cells in rows]
    blocks = tables.to_blocks(grid, tables.count_header_rows(grid, is_styled=True))
    yield from zip((number for number, _ in rows), blocks, strict=True)
