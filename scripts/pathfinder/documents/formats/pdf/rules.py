"""The level and upright lines that a page draws, which may be a table's rules."""

import ctypes
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

TOLERANCE = 3.0  # points; rules that are closer than this touch, and a double rule is one
_SLANT = 0.7  # points
_MOST_OBJECTS = 30_000  # more is a map or a plot
_MOST_SEGMENTS = 5000
_DEEPEST_FORM = 8

Stroke = tuple[complex, complex]


class Rule(NamedTuple):
    """A line at the height `position` if it is level, or that far from the left if it is upright."""

    position: float
    start: float
    end: float

    def covers(self, point: float, slack: float = 0) -> bool:
        """Tell whether the rule reaches a point along its length."""
        return self.start - slack <= point <= self.end + slack


class Rules(NamedTuple):
    """Some rules of a page, each list in order of position."""

    level: list[Rule]
    upright: list[Rule]

    def between(self, low: float, high: float) -> list[Rule]:
        """Return the level rules between two heights."""
        first, last = (bisect_right(self.level, at, key=lambda rule: rule.position) for at in (low, high))
        return self.level[first:last]


def read_strokes(page: Any) -> list[Stroke]:
    """Return the ends of each straight line on a page. A thin filled bar is a line too."""
    count = pdfium.FPDFPage_CountObjects(page.raw)
    objects = (pdfium.FPDFPage_GetObject(page.raw, index) for index in range(min(count, _MOST_OBJECTS)))
    paths = islice(_paths(objects, pypdfium2.PdfMatrix(), 0), _MOST_OBJECTS)
    return [stroke for path, matrix in paths for stroke in _strokes(path, matrix)]


def from_strokes(strokes: Iterable[Stroke], direction: int) -> Rules:
    """Join strokes into rules, as they lie when the page is turned to match text in this direction."""
    turn = (-1j) ** direction
    level, upright = [], []
    for first, last in strokes:
        start, end = first * turn, last * turn
        across, up = sorted((start.real, end.real)), sorted((start.imag, end.imag))
        if up[1] - up[0] < min(_SLANT, across[1] - across[0]):
            level.append(Rule(up[0], *across))
        elif across[1] - across[0] < _SLANT:
            upright.append(Rule(across[0], *up))
    return Rules(_joined(level), _joined(upright))


def _joined(rules: list[Rule]) -> list[Rule]:
    """Give neighbouring rules one position, and join those that then continue each other."""
    aligned: list[Rule] = []
    for rule in sorted(rules):
        is_near = aligned and rule.position - aligned[-1].position < TOLERANCE
        aligned.append(rule._replace(position=aligned[-1].position) if is_near else rule)
    joined: list[Rule] = []
    for rule in sorted(aligned):
        if joined and joined[-1].position == rule.position and joined[-1].covers(rule.start, TOLERANCE):
            joined[-1] = joined[-1]._replace(end=max(joined[-1].end, rule.end))
        else:
            joined.append(rule)
    return [rule for rule in joined if rule.end - rule.start > 2 * TOLERANCE]


def _paths(objects: Iterable[Any], outer: Any, depth: int) -> Iterator[tuple[Any, Any]]:
    """Yield each path, those inside forms too, with the matrix that puts it on the page."""
    for each in objects:
        kind = pdfium.FPDFPageObj_GetType(each)
        if kind not in (pdfium.FPDF_PAGEOBJ_PATH, pdfium.FPDF_PAGEOBJ_FORM):
            continue
        own = pdfium.FS_MATRIX()
        pdfium.FPDFPageObj_GetMatrix(each, own)
        matrix = pypdfium2.PdfMatrix.from_raw(own).multiply(outer)
        if kind == pdfium.FPDF_PAGEOBJ_PATH:
            yield each, matrix
        elif depth < _DEEPEST_FORM:
            indices = range(pdfium.FPDFFormObj_CountObjects(each))
            yield from _paths((pdfium.FPDFFormObj_GetObject(each, at) for at in indices), matrix, depth + 1)


def _strokes(path: Any, matrix: Any) -> Iterator[Stroke]:
    fill, is_stroked = ctypes.c_int(), ctypes.c_int()
    pdfium.FPDFPath_GetDrawMode(path, fill, is_stroked)
    for points in _outlines(path, matrix):
        if is_stroked.value:
            yield from pairwise(points)
        elif fill.value:
            across, up = sorted(each.real for each in points), sorted(each.imag for each in points)
            left, right, bottom, top = across[0], across[-1], up[0], up[-1]
            if top - bottom <= min(TOLERANCE, right - left):
                yield complex(left, (bottom + top) / 2), complex(right, (bottom + top) / 2)
            elif right - left <= TOLERANCE:
                yield complex((left + right) / 2, bottom), complex((left + right) / 2, top)


def _outlines(path: Any, matrix: Any) -> list[list[complex]]:
    """Split a path into its runs of straight lines."""
    outlines: list[list[complex]] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(min(pdfium.FPDFPath_CountSegments(path), _MOST_SEGMENTS)):
        segment = pdfium.FPDFPath_GetPathSegment(path, index)
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        if not outlines or pdfium.FPDFPathSegment_GetType(segment) != pdfium.FPDF_SEGMENT_LINETO:
            outlines.append([])
        outlines[-1].append(complex(*matrix.on_point(x.value, y.value)))
    return [points for points in outlines if len(points) > 1]
