"""Read OpenDocument text, slides and spreadsheets. Comments and deleted text are left out."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from pathfinder.documents.blocks import ExtractedBlock
from pathfinder.documents.errors import Encrypted
from pathfinder.documents.formats import metadata, tables
from pathfinder.documents.formats.archive import Archive
from pathfinder.documents.formats.extraction import UNREAD_FORMULA, Extract, RawDocument, name_parts
from pathfinder.documents.formats.office import properties
from pathfinder.documents.formats.scripts import StyledText
from pathfinder.documents.formats.sheets import layout
from pathfinder.documents.formats.sheets.layout import Sheet
from pathfinder.documents.formats.xml_tree import attribute, text_of

# `title` and `desc` describe a picture, and `ruby-text` is a reading printed above a word.
_UNSEEN = ("annotation", "tracked-changes", "deletion", "title", "desc", "ruby-text", "image", "forms")
_CHARACTERS = {"s": " ", "tab": " ", "line-break": "\n"}
_HIDDEN = ("collapse", "filter")

Blocks = Iterator[ExtractedBlock]


def extract(document: RawDocument) -> Extract:
    """Read whichever kind of OpenDocument file this is."""
    archive = Archive(document.data)
    if archive.optional_xml("META-INF/manifest.xml").find(".//encryption-data") is not None:
        raise Encrypted
    content = archive.xml("content.xml")
    reader = _Reader(archive, content)
    title, authors = properties.stated(archive)
    if sheets := content.findall("body/spreadsheet/table"):
        return layout.to_extract([reader.workbook_sheet(table) for table in sheets], title, authors)
    slides = content.findall("body/*/page")
    blocks = list(reader.slides(slides) if slides else reader.blocks(content.findall("body")))
    title = reader.title or title or properties.opening_heading(blocks)
    return Extract(blocks=blocks + reader.notes, title=title, authors=authors, unread=tuple(reader.unread))


class _Reader:
    def __init__(self, archive: Archive, content: Element) -> None:
        self.title = ""
        self.notes: list[ExtractedBlock] = []
        self.unread: dict[str, None] = {}
        self._archive = archive
        styles = [*archive.optional_xml("styles.xml").iter("style"), *content.iter("style")]
        self._styles = {style.get("name"): style for style in styles}
        self._numbered_lists = {
            style.get("name")
            for style in content.iter("list-style")
            if style.find("list-level-style-number[@level='1']") is not None
        }

    def blocks(self, elements: Element | list[Element], depth: int = 0) -> Blocks:
        """Yield the blocks of some elements. `depth` counts the lists that they stand in."""
        for element in elements:
            if element.tag in ("p", "h"):
                yield from self._paragraph(element, depth)
            elif element.tag == "table":
                yield from self._table(element)
            elif element.tag == "list":
                yield from self._list(element, depth + 1)
            elif element.tag == "object":
                yield from self._object(element)
            elif element.tag not in (*_UNSEEN, "notes") and element.get("display") != "none":
                yield from self.blocks(element, depth)

    def slides(self, pages: list[Element]) -> Blocks:
        """Yield the blocks of a presentation, each shape as a region of its own."""
        hidden = []
        for number, page in enumerate(pages, 1):
            if attribute(self._style(page), "drawing-page-properties", "visibility") == "hidden":
                hidden.append(number)
                continue
            for region, shape in enumerate(page, 1000 * number):
                place = f"slide {number}, notes" if shape.tag == "notes" else f"slide {number}"
                for block in self.blocks(shape):
                    if shape.get("class") == "title":
                        block = block._replace(kind="heading", level=1)
                        if number == 1:
                            self.title = self.title or metadata.clean_label(block.text)
                    yield block._replace(region=region, page=number, place=place)
        self.unread |= dict.fromkeys(name_parts("Hidden slides are left out", hidden))

    def workbook_sheet(self, table: Element) -> Sheet:
        """Return a sheet of a workbook. Its cells hold the text that was shown when it was saved."""
        sheet = self._sheet(table)
        sheet.is_hidden = attribute(self._style(table), "table-properties", "display") == "false"
        return sheet

    def _sheet(self, table: Element) -> Sheet:
        sheet = Sheet(table.get("name", ""))
        column = 0
        for definition in _own(table, "table-column"):
            repeats = min(tables.span(definition.get("number-columns-repeated")), layout.MAX_COLUMNS)
            if definition.get("visibility") in _HIDDEN:
                sheet.hidden_columns.update(range(column, column + repeats))
            column += repeats
        number = 1
        for row in _own(table, "table-row"):
            repeats = tables.span(row.get("number-rows-repeated"))
            if cells := self._row(row, number, sheet):
                for copy in range(number, number + repeats):
                    sheet.add_row(copy, cells)
                    if row.get("visibility") in _HIDDEN:
                        sheet.hidden_rows.add(copy)
            number += repeats
        return sheet

    def _row(self, row: Element, number: int, sheet: Sheet) -> dict[int, str]:
        cells: dict[int, str] = {}
        column = 0
        for cell in row:
            repeats = min(tables.span(cell.get("number-columns-repeated")), layout.MAX_COLUMNS)
            text = tables.cell_text(self.blocks(cell)) or cell.get("date-value") or cell.get("value")
            if cell.tag == "table-cell" and text:
                cells |= dict.fromkeys(range(column, column + repeats), text)
                down, across = (tables.span(cell.get(f"number-{way}-spanned")) for way in ("rows", "columns"))
                if down * across > 1:
                    sheet.merges.append((range(number, number + down), range(column, column + across)))
            elif cell.get("formula") and not cell.get("value-type"):
                sheet.uncalculated += 1
            column += repeats
        return cells

    def _table(self, table: Element) -> Blocks:
        rows = list(_own(table, "table-row"))
        if all(len(row) < 2 for row in rows):  # a frame round some paragraphs
            yield from self.blocks(rows)
            return
        grid = [cells for _, cells in self._sheet(table).rows()]
        yield from tables.to_blocks(grid, len(table.findall("table-header-rows/table-row")) or None)

    def _list(self, element: Element, depth: int) -> Blocks:
        # A list that goes on from an earlier one has numbers that only the editor works out.
        is_numbered = element.get("style-name") in self._numbered_lists and not any(
            name.startswith("continue") for name in element.attrib
        )
        for number, item in enumerate(element, 1):
            label = f"{number}. " if is_numbered else "• "
            for block in self.blocks(item, depth):
                if block.kind == "item" and block.level == depth:
                    block, label = block._replace(text=label + block.text), ""
                yield block

    def _object(self, element: Element) -> Blocks:
        """Yield the table of an embedded chart or sheet."""
        tables_in_it = self._embedded(element).findall(".//table")
        if not tables_in_it:
            self.unread["An object that is embedded in it was not read."] = None
        yield from self.blocks(tables_in_it)

    def _embedded(self, element: Element) -> Element:
        return self._archive.optional_xml(element.get("href", "").strip("./") + "/content.xml")

    def _style(self, element: Element) -> Element | None:
        return self._styles.get(element.get("style-name"))

    def _paragraph(self, paragraph: Element, depth: int) -> Blocks:
        words = StyledText()
        anchored = list(self._inline(paragraph, words, ""))
        text = str(words).strip()
        style_names = (
            paragraph.get("style-name"),
            attribute(self._style(paragraph), ".", "parent-style-name"),
        )
        if text and "Title" in style_names:
            self.title = self.title or metadata.clean_label(text)
            yield ExtractedBlock(text, "heading", 1)
        elif text and paragraph.tag == "h":
            yield ExtractedBlock(text, "heading", tables.span(paragraph.get("outline-level")) + 1)
        elif text:
            yield ExtractedBlock(text, "item" if depth else "text", depth)
        yield from anchored

    def _inline(self, element: Element, words: StyledText, style: str) -> Blocks:
        """Add an element's text to its paragraph's, and yield the blocks of the frames anchored in it."""
        named = self._style(element)
        if attribute(named, "text-properties", "display") == "none":
            return
        style = _text_style(named) or style
        words.add(re.sub(r"[ \t\n]+", " ", element.text or ""), style)
        for child in element:
            if child.tag in _CHARACTERS:
                words.add(_CHARACTERS[child.tag])
            elif child.tag == "note":
                mark = f"[{text_of(child.find('note-citation'))}]"
                words.add(f" {mark}")
                self.notes.append(ExtractedBlock(f"{mark} {tables.cell_text(self.blocks(child))}"))
            elif (formula := self._formula(child)) is not None:
                words.add(formula)
            elif child.tag in ("frame", "custom-shape", "g"):
                yield from self.blocks(child)
            elif child.tag not in (*_UNSEEN, "hidden-text"):
                yield from self._inline(child, words, style)
            words.add(re.sub(r"[ \t\n]+", " ", child.tail or ""), style)

    def _formula(self, frame: Element) -> str | None:
        """Return a formula as its author typed it, or None if the element is not one."""
        for root in map(self._embedded, frame.findall("object")):
            if root.tag == "math":
                return text_of(root.find(".//annotation")) or UNREAD_FORMULA
        return None


def _text_style(style: Element | None) -> str:
    if attribute(style, "text-properties", "text-line-through-style") not in ("", "none"):
        return "struck"
    position = attribute(style, "text-properties", "text-position")
    if position.startswith(("sub", "-")):
        return "sub"
    return "sup" if position and not position.startswith("0") else ""


def _own(table: Element, tag: str) -> Iterator[Element]:
    """Yield a table's rows or columns, looking into their groups but not into nested tables."""
    for child in table:
        if child.tag == tag:
            yield child
        elif child.tag != "table-row":
            yield from _own(child, tag)
