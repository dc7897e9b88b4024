"""Times as they are stored (UTC, to the second), and as people type them."""

import re
from datetime import UTC, datetime

_SPELLED = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d %b %y")
_YEAR_FIRST = r"(\d{4})\s*[-/.년]\s*(\d{1,2})\s*[-/.월]\s*(\d{1,2})[.일]?(.*)"
_YEAR_LAST = r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})(.*)"


def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def now() -> str:
    return stamp(datetime.now(UTC))


def parse(text: str) -> datetime | None:
    """The moment that `text` spells, in UTC unless it names a zone.

    None when it is no date, or could be two (01/02/2026).
    """
    text = re.sub(r"\s*(UTC|GMT)$", "Z", text.strip())
    if match := re.fullmatch(_YEAR_FIRST, text):
        text = _iso(*match.groups())
    elif match := re.fullmatch(_YEAR_LAST, text):
        month, day = sorted(match.group(1, 2), key=int)
        if int(month) != int(day) <= 12:
            return None
        text = _iso(match[3], month, day, match[4])
    try:
        moment = datetime.fromisoformat(text)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return _spelled(text)


def _iso(year: str, month: str, day: str, rest: str) -> str:
    time = re.sub(r"^(\d):", r"0\1:", rest.strip(" Tt,"))
    return f"{year}-{int(month):02}-{int(day):02}" + (f"T{time}" if time else "")


def _spelled(text: str) -> datetime | None:
    words = " ".join(re.sub(r"[,.-]|(?<=\d)(st|nd|rd|th)\b", " ", text).split())
    for form in _SPELLED:
        try:
            return datetime.strptime(words, form).replace(tzinfo=UTC)
        except ValueError:
            continue
    return None
