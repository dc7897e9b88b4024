"""Read MDX: Markdown with imports and components."""

from pathfinder.documents.blocks import strip_invisible
from pathfinder.documents.formats.extraction import Extract, RawDocument, check_length
from pathfinder.documents.formats.markdown import read_with_jsx, render_quote

__all__ = ["extract", "render_quote"]


def extract(document: RawDocument) -> Extract:
    """Read the Markdown that stands between an MDX file's scripts, and its components' tables."""
    text = strip_invisible(document.text())
    check_length(text, document.address)
    return read_with_jsx(text)
