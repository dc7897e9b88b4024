"""Cutting reStructuredText's lines into the pieces that indentation and blank lines make."""

import re
from typing import NamedTuple

BULLET = re.compile(r"(?:[-*+•]|(?P<number>\(?(?:\d{1,3}|#|[a-z])[.)]))(?: +|\Z)")
FIELD = re.compile(r":([^:`\s][^:`]*):(?: +|\Z)")
_SIMPLE_BORDER = re.compile(r"=+(?: +=+)+")


class Lines(NamedTuple):
    """Consecutive lines without their common indentation. `first` is the number of the first."""

    texts: list[str]
    first: int

    def part(self, start: int, end: int | None = None) -> "Lines":
        """Return the lines from index `start` up to `end`."""
        return Lines(self.texts[start:end], self.first + start)


def indented_end(texts: list[str], start: int) -> int:
    """Return the index of the first line from `start` on that begins at the margin."""
    while start < len(texts) and texts[start][:1] in ("", " "):
        start += 1
    return start


def paragraph_end(texts: list[str], start: int) -> int:
    """Return the index of the first blank line from `start` on."""
    try:
        return texts.index("", start)
    except ValueError:
        return len(texts)


def table_end(texts: list[str], start: int) -> int | None:
    """Return the index after the drawn table that begins at `start`, or None if none does."""
    if texts[start].startswith("+-") and texts[start].endswith("-+"):
        return paragraph_end(texts, start)
    if not _SIMPLE_BORDER.fullmatch(texts[start]):
        return None
    borders = 1
    for index in range(start + 1, len(texts)):
        if _SIMPLE_BORDER.fullmatch(texts[index]):
            borders += 1
            if borders == 3 or not any(texts[index + 1 : index + 2]):
                return index + 1
    return None


def dedent(texts: list[str]) -> list[str]:
    """Remove the indentation that all the lines share."""
    margin = min((len(text) - len(text.lstrip()) for text in texts if text), default=0)
    return [text[margin:] for text in texts]


def hanging(lines: Lines, start: int, marker_length: int) -> Lines:
    """Return what follows a marker, such as a bullet, with the indented lines that belong to it."""
    rest = lines.texts[start + 1 : indented_end(lines.texts, start + 1)]
    margin = " " * marker_length
    if all(text.startswith(margin) for text in rest if text):
        rest = [text[marker_length:] for text in rest]
    else:
        rest = dedent(rest)
    return Lines([lines.texts[start][marker_length:], *rest], lines.first + start)


def list_items(lines: Lines) -> list[Lines]:
    """Return the content of each item of a bulleted list."""
    bullets = ((index, BULLET.match(text)) for index, text in enumerate(lines.texts))
    return [hanging(lines, index, bullet.end()) for index, bullet in bullets if bullet]


def split_options(body: Lines) -> tuple[dict[str, str], Lines]:
    """Split the lines under a directive into its options and its content."""
    if not body.texts or not FIELD.match(body.texts[0]):
        return {}, body
    end = paragraph_end(body.texts, 0)
    options = {}
    for index, text in enumerate(body.texts[:end]):
        if field := FIELD.match(text):
            options[field[1]] = " ".join(hanging(body.part(0, end), index, field.end()).texts).strip()
    return options, body.part(end)
