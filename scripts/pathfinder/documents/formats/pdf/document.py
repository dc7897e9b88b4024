"""Read a PDF: its paragraphs with their page numbers, and its metadata."""

import threading
from typing import Any

import pypdfium2

from pathfinder.documents.blocks import ExtractedBlock
from pathfinder.documents.errors import Unreadable
from pathfinder.documents.formats.extraction import Extract, RawDocument
from pathfinder.documents.formats.pdf import front_page
from pathfinder.documents.formats.pdf.lines import read_lines
from pathfinder.documents.formats.pdf.paragraphs import to_blocks
from pathfinder.documents.formats.text import links_in

# PDFium keeps global state and may be used by one thread at a time.
_PDFIUM_LOCK = threading.Lock()


def extract(document: RawDocument) -> Extract:
    """Read a PDF's text and metadata. One that is locked, corrupt or without text is refused."""
    address = document.address
    try:
        with _PDFIUM_LOCK, pypdfium2.PdfDocument(document.data) as pdf:
            lines = list(read_lines(pdf, address))
            properties = _properties(pdf)
    except pypdfium2.PdfiumError as error:
        fault = "locked with a password" if "password" in str(error).lower() else "corrupt or cut short"
        raise Unreadable(f"{address} is unreadable: the PDF is {fault}. Use another copy.") from error
    if not lines:
        raise Unreadable(
            f"{address} is unreadable: the PDF has no text, and may be a scan. Run OCR on it first."
        )
    blocks = to_blocks(lines)
    first_page = [block for block in blocks if block.page == 1]
    if lines[-1].page > 2:
        blocks = _demote_title_page_headings(blocks)
    links = links_in("\n".join(block.text for block in blocks))
    return front_page.with_metadata(Extract(blocks=blocks, links=links), properties, first_page)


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
