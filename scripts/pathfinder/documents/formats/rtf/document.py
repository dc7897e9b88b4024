"""Read RTF. striprtf gives its text, in which marks show its tables and styles."""

import re

from striprtf.striprtf import rtf_to_text

from pathfinder.documents.blocks import ExtractedBlock, strip_invisible
from pathfinder.documents.formats import tables
from pathfinder.documents.formats.extraction import UNREAD_FORMULA, Extract, RawDocument
from pathfinder.documents.formats.office import properties
from pathfinder.documents.formats.rtf.marks import (
    CELL,
    EDGE,
    HEADING,
    IN_TABLE,
    INNER_CELL,
    INNER_ROW,
    LINE,
    MERGED,
    ROW,
    STYLE,
    marked,
)
from pathfinder.documents.formats.scripts import StyledText
from pathfinder.documents.formats.text import links_in

_CELL_DEFINITION = re.compile(rf"((?:{MERGED}[vh])*){EDGE}(-?\d+);")
_STYLE_MARK = re.compile(rf"{STYLE}(\w*);")
_HEADING_MARK = re.compile(rf"{HEADING}(\d)")
_LAYOUT_MARK = re.compile(rf"([\n{CELL}{ROW}{IN_TABLE}]|{MERGED}[vh]|{EDGE}-?\d+;|{HEADING}\d)")
_LONGEST_HEADING = 200


def extract(document: RawDocument) -> Extract:
    """Read paragraphs, tables, notes and text boxes, leaving out comments and deleted or hidden text."""
    source = document.data.decode("latin-1")  # RTF is ASCII, and names its own code page
    code_page = re.search(r"\\ansicpg(\d+)", source)
    encoding = f"cp{code_page[1]}" if code_page and code_page[1] != "0" else "cp1252"
    text = _plain(marked(source), encoding)
    blocks = _blocks(_styled(text))
    stated = (re.search(rf"\{{\\{name} ([^{{}}]*)\}}", source) for name in ("title", "author"))
    title, creator = (_plain(found[1], encoding) if found else "" for found in stated)
    title, authors = properties.cleaned(title, creator)
    unread: tuple[str, ...] = ()
    if "\\objemb" in source:
        unread += ("A document that is embedded in it was not read.",)
    if UNREAD_FORMULA in text:
        unread += (f"Its formulas stand as {UNREAD_FORMULA}.",)
    return Extract(blocks=blocks, title=title, authors=authors, links=links_in(text), unread=unread)


def _plain(source: str, encoding: str) -> str:
    text: str = rtf_to_text(source, encoding=encoding, errors="replace")  # type: ignore[no-untyped-call]
    # A character beyond U+FFFF comes as two surrogates, which this joins.
    return strip_invisible(text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore"))


def _styled(text: str) -> str:
    """Apply the marks of style. Only the marks of a table's layout survive in text that is gone."""
    words = StyledText()
    pieces = ["", *_STYLE_MARK.split(text)]
    for style, run in zip(pieces[::2], pieces[1::2], strict=True):
        for index, part in enumerate(_LAYOUT_MARK.split(run)):
            if index % 2:
                words.add(part)
            elif style != "gone":
                words.add(part, style)
    return str(words)


def _blocks(text: str) -> list[ExtractedBlock]:
    blocks: list[ExtractedBlock] = []
    rows: list[str] = []
    for piece in text.split(ROW):
        start = _row_start(piece)
        prose, row = piece[:start].replace(IN_TABLE, ""), piece[start:].replace(IN_TABLE, "")
        if prose.strip() or not row:
            blocks += _table(rows)
            rows = []
            lines = _CELL_DEFINITION.sub("", prose).split("\n")
            blocks += map(_paragraph, lines)
        if row:
            rows.append(row)
    return blocks + _table(rows)


def _row_start(text: str) -> int:
    """Find where a row begins: at a definition of a cell, or at the first paragraph that is in a cell."""
    if CELL not in text:
        return len(text)
    opening = text[: text.index(CELL)]
    line_start = opening.partition(IN_TABLE)[0].rfind("\n") + 1
    definition = _CELL_DEFINITION.search(opening)
    return min(definition.start(), line_start) if definition else line_start


def _paragraph(line: str) -> ExtractedBlock:
    levels = _HEADING_MARK.findall(line)
    text = _with_inner_rows(_HEADING_MARK.sub("", line)).replace(LINE, "\n").strip()
    if levels and len(text) < _LONGEST_HEADING:
        return ExtractedBlock(text, "heading", int(levels[-1]) + 1)
    return ExtractedBlock(text)


def _with_inner_rows(text: str) -> str:
    """Write the rows of a table inside a cell with dots between them."""
    rows = (row.strip().removesuffix(INNER_CELL).replace(INNER_CELL, " | ") for row in text.split(INNER_ROW))
    return " · ".join(filter(None, rows))


def _table(rows: list[str]) -> list[ExtractedBlock]:
    """Lay rows out by the right edges of their cells, so that a wide cell spans the narrow ones."""
    edges = sorted({int(edge) for row in rows for _, edge in _CELL_DEFINITION.findall(row)})
    grid: tables.Grid = []
    for row in rows:
        texts = _HEADING_MARK.sub("", _CELL_DEFINITION.sub("", row)).replace(LINE, " ").split(CELL)[:-1]
        texts = list(map(_with_inner_rows, texts))
        definitions = _CELL_DEFINITION.findall(row)[-len(texts) :]
        cells: list[str] = []
        for text, (merge, edge) in zip(texts, definitions, strict=False):
            if "v" in merge and grid:
                text = "".join(grid[-1][len(cells) : len(cells) + 1])
            elif "h" in merge and cells:
                text = cells[-1]
            cells += [text] * max(1, edges.index(int(edge)) + 1 - len(cells))
        grid.append(cells + texts[len(definitions) :])
    return tables.to_blocks(grid)
