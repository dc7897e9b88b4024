"""Making untrusted text fit a line, a name, a terminal or a Markdown table."""

import re
from functools import lru_cache

_CONTROLS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
# `_` and `&` are markup only in some places; leaving the others alone keeps identifiers readable.
_MARKUP = r"[\\`*\[\]<|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^[#>+=-]"


def printable(text: str) -> str:
    """Remove the characters that a terminal would obey. Line breaks and tabs stay."""
    return re.sub(_CONTROLS, "", text)


def one_line(text: str) -> str:
    """Put `text` on one printable line, with single spaces between its words."""
    line = " ".join(text.split())
    return line if line.isprintable() else " ".join(printable(line).split())


def clip(text: str, limit: int) -> str:
    """Cut `text` to at most `limit` characters, ending with an ellipsis if anything was cut."""
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def counted(count: int, noun: str) -> str:
    """Write a count with its noun, such as "1 file" or "1,200 files"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@lru_cache(maxsize=2048)  # a summary is written again, mostly unchanged, at every save
def markdown_text(text: str) -> str:
    """Escape `text` as one line that Markdown shows as written, in a paragraph, a list or a table cell."""
    return re.sub(_MARKUP, r"\\\g<0>", one_line(text)).replace("\\<", "&lt;")


def slug(text: str, words: int = 3, separator: str = "_", max_bytes: int = 60) -> str:
    """Make part of a file name from the first words of `text`, in lower case and in any script.

    The result is empty when there is no letter or digit.
    """
    import unicodedata

    kept = ""
    for character in unicodedata.normalize("NFKC", text).lower():
        is_word_character = unicodedata.category(character)[0] in "LMN"
        if is_word_character or character.isspace():
            kept += character
    joined = unicodedata.normalize("NFC", separator.join(kept.split()[:words]))
    return joined.encode()[:max_bytes].decode(errors="ignore").rstrip(separator)


def is_korean(text: str) -> bool:
    """Return whether `text` is Korean.

    Korean prose is full of Latin terms, so a fifth of the words is enough.
    """
    words = text.split()
    korean_words = [word for word in words if re.search("[가-힣]", word)]
    return bool(korean_words) and 5 * len(korean_words) >= len(words)
