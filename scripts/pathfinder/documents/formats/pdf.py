"""Read a PDF: paragraphs with their page numbers, and headings by the size of their type."""

import ctypes
import re
import threading
import time
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from pathfinder.documents import metadata
from pathfinder.documents.errors import Unreadable
from pathfinder.documents.formats.plaintext import addresses_in
from pathfinder.documents.identity import doi_key
from pathfinder.documents.snapshot import Extract, Part, plain

MOST_PAGES = 3000
SECONDS = 60

# PDFium keeps global state and may be used by one thread at a time.
_PDFIUM = threading.Lock()
# PDFium joins a line that ends in a hyphen to the next, and leaves one of these for the hyphen.
_HYPHENS = "\x02\xad\ufffe"
_LINE = re.compile(rf"[^\r\n{_HYPHENS}]+[{_HYPHENS}]?")
_BROKEN = re.compile(r"\b([^\W\d_]+)-\n([^\W\d_]+)")
_BULLET = re.compile(r"[•◦▪‣·*–-] |\d{1,2}[.)] ")
_LEADER = re.compile(r"(?: ?\.){6,} ?\w+\Z")
_UNTITLED = re.compile(r"untitled|microsoft word|.*\.(?:docx?|dvi|tex|pdf|indd|qxd)\Z", re.I)
_STAMP = re.compile(r"arXiv:(\d{4}\.\d{4,5})v\d+ +\[")


class Line(NamedTuple):
    """A line of type. `base` is the height of its baseline above the foot of the page."""

    text: str
    page: int
    size: float
    left: float
    base: float
    fixed: bool  # set in a typewriter face
    unseen: bool  # drawn with no ink


def extract(data: bytes, address: str) -> Extract:
    """The document's contents. `address` names it in errors."""
    try:
        with _PDFIUM, pypdfium2.PdfDocument(data) as document:
            lines = list(_document_lines(document, address))
            about = _about(document)
    except pypdfium2.PdfiumError as error:
        fault = "locked with a password" if "password" in str(error).lower() else "corrupt or cut short"
        raise Unreadable(f"{address} is unreadable: the PDF is {fault}. Use another copy.") from error
    if not lines:
        raise Unreadable(
            f"{address} is unreadable: the PDF has no text, and may be a scan. Run OCR on it first."
        )
    parts = _parts(lines)
    opening = [part for part in parts if part.page == 1]
    largest = min(
        (part for part in opening if part.kind == "heading"), key=lambda part: part.level, default=None
    )
    if lines[-1].page > 2:
        # A title page's large type heads no section.
        later = {part.level for part in parts if part.page != 1}
        parts = [part if part.level in later else part._replace(kind="text", level=0) for part in parts]
    stated = metadata.label(about.get("Title", ""))
    stamp = _STAMP.search("\n".join(part.text for part in opening))
    keys = [
        f"arxiv:{stamp[1]}" if stamp else None,
        doi_key(f"{about.get('doi', '')} {about.get('Subject', '')}"),
    ]
    return Extract(
        parts=parts,
        title=stated
        if stated and not _UNTITLED.match(stated)
        else metadata.label(largest.text if largest else ""),
        authors=metadata.people(metadata.byline(about.get("Author", ""))),
        published=metadata.iso_date(about.get("CreationDate", "")),
        links=addresses_in("\n".join(part.text for part in parts)),
        identifiers=tuple(filter(None, keys)),
    )


def _about(document: Any) -> dict[str, str]:
    try:
        return {
            key: document.get_metadata_value(key)
            for key in ("Title", "Author", "Subject", "CreationDate", "doi")
        }
    except UnicodeError:
        return {}


def _document_lines(document: Any, address: str) -> Iterator[Line]:
    deadline = time.monotonic() + SECONDS
    for index in range(len(document)):
        if len(document) > MOST_PAGES or time.monotonic() > deadline:
            raise Unreadable(
                f"{address} is unreadable: the PDF has over {MOST_PAGES} pages, "
                f"or takes over {SECONDS} seconds to read. Give a part of it."
            )
        page = document[index]
        lines = list(_page_lines(page, index + 1))
        # A scan's recognised text is drawn with no ink too, but then it is most of its page.
        scanned = 2 * sum(len(line.text) for line in lines if line.unseen) > sum(
            len(line.text) for line in lines
        )
        yield from (line for line in lines if scanned or not line.unseen)
        page.close()


