"""Making out single values in files that followed their templates only roughly."""

import re
import unicodedata
from datetime import datetime

from pathfinder.core import clock
from pathfinder.core.strings import one_line, printable
from pathfinder.store import Json

_ADDRESS = re.compile(r"https?://(?:[^\s<>()\"`|\[\]]|\([^\s<>()]*\))+", re.IGNORECASE)
_WITHOUT_SCHEME = re.compile(r"(?:[a-z0-9-]+\.)+[a-z]{2,}/\S+", re.IGNORECASE)
_NOTHING = re.compile(r"[\s(\[_*-]*(없음|없다|none|n/?a|null|nil|)[\s)\]_*.]*", re.IGNORECASE)
_TYPES = {
    "paper": "paper|academic|preprint|journal|논문",
    "official_doc": "official|공식",
    "blog": "blog|블로그",
    "review": "review|리뷰",
}


def fields(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[object]:
    """A list as it is; a mapping's values, with their keys as ids; anything else as a list of one."""
    if isinstance(value, list):
        return value
    if isinstance(value, dict) and all(isinstance(item, dict) for item in value.values()):
        return [{"id": key} | item for key, item in value.items()]
    return [] if value in (None, "") else [value]


def without_colour(words: str) -> str:
    return re.sub(r"\x1b\[[0-9;]*m", "", words)


def text(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return ""
    return unicodedata.normalize("NFC", printable(without_colour(str(value)))).strip()


def line(found: Json, *keys: str) -> str:
    """The first of these keys that has any text, on one line."""
    return next(filter(None, (one_line(text(found.get(key))).strip() for key in keys)), "")


def count(value: object) -> int | None:
    match = re.fullmatch(r"([0-9]{1,8})(\.0*)?", text(value))
    return int(match[1]) if match else None


def number(name: str) -> int | None:
    """The 7 of `claim_7`, `hyp_007` or `H7`."""
    match = re.search(r"[0-9]+", name)
    return count(match[0]) if match else None


def is_nothing(words: str) -> bool:
    """Whether the words only say that there is nothing to list."""
    return len(words) < 40 and bool(_NOTHING.fullmatch(words))


def addresses(words: str) -> list[str]:
    found = (address.rstrip(".,;*") for address in _ADDRESS.findall(words))
    return list(dict.fromkeys(found))


def source(words: str) -> str:
    """The address in the words. A bare domain stays bare: its front page is not what was read."""
    if found := addresses(words):
        return found[0]
    words = words.strip(" <>`")
    return f"https://{words}" if _WITHOUT_SCHEME.fullmatch(words) else words


def source_type(words: str) -> str:
    named = [(match.start(), kind) for kind in _TYPES if (match := re.search(_TYPES[kind], words.lower()))]
    return min(named)[1] if named else "other"


def authority(words: str) -> float | None:
    match = re.match(r"[\s~≈]*([0-9]{0,3}[.,]?[0-9]{1,9})\s*(%|/\s*(?:100|10|5|1)\b)?", words)
    if not match:
        return None
    scale = 100 if match[2] == "%" else int(match[2][1:]) if match[2] else 1
    value = round(float(match[1].replace(",", ".")) / scale, 4)
    return value if value <= 1 else None


def moment(value: object) -> datetime | None:
    """A time with no zone is local, which is how the older tools wrote it."""
    spelled = text(value)
    found = clock.parse(spelled)
    if found is None or not 1971 <= found.year <= 9000:
        return None
    zoned = re.search(r"(Z|UTC|GMT|:\d\d(\.\d+)?\s*[+-]\d\d(:?\d\d)?)$", spelled)
    return found if zoned else found.replace(tzinfo=None).astimezone()
