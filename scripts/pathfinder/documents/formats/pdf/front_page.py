"""A PDF's title, authors, date and identifiers, from its first page and its properties."""

import re
from dataclasses import replace

from pathfinder.core.dates import find_date
from pathfinder.documents.blocks import ExtractedBlock
from pathfinder.documents.formats import metadata
from pathfinder.documents.formats.extraction import Extract
from pathfinder.documents.identity import doi_key

# The day on which the file was made says nothing of when the work was published, so it is not asked for.
PROPERTY_NAMES = ("Title", "Author", "Subject", "doi")

_ARXIV_STAMP = re.compile(r"arXiv:(\d{4}\.\d{4,5})v\d+ +\[[\w.-]+\](?: +(\d\d? \w{3} \d{4}))?")
_PUBLISHED = re.compile(
    r"\b(?:Published(?: online| on)?|Available online|Date of publication):? +(\S.{6,19})"
)
_FILE_NAME = re.compile(r"[a-z\d.-]+|\S*_\S*")
# Six words with no number among them, or a clause in a script without spaces.
_RUNNING_TEXT = re.compile(r"(?:\b[^\W\d]{2,20},? ){6}|[，。]")
_WORDS_OF_A_SURE_TITLE = 3
_BLOCKS_ABOVE_TITLE = 8
_TITLE_LENGTH = 250


def with_metadata(extract: Extract, properties: dict[str, str], first_page: list[ExtractedBlock]) -> Extract:
    """Return the extract with what the PDF says about itself."""
    text = "\n".join(block.text for block in first_page)
    stamp = _ARXIV_STAMP.search(text)
    dates = [match[1] for match in _PUBLISHED.finditer(text)]
    identifiers = [doi_key(f"{properties.get('doi', '')} {properties.get('Subject', '')}")]
    if stamp:
        dates.insert(0, stamp[2] or "")
        identifiers.insert(0, f"arxiv:{stamp[1]}")
    is_figure = extract.blocks[-1].page == 1 and not _RUNNING_TEXT.search(text)
    heading = "" if is_figure else _largest_heading(first_page)
    return replace(
        extract,
        title=_title(metadata.clean_label(properties.get("Title", "")), heading, text),
        authors=metadata.clean_authors(metadata.split_byline(properties.get("Author", ""))),
        published=next(filter(None, map(find_date, dates)), ""),
        identifiers=tuple(filter(None, identifiers)),
    )


def _title(stated: str, heading: str, page_text: str) -> str:
    """Choose between the title in the properties and the first page's largest heading.

    A stated title that the page doesn't show is often left over from a template or from an earlier draft.
    """
    if not stated or metadata.is_placeholder_title(stated):
        return heading
    if _letters(stated) in _letters(page_text):
        return stated
    if len(heading.split()) >= _WORDS_OF_A_SURE_TITLE or _FILE_NAME.fullmatch(stated):
        return heading
    return stated


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def _largest_heading(first_page: list[ExtractedBlock]) -> str:
    """Return the first page's largest heading, if it stands where a title would."""
    blocks = [block for block in first_page if not _ARXIV_STAMP.match(block.text)]
    headings = [block for block in blocks if block.kind == "heading"]
    if not headings:
        return ""
    largest = min(headings, key=lambda block: block.level)
    above = blocks[: blocks.index(largest)]
    title = metadata.clean_label(largest.text)
    follows_prose = any(block.kind == "text" and len(block.text) > _TITLE_LENGTH for block in above)
    is_numbered_section = metadata.is_numbered_section(title)
    if follows_prose or is_numbered_section or len(above) > _BLOCKS_ABOVE_TITLE or len(title) > _TITLE_LENGTH:
        return ""
    return title if re.search(r"[^\W\d]{2}", title) else ""
