"""Reading a PDF's lines of text, with their positions and fonts, through PDFium."""

import ctypes
import re
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from pathfinder.documents.blocks import strip_invisible
from pathfinder.documents.errors import Unreadable

MAX_PAGES = 3000
MAX_SECONDS = 60

# PDFium joins a line that ends in a hyphen to the next, and leaves one of these for the hyphen.
_HYPHENS = "\x02\xad\ufffe"
_RAISED = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_LINE = re.compile(rf"[^\r\n{_HYPHENS}]+[{_HYPHENS}]?")


class PdfLine(NamedTuple):
    """A line of type. `baseline` is the height of its baseline above the foot of the page."""

    text: str
    page: int
    size: float
    left: float
    baseline: float
    monospaced: bool  # set in a typewriter face
    invisible: bool  # drawn with no ink


def read_lines(document: Any, address: str) -> Iterator[PdfLine]:
    """Yield the visible lines of every page. A PDF that is too long or too slow to read is refused."""
    deadline = time.monotonic() + MAX_SECONDS
    for index in range(len(document)):
        if len(document) > MAX_PAGES or time.monotonic() > deadline:
            raise Unreadable(
                f"{address} is unreadable: the PDF has over {MAX_PAGES} pages, "
                f"or takes over {MAX_SECONDS} seconds to read. Give a part of it."
            )
        page = document[index]
        lines = list(_page_lines(page, index + 1))
        # A scan's recognised text is drawn with no ink too, but then it is most of its page.
        inkless_length = sum(len(line.text) for line in lines if line.invisible)
        scanned = 2 * inkless_length > sum(len(line.text) for line in lines)
        yield from (line for line in lines if scanned or not line.invisible)
        page.close()


def _page_lines(page: Any, number: int) -> Iterator[PdfLine]:
    characters = page.get_textpage()
    handle = characters.raw
    # Read one by one, since only then does a character's index also find its size and place.
    codes = (pdfium.FPDFText_GetUnicode(handle, index) for index in range(characters.count_chars()))
    text = "".join(chr(code) if 0 < code < 0x110000 else "\0" for code in codes)
    for match in _LINE.finditer(text):
        visible = [index for index in range(*match.span()) if text[index] > " "]
        if not visible:
            continue
        # The middle of a line tells its type better than its start, which may be a bullet or a note's mark.
        middle = visible[len(visible) // 2]
        size, baseline = _font_size(handle, middle), _origin(handle, middle)[1]
        words = _with_superscripts(handle, match, size, baseline)
        words = re.sub(f"[{_HYPHENS}]", "-", words)
        # PDFium gives a character beyond U+FFFF as two surrogates, which this joins.
        words = words.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        if size >= 1 and (words := strip_invisible(words).strip()):
            monospaced = all(_is_monospaced(handle, index) for index in (visible[0], middle, visible[-1]))
            yield PdfLine(
                words,
                number,
                size,
                _origin(handle, visible[0])[0],
                baseline,
                monospaced,
                _is_invisible(handle, middle),
            )


def _font_size(handle: Any, index: int) -> float:
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFText_GetMatrix(handle, index, matrix)
    return round(float(abs(pdfium.FPDFText_GetFontSize(handle, index) * complex(matrix.c, matrix.d))), 1)


def _origin(handle: Any, index: int) -> tuple[float, float]:
    x, y = ctypes.c_double(), ctypes.c_double()
    pdfium.FPDFText_GetCharOrigin(handle, index, x, y)
    return x.value, y.value


def _is_monospaced(handle: Any, index: int) -> bool:
    name, flags = ctypes.create_string_buffer(128), ctypes.c_int()
    pdfium.FPDFText_GetFontInfo(handle, index, name, len(name), flags)
    return bool(re.search(rb"(?i)mono|courier|cursor|consol|cmtt|sftt|txtt", name.value))


def _is_invisible(handle: Any, index: int) -> bool:
    mode = pdfium.FPDFTextObj_GetTextRenderMode(pdfium.FPDFText_GetTextObject(handle, index))
    return bool(mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE)


def _with_superscripts(handle: Any, line: re.Match[str], size: float, baseline: float) -> str:
    """Return a line's text with small, high digits as superscripts, so that 10⁶ is not read as 106."""

    def raise_if_superscript(match: re.Match[str]) -> str:
        index = line.start() + match.start()
        raised = (
            0.15 * size < _origin(handle, index)[1] - baseline < size
            and _font_size(handle, index) < 0.9 * size
        )
        return match[0].translate(_RAISED) if raised else match[0]

    return re.sub(r"[0-9]|[-−](?=[0-9])", raise_if_superscript, line[0])
