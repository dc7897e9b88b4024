"""The pages of a PDF that are pictures, read through OCR."""

from itertools import groupby
from statistics import median
from typing import Any

import pypdfium2.raw as pdfium

from pathfinder.documents.formats import ocr
from pathfinder.documents.formats.pdf.lines import PdfLine, Word

_PIXELS_PER_POINT = 300 / 72
_LONGEST_SIDE = 4000  # pixels
_STAMP_LENGTH = 120  # a scan may carry this much real text, such as a page number or a download notice
_OUTLINED_LETTERS = 200  # this many shapes on a page without text may be letters turned into outlines


def is_picture(page: Any, lines: list[PdfLine]) -> bool:
    """Tell whether what a page shows is a picture, with little or no real text."""
    if sum(len(line.text) for line in lines) > _STAMP_LENGTH:
        return False
    objects = list(page.get_objects())
    boxes = [each.get_bounds() for each in objects if each.type == pdfium.FPDF_PAGEOBJ_IMAGE]
    if not lines:
        return bool(boxes) or len(objects) > _OUTLINED_LETTERS
    width, height = page.get_size()
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > width * height / 2) and not any(line.invisible for line in lines)


def read_lines(page: Any, number: int, seconds: float) -> list[PdfLine]:
    """Return the lines that OCR finds on a page."""
    scale = min(_PIXELS_PER_POINT, _LONGEST_SIDE / max(page.get_size()))
    bitmap = page.render(scale=scale, grayscale=True)
    # A row of the bitmap may be padded, and so the picture is declared as wide as that.
    picture = f"P5 {bitmap.stride} {bitmap.height} 255\n".encode() + bytes(bitmap.buffer)
    recognised = ocr.recognise(picture, seconds)
    if not recognised:
        return []
    # Heights vary with the letters, so one size for the page is the best guess.
    size = round(1.3 * median(word.height for word in recognised) / scale, 1)
    lines = []
    for _, group in groupby(recognised, key=lambda word: word.line):
        found = list(group)
        baseline = (bitmap.height - median(word.top + word.height for word in found)) / scale
        words = tuple(
            Word(word.text, word.left / scale, (word.left + word.width) / scale, baseline) for word in found
        )
        text = " ".join(word.text for word in words)
        lines.append(PdfLine(text, number, size, words[0].left, baseline, False, False, words))
    return lines
