"""An office file's title and authors. Its dates tell when the file was made, so they are not used."""

import re
from collections.abc import Sequence

from pathfinder.documents.blocks import ExtractedBlock
from pathfinder.documents.formats import metadata
from pathfinder.documents.formats.archive import Archive
from pathfinder.documents.formats.xml_tree import text_of

# What programs and templates fill in.
_DEFAULT_TITLE = re.compile(r"powerpoint.*|.*powerpoint|(?:book|sheet) ?\d*|.*template", re.I)
_DEFAULT_AUTHOR = re.compile(
    r"python-\w+|openpyxl|steve canny|apache poi|(?:microsoft office |windows )?user|admin(?:istrator)?|"
    r"author|owner|unknown.*|un-named",
    re.I,
)


def stated(archive: Archive) -> tuple[str, tuple[str, ...]]:
    """Return the title and the authors in a file's properties, without those that a program filled in."""
    root = archive.optional_xml("meta.xml" if "meta.xml" in archive else "docProps/core.xml")
    creator = text_of(root.find(".//initial-creator")) or text_of(root.find(".//creator"))
    return cleaned(text_of(root.find(".//title")), creator)


def cleaned(title: str, creator: str) -> tuple[str, tuple[str, ...]]:
    """Return a title and a line of authors as metadata, leaving out what a program filled in."""
    authors = (name for name in metadata.split_byline(creator) if not _DEFAULT_AUTHOR.fullmatch(name))
    title = (
        ""
        if _DEFAULT_TITLE.fullmatch(title) or metadata.is_placeholder_title(title)
        else metadata.clean_label(title)
    )
    return title, metadata.clean_authors(authors)


def opening_heading(blocks: Sequence[ExtractedBlock]) -> str:
    """Return the heading that a document opens with, unless it is only the first of several sections."""
    filled = [block for block in blocks if block.text.strip()]
    if not filled or filled[0].kind != "heading":
        return ""
    if any(block.kind == "heading" and block.level <= filled[0].level for block in filled[1:]):
        return ""
    return metadata.clean_label(filled[0].text)
