"""Find the blocks of a source file: in its syntax tree, or by indentation if it has none."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from pathfinder.filetree.source_text import MAX_SOURCE_BYTES
from pathfinder.languages.api import language_of

if TYPE_CHECKING:
    from tree_sitter import Node


class BlockKind(Enum):
    """How often the lines of a block run: only in some cases, any number of times, or once."""

    CONDITION = auto()
    LOOP = auto()
    PLAIN = auto()


class Block(NamedTuple):
    """The line that opens a block, and the last line inside it."""

    kind: BlockKind
    start: int
    end: int


# Grammars name these nodes after their keyword, as in `if_statement` and `catch_clause`.
_KEYWORDS = {
    BlockKind.CONDITION: "if elif elsif else unless case when switch match guard catch except rescue",
    BlockKind.LOOP: "for foreach while until loop",
    BlockKind.PLAIN: "try with using begin finally",
}
_KINDS = {word: kind for kind, words in _KEYWORDS.items() for word in words.split()}


def find_blocks(path: str, text: str) -> list[Block]:
    """List the conditions, loops and other statements that hold further lines."""
    language = language_of(path)
    if language is None or len(text) > MAX_SOURCE_BYTES:
        return list(_indented_blocks(text.split("\n")))
    return list(_syntax_blocks(language.syntax_tree(path, text).root))


def indent_of(line: str) -> int:
    """Return the column of a line's first character."""
    expanded = line.expandtabs(4)
    return len(expanded) - len(expanded.lstrip())


def _syntax_blocks(root: Node) -> Iterator[Block]:
    pending = [root]
    while pending:
        node = pending.pop()
        start, end = node.start_point[0] + 1, node.end_point[0] + 1
        if start == end:
            continue
        kind = _KINDS.get(node.type.removeprefix("enhanced_").partition("_")[0])
        # A body, such as C's `switch_body`, may open on a line of its own below the keyword.
        if kind and not node.type.endswith(("_modifier", "_body")) and (node.text or b"")[:1] != b"{":
            yield Block(kind, start, end)
        for child in node.children:
            if child.type == "else" and not child.is_named:  # Several grammars give `else` no node.
                yield Block(BlockKind.CONDITION, child.start_point[0] + 1, end)
            pending.append(child)


def _indented_blocks(lines: Sequence[str]) -> Iterator[Block]:
    open_lines: list[int] = []
    last = 0
    for number, line in enumerate([*lines, "."], 1):
        if not line.strip():
            continue
        while open_lines and indent_of(lines[open_lines[-1] - 1]) >= indent_of(line):
            start = open_lines.pop()
            if start < last:
                keyword = re.split(r"[\s(]", lines[start - 1].strip(" \t}"))[0]
                yield Block(_KINDS.get(keyword, BlockKind.PLAIN), start, last)
        open_lines.append(number)
        last = number
