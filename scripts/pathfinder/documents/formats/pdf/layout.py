"""Putting a page's lines into reading order, without margin numbers and with its tables rebuilt."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from itertools import groupby, pairwise
from statistics import median

from pathfinder.documents.formats.pdf import ruled, unruled
from pathfinder.documents.formats.pdf.bands import find_bands
from pathfinder.documents.formats.pdf.cells import OVERLAP, Table, is_number
from pathfinder.documents.formats.pdf.lines import PdfLine
from pathfinder.documents.formats.pdf.pieces import Piece, cut_at_rules, rows_of, split, stood_upright
from pathfinder.documents.formats.pdf.rules import Rules, Stroke, from_strokes
from pathfinder.documents.formats.pdf.sentence_tables import with_sentence_tables
from pathfinder.text.normalize import HANGUL, UNSPACED

_PROSE = re.compile(rf"(?:[^\W\d]+\W+){{2}}[^\W\d]|[{UNSPACED}]{{8}}")
_CASELESS = re.compile(f"[{UNSPACED}{HANGUL}]")
_FEWEST_LINES = 3
_TRANSCRIPT_LINES = range(22, 29)
_MOST_PIECES = 20_000
_WHOLE_WIDTH = -1  # the column of a row that is not divided into columns


def arrange(lines: list[PdfLine], strokes: list[Stroke]) -> list[PdfLine]:
    """Return a page's lines as a person reads them. A table comes as one line that holds its rows."""
    directions = Counter(line.direction for line in lines for _ in line.words)
    upright = max(directions, key=directions.__getitem__, default=0)
    pieces = split(enumerate(lines))
    if len(pieces) > _MOST_PIECES:
        return lines
    rules = from_strokes(strokes, upright)
    pieces = cut_at_rules(pieces, rules, upright)
    tables = list(ruled.find_tables(pieces, rules, upright))
    boxed = {piece for table in tables for piece in table.pieces}
    turned = [piece for piece in pieces if piece.line.direction != upright and piece not in boxed]
    loose = [piece for piece in pieces if piece.line.direction == upright and piece not in boxed]
    standing = stood_upright(turned, upright)
    left_out = {*turned, *_margin_numbers(loose)}
    pieces = [piece for piece in pieces if piece not in left_out]
    loose = [piece for piece in loose if piece not in left_out]
    gutters = _gutters(loose)
    columns = _columns(pieces + standing, gutters)
    aligned = _unruled_tables(loose + standing, columns, rules, has_gutters=bool(gutters))
    tables += with_sentence_tables(aligned, loose)
    if _is_drawn_across(pieces, columns):
        pieces = _column_by_column(pieces, columns)
    owners = {piece: table for table in tables for piece in table.pieces}
    arranged: list[PdfLine] = []
    shown = set()
    for (_, _, table), group in groupby(pieces, lambda each: (each.index, columns[each], owners.get(each))):
        if table is not None and table not in shown:
            shown.add(table)
            arranged.append(table.line)
        if table is None or not table.is_rebuilt:
            arranged.append(_joined(list(group)))
    turned = [piece for piece in turned if piece not in owners or not owners[piece].is_rebuilt]
    # Text that runs another way, such as a stamp in the margin, would interrupt a sentence.
    return arranged + [_joined(list(group)) for _, group in groupby(turned, lambda piece: piece.index)]


def _unruled_tables(
    pieces: list[Piece], columns: dict[Piece, int], rules: Rules, *, has_gutters: bool
) -> list[Table]:
    """Look for tables in each column of the page, and apart from those in each band between rules."""
    parts = dict(columns)
    for number, band in enumerate(find_bands(pieces, rules) if has_gutters else [], 1):
        parts |= {piece: _WHOLE_WIDTH - number for piece in band if parts[piece] == columns[piece]}
    by_part = defaultdict(list)
    for piece in pieces:
        by_part[parts[piece]].append(piece)
    return [table for part in by_part.values() for table in unruled.find_tables(rows_of(part), rules)]


def _joined(pieces: list[Piece]) -> PdfLine:
    line = pieces[0].line
    if sum(len(piece.words) for piece in pieces) == len(line.words):
        return line
    return line._replace(text=" ".join(piece.text for piece in pieces), left=pieces[0].left)


def _runs_on(pieces: list[Piece]) -> bool:
    """Tell whether lines are running text: some of them go on with the sentence of the line above."""
    continuing = sum(piece.text[0].islower() or bool(_CASELESS.match(piece.text)) for piece in pieces)
    return 4 * continuing >= len(pieces) > 0


