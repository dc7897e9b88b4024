"""The cells of reStructuredText's drawn tables. docutils finds them, with their spans."""

from typing import Any, NamedTuple

from docutils.parsers.rst import tableparser
from docutils.statemachine import StringList

from pathfinder.documents.formats.tables import Cell

_PADDING = "\0"  # docutils puts this after each double-width character


class DrawnTable(NamedTuple):
    """A table's cells, still as markup, with the offset of each row from the table's first line."""

    rows: list[list[Cell]]
    offsets: list[int]
    header_rows: int


def parse(lines: list[str]) -> DrawnTable | None:
    """Read a grid table or a simple table, or return None if it is malformed."""
    block = StringList(lines)
    block.pad_double_width(_PADDING)
    parser: Any = tableparser.GridTableParser() if lines[0][0] == "+" else tableparser.SimpleTableParser()
    try:
        _, header, body = parser.parse(block)
    except (tableparser.TableMarkupError, AssertionError, IndexError):
        return None
    rows = []
    offsets = []
    for row in [*header, *body]:
        starting = [cell for cell in row if cell]
        rows.append([Cell("\n".join(text), right + 1, down + 1) for down, right, _, text in starting])
        offsets.append(min((offset for _, _, offset, _ in starting), default=0))
    return DrawnTable(rows, offsets, len(header))
