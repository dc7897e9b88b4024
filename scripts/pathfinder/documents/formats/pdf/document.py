"""Read a PDF: its paragraphs with their page numbers, and its metadata."""

import re
import threading
from typing import Any

import pypdfium2

from pathfinder.core.dates import find_date
from pathfinder.documents.blocks import ExtractedBlock
from pathfinder.documents.errors import Unreadable
from pathfinder.documents.formats import metadata
from pathfinder.documents.formats.extraction import Extract, RawDocument
from pathfinder.documents.formats.pdf.lines import read_lines
from pathfinder.documents.formats.pdf.paragraphs import to_blocks
from pathfinder.documents.formats.text import links_in
from pathfinder.documents.identity import doi_key

# PDFium keeps global state and may be used by one thread at a time.
_PDFIUM_LOCK = threading.Lock()
_UNTITLED = re.compile(r"untitled|microsoft word|.*\.(?:docx?|dvi|tex|pdf|indd|qxd)\Z", re.I)
_ARXIV_STAMP = re.compile(r"arXiv:(\d{4}\.\d{4,5})v\d+ +\[")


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
    return Extract(
        blocks=blocks,
        title=_title(properties, first_page),
        authors=metadata.clean_authors(metadata.split_byline(properties.get("Author", ""))),
        published=find_date(properties.get("CreationDate", "")),
        links=links_in("\n".join(block.text for block in blocks)),
        identifiers=_identifiers(properties, first_page),
    )


def _properties(pdf: Any) -> dict[str, str]:
    try:
        return {
            key: pdf.get_metadata_value(key) for key in ("Title", "Author", "Subject", "CreationDate", "doi")
        }
    except UnicodeError:
        return {}


def _demote_title_page_headings(blocks: list[ExtractedBlock]) -> list[ExtractedBlock]:
    """Turn headings of a size that only the first page uses into text, since they head no section."""
    later_levels = {block.level for block in blocks if block.page != 1}
    return [
        block if block.level in later_levels else block._replace(kind="text", level=0) for block in blocks
    ]


def _title(properties: dict[str, str], first_page: list[ExtractedBlock]) -> str:
    """Return the stated title unless it is a placeholder, and otherwise the first page's largest heading."""
    stated = metadata.clean_label(properties.get("Title", ""))
    if stated and not _UNTITLED.match(stated):
        return stated
    headings = [block for block in first_page if block.kind == "heading"]
    if not headings:
        return ""
    return metadata.clean_label(min(headings, key=lambda block: block.level).text)


def _identifiers(properties: dict[str, str], first_page: list[ExtractedBlock]) -> tuple[str, ...]:
    """Return the keys of the arXiv id stamped on the first page and of the DOI in the properties."""
    keys = []
    if stamp := _ARXIV_STAMP.search("\n".join(block.text for block in first_page)):
        keys.append(f"arxiv:{stamp[1]}")
    if doi := doi_key(f"{properties.get('doi', '')} {properties.get('Subject', '')}"):
        keys.append(doi)
    return tuple(keys)
