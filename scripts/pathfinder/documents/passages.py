"""A snapshot as numbered passages: what a model reads, and may cite by number."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from pathfinder.documents.blocks import STRIKE_MARK, TABLE_KINDS, Block
from pathfinder.documents.formats.tables import row_text
from pathfinder.documents.positions import columns_at, introductions, line_at, sentences_in
from pathfinder.documents.snapshot import Snapshot
from pathfinder.text.sentences import MAX_LENGTH

_GROUPED_KINDS = {"item", "row", "head", "code"}
_SHORT = 200
_LONGEST_HEADER = 400
_FULL_STOPS = (*'.!?。！？"”’', ".)")


@dataclass(frozen=True)
class Passage:
    """About a paragraph of a source, numbered from 1 by `n`. `start` and `end` are offsets into its text."""

    n: int
    text: str
    page: int | None
    line: int | None
    heading: str  # `section`, and then the header of its table or the words that introduce its list
    start: int
    end: int
    section: str = ""  # the two nearest headings
    columns: tuple[str, ...] = ()  # if it begins among the rows of a table with a header
    place: str = ""  # see `Block.place`


def passages(snapshot: Snapshot) -> list[Passage]:
    """Split a source into passages in reading order, leaving out its menus."""
    return list(_passages(snapshot))


def heading_at(snapshot: Snapshot, offset: int) -> str:
    """Return the section of the passage that holds an offset, or "" if none does, as in a menu."""
    candidates = _passages(snapshot)
    index = bisect_right(candidates, offset, key=lambda passage: passage.end)
    if index < len(candidates) and candidates[index].start <= offset:
        return candidates[index].section
    return ""


@lru_cache(maxsize=4096)
def _passages(snapshot: Snapshot) -> tuple[Passage, ...]:
    runs: list[tuple[Block, str]] = []
    for block, heading in _blocks_with_headings(snapshot):
        for piece in _split_long_block(snapshot, block):
            if runs and _belongs_with(snapshot.text, runs[-1][0], piece):
                last, first_heading = runs[-1]
                runs[-1] = last._replace(end=piece.end, kind=piece.kind), first_heading
            else:
                runs.append((piece, heading))
    return tuple(_passage(snapshot, n, run, section) for n, (run, section) in enumerate(runs, 1))


def _passage(snapshot: Snapshot, n: int, run: Block, section: str) -> Passage:
    # `run` has the kind of its last block, and the other fields of its first.
    columns = columns_at(snapshot, run.start) if run.row != 1 else ()
    context = [row_text(columns)[:_LONGEST_HEADER]] if columns else introductions(snapshot, run.start)
    heading = " › ".join(filter(None, [section, *context]))
    text, line = _passage_text(snapshot, run), line_at(snapshot, run.start)
    return Passage(n, text, run.page, line, heading, run.start, run.end, section, columns, run.place)


def _blocks_with_headings(snapshot: Snapshot) -> Iterator[tuple[Block, str]]:
    """Yield the blocks worth reading, each with its two nearest headings."""
    body = [block for block in snapshot.blocks if not block.boilerplate]
    prose = sum(block.end - block.start for block in body if block.kind != "heading")
    if not prose or (prose < _SHORT and len(snapshot.text) > 10 * _SHORT):
        body = list(snapshot.blocks)  # an index page: its menus are all that it has
    open_headings: dict[int, str] = {}
    for block, following in zip(body, [*body[1:], None], strict=True):
        if block.kind == "heading":
            text = snapshot.text[block.start : block.end]
            open_headings = {level: name for level, name in open_headings.items() if level < block.level}
            open_headings[block.level] = " ".join(text.strip("#=-~*^ \n").split())
            if following and (following.kind != "heading" or following.level > block.level):
                continue
        yield block, " › ".join(filter(None, list(open_headings.values())[-2:]))


def _split_long_block(snapshot: Snapshot, block: Block) -> Iterator[Block]:
    """Yield a block as it is or, if it is too long for a passage, in runs of whole sentences."""
    start = end = block.start
    if block.end - block.start > MAX_LENGTH:
        for first, last in sentences_in(snapshot, block):
            if last - start > MAX_LENGTH:
                if end > start:
                    yield block._replace(start=start, end=end)
                start = first
            end = last
    yield block._replace(start=start)


def _belongs_with(text: str, run: Block, block: Block) -> bool:
    """Tell whether a block joins the passage before it, as a list joins the line that introduces it."""
    if (run.region, run.page) != (block.region, block.page) or block.end - run.start > MAX_LENGTH:
        return False
    if block.row == 1 and run.kind in TABLE_KINDS:
        return False
    if "heading" in (run.kind, block.kind) or text[run.end : block.start].strip():
        return False
    if run.kind == block.kind == "item" and _ends_in_label(text, run) != _ends_in_label(text, block):
        # A term or a bold line belongs with what follows it, not with a paragraph before it.
        return _ends_in_label(text, run) or run.end - run.start < _SHORT
    if run.kind in _GROUPED_KINDS:
        alike = block.kind == run.kind or (run.kind, block.kind) == ("head", "row")
        return alike and (block.kind != "item" or block.end - block.start < 2 * _SHORT)
    if text[run.end - 1] in ":：":
        return True
    return _ends_in_label(text, run)


def _ends_in_label(text: str, block: Block) -> bool:
    """Tell whether a block ends in a short paragraph that is not a sentence, such as a term."""
    start = max(block.start, text.rfind("\n\n", block.start, block.end))
    return block.end - start < _SHORT and not text.endswith(_FULL_STOPS, start, block.end)


def _passage_text(snapshot: Snapshot, run: Block) -> str:
    """Return a passage's text, adding `~~` where it was cut out of longer struck-out text."""
    text = snapshot.text[run.start : run.end]
    if any(start < run.start < end for start, end in snapshot.struck):
        text = STRIKE_MARK + text
    if any(start < run.end < end for start, end in snapshot.struck):
        text += STRIKE_MARK
    return text
