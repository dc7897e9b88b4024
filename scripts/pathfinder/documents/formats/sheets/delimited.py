"""Read CSV, with commas, semicolons, tabs or bars between its cells."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from pathfinder.documents.blocks import strip_invisible
from pathfinder.documents.errors import Damaged
from pathfinder.documents.formats.extraction import Extract, RawDocument, check_length
from pathfinder.documents.formats.sheets import layout
from pathfinder.documents.formats.text import links_in
from pathfinder.documents.limits import MAX_CHARACTERS

# The comma is last, since it also stands in numbers and in prose.
_SEPARATORS = "\t;|,"
_STATED_SEPARATOR = re.compile(r'"?sep=(.)"?[;,\t]*(?=\n)', re.I)
_ROWS_COMPARED = 200


def extract(document: RawDocument) -> Extract:
    """Read the rows as a table. Each keeps the number of the line on which it starts."""
    text = strip_invisible(document.text())
    check_length(text, document.address)
    csv.field_size_limit(MAX_CHARACTERS)
    if stated := _STATED_SEPARATOR.match(text):
        separator, text = stated[1], text[stated.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _regularity(text, candidate))
    reader = csv.reader(io.StringIO(text + "\n\0"), delimiter=separator, skipinitialspace=True)
    lines = [1]
    rows = []
    for cells in reader:
        rows.append(cells)
        lines.append(reader.line_num + 1)
    # A quotation mark that is never closed swallows the rest of the file, with the mark added above.
    if rows.pop() != ["\0"]:
        raise Damaged(f"a quotation mark in the row on line {lines[-2]} is never closed")
    numbered = layout.to_blocks(list(enumerate(rows)))
    return Extract(
        blocks=[block._replace(line=lines[index]) for index, block in numbered], links=links_in(text)
    )


def render_quote(quote: str) -> str:
    """Return cells that were copied from the file with bars between them."""
    unquoted = re.sub(r'"[^"]*"', "", quote)
    separator = next((each for each in _SEPARATORS if each in unquoted), ",")
    cells = next(
        csv.reader([" ".join(quote.strip().splitlines())], delimiter=separator, skipinitialspace=True), []
    )
    return " | ".join(cells)


def _regularity(text: str, separator: str) -> float:
    """Return the share of the first rows that a separator cuts into the same number of cells, two or more."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    widths = Counter(len(cells) for cells in islice(filter(None, reader), _ROWS_COMPARED))
    regular = max((count for width, count in widths.items() if width > 1), default=0)
    divided = widths.total() - widths[1]
    # Failing that, the separator that divides the most rows wins.
    return (regular + divided / _ROWS_COMPARED) / max(1, widths.total())
