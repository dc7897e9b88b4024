"""Rules that cross each other, and the boxes that they divide a part of a page into."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from pathfinder.documents.formats.pdf.rules import TOLERANCE, Rule, Rules

_MOST_RULES = 600  # each way; more is graph paper or a drawing

Box = tuple[int, int]  # a row from the top, and a column from the left


@dataclass(frozen=True)
class Lattice:
    """The boxes between some rules. Every rule is taken to run right across, so a cell may be many boxes."""

    rules: Rules
    lefts: list[float]  # of each column, and then the right edge
    tops: list[float]  # of each row, and then the foot

    @property
    def area(self) -> float:
        """Its size in square points."""
        return (self.lefts[-1] - self.lefts[0]) * (self.tops[0] - self.tops[-1])

    def box_at(self, point: complex) -> Box | None:
        """Return the box that a point is in, if it is in any."""
        if not (self.lefts[0] < point.real < self.lefts[-1] and self.tops[-1] < point.imag < self.tops[0]):
            return None
        row = bisect_right(self.tops, -point.imag, key=lambda top: -top)
        return row - 1, bisect_right(self.lefts, point.real) - 1

    def is_ruled_above(self, row: int, column: int) -> bool:
        """Tell whether a rule is drawn along a box's top."""
        return _is_drawn(self.rules.level, self.tops[row], sum(self.lefts[column : column + 2]) / 2)

    def is_ruled_before(self, row: int, column: int) -> bool:
        """Tell whether a rule is drawn along a box's left side."""
        return _is_drawn(self.rules.upright, self.lefts[column], sum(self.tops[row : row + 2]) / 2)


def find_lattices(rules: Rules) -> list[Lattice]:
    """Return the lattices with two rows and two columns or more, the smallest first."""
    if max(map(len, rules)) > _MOST_RULES:
        return []
    found = []
    for group in _connected(rules):
        lefts, tops = _edges(group.upright, group.level), _edges(group.level, group.upright)[::-1]
        if len(lefts) > 2 and len(tops) > 2:
            found.append(Lattice(group, lefts, tops))
    return sorted(found, key=lambda lattice: lattice.area)


def _is_drawn(rules: list[Rule], position: float, point: float) -> bool:
    first = bisect_left(rules, position, key=lambda rule: rule.position)
    last = bisect_right(rules, position, key=lambda rule: rule.position)
    return any(rule.covers(point) for rule in rules[first:last])


def _connected(rules: Rules) -> Iterator[Rules]:
    """Yield each group of rules that touch each other."""
    groups: list[tuple[set[Rule], set[Rule]]] = []
    for upright in rules.upright:
        levels = {
            level
            for level in rules.level
            if level.covers(upright.position, TOLERANCE) and upright.covers(level.position, TOLERANCE)
        }
        uprights = {upright}
        for group in [group for group in groups if group[0] & levels]:
            groups.remove(group)
            levels |= group[0]
            uprights |= group[1]
        if levels:
            groups.append((levels, uprights))
    for levels, uprights in groups:
        yield Rules(sorted(levels), sorted(uprights))


def _edges(rules: list[Rule], crossing: list[Rule]) -> list[float]:
    """Return the rules' positions, and those of open sides, where the crossing rules run on past the last."""
    positions = sorted({rule.position for rule in rules})
    start, end = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    outer = [start, *positions, end]
    is_open = [after - before > 2 * TOLERANCE for before, after in pairwise(outer)]
    return outer[0 if is_open[0] else 1 : None if is_open[-1] else -1]
