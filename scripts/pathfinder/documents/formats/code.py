"""Read source code and data files. They are kept as written, so that line numbers hold."""

from pathfinder.documents.blocks import ExtractedBlock
from pathfinder.documents.formats.extraction import Extract, RawDocument
from pathfinder.documents.formats.text import links_in, paragraphs, visible_text


def extract(document: RawDocument) -> Extract:
    """Split a file into blocks of code at its blank lines."""
    text = visible_text(document)
    blocks = [ExtractedBlock(paragraph, "code", line=line) for line, paragraph in paragraphs(text)]
    return Extract(blocks=blocks, links=links_in(text))
