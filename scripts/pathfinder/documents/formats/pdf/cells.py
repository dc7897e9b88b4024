"""What ruled and unruled tables share: a table's result, and joining lines of type into cells and rows."""

import re
from dataclasses import dataclass
from itertools import pairwise

from pathfinder.documents.blocks import ExtractedBlock
from pathfinder.documents.formats import tables
from pathfinder.documents.formats.pdf.lines import PdfLine
from pathfinder.documents.formats.pdf.pieces import Piece

NOT_REBUILT = (
    "[The table below could not be rebuilt. Its cells may be out of order, or under the wrong heading.]"
)
ROW_GAP = 3.6  # the most that two rows are apart, in sizes of their type
LINE_GAP = 1.45  # the same for two lines of one cell
OVERLAP = 0.85  # lines that are closer than this stand beside each other
_LEADER = re.compile(r"(?: ?[.…]){4,}\Z| \.{2,}\Z")

Row = list[Piece]  # the pieces at one height
Cells = list[list[Piece]]  # the pieces in each column


@dataclass(frozen=True, eq=False)
class Table:
    """The pieces of a table, and a line that holds its rows or else the notice that it was not rebuilt."""

    pieces: list[Piece]
    line: PdfLine
    is_rebuilt: bool


def table_of(pieces: list[Piece], blocks: list[ExtractedBlock]) -> Table:
    """Return a table of these rows. With no rows, it is one that could not be rebuilt."""
    shown = blocks or [ExtractedBlock(NOT_REBUILT)]
    line = pieces[0].line._replace(text="\n".join(block.text for block in shown), table=tuple(shown))
    return Table([part for piece in pieces for part in piece.parts or [piece]], line, is_rebuilt=bool(blocks))


def cell_text(cell: list[Piece]) -> str:
    """Join a cell's pieces, without the dots that lead the eye to the next column."""
    return _LEADER.sub("", " ".join(piece.text for piece in cell))


def is_number(piece: Piece) -> bool:
    """Tell whether a piece is a number, an amount, a date or a time."""
    return tables.is_number(piece.text)


def is_mid_phrase(piece: Piece) -> bool:
    """Tell whether a piece starts as the second line of a phrase would."""
    return piece.text[0].islower() or piece.text[0] == "("


def drop(above: Row, below: Row) -> float:
    """Return how far one line is below another, in sizes of its type."""
    lowest, highest = min(piece.baseline for piece in above), max(piece.baseline for piece in below)
    return (lowest - highest) / max(piece.line.size for piece in below)


def stacks_numbers(above: Cells, below: Cells) -> int:
    """Count the columns in which one line's number stands over another's."""
    pairs = zip(above, below, strict=True)
    return sum(is_number(upper[-1]) and is_number(lower[0]) for upper, lower in pairs if upper and lower)


def join_lines(lines: list[Cells]) -> list[Cells]:
    """Join lines of type into rows, where no rule says which belong together."""
    return _join_wrapped(_join_overlapping(_share_centred_labels(lines)))


def joined(above: Cells, below: Cells) -> Cells:
    """Return two lines as one row."""
    return [upper + lower for upper, lower in zip(above, below, strict=True)]


def pieces_in(groups: list[list[Piece]]) -> list[Piece]:
    """List the pieces of a line's cells, or of several lines, in order."""
    return [piece for group in groups for piece in group]


def _collide(above: Cells, below: Cells) -> int:
    return sum(bool(upper and lower) for upper, lower in zip(above, below, strict=True))


def _share_centred_labels(lines: list[Cells]) -> list[Cells]:
    """Move a line of labels that stands halfway between two rows of numbers into both, which it spans."""
    shared = list(lines)
    labels = set()
    for index in range(1, len(lines) - 1):
        above, label, below = lines[index - 1 : index + 2]
        is_between = drop(pieces_in(above), pieces_in(below)) < LINE_GAP + 0.3
        is_free = not _collide(above, label) and not _collide(label, below)
        if is_between and is_free and stacks_numbers(above, below):
            labels.add(index)
            for row in (index - 1, index + 1):
                shared[row] = [cell or own for cell, own in zip(shared[row], label, strict=True)]
    return [line for index, line in enumerate(shared) if index not in labels]


def _join_overlapping(lines: list[Cells]) -> list[Cells]:
    """Join lines that stand half a line apart, as cells of different heights do when they are centred."""
    rows = lines[:1]
    for above, line in pairwise(lines):
        overlaps = drop(pieces_in(above), pieces_in(line)) < OVERLAP and not _collide(above, line)
        if overlaps and not stacks_numbers(rows[-1], line):
            rows[-1] = joined(rows[-1], line)
        else:
            rows.append(line)
    return rows


def _join_wrapped(lines: list[Cells]) -> list[Cells]:
    first, last = ([piece.index for piece in pieces_in(line)] for line in (lines[0], lines[-1]))
    is_drawn_by_row = min(last) >= max(first) or len(lines) < 3
    rows = lines[:1]
    for line in lines[1:]:
        # A cell that wraps is drawn whole, before the cell to its right.
        last_drawn = max(piece.index for piece in pieces_in(rows[-1]))
        interleaves = is_drawn_by_row and min(piece.index for piece in pieces_in(line)) < last_drawn
        if not stacks_numbers(rows[-1], line) and (interleaves or _continues(rows[-1], line)):
            rows[-1] = joined(rows[-1], line)
        else:
            rows.append(line)
    return rows


def _continues(row: Cells, line: Cells) -> bool:
    """Tell from its place and its words whether a line goes on with the row above it."""
    pieces = pieces_in(line)
    if drop(pieces_in(row), pieces) > LINE_GAP:
        return False
    goes_on = is_mid_phrase(pieces[0])
    if not any(row[1:]):
        return bool(line[0]) and goes_on  # a label whose values stand beside its last line
    is_remainder = _collide(row, line) == len(pieces) < sum(map(bool, row))
    return is_remainder and not any(map(is_number, pieces)) and (goes_on or not line[0])
