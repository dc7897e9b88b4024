"""Decide a document's title, authors, date and status from its metadata, its head and its file name."""

import re
from dataclasses import replace

from pathfinder.core.dates import find_date
from pathfinder.documents.blocks import ExtractedBlock, strip_invisible
from pathfinder.documents.formats import metadata
from pathfinder.documents.formats.extraction import Extract, RawDocument
from pathfinder.documents.head import statuses
from pathfinder.documents.head.fields import Head
from pathfinder.documents.head.opening import read_head

# Formats that people type, so that the head is in the file's own first lines.
_TYPED_FORMATS = ("markdown", "mdx", "text", "rst")
# Formats whose first lines are data or speech, and say nothing about the document.
_HEADLESS_FORMATS = ("code", "csv", "xlsx", "xls", "subtitles", "mail", "image")
_HEAD_BLOCKS = 24
_WORDS_OF_PROSE = 8
_DATED_NAME = re.compile(r"(\d{4}-\d\d(?:-\d\d)?)[-_ ][^\W\d]|(\d{4}-\d\d-\d\d)[-_ ]")


def with_head(extract: Extract, document: RawDocument, format_name: str, file_name: str) -> Extract:
    """Return a reader's result with what the document's first lines and its file name say."""
    head = Head(extract.title, extract.authors, extract.published, extract.status)
    if format_name in _TYPED_FORMATS:
        head = read_head(document.text()).filled_from(head)
    elif format_name not in _HEADLESS_FORMATS:
        head = head.filled_from(_shown_head(extract, is_page=format_name == "html"))
    # A post is named for the day of its publication.
    dated = _DATED_NAME.match(file_name) if format_name in _TYPED_FORMATS else None
    day = find_date(dated[1] or dated[2]) if dated else ""
    return replace(
        extract,
        title=head.title if _is_title(head.title, format_name) else "",
        authors=head.authors,
        published=day if day.startswith(head.published) else head.published,
        status=statuses.from_title(head.title) or statuses.from_title(extract.tagged_title) or head.status,
    )


def _is_title(title: str, format_name: str) -> bool:
    # A page of a manual may well be named "Introduction", but a whole paper is not.
    is_section = format_name != "html" and metadata.is_section_name(title)
    return not is_section and not metadata.is_placeholder_title(title)


def _shown_head(extract: Extract, is_page: bool) -> Head:
    """Read the head from the first blocks of a formatted document."""
    blocks = [block for block in extract.blocks[:400] if not block.boilerplate]
    first = 0
    if is_page:
        # Above a page's title stands the site's own header, which may show today's date.
        titles = (index for index, block in enumerate(blocks) if block.kind == "heading" and block.level == 1)
        first = next(titles, len(blocks))
    text = "\n\n".join(map(_as_typed, blocks[first : first + _HEAD_BLOCKS]))
    # A list of definitions has each name and its value in a block of their own.
    head = read_head(re.sub(r"(?m)^([\w -]{1,30}:)\n\n", r"\1 ", text))
    above = (statuses.from_notice(strip_invisible(block.text)) for block in blocks[:first][-_HEAD_BLOCKS:])
    title = head.title if not is_page and _opens_with_title(blocks) else ""
    return replace(head, title=title, status=head.status or next(filter(None, above), ""))


def _opens_with_title(blocks: list[ExtractedBlock]) -> bool:
    """Tell whether a line of several words stands alone above prose, as a title without a style does."""
    if len(blocks) < 2 or blocks[0].kind not in ("text", "heading") or blocks[1].kind != "text":
        return False
    line, below = blocks[0].text, blocks[1].text
    is_prose = len(below.split()) >= _WORDS_OF_PROSE and ". " in f"{below} "
    return is_prose and len(line.split()) > 1 and not metadata.is_numbered_section(line)


def _as_typed(block: ExtractedBlock) -> str:
    text = strip_invisible(block.text[:1000])
    if block.kind == "heading":
        return f"# {' '.join(text.split())}"
    if block.kind == "code":
        return f"```{text}"
    return text.removeprefix("• ")
