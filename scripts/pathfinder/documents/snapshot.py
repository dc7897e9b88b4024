"""A source as it was when it was read: its text, the layout of that text, and who wrote it."""

import hashlib
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from pathfinder.core.addresses import is_web
from pathfinder.documents.blocks import Block, Span
from pathfinder.documents.formats.extraction import RawDocument
from pathfinder.documents.formats.metadata import clean_label
from pathfinder.documents.formats.table import FORMATS, Format, PlaceKind


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    """One version of one source. It hashes by `id`, which makes it a cheap key for caches."""

    id: str
    address: str
    final_address: str  # after redirects
    title: str
    authors: tuple[str, ...] = ()
    published: str = ""
    status: str = ""  # such as "Draft", "Superseded by 345" or "Retracted"
    site: str = ""
    fetched_at: str
    sha256: str
    media: str  # the name of its format
    text: str = field(repr=False)
    links: tuple[str, ...] = field(default=(), repr=False)
    works: tuple[str, ...] = ()  # identity keys; sources that share one are the same work
    fingerprint: str = ""
    abstract_only: bool = False
    unread: tuple[str, ...] = ()  # each part that was not read, with the reason, as a sentence
    via: str = ""  # which copy was read, if the address itself could not be
    blocks: tuple[Block, ...] = field(repr=False)
    struck: tuple[Span, ...] = ()
    # Where two elements touch. A style sheet may have shown a space there, so a quotation may have one.
    element_boundaries: tuple[int, ...] = field(default=(), repr=False)
    # What it was read from. This is not stored, so only a snapshot that was just read has it.
    raw: RawDocument | None = field(default=None, repr=False, compare=False)

    @property
    def format(self) -> Format:
        """The entry in the table of formats that this document was read with."""
        return FORMATS[self.media]

    @property
    def has_title(self) -> bool:
        """Whether the title is known. If not, `title` is the file's name or the address."""
        return self.title != stand_in_title(self.final_address)

    @property
    def has_pages(self) -> bool:
        """Whether the document has numbered pages of its own."""
        return self.format.place is PlaceKind.PAGE

    def __hash__(self) -> int:
        return hash(self.id)


def digest(text: str) -> str:
    """Return the SHA-256 of a text, in hex."""
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


def file_name(address: str) -> str:
    """Return the last part of a path, or of a web address's path."""
    if is_web(address):
        return PurePosixPath(unquote(urlsplit(address).path)).name
    return PurePosixPath(address).name


def stand_in_title(address: str) -> str:
    """Return what is shown as the title of a document that has none."""
    return clean_label(file_name(address) or address)


def stored_address(address: str) -> str:
    """Return an address as snapshots record it: a web address loses its fragment, a file name stays whole."""
    if is_web(address.strip()):
        return address.strip().partition("#")[0]
    return address


def address_id(address: str) -> str:
    """Return the prefix that the ids of all versions of an address share."""
    return digest(address)[:12]


def version_id(address: str, sha256: str) -> str:
    """Return a snapshot's id, which is always the same for the same text at the same address."""
    return f"{address_id(address)}-{sha256[:10]}"
