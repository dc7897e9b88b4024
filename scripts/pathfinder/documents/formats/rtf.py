"""Read RTF. striprtf gives its text, after deleted text is removed and tables and scripts are marked."""

import re

from striprtf.striprtf import rtf_to_text

from pathfinder.documents.blocks import ExtractedBlock, strip_invisible
from pathfinder.documents.errors import Damaged
from pathfinder.documents.formats import tables
from pathfinder.documents.formats.extraction import Extract, RawDocument
from pathfinder.documents.formats.office import properties
from pathfinder.documents.formats.scripts import StyledText
from pathfinder.documents.formats.text import links_in

# Private characters, which pass through the library as text.
_CELL, _ROW, _EDGE, _MERGED, _STYLE, _LINE = "\ue000\ue001\ue002\ue003\ue004\ue005"
_TOKEN = re.compile(r"\\([a-z]+)(-?\d*) ?|\\'..|\\.|[{}]|[^\\{}]+", re.S)
_STYLES = {
    "super": "sup",
    "sub": "sub",
    "strike": "struck",
    "striked": "struck",
    "deleted": "gone",
    "v": "gone",
}
_MARKS = {"cell": _CELL, "row": _ROW, "nestcell": " ", "clvmrg": f"{_MERGED}v", "clmrg": f"{_MERGED}h"}
_CELL_DEFINITION = re.compile(rf"((?:{_MERGED}[vh])*){_EDGE}(-?\d+);")
_STYLE_MARK = re.compile(rf"{_STYLE}(\w*);")


def extract(document: RawDocument) -> Extract:
    """Read paragraphs and tables, leaving out comments and deleted or hidden text."""
    source = document.data.decode("latin-1")  # RTF is ASCII, and names its own code page
    code_page = re.search(r"\\ansicpg(\d+)", source)
    encoding = f"cp{code_page[1]}" if code_page and code_page[1] != "0" else "cp1252"
    text = _plain(_marked(source), encoding)
    blocks = _blocks(_styled(text))
    stated = (re.search(rf"\{{\\{name} ([^{{}}]*)\}}", source) for name in ("title", "author"))
    title, creator = (_plain(found[1], encoding) if found else "" for found in stated)
    title, authors = properties.cleaned(title, creator)
    unread = ("Its footnotes were not read.",) if "\\footnote" in source else ()
    return Extract(blocks=blocks, title=title, authors=authors, links=links_in(text), unread=unread)


def _plain(source: str, encoding: str) -> str:
    text: str = rtf_to_text(source, encoding=encoding, errors="replace")  # type: ignore[no-untyped-call]
    # A character beyond U+FFFF comes as two surrogates, which this joins.
    return strip_invisible(text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore"))


def _marked(source: str) -> str:
    """Return the source with marks for cells, rows and each change of style, and without links' addresses."""
    pieces = []
    styles = [""]  # one for each open group
    for token in _TOKEN.finditer(source.replace("HYPERLINK", "")):
        word, before = token[1], styles[-1]
        if token[0] == "{":
            styles.append(before)
        elif token[0] == "}" and len(styles) > 1:
            styles.pop()
        elif word in _STYLES and token[2] != "0" and before != "gone":
            styles[-1] = _STYLES[word]
        elif _ends_style(word, token[2], before):
            styles[-1] = ""
        if word == "cellx":
            pieces.append(f"{_EDGE}{token[2]};")
        elif word == "line":
            pieces.append(_LINE)
        else:
            pieces.append(_MARKS.get(word, token[0]))
        if styles[-1] != before:
            pieces.append(f"{_STYLE}{styles[-1]};")
    if len(styles) > 1:
        raise Damaged("it is damaged or cut short")
    return "".join(pieces)


def _ends_style(word: str, value: str, style: str) -> bool:
    if word == "nosupersub":
        return style in ("sup", "sub")
    return word == "plain" or (value == "0" and _STYLES.get(word) == style)


def _styled(text: str) -> str:
    """Apply the marks of style. Only the marks of a table's layout survive in text that is gone."""
    words = StyledText()
    pieces = ["", *_STYLE_MARK.split(text)]
    for style, run in zip(pieces[::2], pieces[1::2], strict=True):
        for index, part in enumerate(re.split(rf"([\n{_CELL}{_ROW}]|{_MERGED}[vh]|{_EDGE}-?\d+;)", run)):
            if index % 2:
                words.add(part)
            elif style != "gone":
                words.add(part, style)
    return str(words)


def _blocks(text: str) -> list[ExtractedBlock]:
    blocks: list[ExtractedBlock] = []
    rows: list[str] = []
    for piece in text.split(_ROW):
        # A row begins with its first definition of a cell, or else with the line of its first cell.
        first_cell = piece.find(_CELL)
        definition = _CELL_DEFINITION.search(piece, 0, max(0, first_cell))
        start = definition.start() if definition else piece.rfind("\n", 0, max(0, first_cell)) + 1
        prose, row = (piece[:start], piece[start:]) if first_cell >= 0 else (piece, "")
        if prose.strip() or not row:
            blocks += _table(rows)
            rows = []
            lines = _CELL_DEFINITION.sub("", prose).split("\n")
            blocks += [ExtractedBlock(line.replace(_LINE, "\n").strip()) for line in lines]
        if row:
            rows.append(row)
    return blocks + _table(rows)


def _table(rows: list[str]) -> list[ExtractedBlock]:
    """Lay rows out by the right edges of their cells, so that a wide cell spans the narrow ones."""
    edges = sorted({int(edge) for row in rows for _, edge in _CELL_DEFINITION.findall(row)})
    grid: tables.Grid = []
    for row in rows:
        texts = _CELL_DEFINITION.sub("", row).replace(_LINE, " ").split(_CELL)[:-1]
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
