"""Read a PDF's lines as they are drawn, with no tables or columns rebuilt."""

import pypdfium2

from pathfinder.documents.formats.extraction import Extract, RawDocument
from pathfinder.documents.formats.pdf.lines import read_lines
from pathfinder.documents.formats.pdf.paragraphs import to_blocks


def extract(document: RawDocument) -> Extract:
    """Return the paragraphs that quotations were taken from before pages were laid out."""
    with pypdfium2.PdfDocument(document.data) as pdf:
        lines = [line for number, page in enumerate(pdf, 1) for line in read_lines(page, number)]
    return Extract(blocks=to_blocks(lines) if lines else [])
