"""A snapshot as numbered passages: what a model reads, and may cite by number."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from pathfinder.documents import sentences
from pathfinder.documents.blocks import STRIKE_MARK, Block
from pathfinder.documents.snapshot import Snapshot

_LISTED = {"item", "row", "head", "code"}
_SHORT = 200
_FULL_STOPS = (*'.!?。！？"”’', ".)")


@dataclass(frozen=True)
class Passage:
    """A paragraph or so. `start` and `end` are offsets into the snapshot's text."""

    n: int
    text: str
    page: int | None
    line: int | None
    heading: str
    start: int
    end: int


def passages(snapshot: Snapshot) -> list[Passage]:
    """The source in reading order, without its menus."""
    return list(_passages(snapshot))


def heading_at(snapshot: Snapshot, position: int) -> str:
    """The heading of the passage that holds, or last began before, this position."""
    above = [passage for passage in _passages(snapshot) if passage.start <= position]
    return above[-1].heading if above else ""


def line_at(snapshot: Snapshot, position: int) -> int | None:
    """The line of the original file on which this position stands, where the source has lines."""
    block = snapshot.blocks[sentences.block_index(snapshot, position)]
    return None if block.line is None else block.line + snapshot.text.count("\n", block.start, position)


@lru_cache(maxsize=4096)
def _passages(snapshot: Snapshot) -> tuple[Passage, ...]:
    runs: list[tuple[Block, str]] = []
    for block, heading in _under_headings(snapshot):
        for piece in _pieces(snapshot, block):
            if runs and _continues(snapshot.text, runs[-1][0], piece):
                last, first_heading = runs[-1]
                runs[-1] = last._replace(end=piece.end, kind=piece.kind), first_heading
            else:
                runs.append((piece, heading))
    return tuple(
        Passage(n, _shown(snapshot, run), run.page, line_at(snapshot, run.start), heading, run.start, run.end)
        for n, (run, heading) in enumerate(runs, 1)
    )


def _under_headings(snapshot: Snapshot) -> Iterator[tuple[Block, str]]:
    """The blocks worth reading, each with its two nearest headings and, in a table, the column names."""
    body = [block for block in snapshot.blocks if not block.boilerplate]
    prose = sum(block.end - block.start for block in body if block.kind != "heading")
    if not prose or (prose < _SHORT and len(snapshot.text) > 10 * _SHORT):
        body = list(snapshot.blocks)  # an index page: its menus are all that it has
    trail: dict[int, str] = {}
    columns = ""
    for block, following in zip(body, [*body[1:], None], strict=True):
        text = snapshot.text[block.start : block.end]
        if block.kind == "heading":
            trail = {level: name for level, name in trail.items() if level < block.level}
            trail[block.level] = " ".join(text.strip("#=-~*^ \n").split())
            if following and (following.kind != "heading" or following.level > block.level):
                continue
        columns = columns if block.kind == "row" else ""
        yield block, " › ".join(filter(None, [*list(trail.values())[-2:], columns]))
        if block.kind == "head":
            columns = text.partition("\n")[0][:_SHORT]


def _pieces(snapshot: Snapshot, block: Block) -> Iterator[Block]:
    """A long block in runs of whole sentences."""
    start = end = block.start
    if block.end - block.start > sentences.LONGEST:
        for first, last in sentences.of_block(snapshot, block):
            if last - start > sentences.LONGEST:
                if end > start:
                    yield block._replace(start=start, end=end)
                start = first
            end = last
    yield block._replace(start=start)


def _continues(text: str, run: Block, block: Block) -> bool:
    """Lists, tables and code stay together, and with the line that leads into them."""
    if (run.region, run.page) != (block.region, block.page) or block.end - run.start > sentences.LONGEST:
        return False
    if "heading" in (run.kind, block.kind) or text[run.end : block.start].strip():
        return False
    if run.kind == block.kind == "item" and _is_label(text, run) != _is_label(text, block):
        # A term or a bold line belongs with what follows it, not with a paragraph before it.
        return _is_label(text, run) or run.end - run.start < _SHORT
    if run.kind in _LISTED:
        alike = block.kind == run.kind or (run.kind, block.kind) == ("head", "row")
        return alike and (block.kind != "item" or block.end - block.start < 2 * _SHORT)
    if text[run.end - 1] in ":：":
        return True
    return _is_label(text, run)


def _is_label(text: str, block: Block) -> bool:
    """Whether it ends in a short paragraph that is no sentence."""
    start = max(block.start, text.rfind("\n\n", block.start, block.end))
    return block.end - start < _SHORT and not text.endswith(_FULL_STOPS, start, block.end)


def _shown(snapshot: Snapshot, run: Block) -> str:
    """A passage cut out of a long deletion gets marks of its own."""
    opens = any(start < run.start < end for start, end in snapshot.struck)
    closes = any(start < run.end < end for start, end in snapshot.struck)
    return STRIKE_MARK * opens + snapshot.text[run.start : run.end] + STRIKE_MARK * closes
