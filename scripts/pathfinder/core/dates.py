"""Reading dates as people and documents write them."""

import re
from datetime import UTC, date, datetime

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_YEAR = r"(?P<year>1[5-9]\d\d|2[01]\d\d)"
_MONTH_NAME = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_GAP = r"[\s,.-]+"
# Tried in order, so that a form with a day comes before the same form without one.
_FORMS = (
    rf"(?<!\d){_YEAR}\s*[-/.년年]\s*(?P<month>\d\d?)\s*[-/.월月]\s*(?P<day>\d\d?)[.일日]?",  # 2024-03-05
    rf"\A(?:D:)?{_YEAR}(?P<month>[01]\d)(?P<day>[0-3]\d)",  # D:20240305, in a PDF
    rf"\b{_DAY}{_GAP}{_MONTH_NAME}{_GAP}{_YEAR}",  # 5 March 2024
    rf"\b{_MONTH_NAME}{_GAP}{_DAY}{_GAP}{_YEAR}",  # March 5th, 2024
    rf"\b{_YEAR} {_MONTH_NAME}\.?(?: {_DAY})?",  # 2024 Mar 5
    rf"\b{_MONTH_NAME}\.?,? {_YEAR}",  # March 2024
    rf"\A{_YEAR}(?:[-/](?P<month>\d\d?))?\Z",  # 2024-03, or 2024
    rf"\A{_DAY}{_GAP}{_MONTH_NAME}{_GAP}(?P<year>\d\d)\Z",  # 5-Mar-24, from a spreadsheet
    rf"\A(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.]{_YEAR}",  # 25/03/2024 or 03/25/2024
)
_SEARCHED_LENGTH = 100


def find_date(text: str) -> str:
    """Return the date near the start of `text` as YYYY-MM-DD, or as YYYY-MM or YYYY if no more is given.

    The result is empty when there is no date, or when it could mean two days, as 01/02/2026 does.
    """
    match = _search(text.strip()[:_SEARCHED_LENGTH])
    return _iso_date(match) if match else ""


def parse(text: str) -> datetime | None:
    """Return the moment that the whole of `text` spells: a day, and perhaps a time and a zone.

    A time without a zone is taken as UTC. The result is None when `text` is not exactly one clear day.
    """
    text = re.sub(r"\s*(UTC|GMT)$", "Z", text.strip())
    if moment := _from_iso(text):
        return moment
    match = _search(text)
    if match is None or match.start() > 0:
        return None
    day = _iso_date(match)
    if len(day) < len("YYYY-MM-DD"):
        return None
    time = re.sub(r"^(\d):", r"0\1:", text[match.end() :].strip(" Tt,."))
    return _from_iso(f"{day}T{time}" if time else day)


def _from_iso(text: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def _search(text: str) -> re.Match[str] | None:
    for form in _FORMS:
        if match := re.search(form, text, re.IGNORECASE):
            return match
    return None


def _iso_date(match: re.Match[str]) -> str:
    """Write a match of one of the forms in ISO 8601. An impossible or ambiguous date gives ""."""
    parts = match.groupdict()
    year, month, day = parts["year"], parts.get("month"), parts.get("day")
    if "first" in parts:
        month, day = sorted((parts["first"], parts["second"]), key=int)
        if int(day) <= 12 and int(day) != int(month):
            return ""
    if len(year) == 2:
        year = str(datetime.strptime(year, "%y").year)
    if month and month.isalpha():
        month = str(_MONTHS.index(month.casefold()) + 1)
    try:
        whole = date(int(year), int(month or 1), int(day or 1)).isoformat()
    except ValueError:
        return ""
    if day:
        return whole
    return whole[:7] if month else whole[:4]
