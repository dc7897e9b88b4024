"""Making untrusted text fit a line, a name, a terminal or a Markdown table."""

import re
from functools import lru_cache

from pathfinder.core import addresses

_CONTROLS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
# `_` and `&` are markup only in some places; leaving the others alone keeps identifiers readable.
_MARKUP = r"[\\`*\[\]<|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^[#>+=-]"


def printable(text: str) -> str:
    """`text` without the characters that a terminal would obey. Line breaks and tabs stay."""
    return re.sub(_CONTROLS, "", text)


def one_line(text: str) -> str:
    line = " ".join(text.split())
    return line if line.isprintable() else " ".join(printable(line).split())


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@lru_cache(maxsize=2048)  # a summary is written again, mostly unchanged, at every save
def markdown_text(text: str) -> str:
    """One line that Markdown shows as written, in a paragraph, a list or a table cell."""
    return re.sub(_MARKUP, r"\\\g<0>", one_line(text)).replace("\\<", "&lt;")


def slug(text: str, words: int = 3, separator: str = "_", max_bytes: int = 60) -> str:
    """The first words in lower case, in any script; empty when there is no letter or digit."""
    import unicodedata

    kept = "".join(
        char if unicodedata.category(char)[0] in "LMN" else " " if char.isspace() else ""
        for char in unicodedata.normalize("NFKC", text).lower()
    )
    joined = unicodedata.normalize("NFC", separator.join(kept.split()[:words]))
    return joined.encode()[:max_bytes].decode(errors="ignore").rstrip(separator)


def web_addresses(text: str) -> list[str]:
    """The http(s) addresses in prose, without the punctuation that follows them."""
    return addresses.find_all(text)


def is_korean(text: str) -> bool:
    """Korean prose is full of Latin terms, so a fifth of the words is enough."""
    words = text.split()
    return 5 * sum(bool(re.search("[가-힣]", word)) for word in words) >= max(len(words), 1)
