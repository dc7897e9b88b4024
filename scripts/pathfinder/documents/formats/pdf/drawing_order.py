"""Read a PDF's lines as they are drawn, with no tables or columns rebuilt."""

import pypdfium2

from pathfinder.documents.formats.extraction import Extract, RawDocument
from pathfinder.documents.formats.pdf.lines import read_lines
from pathfinder.documents.formats.pdf.paragraphs import to_blocks


def extract(document: RawDocument) -> Extract:
    """Return the paragraphs that quotations were taken from before pages were laid out."""
    with pypdfium2.PdfDocument(document.data) as pdf:
        pages = (read_lines(page, number, as_upright=True) for number, page in enumerate(pdf, 1))
        lines = [line for page in pages for line in page]
    return Extract(blocks=to_blocks(lines) if lines else [])
