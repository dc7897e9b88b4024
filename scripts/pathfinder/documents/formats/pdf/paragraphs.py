"""Grouping a PDF's lines into paragraphs and headings, without its running headers and footers."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

from pathfinder.documents.blocks import BlockKind, ExtractedBlock
from pathfinder.documents.formats.pdf.lines import PdfLine

_HYPHENATED = re.compile(r"\b([^\W\d_]+)-\n([^\W\d_]+)")
_BULLET = re.compile(r"[•◦▪‣·*–-] |\d{1,2}[.)] ")
_DOT_LEADER = re.compile(r"(?: ?\.){6,} ?\w+\Z")


def to_blocks(lines: list[PdfLine]) -> list[ExtractedBlock]:
    """Group lines into blocks. Short paragraphs in larger type than the body become headings."""
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += 1 if line.table else len(line.text)
    body_size = sizes.most_common(1)[0][0]
    heading_sizes = sorted((size for size in sizes if size > 1.12 * body_size), reverse=True)
    running = _headers_and_footers([line for line in lines if not line.table])
    words = set(re.findall(r"\w+(?:-\w+)*", " ".join(line.text for line in lines).casefold()))
    blocks: list[ExtractedBlock] = []
    for paragraph in _defer_footnotes(
        _paragraphs([line for line in lines if line not in running]), body_size
    ):
        first = paragraph[0]
        if first.table:
            blocks += _rows(first, blocks[-1] if blocks else None)
            continue
        text = _HYPHENATED.sub(
            lambda match: _rejoin_word(match, words), "\n".join(line.text for line in paragraph)
        )
        if first.size in heading_sizes and len(text) < 200:
            blocks.append(
                ExtractedBlock(text, "heading", heading_sizes.index(first.size) + 1, page=first.page)
            )
        else:
            kind: BlockKind = "text"
            if all(line.monospaced for line in paragraph):
                kind = "code"
            elif _BULLET.match(text):
                kind = "item"
            blocks.append(
                ExtractedBlock(text, kind, boilerplate=bool(_DOT_LEADER.search(text)), page=first.page)
            )
    return blocks


def _rows(line: PdfLine, previous: ExtractedBlock | None) -> list[ExtractedBlock]:
    """Return a table's rows. One that goes on from the page before, with no header, is the same table."""
    first = line.table[0]
    rows_before = 0
    if previous and previous.page != line.page and previous.kind == first.kind == "row":
        is_as_wide = previous.text.count("|") == first.text.count("|")
        rows_before = previous.row if is_as_wide else 0
    return [row._replace(page=line.page, row=row.row + rows_before) for row in line.table if row.text]


def _headers_and_footers(lines: list[PdfLine]) -> set[PdfLine]:
    """Find the page numbers, headers and footers, which would interrupt sentences that turn a page."""
    pages = [
        sorted(page, key=lambda line: line.baseline) for _, page in groupby(lines, key=lambda line: line.page)
    ]
    edges = [line for page in pages if len(page) > 2 for line in {*page[:2], *page[-2:]}]

    def shape(line: PdfLine) -> tuple[str, int]:
        return re.sub(r"\d+|\A[ivxl]+\Z", "0", line.text), round(line.baseline / 4)

    shapes = Counter(map(shape, edges))
    # A footer may name the section, but then it has a margin to itself, on most pages.
    heights = Counter(
        round(line.baseline)
        for line in lines
        if len(line.text) > 3 and not re.search(r"\A\d|\d\Z", line.text)
    )
    numbered = Counter(round(line.baseline) for line in edges if re.search(r"\A\d|\d\Z", line.text))
    margins = {
        baseline
        for baseline, count in numbered.items()
        if count >= max(4, len(pages) / 2, 5 * heights[baseline])
    }
    repeated = set()
    for (text, height), count in shapes.items():
        is_page_number = text == "0" and count > 1
        if is_page_number or count >= max(3, len(pages) / 4):
            repeated.add((text, height))
    return {line for line in edges if shape(line) in repeated or round(line.baseline) in margins}


def _paragraphs(lines: list[PdfLine]) -> Iterator[list[PdfLine]]:
    """Group lines into paragraphs by their spacing, indentation and size."""
    steps = Counter(
        round((above.baseline - below.baseline) / below.size, 1) for above, below in pairwise(lines)
    )
    leading = next((step for step, _ in steps.most_common() if 0.9 <= step <= 2.5), 1.2)
    paragraph: list[PdfLine] = []
    for line in lines:
        if paragraph and _starts_paragraph(paragraph[-1], line, leading):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    if paragraph:
        yield paragraph


def _defer_footnotes(paragraphs: Iterator[list[PdfLine]], body_size: float) -> Iterator[list[PdfLine]]:
    """Yield paragraphs with each page's footnotes moved after the paragraph that turns the page."""
    notes: list[list[PdfLine]] = []
    for _, grouped in groupby(paragraphs, key=lambda paragraph: paragraph[0].page):
        page = list(grouped)
        foot = len(page)
        while foot > 1 and page[foot - 1][0].size < 0.93 * body_size:
            foot -= 1
        runs_on = page[0][0].text[0].islower()
        if runs_on:
            yield from [page[0], *notes]
        else:
            yield from [*notes, page[0]]
        yield from page[1:foot]
        notes = page[foot:]
    yield from notes


def _starts_paragraph(above: PdfLine, line: PdfLine, leading: float) -> bool:
    if above.page != line.page or above.table or line.table or _DOT_LEADER.search(above.text):
        return True
    if above.text.endswith("-") and line.text[0].islower():
        return False
    drop = (above.baseline - line.baseline) / max(above.size, line.size)
    ended = above.text.endswith((".", "?", "!", ":", "。", "”"))
    indented = 0.8 * line.size < line.left - above.left < 4 * line.size and not _BULLET.match(above.text)
    resized = abs(above.size - line.size) > 0.11 * max(above.size, line.size)
    return drop > leading + 0.25 or resized or line.text[0] in "•◦▪‣" or (ended and (indented or drop < -1))


def _rejoin_word(broken: re.Match[str], words: set[str]) -> str:
    """Join a word that a line's end hyphenated, if the document elsewhere writes it only unhyphenated."""
    joined, hyphenated = f"{broken[1]}{broken[2]}", f"{broken[1]}-{broken[2]}"
    return joined if joined.casefold() in words and hyphenated.casefold() not in words else broken[0]
