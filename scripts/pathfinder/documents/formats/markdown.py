"""Read Markdown as a person sees it."""

import re

from pathfinder.core import frontmatter
from pathfinder.documents.blocks import strip_invisible
from pathfinder.documents.formats import jsx
from pathfinder.documents.formats.extraction import Extract, RawDocument, check_length, name_parts
from pathfinder.documents.formats.markdown_blocks import MarkdownReader
from pathfinder.documents.formats.text import links_in

_FIRST_FIELD = re.compile(r"[\w-]+ *:")
_REFERENCE_LINK = re.compile(r"(?<![\w\]])(\[[^\[\]]+\])\[[^\[\]]*\]")
_LINE_MARKS = re.compile(r"^[ \t]*(?:(?:>+|[-*+])(?= \D)|#{1,6}(?= ))? *", re.M)


def extract(document: RawDocument) -> Extract:
    """Read headings, paragraphs, lists, code and tables, leaving out comments and hidden elements."""
    text = strip_invisible(document.text())
    check_length(text, document.address)
    if jsx.holds_jsx(text):
        return read_with_jsx(text)
    return Extract(blocks=MarkdownReader(_without_header(text)).read(), links=links_in(text))


def read_with_jsx(text: str) -> Extract:
    """Read Markdown that has components in it. A side note comes after its paragraph."""
    stripped = jsx.strip_jsx(_without_header(text))
    blocks = MarkdownReader(stripped.markdown, indented_code=False).read() + stripped.rows
    unread = stripped.unread
    for line, note in stripped.notes:
        inner = jsx.strip_jsx(note, line)
        blocks += MarkdownReader(inner.markdown, line, indented_code=False).read() + inner.rows
        unread += inner.unread
    return Extract(
        blocks=sorted(blocks, key=lambda block: block.line or 0),
        links=links_in(text),
        unread=name_parts("These components hold text that was not read", unread),
    )


def render_quote(quote: str) -> str:
    """Return what a quotation copied from the file, markup and all, shows."""
    if jsx.holds_jsx(quote):
        quote = jsx.strip_jsx(quote).markdown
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
