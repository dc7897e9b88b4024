"""Blocks of text, such as paragraphs and table rows, and how they are joined into a document's text."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Literal, NamedTuple

# A format's reader puts these control characters into a block's text, and `join_blocks` turns them into
# offsets. A document cannot forge them, because `strip_invisible` has removed its own.
STRIKE_START, STRIKE_END = "\x0e", "\x0f"
ELEMENT_BOUNDARY = "\x10"  # two elements touch here, with no space between their letters
STRIKE_MARK = "~~"
OCR_PLACE = "read by OCR"  # ends the place of a block that was recognised in a picture

# Colour codes, controls, direction overrides and tag characters: no person sees them, but a model would.
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*[A-Za-z]|[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b\u202a-\u202e\u2060\u2066-\u2069"
    "\ud800-\udfff\ufeff\ufffe\uffff\U000e0000-\U000e007f]"
)
_MARKERS = re.compile(f"({STRIKE_START}[^{STRIKE_START}{STRIKE_END}]*{STRIKE_END}|{ELEMENT_BOUNDARY})")

# "item" is a list item, "row" a table row, and "head" a table's header row. Snapshots store these words.
BlockKind = Literal["text", "heading", "item", "code", "row", "head"]
TABLE_KINDS = ("row", "head")

# Start and end offsets into a document's text. The end is exclusive.
Span = tuple[int, int]


class ExtractedBlock(NamedTuple):
    """A block as a format's reader returns it. The fields after `text` are those of `Block`."""

    text: str
    kind: BlockKind = "text"
    level: int = 0
    region: int = 0
    boilerplate: bool = False
    page: int | None = None
    line: int | None = None
    place: str = ""
    row: int = 0


class Block(NamedTuple):
    """A block's position in a document's text.

    It is stored as a list, so a new field goes last and needs a default.
    """

    start: int
    end: int
    kind: BlockKind
    level: int  # of a heading, or the depth of a list item
    region: int  # a column of the layout; no quotation runs from one region into another
    boilerplate: bool  # menus and the like, which can be quoted but are not offered as passages
    page: int | None
    line: int | None
    place: str = ""  # where the format has neither pages nor lines: "slide 3", "00:01:05"
    row: int = 0  # its position in its table, from 1


class JoinedText(NamedTuple):
    """A document's text, with the offsets of its blocks, struck-out text and element boundaries."""

    text: str
    blocks: tuple[Block, ...]
    struck: tuple[Span, ...]
    element_boundaries: tuple[int, ...]


def strip_invisible(text: str) -> str:
    """Remove the characters that a person reading the text would not see."""
    return _INVISIBLE.sub("", text)


def join_blocks(extracted: Iterable[ExtractedBlock]) -> JoinedText:
    """Join blocks into one text, with a blank line between them except inside a list or a table."""
    pieces: list[str] = []
    blocks: list[Block] = []
    struck: list[Span] = []
    boundaries: list[int] = []
    end = 0
    for block in extracted:
        normalized = unicodedata.normalize("NFC", block.text).rstrip()
        text, block_struck, block_boundaries = _resolve_markers(normalized)
        if not text.strip():
            continue
        separator = _separator(blocks[-1], pieces[-1], block) if blocks else ""
        start = end + len(separator)
        end = start + len(text)
        pieces += [separator, text]
        blocks.append(Block(start, end, *block[1:]))
        struck += [(start + first, start + last) for first, last in block_struck]
        boundaries += [start + offset for offset in block_boundaries]
    return JoinedText("".join(pieces), tuple(blocks), tuple(struck), tuple(boundaries))


def _separator(previous: Block, previous_text: str, block: ExtractedBlock) -> str:
    """Choose the line breaks between two blocks. A file with line numbers keeps its own."""
    if block.row:
        return "\n" if block.row > 1 else "\n\n"
    if previous.line is not None and block.line is not None:
        return "\n" * max(1, block.line - previous.line - previous_text.count("\n"))
    in_list = previous.kind == block.kind == "item"
    if in_list and previous.region == block.region:
        return "\n"
    return "\n\n"


def _resolve_markers(text: str) -> tuple[str, list[Span], list[int]]:
    """Return the text with `~~` round struck-out words, their spans, and the element boundaries."""
    if not _INVISIBLE.search(text):  # the markers are invisible too
        return text, [], []
    pieces = []
    struck = []
    boundaries = []
    length = 0
    for piece in _MARKERS.split(text):
        visible = strip_invisible(piece)
        if piece == ELEMENT_BOUNDARY:
            boundaries.append(length)
        elif piece.startswith(STRIKE_START) and (words := visible.strip()):
            marked = f"{STRIKE_MARK}{words}{STRIKE_MARK}"
            start = length + visible.index(words)
            struck.append((start, start + len(marked)))
            visible = visible.replace(words, marked, 1)
        pieces.append(visible)
        length += len(visible)
    return "".join(pieces), struck, boundaries
