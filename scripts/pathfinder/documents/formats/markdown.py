"""Read Markdown as a person sees it."""

import re

from pathfinder.core import frontmatter
from pathfinder.documents.blocks import strip_invisible
from pathfinder.documents.formats.extraction import Extract, RawDocument, check_length
from pathfinder.documents.formats.markdown_blocks import MarkdownReader
from pathfinder.documents.formats.text import links_in

_FIRST_FIELD = re.compile(r"[\w-]+ *:")
_REFERENCE_LINK = re.compile(r"(?<![\w\]])(\[[^\[\]]+\])\[[^\[\]]*\]")
_LINE_MARKS = re.compile(r"^[ \t]*(?:(?:>+|[-*+])(?= \D)|#{1,6}(?= ))? *", re.M)


def extract(document: RawDocument) -> Extract:
    """Read headings, paragraphs, lists, code and tables, leaving out comments and hidden elements."""
    return read(strip_invisible(document.text()), document.address)


def read(text: str, address: str, *, indented_code: bool = True) -> Extract:
    """Read Markdown that is already decoded."""
    check_length(text, address)
    blocks = MarkdownReader(_without_header(text), indented_code=indented_code).read()
    return Extract(blocks=blocks, links=links_in(text))


def render_quote(quote: str) -> str:
    """Return what a quotation copied from the file, markup and all, shows."""
    inline = _REFERENCE_LINK.sub(r"\1()", _LINE_MARKS.sub("", strip_invisible(quote)))
    # After a word, nothing in the quotation can open a list or a block of code.
    blocks = MarkdownReader(f"Quote {inline}").read()
    return strip_invisible("\n".join(block.text for block in blocks)).removeprefix("Quote")


def _without_header(text: str) -> str:
    """Return the text with blank lines in the place of its frontmatter, so that line numbers hold."""
    header, body = frontmatter.split(text, allow_dots=True)
    if header is None or not _FIRST_FIELD.match(header):  # prose between two horizontal rules
        return text
    header_lines = text.count("\n") - body.count("\n")
    return "\n" * header_lines + body
