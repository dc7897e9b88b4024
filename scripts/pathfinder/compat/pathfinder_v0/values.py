"""Reading single values in files that followed their templates only roughly."""

import re
import unicodedata
from datetime import datetime

from pathfinder.core import addresses, dates
from pathfinder.core.strings import one_line, printable
from pathfinder.store import Json

_WITHOUT_SCHEME = re.compile(r"(?:[a-z0-9-]+\.)+[a-z]{2,}/\S+", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"[\s(\[_*-]*(없음|없다|none|n/?a|null|nil|)[\s)\]_*.]*", re.IGNORECASE)
_TYPES = {
    "paper": "paper|academic|preprint|journal|논문",
    "official_doc": "official|공식",
    "blog": "blog|블로그",
    "review": "review|리뷰",
}


def as_mapping(value: object) -> Json:
    """Return the value if it is a JSON object, and an empty one otherwise."""
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[object]:
    """Return the value as a list.

    An object of objects gives its values, with their keys as ids. A single value gives a list of one.
    """
    if isinstance(value, list):
        return value
    if isinstance(value, dict) and all(isinstance(item, dict) for item in value.values()):
        return [{"id": key} | item for key, item in value.items()]
    return [] if value in (None, "") else [value]


def without_colour(text: str) -> str:
    """Remove terminal colour codes."""
    return re.sub(r"\x1b\[[0-9;]*m", "", text)


def as_text(value: object) -> str:
    """Return a string or a number as clean text, and anything else as the empty string."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return ""
    return unicodedata.normalize("NFC", printable(without_colour(str(value)))).strip()


def first_text(entry: Json, *keys: str) -> str:
    """Return, on one line, the value of the first of these keys that has any text."""
    for key in keys:
        if text := one_line(as_text(entry.get(key))).strip():
            return text
    return ""


def as_count(value: object) -> int | None:
    """Read a whole number, written as 7, 7.0 or "7". Return None for anything else."""
    match = re.fullmatch(r"([0-9]{1,8})(\.0*)?", as_text(value))
    return int(match[1]) if match else None


def number_in(name: str) -> int | None:
    """Return the number in an id: the 7 of `claim_7`, `hyp_007` or `H7`."""
    match = re.search(r"[0-9]+", name)
    return as_count(match[0]) if match else None


def is_placeholder(text: str) -> bool:
    """Tell whether the text, such as "(none)", only says that there is nothing to list."""
    return len(text) < 40 and bool(_PLACEHOLDER.fullmatch(text))


def distinct_addresses(text: str) -> list[str]:
    """List the web addresses in the text, each once."""
    return list(dict.fromkeys(addresses.find_all(text)))


def as_source(text: str) -> str:
    """Return the address in the text, or the text itself if it has none.

    A bare domain is not made an address, since its front page is not what was read.
    """
    if cited := addresses.find_all(text):
        return cited[0]
    text = text.strip(" <>`")
    return f"https://{text}" if _WITHOUT_SCHEME.fullmatch(text) else text


def as_source_type(text: str) -> str:
    """Return the source type that the text mentions first, or "other"."""
    positions = {}
    for kind, pattern in _TYPES.items():
        if match := re.search(pattern, text.lower()):
            positions[match.start()] = kind
    return positions[min(positions)] if positions else "other"


def as_authority(text: str) -> float | None:
    """Read a rating such as "0.8", "80%" or "4/5" as a number from 0 to 1, or return None."""
    match = re.match(r"[\s~≈]*([0-9]{0,3}[.,]?[0-9]{1,9})\s*(%|/\s*(?:100|10|5|1)\b)?", text)
    if not match:
        return None
    scale = 1
    if match[2] == "%":
        scale = 100
    elif match[2]:
        scale = int(match[2].removeprefix("/"))
    value = round(float(match[1].replace(",", ".")) / scale, 4)
    return value if value <= 1 else None


def as_datetime(value: object) -> datetime | None:
    """Read a plausible date and time. One with no zone is local, as the older tools wrote it."""
    text = as_text(value)
    parsed = dates.parse(text)
    if parsed is None or not 1971 <= parsed.year <= 9000:
        return None
    has_zone = re.search(r"(Z|UTC|GMT|:\d\d(\.\d+)?\s*[+-]\d\d(:?\d\d)?)$", text)
    return parsed if has_zone else parsed.replace(tzinfo=None).astimezone()
