"""Finding the words that introduce a list, without which an item may seem to say the opposite."""

import re
from collections.abc import Sequence

from pathfinder.documents.passages import Passage
from pathfinder.text import sentences

_BULLET = re.compile(r"\s*(?:[-*+•]|(?:\d{1,3}|#)[.)]|\(?[a-z]\))\s")
_MAX_LENGTH = 240


def lead_in(passage: Passage, before: Sequence[Passage]) -> str:
    """Return what introduces a passage that starts with a list item, or "" for any other passage.

    That is the item that it is nested in, or else the last sentence above the list, under the same heading.
    """
    if not _BULLET.match(passage.text):
        return ""
    depth = _indent(passage.text)
    for earlier in reversed(before):
        if earlier.heading != passage.heading:
            break
        for paragraph in reversed(_paragraphs_and_items(earlier.text)):
            is_item = _BULLET.match(paragraph)
            if _indent(paragraph) < depth or (_indent(paragraph) == depth and not is_item):
                return _last_sentence(paragraph)
    return ""


def _paragraphs_and_items(text: str) -> list[str]:
    pieces = [""]
    for line in text.split("\n"):
        if not line.strip() or _BULLET.match(line):
            pieces.append("")
        pieces[-1] += f"{line} " if line.strip() else ""
    return list(filter(None, pieces))


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())


def _last_sentence(paragraph: str) -> str:
    text = " ".join(paragraph.split())
    sentence = (sentences.split(text) or [text])[-1]
    return sentence if len(sentence) <= _MAX_LENGTH else f"…{sentence[-_MAX_LENGTH:]}"
