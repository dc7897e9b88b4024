"""Read a scan or a photograph of a page through OCR."""

from itertools import groupby

from pathfinder.documents.blocks import OCR_PLACE, ExtractedBlock
from pathfinder.documents.errors import Unsupported
from pathfinder.documents.formats import ocr
from pathfinder.documents.formats.extraction import Extract, RawDocument
from pathfinder.documents.limits import MAX_OCR_SECONDS


def extract(document: RawDocument) -> Extract:
    """Read a picture's paragraphs, each marked as OCR."""
    if not ocr.is_installed():
        raise Unsupported("it is a binary picture. Install tesseract to read it by OCR")
    words = ocr.recognise(document.data, MAX_OCR_SECONDS)
    if not words:
        raise Unsupported("it is a binary picture in which OCR found no legible text. Use another source")
    paragraphs = groupby(words, key=lambda word: word.line[:3])
    texts = (" ".join(word.text for word in paragraph) for _, paragraph in paragraphs)
    return Extract(blocks=[ExtractedBlock(text, place=OCR_PLACE) for text in texts])
