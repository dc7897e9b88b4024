"""Named fields, such as `Author: Ada Kim`, and what they say about a document."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from pathfinder.core.dates import find_date
from pathfinder.documents.formats import metadata
from pathfinder.documents.head import statuses

# A field's name in small letters without separators, and its values.
Fields = Mapping[str, list[str]]

_TITLE = ("title", "제목", "titel", "titre", "título")
_AUTHORS = (
    "author",
    "authors",
    "author(s)",
    "by",
    "byline",
    "writtenby",
    "저자",
    "작성자",
    "autor",
    "auteur",
)
_DATE = (
    *("published", "publicationdate", "datepublished", "publishdate", "pubdate", "publishedat"),
    *("publishedon", "date", "posted", "postedon", "issued", "created", "startdate", "revdate"),
    *("발행일", "작성일", "날짜", "datum", "fecha", "lastupdated", "updated"),
)
_STATUS = ("status", "상태")
_SUCCESSOR = ("supersededby", "replacedby", "obsoletedby")
KNOWN_NAMES = frozenset((*_TITLE, *_AUTHORS, *_DATE, *_STATUS, *_SUCCESSOR))

_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_CONTACT = re.compile(r"<[^<>]*>|\([^()]*\)|\S+@\S+")
_PLACEHOLDER = re.compile(r"\{\{.*\}\}|\$\{.*\}|<[^<>]*>|\[[^\[\]]*\]|tbd|todo|n/a|none|null|unknown|~", re.I)
_NUMERIC_DATE = re.compile(r"\d\d?[-/.]\d\d?[-/.](\d{4})\b")


@dataclass(frozen=True)
class Head:
    """What a document says about itself. What it does not say stays empty."""

    title: str = ""
    authors: tuple[str, ...] = ()
    published: str = ""
    status: str = ""

    def filled_from(self, other: "Head") -> "Head":
        """Return this head with its empty parts taken from another."""
        return Head(
            self.title or other.title,
            self.authors or other.authors,
            self.published or other.published,
            self.status or other.status,
        )


def field_name(text: str) -> str:
    """Spell a field's name so that `Superseded-By` and `superseded_by` are the same."""
    return re.sub(r"[\s_-]", "", text.lower())


def plain(text: str) -> str:
    """Return a line without the marks of links, code and emphasis."""
    text = _LINK.sub(r"\1", text)
    text = re.sub(r"(?<![\w*])(\*{1,3})(?=[^\s*])(.+?)(?<=[^\s*])\1(?![\w*])", r"\2", text)
    return metadata.clean_label(text.replace("`", ""))


def stated_date(text: str) -> str:
    """Return the date that a field gives. Of 03-04-2021, which may be two days, only the year is sure."""
    ambiguous = _NUMERIC_DATE.match(text.strip())
    return find_date(text) or (find_date(ambiguous[1]) if ambiguous else "")


def names_in(line: str) -> list[str]:
    """Split a line of authors into names, without their mail addresses and affiliations."""
    line = " ".join(_CONTACT.sub("", _LINK.sub(r"\1", line)).split()).replace(" ,", ",").strip(", *")
    if line.count(",") > 1 and ";" not in line:
        return [name for name in re.split(r",? and |,| & ", line) if name.strip()]
    return metadata.split_byline(line)


def interpret(fields: Fields) -> Head:
    """Read a document's title, authors, date and status out of its fields."""
    titles = _values(fields, _TITLE)
    authors = [name for line in _values(fields, _AUTHORS) for name in names_in(line)]
    dates = [stated_date(plain(value)) for value in _values(fields, _DATE)]
    return Head(
        title=plain(titles[0]) if titles else "",
        authors=metadata.clean_authors(authors),
        published=next(filter(None, dates), ""),
        status=_status(fields),
    )


def _values(fields: Fields, names: tuple[str, ...]) -> list[str]:
    values = [value.strip() for name in names for value in fields.get(name, [])]
    return [value for value in values if value and not _PLACEHOLDER.fullmatch(value)]


def _status(fields: Fields) -> str:
    stated = [statuses.from_field(plain(value)) for value in _values(fields, _STATUS)]
    status = next(filter(None, stated), "")
    successors = _values(fields, _SUCCESSOR)
    if successors and not statuses.is_retracted(status):
        return statuses.from_field(f"{statuses.SUPERSEDED} by {plain(', '.join(successors))}")
    for flag in ("retracted", "deprecated", "draft"):
        if not status and [value.lower() for value in fields.get(flag, [])] == ["true"]:
            status = flag.capitalize()
    return status
