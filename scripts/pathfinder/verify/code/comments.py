"""Find the comments of a source file: in its syntax tree, or by its type's comment marks if it has none."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pathfinder.filetree.source_text import MAX_SOURCE_BYTES
from pathfinder.languages.api import SpanKind, SyntaxSpan, comment_and_string_spans
from pathfinder.languages.file_types import file_type

_DEFAULT_MARKS = ("#", "//", "/*", "<!--")
_BLOCK_ENDS = {"/*": "*/", "<!--": "-->"}
_TRIPLE_QUOTE = re.compile(r"[rRuU]?(?:\"{3}|'{3})")


class TextPassage(NamedTuple):
    """The first and last line of a comment, a docstring or another string."""

    start: int
    end: int
    is_documentation: bool


def comment_marks(path: str) -> tuple[str, ...]:
    """Return what opens a comment in a file of this type."""
    known_type = file_type(path)
    return known_type.comment_marks if known_type else _DEFAULT_MARKS


def find_spans(path: str, text: str) -> list[SyntaxSpan] | None:
    """Return the file's comments and strings, or None if the file is not parsed."""
    return comment_and_string_spans(path, text) if len(text) <= MAX_SOURCE_BYTES else None


def text_passages(path: str, text: str, spans: Sequence[SyntaxSpan]) -> Iterator[TextPassage]:
    """Yield the docstrings, and the comments and strings that take several lines."""
    line, position, last_code = 1, 0, ""
    for span in spans:
        line += text.count("\n", position, span.start)
        last_code = text[position : span.start].rstrip()[-1:] or last_code
        end = line + text.count("\n", span.start, span.end - 1)
        is_comment = span.kind is SpanKind.COMMENT
        opens_line = not text[text.rfind("\n", 0, span.start) + 1 : span.start].strip()
        opens_body = path.endswith((".py", ".pyi")) and opens_line and last_code in ("", ":")
        is_docstring = opens_body and bool(_TRIPLE_QUOTE.match(text, span.start))
        if is_docstring or end > line:
            yield TextPassage(line, end, is_comment or is_docstring)
        if not is_comment:
            last_code = '"'
        line += text.count("\n", span.start, span.end)
        position = span.end


def strip_by_syntax(text: str, spans: Sequence[SyntaxSpan]) -> list[str]:
    """Return the file's lines without their comments."""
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
