"""What a format's reader is given, and what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pathfinder.documents.blocks import ExtractedBlock
from pathfinder.documents.errors import Unreachable, Unreadable
from pathfinder.documents.limits import MAX_CHARACTERS
from pathfinder.text import decoding

# Stands where a formula could not be read, so that no quotation runs over the gap.
UNREAD_FORMULA = "[formula]"
_MOST_NAMED = 20


@dataclass(frozen=True)
class RawDocument:
    """A document's bytes, already decompressed. `address` resolves its links and names it in errors."""

    data: bytes
    address: str
    charset: str = ""  # as the server declared it

    def text(self, *, is_html: bool = False) -> str:
        """Decode the bytes, for a format that is text. Binary data is refused."""
        text = decoding.decode(self.data, self.charset, is_html=is_html)
        if text is None:
            raise Unreadable(f"{self.address} is unreadable: it is binary, not text. Use another source.")
        return text


class Hyperlink(NamedTuple):
    """One link: the text that leads up to it, its own words, and where it goes."""

    before: str
    label: str
    target: str


@dataclass(frozen=True, kw_only=True)
class Extract:
    """The blocks and the metadata that a reader got from a document. What is unknown stays empty."""

    blocks: list[ExtractedBlock]
    main_text: str | None = None  # the work itself, where the document also has menus or comments
    title: str = ""
    tagged_title: str = ""  # as a page's tags word it, which may mark a retraction that its headline lacks
    authors: tuple[str, ...] = ()
    published: str = ""
    status: str = ""  # see `head.statuses`
    site: str = ""
    links: tuple[str, ...] = ()
    canonical: str = ""  # the address that the document gives as its own
    identifiers: tuple[str, ...] = ()  # keys of its DOI and its arXiv id
    manual: str = ""  # the identity key of the manual that it is a page of
    abstract_only: bool = False
    unread: tuple[str, ...] = ()  # each part that was not read, with the reason, as a sentence
    raw: RawDocument | None = None  # set by `reader`
    hyperlinks: tuple[Hyperlink, ...] = ()  # filled only by `hyperlinks.extract`
    forwards_to: str = ""  # an address to read instead of this document


def name_parts(reason: str, parts: Sequence[object]) -> tuple[str, ...]:
    """Return an entry for `Extract.unread` that lists some parts after a reason, or none for no parts."""
    if not parts:
        return ()
    more = f" and {len(parts) - _MOST_NAMED} more" if len(parts) > _MOST_NAMED else ""
    return (f"{reason}: {', '.join(str(part)[:100] for part in parts[:_MOST_NAMED])}{more}.",)


def check_length(text: str, address: str) -> None:
    """Refuse a text that is too long to store and search."""
    if len(text) > MAX_CHARACTERS:
        raise Unreachable(
            f"{address} has more than {MAX_CHARACTERS:,} characters of text. Give a part of it."
        )
