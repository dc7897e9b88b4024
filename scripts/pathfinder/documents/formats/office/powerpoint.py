"""Read a PowerPoint file slide by slide, with the speaker's notes. Comments are left out."""

from collections.abc import Iterator
from itertools import count
from xml.etree.ElementTree import Element

from pathfinder.documents.blocks import ExtractedBlock
from pathfinder.documents.formats import metadata, tables
from pathfinder.documents.formats.archive import Archive
from pathfinder.documents.formats.extraction import Extract, RawDocument, name_parts
from pathfinder.documents.formats.office import drawings, equations, properties
from pathfinder.documents.formats.scripts import StyledText
from pathfinder.documents.formats.tables import Cell
from pathfinder.documents.formats.xml_tree import attribute

_TRUE = ("1", "true")
_TITLES = ("title", "ctrTitle")
_MARGINS = ("sldNum", "dt", "ftr", "hdr")


def extract(document: RawDocument) -> Extract:
    """Read the slides in the order in which they are shown. Hidden ones and mere pictures are named."""
    archive = Archive(document.data)
    main = archive.main_part("ppt/presentation.xml")
    parts = archive.related(main)
    regions = count(1)  # each shape is one, since shapes that are stored together need not stand together
    blocks: list[ExtractedBlock] = []
    hidden, pictures = [], []
    for number, entry in enumerate(archive.xml(main).findall("sldIdLst/sldId"), 1):
        part = parts.get(entry.get("r:id", ""), f"slide {number}")
        slide = archive.xml(part)
        if slide.get("show") in ("0", "false"):
            hidden.append(number)
            continue
        shapes = sorted(_shapes(slide), key=lambda shape: _role(shape) not in _TITLES)
        shown = []
        for shape in shapes:
            region = next(regions)
            shown += [block._replace(region=region) for block in _read_shape(archive, part, shape)]
        if slide.find(".//pic") is not None and not any(block.kind != "heading" for block in shown):
            pictures.append(number)
        if not any(block.kind == "heading" for block in shown):
            shown.insert(0, ExtractedBlock(f"Slide {number}", "heading", 1))
        blocks += [block._replace(page=number, place=f"slide {number}") for block in shown]
        place = f"slide {number}, notes"
        blocks += [block._replace(page=number, place=place) for block in _notes(archive, part)]
    title, authors = properties.stated(archive)
    if blocks and blocks[0].page == 1 and blocks[0].text != "Slide 1":
        title = metadata.clean_label(blocks[0].text)
    unread = name_parts("Hidden slides are left out", hidden)
    unread += name_parts("The pictures that fill these slides were not read", pictures)
    return Extract(blocks=blocks, title=title, authors=authors, unread=unread)


def _notes(archive: Archive, slide_part: str) -> Iterator[ExtractedBlock]:
    for part in archive.related(slide_part, "/notesSlide").values():
        for shape in _shapes(archive.optional_xml(part)):
            if _role(shape) == "body":
                yield from (ExtractedBlock(_text(paragraph)) for paragraph in shape.iter("p"))


def _shapes(group: Element) -> Iterator[Element]:
    for child in group:
        if attribute(child, "*/cNvPr", "hidden") in _TRUE or child.tag == "Fallback":
            continue
        if child.tag in ("sp", "graphicFrame"):
            yield child
        else:
            yield from _shapes(child)


def _role(shape: Element) -> str:
    """Return the kind of placeholder that a shape fills, or "" for a free shape."""
    placeholder = shape.find("*/nvPr/ph")
    return "" if placeholder is None else placeholder.get("type", "body")


def _read_shape(archive: Archive, part: str, shape: Element) -> list[ExtractedBlock]:
    if (table := shape.find(".//tbl")) is not None:
        return _table(table)
    if (graphic := shape.find(".//graphicData/*")) is not None:
        return drawings.read(archive, archive.related(part), graphic)
    role = _role(shape)
    paragraphs = [(paragraph, text) for paragraph in shape.iter("p") if (text := _text(paragraph))]
    if role in _TITLES and paragraphs:
        return [ExtractedBlock(" ".join(text for _, text in paragraphs), "heading", 1)]
    blocks = []
    for paragraph, text in paragraphs:
        level = tables.span(attribute(paragraph, "pPr", "lvl") or "0") + 1
        blocks.append(ExtractedBlock(text, "item", level, boilerplate=role in _MARGINS))
    return blocks


def _text(paragraph: Element) -> str:
    words = StyledText()
    for run in paragraph:
        if run.tag == "br":
            words.add("\n")
        elif run.tag in ("r", "fld"):
            words.add(run.findtext("t", ""), _style(run))
        else:
            for equation in run.iter("oMath"):
                words.add(equations.to_text(equation))
    return str(words).strip()


def _style(run: Element) -> str:
    if attribute(run, "rPr", "strike") not in ("", "noStrike"):
        return "struck"
    baseline = attribute(run, "rPr", "baseline").rstrip("%")
    if baseline in ("", "0"):
        return ""
    return "sub" if baseline.startswith("-") else "sup"


def _table(table: Element) -> list[ExtractedBlock]:
    rows = []
    for row in table.findall("tr"):
        cells = []
        for cell in row.findall("tc"):
            if cell.get("hMerge") not in _TRUE and cell.get("vMerge") not in _TRUE:
                text = tables.cell_text(ExtractedBlock(_text(paragraph)) for paragraph in cell.iter("p"))
                cells.append(Cell(text, tables.span(cell.get("gridSpan")), tables.span(cell.get("rowSpan"))))
        rows.append(cells)
    grid = tables.expand_spans(rows)
    is_styled = attribute(table, "tblPr", "firstRow") in _TRUE
    return tables.to_blocks(grid, tables.count_header_rows(grid, is_styled=is_styled))
