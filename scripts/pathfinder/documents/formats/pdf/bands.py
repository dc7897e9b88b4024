"""The parts of a page that lie between level rules of one length, and hold a table's numbers.

On a page of columns they tell a table that runs across the gutter from one that has prose beside it.
"""

from collections.abc import Iterator
from itertools import groupby, pairwise

from pathfinder.documents.formats.pdf.cells import is_number, pieces_in
from pathfinder.documents.formats.pdf.pieces import Piece
from pathfinder.documents.formats.pdf.rules import TOLERANCE, Rule, Rules

_MOST_RULES = 300
_WORDS_OF_PROSE = 8


def find_bands(pieces: list[Piece], rules: Rules) -> Iterator[list[Piece]]:
    """Yield the pieces of each stretch that has rules above and below it, numbers, and no paragraph."""
    for group in _by_length(rules.level) if len(rules.level) <= _MOST_RULES else []:
        strips = [[piece for piece in pieces if _is_between(piece, *pair)] for pair in pairwise(group)]
        for is_prose, neighbours in groupby(strips, _is_prose):
            filled = list(filter(None, neighbours))
            band = pieces_in(filled)
            if not is_prose and len(filled) > 1 and _has_numbers(band):
                yield band


def _by_length(rules: list[Rule]) -> list[list[Rule]]:
    """Group the rules that start and end alike."""
    groups: list[list[Rule]] = []
    for rule in rules:
        for group in groups:
            if abs(group[0].start - rule.start) + abs(group[0].end - rule.end) < 3 * TOLERANCE:
                group.append(rule)
                break
        else:
            groups.append([rule])
    return groups


def _is_between(piece: Piece, lower: Rule, upper: Rule) -> bool:
    is_inside = lower.covers(piece.left, TOLERANCE) and lower.covers(piece.right, TOLERANCE)
    return is_inside and lower.position < piece.baseline < upper.position


def _is_prose(pieces: list[Piece]) -> bool:
    return sum(len(piece.words) >= _WORDS_OF_PROSE for piece in pieces) > 1 and not _has_numbers(pieces)


def _has_numbers(pieces: list[Piece]) -> bool:
    return 3 * sum(map(is_number, pieces)) >= len(pieces)
