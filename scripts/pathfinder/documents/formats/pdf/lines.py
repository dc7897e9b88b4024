"""Reading a PDF's lines of text, with their positions and fonts, through PDFium."""

import cmath
import ctypes
import re
import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from pathfinder.documents.blocks import ExtractedBlock, strip_invisible

# PDFium joins a line that ends in a hyphen to the next, and leaves one of these for the hyphen.
_HYPHENS = "\x02\xad\ufffe"
_RAISED = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_LINE = re.compile(rf"[^\r\n{_HYPHENS}]+[{_HYPHENS}]?")
_WORD = re.compile(r"\S+")
# TeX draws an accent as a character of its own, over or under the letter.
_ACCENTS = dict(
    zip(
        "`´ˆ˜¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)


class Word(NamedTuple):
    """A word, and where it begins and ends along its line."""

    text: str
    left: float
    right: float
    baseline: float  # PDFium may put cells that stand half a line apart on one line


class PdfLine(NamedTuple):
    """A line of type. `baseline` is the height of its baseline above the foot of the page."""

    text: str
    page: int
    size: float
    left: float
    baseline: float
    monospaced: bool  # set in a typewriter face
    invisible: bool  # drawn with no ink
    words: tuple[Word, ...] = ()
    direction: int = 0  # in quarter turns; positions are measured as if the page were turned to match
    table: tuple[ExtractedBlock, ...] = ()  # where the line stands for a whole table


def read_lines(page: Any, number: int, *, as_upright: bool = False) -> list[PdfLine]:
    """Return a page's visible lines, in the order in which they are drawn.

    With `as_upright`, text that is turned is measured as if it were not.
    """
    lines = list(_page_lines(page, number, as_upright))
    # A scan's recognised text is drawn with no ink too, but then it is most of its page.
    inkless_length = sum(len(line.text) for line in lines if line.invisible)
    scanned = 2 * inkless_length > sum(len(line.text) for line in lines)
    return [line for line in lines if scanned or not line.invisible]


def _page_lines(page: Any, number: int, as_upright: bool) -> Iterator[PdfLine]:
    characters = page.get_textpage()
    handle = characters.raw
    # Read one by one, since only then does a character's index also find its size and place.
    codes = (pdfium.FPDFText_GetUnicode(handle, index) for index in range(characters.count_chars()))
    text = _with_accents(handle, "".join(chr(code) if 0 < code < 0x110000 else "\0" for code in codes))
    for match in _LINE.finditer(text):
        visible = [index for index in range(*match.span()) if text[index] > " "]
        if not visible:
            continue
        # The middle of a line tells its type better than its start, which may be a bullet or a note's mark.
        middle = visible[len(visible) // 2]
        direction = 0 if as_upright else _direction(handle, middle)
        turn = (-1j) ** direction
        size, baseline = _font_size(handle, middle), (_origin(handle, middle) * turn).imag
        raised = _with_superscripts(handle, match, size, baseline, turn)
        words = [
            word
            for found in _WORD.finditer(raised)
            for word in _words(handle, found[0], match.start() + found.start(), size, turn)
        ]
        if size >= 1 and words:
            yield PdfLine(
                text=_cleaned(raised).strip(),
                page=number,
                size=size,
                left=(_origin(handle, visible[0]) * turn).real,
                baseline=baseline,
                monospaced=all(_is_monospaced(handle, index) for index in (visible[0], middle, visible[-1])),
                invisible=_is_invisible(handle, middle),
                words=tuple(words),
                direction=direction,
            )


def _words(handle: Any, text: str, start: int, size: float, turn: complex) -> list[Word]:
    """Return a run of characters as a word, or as several where it has gaps but no spaces, as in "X   X"."""
    edges = _edges(handle, start, turn) + _edges(handle, start + len(text) - 1, turn)
    if len(text) > 1 and text.isascii() and max(edges) - min(edges) > 1.2 * size * len(text):
        lefts = [_edges(handle, start + index, turn)[0] for index in range(len(text))]
        for cut in range(1, len(text)):
            if lefts[cut] - lefts[cut - 1] > 1.8 * size:
                first = _words(handle, text[:cut], start, size, turn)
                return first + _words(handle, text[cut:], start + cut, size, turn)
    spelling = _cleaned(text)
    if not spelling:
        return []
    return [Word(spelling, min(edges), max(edges), (_origin(handle, start) * turn).imag)]


def _cleaned(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    text = re.sub(f"[{_HYPHENS}]", "-", text)
    # PDFium gives a character beyond U+FFFF as two surrogates, which this joins.
    return strip_invisible(text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore"))


def _with_accents(handle: Any, text: str) -> str:
    """Join each accent to the letter that it is drawn over. A NUL takes its place, so that indices hold."""
    characters = list(text)
    for accent in re.finditer(f"[{''.join(_ACCENTS)}]", text):
        at = accent.start()
        centre = sum(_edges(handle, at, 1)) / 2
        for index in (at + 1, at - 1, at + 2, at - 2):
            letter = text[max(0, index) : index + 1].replace("ı", "i")
            accented = unicodedata.normalize("NFC", letter + _ACCENTS[accent[0]])
            left, right = _edges(handle, index, 1)
            if letter.isalpha() and len(accented) == 1 and left < centre < right:
                first, last = sorted((at, index))
                characters[first : last + 1] = accented.ljust(last + 1 - first, "\0")
                break
    return "".join(characters)


def _direction(handle: Any, index: int) -> int:
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFText_GetMatrix(handle, index, matrix)
    return round(2 * cmath.phase(complex(matrix.a, matrix.b)) / cmath.pi) % 4


def _edges(handle: Any, index: int, turn: complex) -> list[float]:
    """Return where a character begins and ends along its line."""
    box = pdfium.FS_RECTF()
    pdfium.FPDFText_GetLooseCharBox(handle, index, box)
    return sorted([(complex(box.left, box.bottom) * turn).real, (complex(box.right, box.top) * turn).real])


def _font_size(handle: Any, index: int) -> float:
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFText_GetMatrix(handle, index, matrix)
    return round(float(abs(pdfium.FPDFText_GetFontSize(handle, index) * complex(matrix.c, matrix.d))), 1)


def _origin(handle: Any, index: int) -> complex:
    x, y = ctypes.c_double(), ctypes.c_double()
    pdfium.FPDFText_GetCharOrigin(handle, index, x, y)
    return complex(x.value, y.value)


def _is_monospaced(handle: Any, index: int) -> bool:
    name, flags = ctypes.create_string_buffer(128), ctypes.c_int()
    pdfium.FPDFText_GetFontInfo(handle, index, name, len(name), flags)
    return bool(re.search(rb"(?i)mono|courier|cursor|consol|cmtt|sftt|txtt", name.value))


def _is_invisible(handle: Any, index: int) -> bool:
    mode = pdfium.FPDFTextObj_GetTextRenderMode(pdfium.FPDFText_GetTextObject(handle, index))
    return bool(mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE)


def _with_superscripts(handle: Any, line: re.Match[str], size: float, baseline: float, turn: complex) -> str:
    """Return a line's text with small, high digits as superscripts, so that 10⁶ is not read as 106."""

    def raise_if_superscript(match: re.Match[str]) -> str:
        index = line.start() + match.start()
        raised = (
            0.15 * size < (_origin(handle, index) * turn).imag - baseline < size
            and _font_size(handle, index) < 0.9 * size
        )
        return match[0].translate(_RAISED) if raised else match[0]

    return re.sub(r"[0-9]|[-−](?=[0-9])", raise_if_superscript, line[0])
