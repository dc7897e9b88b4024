"""The ways in which a snippet made only of real lines can still show code that the file doesn't have."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from pathfinder.verify.code.nesting import Block, BlockKind, indent_of
from pathfinder.verify.code.source import SourceFile

_CLOSER = re.compile(r"(?:[)\]}]|end\b|fi\b|done\b)[\s)\]};,]*")
_CLAUSE = re.compile(r"\}?\s*(?:else|elif|elsif|case|when|default|catch|except|rescue|finally|ensure)\b")
_INDENTATION_IS_SYNTAX = (".py", ".pyi", ".yml", ".yaml")


class ShownLine(NamedTuple):
    """A line of a snippet, with its indentation there and the number of the source line that it matches."""

    text: str
    indent: int
    number: int


def find_distortion(shown: Sequence[ShownLine], file: SourceFile, *, as_code: bool) -> str | None:
    """Explain how the lines that a snippet shows misrepresent the file, or return None if they don't.

    Unless the snippet is offered `as_code`, it may be text out of a comment or a string.
    """
    if as_code and (reason := _text_shown_as_code(shown, file)):
        return reason
    code = [line for line in shown if line.number not in file.skippable_lines]
    if len(code) < 2:
        return None
    return _joined_functions(code, file) or _hidden_block(code, file) or _changed_nesting(code, file)


def _text_shown_as_code(shown: Sequence[ShownLine], file: SourceFile) -> str | None:
    numbers = {line.number for line in shown}
    for line in shown:
        passage = file.enclosing_text(line.number)
        if passage is None or passage.start in numbers or line.text.startswith(("*", "#", "//")):
            continue
        if passage.is_documentation:
            name = "a comment or docstring"
        elif passage.start < min(numbers) and max(numbers) < passage.end:
            name = "a string"
        else:
            continue
        return f"line {line.number} is text in {name}; show line {passage.start} too, or use ```text"
    return None


def _joined_functions(shown: Sequence[ShownLine], file: SourceFile) -> str | None:
    for above, line in pairwise(shown):
        before, after = file.function_at(above.number), file.function_at(line.number)
        if not before or not after or before.end >= line.number or _CLOSER.fullmatch(line.text):
            continue
        head = file.head_of(after)
        if above.number < head < line.number:
            return f"its `...` joins {before.name} to {after.name}; show line {head} too"
    return None


def _hidden_block(shown: Sequence[ShownLine], file: SourceFile) -> str | None:
    """Find a condition that a gap hides. A loop may be hidden if the indentation still shows it."""
    numbers = {line.number for line in shown}
    for above, line in pairwise(shown):
        if _CLOSER.fullmatch(line.text) or _CLAUSE.match(line.text):
            continue
        is_deeper = line.indent - above.indent >= _indent(line, file) - _indent(above, file)
        for block in file.blocks:
            if block.start in numbers or not above.number < block.start < line.number <= block.end:
                continue
            if block.kind is BlockKind.CONDITION or (block.kind is BlockKind.LOOP and not is_deeper):
                return f"its `...` hides line {block.start}, on which line {line.number} depends; show it too"
    return None


def _changed_nesting(shown: Sequence[ShownLine], file: SourceFile) -> str | None:
    definitions = [Block(BlockKind.PLAIN, file.head_of(symbol), symbol.end) for symbol in file.symbols]
    ends: dict[int, int] = {}
    for block in [*file.blocks, *definitions]:
        ends[block.start] = max(block.end, ends.get(block.start, 0))
    for index, head in enumerate(shown):
        if head.number in ends and (reason := _misplaced_under(head, ends[head.number], shown[index:], file)):
            return reason
    return None


def _misplaced_under(head: ShownLine, end: int, shown: Sequence[ShownLine], file: SourceFile) -> str | None:
    """Find a line that the snippet moves into, or out of, the block from `head` to the line `end`."""
    # A selection that starts at the first word loses the indentation of its first line only.
    is_copied = any(line.number <= end for line in shown[1:]) and all(
        line.indent == _indent(line, file) for line in shown[1:]
    )
    for line in shown[1:]:
        if line.text == "{":
            continue
        if _CLOSER.fullmatch(line.text) and line.indent <= head.indent:
            return None
        is_indented = _indent(line, file) > _indent(head, file)
        if line.indent <= head.indent:
            if is_indented and line.number <= end and file.path.endswith(_INDENTATION_IS_SYNTAX):
                return f"line {line.number} belongs under line {head.number}; keep its indentation"
            return None
        if line.number > end and not is_indented and not is_copied:
            return f"line {line.number} is not under line {head.number}; keep its indentation"
    return None


def _indent(line: ShownLine, file: SourceFile) -> int:
    return indent_of(file.lines[line.number - 1])
