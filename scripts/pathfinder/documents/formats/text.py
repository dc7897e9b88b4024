"""Read plain text. It is kept as written, so that line numbers hold."""

import re
from collections.abc import Iterator

from pathfinder.core import addresses
from pathfinder.documents.blocks import ExtractedBlock, strip_invisible
from pathfinder.documents.formats.extraction import Extract, RawDocument, check_length

_PARAGRAPH = re.compile(r"^[^\S\n]*\S.*(?:\n[^\S\n]*\S.*)*", re.M)
_UNDERLINED = re.compile(r"(?:([=*#~^-])\1{2,}\n)?(.{1,200})\n(?P<underline>[=*#~^-])(?P=underline){2,}\s*")


def extract(document: RawDocument) -> Extract:
    """Split a text file at its blank lines. An underlined line is a heading."""
    text = visible_text(document)
    levels: dict[str, int] = {}  # by underline character, in the order of first use
    blocks = []
    for line, paragraph in paragraphs(text):
        if heading := _UNDERLINED.fullmatch(paragraph):
            level = levels.setdefault(heading["underline"], len(levels) + 1)
            blocks.append(ExtractedBlock(paragraph, "heading", level, line=line))
        else:
            blocks.append(ExtractedBlock(paragraph, line=line))
    return Extract(blocks=blocks, links=links_in(text))


def visible_text(document: RawDocument) -> str:
    """Decode a text file and remove its invisible characters. A soft hyphen that ends a line is shown."""
    text = document.text()
    check_length(text, document.address)
    return strip_invisible(text.replace("\xad\n", "-\n"))


def paragraphs(text: str) -> Iterator[tuple[int, str]]:
    """Yield each run of lines that are not blank, after the number of its first line."""
    line = 1
    counted_to = 0
    for paragraph in _PARAGRAPH.finditer(text):
        line += text.count("\n", counted_to, paragraph.start())
        counted_to = paragraph.start()
        yield line, paragraph[0]


def links_in(text: str) -> tuple[str, ...]:
    """List the web addresses that a text spells out, without fragments or repeats."""
    return tuple(dict.fromkeys(address.partition("#")[0] for address in addresses.find_all(text)))
