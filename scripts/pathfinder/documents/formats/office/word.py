"""Read a Word file as it looks with all changes accepted. Comments and hidden text are left out."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from pathfinder.documents.blocks import ExtractedBlock
from pathfinder.documents.formats import metadata, tables
from pathfinder.documents.formats.archive import Archive
from pathfinder.documents.formats.extraction import UNREAD_FORMULA, Extract, RawDocument
from pathfinder.documents.formats.office import drawings, equations, properties
from pathfinder.documents.formats.office.numbering import Numbering
from pathfinder.documents.formats.scripts import StyledText
from pathfinder.documents.formats.tables import Cell
from pathfinder.documents.formats.text import links_in
from pathfinder.documents.formats.xml_tree import attribute

# `Fallback` repeats a drawing for older programs, and `rt` is a reading printed above a word.
_UNSEEN = ("del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr", "rt")
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_SCRIPTS = {"superscript": "sup", "subscript": "sub"}
# The commonest characters of the Symbol font, by code.
_SYMBOLS = dict(zip(b"-abdgmpsDW\xa3\xb0\xb1\xb3\xb4\xb9\xbb\xae<>=+", "−αβδγμπσΔΩ≤°±≥×≠≈→<>=+", strict=True))
_MAX_STYLE_DEPTH = 10


def extract(document: RawDocument) -> Extract:
    """Read the body, then the notes, then the headers and footers."""
    archive = Archive(document.data)
    main = archive.main_part("word/document.xml")
    reader = _Reader(archive, main)
    blocks = reader.blocks(archive.xml(main))
    title, authors = properties.stated(archive)
    title = reader.title or title or properties.opening_heading(blocks)
    blocks += reader.notes()
    margins = [*archive.related(main, "/header").values(), *archive.related(main, "/footer").values()]
    repeated = (block for part in margins for block in reader.blocks(archive.optional_xml(part)))
    blocks += [block._replace(boilerplate=True, region=1) for block in dict.fromkeys(repeated)]
    links = links_in("\n".join(block.text for block in blocks))
    return Extract(blocks=blocks, title=title, authors=authors, links=links, unread=tuple(reader.unread))


class _Reader:
    def __init__(self, archive: Archive, main: str) -> None:
        self.title = ""
        self.unread: dict[str, None] = {}
        self._archive = archive
        self._main = main
        self._related = archive.related(main)
        self._styles = {style.get("styleId"): style for style in self._part("styles").findall("style")}
        self._numbering = Numbering(self._part("numbering"))
        self._cited_notes: list[tuple[str, str]] = []

    def _part(self, kind: str) -> Element:
        names = self._archive.related(self._main, f"/{kind}").values()
        return self._archive.optional_xml(next(iter(names), ""))

    def blocks(self, container: Element) -> list[ExtractedBlock]:
        """Return the blocks of a body, a cell or a text box."""
        blocks = []
        for element in _descendants(container, ("p", "tbl", "altChunk")):
            if element.tag == "p":
                blocks += self._paragraph(element)
            elif element.tag == "tbl":
                blocks += self._table(element)
            else:
                self.unread["A document that is embedded in it was not read."] = None
        return blocks

    def notes(self) -> Iterator[ExtractedBlock]:
        """Yield the footnotes and endnotes that the text read so far cites."""
        notes = [*self._part("footnotes"), *self._part("endnotes")]
        by_id = {(note.tag, note.get("id")): note for note in notes}
        for number, key in enumerate(list(self._cited_notes), 1):
            if key in by_id:
                text = " ".join(block.text.strip() for block in self.blocks(by_id[key]))
                yield ExtractedBlock(f"[{number}] {text}")

    def _with_styles(self, element: Element, path: str) -> list[Element]:
        """Return an element, then the style that it names at a path, then the styles that one is based on."""
        chain = [element]
        style = self._styles.get(attribute(element, path))
        while style is not None and len(chain) < _MAX_STYLE_DEPTH:
            chain.append(style)
            style = self._styles.get(attribute(style, "basedOn"))
        return chain

    def _paragraph(self, paragraph: Element) -> list[ExtractedBlock]:
        """Return a paragraph, followed by the text boxes and charts that are anchored in it."""
        styles = self._with_styles(paragraph, "pPr/pStyle")
        words = StyledText()
        anchored: list[ExtractedBlock] = []
        for element in _descendants(paragraph, ("r", "oMath")):
            if element.tag == "oMath":
                words.add(equations.to_text(element))
            else:
                anchored += self._run(element, styles[1:], words)
        text = str(words).strip()
        if not text:
            return anchored
        list_id = _setting(styles, "pPr/numPr/numId")
        depth = tables.span(_setting(styles, "pPr/numPr/ilvl") or "0")
        is_listed = list_id not in ("", "0")
        if is_listed:
            text = f"{self._numbering.next_label(list_id, depth)} {text}".strip()
        name = _setting(styles[1:], "name").lower() or attribute(paragraph, "pPr/pStyle").lower()
        outline = _setting(styles, "pPr/outlineLvl")
        if name == "title":
            self.title = self.title or metadata.clean_label(text)
            block = ExtractedBlock(text, "heading", 1)
        elif heading := re.fullmatch(r"heading ?(\d)", name):
            block = ExtractedBlock(text, "heading", int(heading[1]) + 1)
        elif re.fullmatch("[0-8]", outline) and len(text) < 200:
            block = ExtractedBlock(text, "heading", int(outline) + 2)
        elif is_listed:
            block = ExtractedBlock(text, "item", depth + 1)
        else:
            block = ExtractedBlock(text, boilerplate=name.startswith("toc "))
        return [block, *anchored]

    def _run(self, run: Element, inherited: list[Element], words: StyledText) -> list[ExtractedBlock]:
        """Add a run's text to its paragraph's, and return the blocks of any drawing in it."""
        styles = [*self._with_styles(run, "rPr/rStyle"), *inherited]
        if _is_on(styles, "rPr/vanish"):
            return []
        style = _SCRIPTS.get(_setting(styles, "rPr/vertAlign"), "")
        if _is_on(styles, "rPr/strike") or _is_on(styles, "rPr/dstrike"):
            style = "struck"
        anchored = []
        wanted = ("t", "sym", "footnoteReference", "endnoteReference", "txbxContent", "chart", "OLEObject")
        for element in _descendants(run, (*wanted, "relIds", *_CHARACTERS)):
            tag = element.tag
            if tag == "t" or tag in _CHARACTERS:
                words.add(_CHARACTERS.get(tag, element.text or ""), style)
            elif tag == "sym":
                words.add(_symbol(element), style)
            elif tag.endswith("Reference"):
                self._cited_notes.append((tag.removesuffix("Reference"), element.get("id", "")))
                words.add(f" [{len(self._cited_notes)}]")
            elif tag == "txbxContent":
                anchored += self.blocks(element)
            elif tag != "OLEObject":
                anchored += drawings.read(self._archive, self._related, element)
            elif element.get("ProgID", "").startswith("Equation"):
                words.add(UNREAD_FORMULA)
                self.unread[f"Formulas from the old equation editor stand as {UNREAD_FORMULA}."] = None
            else:
                self.unread["A document that is embedded in it was not read."] = None
        return anchored

    def _table(self, table: Element) -> list[ExtractedBlock]:
        rows = [row for row in _descendants(table, ("tr",)) if row.find("trPr/del") is None]
        cells = [list(_descendants(row, ("tc",))) for row in rows]
        is_frame = len(rows) < 2 and table.find(".//tbl") is not None
        if is_frame or all(len(row) < 2 for row in cells):  # it only lays out the page
            return [block for row in cells for cell in row for block in self.blocks(cell)]
        grid: tables.Grid = []
        for row, row_cells in zip(rows, cells, strict=True):
            spanning = [Cell("", tables.span(each.get("val"))) for each in row.findall("trPr/gridBefore")]
            for cell in row_cells:
                column = sum(each.columns for each in spanning)
                text = tables.cell_text(self.blocks(cell))
                if _continues(cell, "vMerge") and grid:
                    text = "".join(grid[-1][column : column + 1])
                elif _continues(cell, "hMerge") and spanning:
                    text = spanning[-1].text
                spanning.append(Cell(text, tables.span(attribute(cell, "tcPr/gridSpan"))))
            grid += tables.expand_spans([[cell for cell in spanning if cell.columns]])
        marked = sum(_is_on([row], "trPr/tblHeader") for row in rows)
        if 0 < marked < len(rows):
            return tables.to_blocks(grid, marked)
        is_bold = [all(_is_on([run], "rPr/b") for run in row.findall(".//r[t]")) for row in rows[:2]]
        return tables.to_blocks(grid, tables.count_header_rows(grid, is_styled=is_bold == [True, False]))


def _descendants(element: Element, tags: tuple[str, ...]) -> Iterator[Element]:
    """Yield the nearest visible elements with these tags, looking through wrappers such as links."""
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _descendants(child, tags)


def _setting(styles: list[Element], path: str) -> str:
    return next(filter(None, (attribute(style, path) for style in styles)), "")


def _is_on(styles: list[Element], path: str) -> bool:
    for style in styles:
        if (switch := style.find(path)) is not None:
            return switch.get("val") not in ("0", "false", "off")
    return False


def _continues(cell: Element, merge: str) -> bool:
    found = cell.find(f"tcPr/{merge}")
    return found is not None and found.get("val") != "restart"


def _symbol(element: Element) -> str:
    code = int(element.get("char", "0"), 16) & 0xFF
    return _SYMBOLS.get(code, "□") if element.get("font") == "Symbol" else "□"
