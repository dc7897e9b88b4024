"""Title, authors and date, from what a document says about itself."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date

from pathfinder.documents.blocks import ExtractedBlock, strip_invisible

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_YEAR = r"(?P<year>1[5-9]\d\d|2[01]\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
# 01/02/2024 is left out: it means two different days.
_DATES = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"(?<!\d){_YEAR}[-/.년年] ?(?P<month>\d\d?)[-/.월月] ?(?P<day>\d\d?)",
        rf"\A(?:D:)?{_YEAR}(?P<month>[01]\d)(?P<day>[0-3]\d)",
        rf"\b{_DAY}\.?[ -]{_MONTH},?[ -]{_YEAR}",
        rf"\b{_MONTH} {_DAY},? {_YEAR}",
        rf"\b{_YEAR} {_MONTH}(?: {_DAY})?",
        rf"\b{_MONTH},? {_YEAR}",
        rf"\A{_YEAR}(?:[-/](?P<month>\d\d?))?\Z",
    )
]
_MOST_AUTHORS = 30


def iso_date(text: str) -> str:
    """A date as YYYY-MM-DD, or YYYY-MM or YYYY when no more is given; "" when there is none."""
    for pattern in _DATES:
        if found := pattern.search(text.strip()[:100]):
            month, day = found["month"], found.groupdict().get("day")
            number = _MONTHS.index(month.lower()) + 1 if month and month.isalpha() else int(month or 1)
            try:
                whole = date(int(found["year"]), number, int(day or 1)).isoformat()
            except ValueError:
                return ""
            return whole if day else whole[:7] if month else whole[:4]
    return ""


def date_in_address(address: str) -> str:
    """The date in an address like /2024/03/05/headline, or ""."""
    found = re.search(r"\Ahttps?://.*/(\d{4}/\d\d/\d\d)/\w", address)
    return iso_date(found[1]) if found else ""


def date_in_footer(text: str) -> str:
    """The date of a closing "last modified" line, which is all that many manuals give; or ""."""
    found = re.search(r"last (?:modified|updated|edited)(?: on)?:?\s+(.{8,30})", text[-600:], re.I)
    return iso_date(found[1]) if found else ""


def clean_label(text: str) -> str:
    """A name or a title on one line, of bounded length."""
    return unicodedata.normalize("NFC", " ".join(strip_invisible(text).split()))[:300]


def clean_authors(names: Iterable[str]) -> tuple[str, ...]:
    """Authors without "By", repeats, or the links and handles that sites give in their place."""
    cleaned = (re.sub(r"\A(?:written )?by:? ", "", clean_label(name), flags=re.I) for name in names)
    kept = (
        name for name in cleaned if re.search(r"[^\W\d]", name) and not re.match(r"@|https?:|www\.", name)
    )
    return tuple(dict.fromkeys(kept))[:_MOST_AUTHORS]


def split_byline(text: str) -> list[str]:
    """The names in one line of them. "Doe, Jane" is one name; "Jane Doe, Kim Lee" is two."""
    names = []
    for piece in re.split(r";|,? and | & ", text):
        parts = [part.strip() for part in piece.split(",")]
        names += parts if all(" " in part for part in parts) else [piece]
    return names


def first_heading(blocks: Iterable[ExtractedBlock]) -> str:
    """Return the text of the first heading without its markup, or "" if there is none."""
    for block in blocks:
        if block.kind == "heading":
            return clean_label(block.text.strip("#=-~*^ \n"))
    return ""