def _margin_numbers(pieces: list[Piece]) -> set[Piece]:
    """Find numbers that count the lines of running text, from either margin."""
    rows = rows_of(pieces)
    prose = [piece for piece in pieces if _PROSE.search(piece.text)]
    if not prose:
        return set()
    left, right = min(piece.left for piece in prose), max(piece.right for piece in prose)
    found: set[Piece] = set()
    for edge in (0, -1):
        ends = [(row[edge], row) for row in rows if re.fullmatch(r"[0-9]{1,4}", row[edge].text)]
        ends = [(end, row) for end, row in ends if end.right < left or end.left > right]
        steps = [int(below.text) - int(above.text) for (above, _), (below, _) in pairwise(ends)]
        counts_lines = len(steps) >= 2 and max(steps.count(1), steps.count(5)) >= 0.7 * len(steps)
        beside = [[piece for piece in row if piece is not end] for end, row in ends]
        is_table = 2 * sum(not all(_PROSE.search(each.text) for each in row[1:]) for row in beside) > len(
            ends
        )
        # A court's transcript numbers every line of the page, even on its title page.
        is_transcript = len(ends) in _TRANSCRIPT_LINES and ends[0][0].text == "1"
        has_prose = _runs_on(prose) or (is_transcript and any(piece.text[0].islower() for piece in prose))
        if counts_lines and not is_table and has_prose:
            found.update(end for end, _ in ends)
    return found


def _gutters(pieces: list[Piece]) -> list[float]:
    """Return where each column of running text begins, after the first."""
    starts = defaultdict(list)
    for piece in pieces:
        if _PROSE.search(piece.text):
            starts[round(piece.left / 3)].append(piece)
    columns = []
    for _, column in sorted(starts.items()):
        if len(column) >= _FEWEST_LINES and _runs_on(column):
            columns.append((min(each.left for each in column), median(each.right for each in column)))
    gutters: list[float] = []
    for left, right in columns:
        width = right - left
        has_twin = any(end < left and 0.6 < (end - start) / max(width, 1) < 1.6 for start, end in columns)
        if has_twin and (not gutters or left > gutters[-1] + width / 2):
            gutters.append(left - 2)
    return gutters


def _columns(pieces: list[Piece], gutters: list[float]) -> dict[Piece, int]:
    """Give each piece its column. A row that crosses a gutter, or has no running text near, has none."""
    columns = dict.fromkeys(pieces, _WHOLE_WIDTH)
    if not gutters:
        return columns
    narrowest = (gutters[0] - min(piece.left for piece in pieces)) / 3
    rows = [
        row for row in rows_of(pieces) if not any(each.left < x < each.right for each in row for x in gutters)
    ]
    prose_heights = [
        row[0].baseline
        for row in rows
        if any(each.right - each.left > narrowest and _PROSE.search(each.text) for each in row)
        and 1 in Counter(bisect_right(gutters, each.left) for each in row).values()
    ]
    # A label of two lines stands half a line above and below the values that run across the page.
    across = [row[0].baseline for row in rows_of(pieces) if _is_row_of_values(row, gutters[0])]
    for row in rows:
        line = row[0].line
        if len(row) == 1 and any(abs(row[0].baseline - height) < OVERLAP * line.size for height in across):
            continue
        sides = [bisect_right(gutters, piece.left) for piece in row]
        is_beside_prose = any(abs(row[0].baseline - height) < 2.5 * line.size for height in prose_heights)
        if is_beside_prose or len(set(sides)) in (1, len(row)):
            columns.update(zip(row, sides, strict=True))
    return columns


def _is_row_of_values(row: list[Piece], gutter: float) -> bool:
    """Tell whether a line has several numbers on each side of a gutter."""
    sides = Counter(piece.left < gutter for piece in row if is_number(piece))
    return min(sides[True], sides[False]) > 1


def _is_drawn_across(pieces: list[Piece], columns: dict[Piece, int]) -> bool:
    """Tell whether a page draws its columns a line of each at a time."""
    sides = [columns[piece] for piece in pieces if columns[piece] != _WHOLE_WIDTH]
    changes = sum(before != after for before, after in pairwise(sides))
    return changes >= max(_FEWEST_LINES, len(sides) / 2)


def _column_by_column(pieces: list[Piece], columns: dict[Piece, int]) -> list[Piece]:
    ordered = []
    from_the_top = [piece for row in rows_of(pieces) for piece in row]
    for _, band in groupby(from_the_top, key=lambda piece: columns[piece] == _WHOLE_WIDTH):
        ordered += sorted(band, key=columns.__getitem__)
    return ordered
