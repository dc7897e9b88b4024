"""Finding the block and the sentence at an offset of a snapshot's text."""

import re
from bisect import bisect_right
from functools import lru_cache

from pathfinder.core.strings import one_line
from pathfinder.documents.blocks import TABLE_KINDS, Block, BlockKind, Span
from pathfinder.documents.formats import tables
from pathfinder.documents.snapshot import Snapshot
from pathfinder.text import sentences

_LONGEST_LIST = 200  # blocks


def block_index(snapshot: Snapshot, offset: int) -> int:
    """Return the index of the block that holds an offset. Between blocks, it is the earlier one."""
    return max(0, bisect_right(snapshot.blocks, offset, key=lambda block: block.start) - 1)


def block_at(snapshot: Snapshot, offset: int) -> Block:
    """Return the block that holds an offset. Between blocks, it is the earlier one."""
    return snapshot.blocks[block_index(snapshot, offset)]


def line_at(snapshot: Snapshot, offset: int) -> int | None:
    """Return the line of the original file that an offset is on, or None if the format has no lines."""
    block = block_at(snapshot, offset)
    if block.line is None:
        return None
    return block.line + snapshot.text.count("\n", block.start, offset)


def columns_at(snapshot: Snapshot, offset: int) -> tuple[str, ...]:
    """Return the header's cells for an offset in a table. Outside a table with a header there are none."""
    index = block_index(snapshot, offset)
    if snapshot.blocks[index].kind not in TABLE_KINDS:
        return ()
    first = index + 1 - snapshot.blocks[index].row
    if first > index:  # a snapshot that was stored without row numbers
        first = index
        while (
            first and snapshot.blocks[first].kind == "row" and snapshot.blocks[first - 1].kind in TABLE_KINDS
        ):
            first -= 1
    header: list[str] = []
    for block in snapshot.blocks[first : first + _LONGEST_LIST]:
        if block.kind != "head" or (header and block.row == 1):
            break
        header.append(snapshot.text[block.start : block.end].partition("\n")[0])
    return tables.column_names(header)


def introductions(snapshot: Snapshot, offset: int) -> list[str]:
    """Return the sentences that introduce a list item, outermost first: "These are not supported:"."""
    index = block_index(snapshot, offset)
    item = snapshot.blocks[index]
    found: list[str] = []
    if item.kind != "item":
        return found
    depth = item.level
    for block in reversed(snapshot.blocks[max(0, index - _LONGEST_LIST) : index]):
        if block.kind == "code" or (block.kind == "item" and block.level >= depth):
            continue
        last_character = snapshot.text[block.end - 1]
        if block.kind == "item" or (block.kind == "text" and last_character not in ".!?。"):
            start, end = sentences_in(snapshot, block)[-1]
            found.insert(0, one_line(snapshot.text[start:end]).lstrip("• "))
        if block.kind != "item":
            break
        depth = block.level
    return found[-2:]


def sentence_at(snapshot: Snapshot, offset: int) -> Span:
    """Return the span of the sentence that holds an offset. It may continue across a page break."""
    index = block_index(snapshot, offset)
    spans = sentences_in(snapshot, snapshot.blocks[index])
    position = max(0, bisect_right(spans, offset, key=lambda span: span[0]) - 1)
    start, end = spans[position]
    if position == 0 and _continues_sentence(snapshot, index):
        start, _ = sentences_in(snapshot, snapshot.blocks[index - 1])[-1]
    if position == len(spans) - 1 and _continues_sentence(snapshot, index + 1):
        _, end = sentences_in(snapshot, snapshot.blocks[index + 1])[0]
    return start, end


def whole_sentences(snapshot: Snapshot, span: Span) -> Span:
    """Widen a span to the start of its first sentence and the end of its last."""
    start, end = span
    sentence_start, _ = sentence_at(snapshot, start)
    _, sentence_end = sentence_at(snapshot, end - 1)
    return min(start, sentence_start), max(end, sentence_end)


def sentences_in(snapshot: Snapshot, block: Block) -> tuple[Span, ...]:
    """Return the spans of a block's sentences. A line of code counts as one, and so does a table row."""
    spans = _split(snapshot.text[block.start : block.end], block.kind)
    return tuple((block.start + start, block.start + end) for start, end in spans)


def _continues_sentence(snapshot: Snapshot, index: int) -> bool:
    """Tell whether a block of a paged document finishes a sentence that the block before it left open."""
    if not 0 < index < len(snapshot.blocks) or not snapshot.has_pages:
        return False
    above, below = snapshot.blocks[index - 1 : index + 1]
    if above.kind not in ("text", "item") or below.kind != "text":
        return False
    last_character = snapshot.text[above.end - 1]
    left_open = last_character.isalnum() or last_character in ",-"
    return left_open and snapshot.text[below.start].islower()


@lru_cache(maxsize=1024)
def _split(text: str, kind: BlockKind) -> list[Span]:
    if kind == "code":
        return sentences.spans_between(text, [match.start() for match in re.finditer("\n", text)])
    if kind in TABLE_KINDS and len(text) <= sentences.MAX_LENGTH:
        return sentences.spans_between(text, [])
    return sentences.spans(text)
