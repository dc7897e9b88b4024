"""Collecting the rows of an HTML table that holds data."""

import re

from selectolax.lexbor import LexborNode

from pathfinder.documents.blocks import ExtractedBlock, strip_invisible
from pathfinder.documents.formats import tables
from pathfinder.documents.formats.tables import Cell

_LONGEST_CELL = 1500
_LONGEST_RICH_CELL = 150  # one with a heading in it is usually a part of the layout
_ROWS_TO_THE_END = 65534  # what rowspan="0" means
# A line break in a cell is a dot, which is kept only between two lines of text.
_EMPTY_LINE = re.compile(r"\A(?:\s+·(?=\s))+|\s·(?=\s+(?:·\s|\Z))")


class TableRows:
    """The consecutive data rows of one table."""

    def __init__(self) -> None:
        self._rows: list[list[Cell]] = []
        self._nodes: list[LexborNode] = []
        self._linked_lengths: list[int] = []

    def start_row(self, row: LexborNode) -> bool:
        """Start a row and return True if it holds data, as opposed to laying out the page."""
        cells = _cells(row)
        if len(cells) < 2 and not self._rows:
            return False
        if row.css_first("table") and not self._takes_inner_table(cells):
            return False
        if row.css_first("h1, nav") or (len(cells) < 2 and row.css_first("h2, h3, h4, pre")):
            return False
        length = _longest_text(cells)
        if row.css_first("h2, h3, h4") and length > _LONGEST_RICH_CELL:
            return False
        if length > _LONGEST_CELL and not self._rows:
            return False
        self._rows.append([])
        self._nodes.append(row)
        self._linked_lengths.append(0)
        return True

    def _takes_inner_table(self, cells: list[LexborNode]) -> bool:
        """Tell whether a row with a table in a cell is data: it fits under the header of the rows above."""
        if not self._nodes or not (self._header_rows() or len(self._nodes) > 1):
            return False
        return _longest_text(cells) <= _LONGEST_CELL and len(cells) == len(self._rows[-1]) > 1

    def add_cell(self, cell: LexborNode, text: str, linked_length: int) -> None:
        """Add a cell to the open row. `linked_length` is how much of its text is in links."""
        text = _EMPTY_LINE.sub("", text).strip() or _icon_label(cell)
        columns = tables.span(cell.attributes.get("colspan"))
        rows = tables.span(cell.attributes.get("rowspan")) or _ROWS_TO_THE_END
        self._rows[-1].append(Cell(text, columns, rows))
        self._linked_lengths[-1] += linked_length

    def take_blocks(self) -> list[tuple[ExtractedBlock, bool]]:
        """Return each row as a block, with whether nearly all of it is links, and start afresh."""
        grid: tables.Grid = []
        start = 0
        # No cell spans beyond its group of rows, such as the header.
        for end, node in enumerate(self._nodes, 1):
            if end == len(self._nodes) or _group(node) != _group(self._nodes[end]):
                grid += tables.expand_spans(self._rows[start:end])
                start = end
        blocks = tables.to_blocks(grid, self._header_rows())
        rows = zip(blocks, self._linked_lengths, strict=True)
        self._rows, self._nodes, self._linked_lengths = [], [], []
        return [(block, linked >= 0.8 * len(block.text)) for block, linked in rows if block.text]

    def _header_rows(self) -> int | None:
        """Count the rows that are marked as the header, or return None if the markup does not tell."""
        count = 0
        while count < len(self._nodes) and _is_header(self._nodes[count], is_first=count == 0):
            count += 1
        if count == len(self._nodes) > 1:
            return 1  # every cell is marked as a header, for its looks
        if count or not self._nodes or self._nodes[0].css_first("th"):
            return count
        first = _cells(self._nodes[0])
        is_bold = all(cell.css_first("b, strong") or not cell.text().strip() for cell in first)
        if is_bold and len(first) == 2 and len(self._nodes) > 1:
            return 1
        return None


def separator_in_cell(block: LexborNode) -> str:
    """Return what stands before a block inside a cell. A table there has bars, and dots between its rows."""
    if block.tag == "tr":
        return " · "
    if block.tag in ("td", "th") and block.parent and _cells(block.parent)[0].mem_id != block.mem_id:
        return " | "
    return " "


def is_alone_in_row(cell: LexborNode) -> bool:
    """Tell whether a cell has no other beside it."""
    return cell.parent is not None and len(_cells(cell.parent)) == 1


def _longest_text(cells: list[LexborNode]) -> int:
    return max((len(" ".join(cell.text().split())) for cell in cells), default=0)


def _cells(row: LexborNode) -> list[LexborNode]:
    return [cell for cell in row.iter() if cell.tag in ("td", "th")]


def _group(row: LexborNode) -> int:
    return row.parent.mem_id if row.parent else 0


def _is_header(row: LexborNode, is_first: bool) -> bool:
    if row.parent and row.parent.tag == "thead":
        return True
    cells = _cells(row)
    filled = [cell for cell in cells if cell.text().strip()]
    # Further down, a single header cell titles a section of the table.
    return len(filled) > (0 if is_first else 1) and all(cell.tag == "th" for cell in filled)


def _icon_label(cell: LexborNode) -> str:
    """Return what a screen reader says for a cell that shows only an icon."""
    for node in cell.css("img[alt], [aria-label], svg > title, .sr-only, .visually-hidden, [title]"):
        attributes = node.attributes
        if label := attributes.get("alt") or attributes.get("aria-label") or attributes.get("title"):
            return strip_invisible(label)[:100]
        if label := node.text().strip():
            return strip_invisible(label)[:100]
    return ""
