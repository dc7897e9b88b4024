"""A source as it was when it was read: its text, the layout of that text, and who wrote it."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

# Extractors bracket struck-out text with the first two, and put the third where two elements touch with no
# space between their letters. Sources cannot forge them, as `plain` drops control characters.
STRIKE, UNSTRIKE, SEAM = "\x0e", "\x0f", "\x10"
STRIKE_MARK = "~~"
MEDIA = ("html", "pdf", "markdown", "text", "code")

# Colour codes, controls, direction overrides and tag characters: no reader sees them, but a model would.
_UNSEEN = re.compile(
    "\x1b\\[[0-9;]*[A-Za-z]|[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b\u202a-\u202e\u2060\u2066-\u2069"
    "\ud800-\udfff\ufeff\ufffe\uffff\U000e0000-\U000e007f]"
)
_SIGNALS = re.compile(f"({STRIKE}[^{STRIKE}{UNSTRIKE}]*{UNSTRIKE}|{SEAM})")


class Part(NamedTuple):
    """A block of text as an extractor hands it over. The other fields are those of `Block`."""

    text: str
    kind: str = "text"
    level: int = 0
    zone: int = 0
    furniture: bool = False
    page: int | None = None
    line: int | None = None


class Block(NamedTuple):
    """Where a paragraph, or the like, stands in a snapshot's text."""

    start: int
    end: int
    kind: str  # text, heading, item, code, row, or head for a table's header row
    level: int  # of a heading
    zone: int  # no quotation runs from one zone into another
    furniture: bool  # menus and the like: quotable, but not offered as passages
    page: int | None
    line: int | None


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    """One version of one source. It hashes by `id`, which makes it a cheap key for caches."""

    id: str
    address: str
    final_address: str
    title: str
    authors: tuple[str, ...] = ()
    published: str = ""
    site: str = ""
    fetched_at: str
    sha256: str
    media: str
    text: str = field(repr=False)
    links: tuple[str, ...] = field(default=(), repr=False)
    works: tuple[str, ...] = ()
    fingerprint: str = ""
    abstract_only: bool = False
    blocks: tuple[Block, ...] = field(repr=False)
    struck: tuple[tuple[int, int], ...] = ()
    # Where a style sheet may or may not have shown a space, so that a quotation may have one or none.
    seams: tuple[int, ...] = field(default=(), repr=False)

    @property
    def has_pages(self) -> bool:
        """Whether the document has numbered pages of its own."""
        return self.media == "pdf"

    def __hash__(self) -> int:
        return hash(self.id)


class Layout(NamedTuple):
    """Parts joined into one text."""

    text: str
    blocks: tuple[Block, ...]
    struck: tuple[tuple[int, int], ...]
    seams: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class Extract:
    """What an extractor found in a document. `main` is the work's own text, where that is not all of it."""

    parts: list[Part]
    main: str | None = None
    title: str = ""
    authors: tuple[str, ...] = ()
    published: str = ""
    site: str = ""
    links: tuple[str, ...] = ()
    canonical: str = ""
    identifiers: tuple[str, ...] = ()
    abstract_only: bool = False
    forwards_to: str = ""


def digest(text: str) -> str:
    """The SHA-256 of a text, in hex."""
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


def stored_address(address: str) -> str:
    """An address as snapshots record it: a web address loses its fragment, a file's name stays whole."""
    return address.strip().partition("#")[0] if re.match(r"\s*https?://", address, re.I) else address


def version_id(address: str, sha256: str) -> str:
    """The same text at the same address always has the same id, and an address's ids share a prefix."""
    return f"{digest(address)[:12]}-{sha256[:10]}"


def plain(text: str) -> str:
    """The text without the characters that no reader sees."""
    return _UNSEEN.sub("", text)


def lay_out(parts: Iterable[Part]) -> Layout:
    """Join parts into one text, a blank line apart, except within a list or a table."""
    pieces: list[str] = []
    blocks: list[Block] = []
    struck: list[tuple[int, int]] = []
    seams: list[int] = []
    end = 0
    for part in parts:
        text, spans, joints = _marked(unicodedata.normalize("NFC", part.text).rstrip())
        if not text.strip():
            continue
        gap = _gap(blocks[-1], part, pieces[-1]) if blocks else ""
        start = end + len(gap)
        end = start + len(text)
        pieces += [gap, text]
        blocks.append(Block(start, end, *part[1:]))
        struck += [(start + first, start + last) for first, last in spans]
        seams += [start + joint for joint in joints]
    return Layout("".join(pieces), tuple(blocks), tuple(struck), tuple(seams))


def _gap(previous: Block, part: Part, previous_text: str) -> str:
    if previous.line is not None and part.line is not None:
        return "\n" * max(1, part.line - previous.line - previous_text.count("\n"))
    listed = {previous.kind, part.kind} <= {"row", "head"} or previous.kind == part.kind == "item"
    return "\n" if listed and previous.zone == part.zone else "\n\n"


def _marked(text: str) -> tuple[str, list[tuple[int, int]], list[int]]:
    """The text with visible marks round what is struck out, where those stretches are, and its seams."""
    shown = []
    spans = []
    seams = []
    length = 0
    for piece in _SIGNALS.split(text):
        visible = plain(piece)
        if piece == SEAM:
            seams.append(length)
        elif piece.startswith(STRIKE) and (words := visible.strip()):
            marked = f"{STRIKE_MARK}{words}{STRIKE_MARK}"
            start = length + visible.index(words)
            spans.append((start, start + len(marked)))
            visible = visible.replace(words, marked, 1)
        shown.append(visible)
        length += len(visible)
    return "".join(shown), spans, seams
