"""Title, authors and date, from what a document says about itself."""

import re
import unicodedata
from collections.abc import Iterable

from pathfinder.core.dates import find_date
from pathfinder.documents.blocks import ExtractedBlock, strip_invisible

_MOST_AUTHORS = 30
_SECTION_NAME = re.compile(
    r"(?:\d+\.? +)?(?:abstract|introduction|summary|background|(?:table of )?contents|preface|preamble|"
    r"motivation|status(?: of this memo)?|초록|서론|목차):?",
    re.I,
)
_NUMBERED_SECTION = re.compile(
    r"\d{1,2}(?:\.\d+)*\.? |(?i:part|chapter|section|table|figure|appendix|annex) (?:\d+|[IVX]+|[A-Z]\Z)\b"
)
_PLACEHOLDER_TITLE = re.compile(
    r"untitled.{0,15}|\(?(?:no title|anonymous|unspecified)\)?|title|"
    r"(?:word )?document ?\d*|(?:powerpoint )?presentation ?\d*|slide \d+|"
    r"microsoft (?:word|powerpoint) - .*|"
    r".+\.(?:docx?|pptx?|xlsx?|dvi|tex|pdf|indd|qxd|rtf|od[stp])|제목 없음",
    re.I,
)


def date_in_address(address: str) -> str:
    """Return the date in an address like /2024/03/05/headline, or ""."""
    match = re.search(r"\Ahttps?://.*/(\d{4}/\d\d/\d\d)/\w", address)
    return find_date(match[1]) if match else ""


def date_in_footer(text: str) -> str:
    """Return the date of a closing "last modified" line, which is all that many manuals give, or ""."""
    footer = text[-600:]
    if re.search(r"(?:Created using|Built with|Made with) Sphinx", footer):
        return ""  # Sphinx stamps the day of the build, which makes an old manual look current.
    match = re.search(r"last (?:modified|updated|edited)(?: on)?:?\s+(.{8,30})", footer, re.I)
    return find_date(match[1]) if match else ""


def clean_label(text: str) -> str:
    """Put a name or a title on one line of at most 300 visible characters."""
    return unicodedata.normalize("NFC", " ".join(strip_invisible(text).split()))[:300]


def clean_heading(text: str) -> str:
    """Clean a page's heading as a label, and drop the mark of its permalink."""
    return clean_label(text).rstrip("¶#\uf0c1 ")


def is_section_name(text: str) -> bool:
    """Tell whether a heading is one that any document may have, such as "Abstract", and so is no title."""
    return bool(_SECTION_NAME.fullmatch(text))


def is_numbered_section(text: str) -> bool:
    """Tell whether a heading starts as that of a part does, with "2.1" or "Chapter IV"."""
    return bool(_NUMBERED_SECTION.match(text))


def is_placeholder_title(text: str) -> bool:
    """Tell whether a title is one that a program gives by default, such as "Untitled" or a file's name."""
    return bool(_PLACEHOLDER_TITLE.fullmatch(text))


def clean_authors(names: Iterable[str]) -> tuple[str, ...]:
    """Clean authors' names, dropping "By", repeats, and the links and handles that sites give as names."""
    cleaned = (re.sub(r"\A(?:written )?by:? ", "", clean_label(name), flags=re.I) for name in names)
    kept = (
        name for name in cleaned if re.search(r"[^\W\d]", name) and not re.match(r"@|https?:|www\.", name)
    )
    return tuple(dict.fromkeys(kept))[:_MOST_AUTHORS]


def split_byline(text: str) -> list[str]:
    """Split a line of authors into names. "Doe, Jane" is one name, and "Jane Doe, Kim Lee" is two."""
    names = []
    for piece in re.split(r";|,? and | & ", text):
        parts = [part.strip() for part in piece.split(",")]
        if all(" " in part for part in parts):
            names += parts
        else:
            names.append(piece)
    return names


def first_heading(blocks: Iterable[ExtractedBlock]) -> str:
    """Return the text of the first heading without its markup, or "" if there is none."""
    for block in blocks:
        if block.kind == "heading":
            return clean_label(block.text.strip("#=-~*^ \n"))
    return ""
