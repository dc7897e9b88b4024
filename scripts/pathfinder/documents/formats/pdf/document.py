"""Read a PDF: its paragraphs with their page numbers, and its metadata."""

import time
from typing import Any

import pypdfium2

from pathfinder.documents.blocks import OCR_PLACE, ExtractedBlock
from pathfinder.documents.errors import Damaged, Encrypted, TooLarge, Unsupported
from pathfinder.documents.formats import ocr
from pathfinder.documents.formats.extraction import Extract, RawDocument, name_parts
from pathfinder.documents.formats.pdf import front_page, layout, rules, scans
from pathfinder.documents.formats.pdf.cells import NOT_REBUILT
from pathfinder.documents.formats.pdf.lines import PdfLine, read_lines
from pathfinder.documents.formats.pdf.paragraphs import to_blocks
from pathfinder.documents.formats.text import links_in
from pathfinder.documents.limits import MAX_OCR_SECONDS

MAX_PAGES = 3000


def extract(document: RawDocument) -> Extract:
    """Read a PDF's text and metadata. One that is locked, corrupt or without text is refused."""
    try:
        with pypdfium2.PdfDocument(document.data) as pdf:
            lines, recognised, unread = _read_pages(pdf)
            properties = _properties(pdf)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise Encrypted from error
        if b"%PDF" not in document.data[:1024]:
            raise Damaged("it is mislabelled or corrupt: it is named as a PDF, but is not one") from error
        raise Damaged("the PDF is corrupt or cut short") from error
    if not lines:
        advice = "OCR found none either" if ocr.is_installed() else "Install tesseract to read it by OCR"
        raise Unsupported(f"the PDF has no text, and may be a scan. {advice}")
    blocks = to_blocks(lines)
    for index, block in enumerate(blocks):
        if block.page in recognised:
            blocks[index] = block._replace(place=f"page {block.page}, {OCR_PLACE}")
    first_page = [block for block in blocks if block.page == 1]
    if lines[-1].page > 2:
        blocks = _demote_title_page_headings(blocks)
    loose_tables = dict.fromkeys(block.page for block in blocks if block.text == NOT_REBUILT)
    unread += name_parts("Tables on these pages could not be rebuilt", list(loose_tables))
    links = links_in("\n".join(block.text for block in blocks))
    return front_page.with_metadata(
        Extract(blocks=blocks, links=links, unread=unread), properties, first_page
    )


def _read_pages(pdf: Any) -> tuple[list[PdfLine], set[int], tuple[str, ...]]:
    """Return the lines of all pages, the pages that OCR read, and why any other image was not read."""
    if len(pdf) > MAX_PAGES:
        raise TooLarge(f"the PDF has over {MAX_PAGES} pages")
    deadline = time.monotonic() + MAX_OCR_SECONDS
    lines = []
    recognised = set()
    images: dict[str, list[int]] = {}  # by the reason why they were not read
    for number, page in enumerate(pdf, 1):
        own = read_lines(page, number)
        if scans.is_picture(page, own):
            seconds = deadline - time.monotonic()
            if not ocr.is_installed():
                images.setdefault("tesseract is not installed for OCR", []).append(number)
            elif seconds > 0 and (scanned := scans.read_lines(page, number, seconds)):
                own = scanned
                recognised.add(number)
            elif time.monotonic() > deadline:
                images.setdefault(f"OCR stops after {MAX_OCR_SECONDS} seconds", []).append(number)
            else:
                images.setdefault("OCR found no legible text", []).append(number)
        lines += layout.arrange(own, [] if number in recognised else rules.read_strokes(page))
        page.close()
    unread: tuple[str, ...] = ()
    for reason, numbers in images.items():
        unread += name_parts(f"Of its {len(pdf)} pages, these are images, and {reason}", numbers)
    return lines, recognised, unread


def _properties(pdf: Any) -> dict[str, str]:
    try:
        return {key: pdf.get_metadata_value(key) for key in front_page.PROPERTY_NAMES}
    except UnicodeError:
        return {}


def _demote_title_page_headings(blocks: list[ExtractedBlock]) -> list[ExtractedBlock]:
    """Turn headings of a size that only the first page uses into text, since they head no section."""
    later_levels = {block.level for block in blocks if block.page != 1}
    return [
        block if block.level in later_levels else block._replace(kind="text", level=0) for block in blocks
    ]
