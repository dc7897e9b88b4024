"""Find the comments of a source file: in its syntax tree, or by its type's comment marks if it has none."""

from __future__ import annotations

from collections.abc import Sequence

from pathfinder.filetree.source_text import MAX_SOURCE_BYTES
from pathfinder.languages.api import SpanKind, comment_and_string_spans
from pathfinder.languages.file_types import file_type

_DEFAULT_MARKS = ("#", "//", "/*", "<!--")
_BLOCK_ENDS = {"/*": "*/", "<!--": "-->"}


def comment_marks(path: str) -> tuple[str, ...]:
    """Return what opens a comment in a file of this type."""
    known_type = file_type(path)
    return known_type.comment_marks if known_type else _DEFAULT_MARKS


def strip_by_syntax(path: str, text: str) -> list[str] | None:
    """Return the file's lines without their comments, or None if the file is not parsed."""
    spans = comment_and_string_spans(path, text) if len(text) <= MAX_SOURCE_BYTES else None
    if spans is None:
        return None
    pieces = []
    position = 0
    for span in spans:
        if span.kind is SpanKind.COMMENT:
            pieces.append(text[position : span.start])
            pieces.append("\n" * text.count("\n", span.start, span.end))
            position = span.end
    pieces.append(text[position:])
    return "".join(pieces).split("\n")


def marked_lines(lines: Sequence[str], marks: tuple[str, ...]) -> set[int]:
    """Return the numbers of the lines that hold only a comment, judged by how each line or block opens."""
    numbers = set()
    block_end = None
    for number, line in enumerate(map(str.strip, lines), 1):
        if block_end is None:
            mark = next((mark for mark in marks if line.startswith(mark)), None)
            if mark is None or line.startswith("#["):  # In PHP, that opens an attribute.
                continue
            block_end = _BLOCK_ENDS.get(mark)
        code_after = ""
        if block_end and block_end in line:
            code_after = line.partition(block_end)[2]
            block_end = None
        if not code_after:
            numbers.add(number)
    return numbers