def _page_lines(page: Any, number: int) -> Iterator[Line]:
    characters = page.get_textpage()
    handle = characters.raw
    # Read one by one, since only then does a character's index also find its size and place.
    codes = (pdfium.FPDFText_GetUnicode(handle, index) for index in range(characters.count_chars()))
    text = "".join(chr(code) if 0 < code < 0x110000 else "\0" for code in codes)
    for found in _LINE.finditer(text):
        visible = [index for index in range(*found.span()) if text[index] > " "]
        if not visible:
            continue
        # The middle of a line tells its type better than its start, which may be a bullet or a note's mark.
        middle = visible[len(visible) // 2]
        size, base = _size(handle, middle), _origin(handle, middle)[1]
        words = _with_superscripts(handle, found, size, base)
        words = (
            re.sub(f"[{_HYPHENS}]", "-", words).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        )
        if size >= 1 and (words := plain(words).strip()):
            fixed = all(_is_fixed(handle, index) for index in (visible[0], middle, visible[-1]))
            yield Line(
                words, number, size, _origin(handle, visible[0])[0], base, fixed, _is_unseen(handle, middle)
            )


def _size(handle: Any, index: int) -> float:
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFText_GetMatrix(handle, index, matrix)
    return round(float(abs(pdfium.FPDFText_GetFontSize(handle, index) * complex(matrix.c, matrix.d))), 1)


def _origin(handle: Any, index: int) -> tuple[float, float]:
    x, y = ctypes.c_double(), ctypes.c_double()
    pdfium.FPDFText_GetCharOrigin(handle, index, x, y)
    return x.value, y.value


def _is_fixed(handle: Any, index: int) -> bool:
    name, flags = ctypes.create_string_buffer(128), ctypes.c_int()
    pdfium.FPDFText_GetFontInfo(handle, index, name, len(name), flags)
    return bool(re.search(rb"(?i)mono|courier|cursor|consol|cmtt|sftt|txtt", name.value))


def _is_unseen(handle: Any, index: int) -> bool:
    mode = pdfium.FPDFTextObj_GetTextRenderMode(pdfium.FPDFText_GetTextObject(handle, index))
    return bool(mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE)


def _with_superscripts(handle: Any, line: re.Match[str], size: float, base: float) -> str:
    """Digits that stand small and high are written so, lest 10⁶ be read as 106."""

    def written(found: re.Match[str]) -> str:
        index = line.start() + found.start()
        raised = 0.15 * size < _origin(handle, index)[1] - base < size and _size(handle, index) < 0.9 * size
        return "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻"["0123456789-−".index(found[0])] if raised else found[0]

    return re.sub(r"[0-9]|[-−](?=[0-9])", written, line[0])


def _parts(lines: list[Line]) -> list[Part]:
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    body = sizes.most_common(1)[0][0]
    levels = sorted((size for size in sizes if size > 1.12 * body), reverse=True)
    running = _running_lines(lines)
    words = set(re.findall(r"\w+(?:-\w+)*", " ".join(line.text for line in lines).casefold()))
    parts = []
    for paragraph in _notes_last(_paragraphs([line for line in lines if line not in running]), body):
        first = paragraph[0]
        text = _BROKEN.sub(lambda found: _mended(found, words), "\n".join(line.text for line in paragraph))
        if first.size in levels and len(text) < 200:
            parts.append(Part(text, "heading", levels.index(first.size) + 1, page=first.page))
        else:
            kind = (
                "code" if all(line.fixed for line in paragraph) else "item" if _BULLET.match(text) else "text"
            )
            parts.append(Part(text, kind, furniture=bool(_LEADER.search(text)), page=first.page))
    return parts


def _running_lines(lines: list[Line]) -> set[Line]:
    """Page numbers, headers and footers, which would otherwise interrupt every sentence that turns a page."""
    pages = [
        sorted(page, key=lambda line: line.base) for _, page in groupby(lines, key=lambda line: line.page)
    ]
    edges = [line for page in pages if len(page) > 2 for line in {*page[:2], *page[-2:]}]

    def shape(line: Line) -> tuple[str, int]:
        return re.sub(r"\d+|\A[ivxl]+\Z", "0", line.text), round(line.base / 4)

    shapes = Counter(map(shape, edges))
    # A footer may name the section, but then it has a margin to itself, on most pages.
    heights = Counter(
        round(line.base) for line in lines if len(line.text) > 3 and not re.search(r"\A\d|\d\Z", line.text)
    )
    numbered = Counter(round(line.base) for line in edges if re.search(r"\A\d|\d\Z", line.text))
    margins = {base for base, count in numbered.items() if count >= max(4, len(pages) / 2, 5 * heights[base])}
    repeated = {
        each
        for each, count in shapes.items()
        if count >= max(3, len(pages) / 4) or (each[0] == "0" and count > 1)
    }
    return {line for line in edges if shape(line) in repeated or round(line.base) in margins}


def _paragraphs(lines: list[Line]) -> Iterator[list[Line]]:
    steps = Counter(round((above.base - below.base) / below.size, 1) for above, below in pairwise(lines))
    leading = next((step for step, _ in steps.most_common() if 0.9 <= step <= 2.5), 1.2)
    paragraph: list[Line] = []
    for line in lines:
        if paragraph and _starts_paragraph(paragraph[-1], line, leading):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    if paragraph:
        yield paragraph


def _notes_last(paragraphs: Iterator[list[Line]], body: float) -> Iterator[list[Line]]:
    """A page's footnotes wait for the end of the paragraph that turns the page."""
    notes: list[list[Line]] = []
    for _, grouped in groupby(paragraphs, key=lambda paragraph: paragraph[0].page):
        page = list(grouped)
        foot = len(page)
        while foot > 1 and page[foot - 1][0].size < 0.93 * body:
            foot -= 1
        runs_on = page[0][0].text[0].islower()
        yield from [page[0], *notes] if runs_on else [*notes, page[0]]
        yield from page[1:foot]
        notes = page[foot:]
    yield from notes


def _starts_paragraph(above: Line, line: Line, leading: float) -> bool:
    if above.page != line.page or _LEADER.search(above.text):
        return True
    if above.text.endswith("-") and line.text[0].islower():
        return False
    drop = (above.base - line.base) / max(above.size, line.size)
    ended = above.text.endswith((".", "?", "!", ":", "。", "”"))
    indented = 0.8 * line.size < line.left - above.left < 4 * line.size and not _BULLET.match(above.text)
    resized = abs(above.size - line.size) > 0.11 * max(above.size, line.size)
    return drop > leading + 0.25 or resized or line.text[0] in "•◦▪‣" or (ended and (indented or drop < -1))


def _mended(broken: re.Match[str], words: set[str]) -> str:
    """A word broken at a line's end, spelled as the document spells it elsewhere; else left broken."""
    joined, hyphenated = f"{broken[1]}{broken[2]}", f"{broken[1]}-{broken[2]}"
    return joined if joined.casefold() in words and hyphenated.casefold() not in words else broken[0]
