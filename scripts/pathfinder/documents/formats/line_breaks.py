"""Keeping rendered text on the lines of its source file, so that line numbers hold."""

import re
from collections.abc import Iterable

from pathfinder.documents.blocks import ExtractedBlock

# Stands for a line break that went with some markup, such as a link whose address is on the next line.
LOST_BREAK = "\x11"
_LOST = re.compile(rf" ?({LOST_BREAK}+)(?:(?<=[ \n]{LOST_BREAK})|([^\s{LOST_BREAK}]*) ?)")
_FIRST_WORD = re.compile(r"[^\W\d]\w*|\d\w*(?!\. )")


def keep_breaks(source: str, rendered: str) -> str:
    """Return rendered text, followed by a mark for each line break of its source that it lacks."""
    return rendered + LOST_BREAK * (source.count("\n") - rendered.count("\n"))


def restore_breaks(text: str) -> str:
    """Turn each mark into a line break, at the first space where it splits no word."""
    if LOST_BREAK not in text:
        return text
    return _LOST.sub(lambda match: (match[2] or "") + "\n" * len(match[1]), text)


def locate(blocks: Iterable[ExtractedBlock], source: str, first_line: int) -> list[ExtractedBlock]:
    """Give each block the line of the source on which its first word next stands."""
    located = []
    position = 0
    line = first_line
    for block in blocks:
        word = _FIRST_WORD.search(block.text)
        found = source.find(word[0], position) if word else -1
        if found >= 0:
            line += source.count("\n", position, found)
            position = found + 1
        located.append(block._replace(line=line))
    return located
