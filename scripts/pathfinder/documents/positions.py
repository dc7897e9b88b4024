"""Finding the block and the sentence at an offset of a snapshot's text."""

import re
from bisect import bisect_right
from functools import lru_cache

from pathfinder.documents.blocks import TABLE_KINDS, Block, BlockKind, Span
from pathfinder.documents.snapshot import Snapshot
from pathfinder.text import sentences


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
