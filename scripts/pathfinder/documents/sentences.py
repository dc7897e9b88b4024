"""Where sentences begin and end in a snapshot's text."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache

from pathfinder.documents.blocks import Block, Span
from pathfinder.documents.snapshot import Snapshot
from pathfinder.text import boundaries
from pathfinder.text.normalize import fold

LONGEST = 1200

_CLOSERS = r"[\"'’”»)\]」』）*_~]*"
_END = re.compile(
    rf"[.!?…।؟]{_CLOSERS}(?:\[\d{{1,3}}\]|[⁰¹²³⁴-⁹])*(?=\s+(\S))|[。！？]+{_CLOSERS}|(?<=[가-힣])\.(?=[가-힣])"
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Z]|Mrs?|Ms|Dr|Prof|Sr|Jr|St|Mt|Sen|Rep|Gov|Gen|Lt|Col|Sgt|Capt|Rev|Inc|Ltd|Co|Corp|No|Nr|"
    r"[Ff]igs?|Eq|Sec|[Vv]ol|pp?|vs?|cf|ca|al|approx|e\.g|i\.e|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)"
    r"|(?:\A|\n) *[\d.]+)\Z"
)


def block_index(snapshot: Snapshot, position: int) -> int:
    """The index of the block that holds, or last began before, this position."""
    return max(0, bisect_right(snapshot.blocks, position, key=lambda block: block.start) - 1)


def around(snapshot: Snapshot, position: int) -> Span:
    """The sentence that holds, or last began before, this position. It may turn a page."""
    index = block_index(snapshot, position)
    spans = of_block(snapshot, snapshot.blocks[index])
    span = start, end = spans[max(0, bisect_right(spans, position, key=lambda span: span[0]) - 1)]
    if span == spans[0] and _runs_on(snapshot, index):
        start = of_block(snapshot, snapshot.blocks[index - 1])[-1][0]
    if span == spans[-1] and _runs_on(snapshot, index + 1):
        end = of_block(snapshot, snapshot.blocks[index + 1])[0][1]
    return start, end


def _runs_on(snapshot: Snapshot, index: int) -> bool:
    """Whether a block of a PDF goes on with the sentence that the one before it left open."""
    if not 0 < index < len(snapshot.blocks) or not snapshot.has_pages:
        return False
    above, below = snapshot.blocks[index - 1 : index + 1]
    left_open = snapshot.text[above.end - 1].isalnum() or snapshot.text[above.end - 1] in ",-"
    return (
        above.kind in ("text", "item")
        and below.kind == "text"
        and left_open
        and snapshot.text[below.start].islower()
    )


def of_block(snapshot: Snapshot, block: Block) -> tuple[Span, ...]:
    """A block's sentences. A line of code counts as one, and so does a table row."""
    spans = _split(snapshot.text[block.start : block.end], block.kind)
    return tuple((block.start + start, block.start + end) for start, end in spans)


@lru_cache(maxsize=1024)
def _split(text: str, kind: str) -> tuple[Span, ...]:
    if kind == "code":
        ends = [found.start() for found in re.finditer("\n", text)]
    elif kind in ("row", "head") and len(text) <= LONGEST:
        ends = []
    else:
        ends = [found.end() for found in _END.finditer(text) if _ends_sentence(text, found)]
    spans: list[Span] = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        spans += _bounded(text, start, end)
    return tuple(spans)


def _ends_sentence(text: str, found: re.Match[str]) -> bool:
    if found[1] is None:
        return True
    before = text[max(0, found.start() - 12) : found.start()]
    return not found[1].islower() and not (found[0] == "." and _ABBREVIATION.search(before))


def _bounded(text: str, start: int, end: int) -> Iterator[Span]:
    """The stretch without its outer spaces, in pieces if it is too long to be a sentence."""
    while start < end:
        cut = end if end - start <= LONGEST else _cut(text, start)
        piece = text[start:cut]
        if piece.strip():
            yield cut - len(piece.lstrip()), start + len(piece.rstrip())
        start = cut


def _cut(text: str, start: int) -> int:
    """A late place to break an endless sentence where a quotation could also begin."""
    for mark in ("\n", "; ", ", ", " ", "，", "、"):
        limit = start + LONGEST
        while (limit := text.rfind(mark, start + LONGEST // 2, limit)) > 0:
            cut = limit + len(mark)
            before = fold(text[cut - 20 : cut])
            if boundaries.may_start(before + fold(text[cut : cut + 20]), len(before)):
                return cut
    return start + LONGEST
