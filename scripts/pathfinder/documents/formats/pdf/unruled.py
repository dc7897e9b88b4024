"""Rebuilding a PDF's tables from where their words stand, and from the order in which they are drawn."""

import re
from collections.abc import Iterator
from functools import reduce
from itertools import pairwise
from statistics import median

from pathfinder.documents.blocks import ExtractedBlock
from pathfinder.documents.formats import tables
from pathfinder.documents.formats.pdf import cells, headers
from pathfinder.documents.formats.pdf.cells import LINE_GAP, OVERLAP, ROW_GAP, Cells, Row, Table, drop
from pathfinder.documents.formats.pdf.columns import SENTENCE_WORDS, find_columns, part_numbers, place
from pathfinder.documents.formats.pdf.pieces import Piece, fused
from pathfinder.documents.formats.pdf.rules import Rule, Rules

_MOST_LINES_ABOVE = 4
_TYPED_RULE = re.compile(r"[-=_ ]{8,}")
_CAPTION = re.compile(
    r"(?:tab(?:le|la|elle|leau|\.)|exhibit|fig(?:ure|\.)|[표表]):? ?[A-Z]{0,2}[-.]?\d", re.I
)
# Formulas and the leaders of a table of contents also leave gaps in their lines.
_NOT_A_CELL = re.compile(r"[=∑∫∂∈≤≥{}]|\.{6}")


def find_tables(lines: list[Row], rules: Rules) -> Iterator[Table]:
    """Yield the tables among the lines of one column of a page."""
    typed = [line[0] for line in lines if _TYPED_RULE.fullmatch(line[0].text)]
    level = [*rules.level, *(Rule(piece.baseline, piece.left, piece.right) for piece in typed)]
    rules = rules._replace(level=sorted(level))
    for run in _runs([fused(line) for line in lines if line[0] not in typed], rules):
        divided = [line for line in run if len(line) > 1]
        pieces = cells.pieces_in(run)
        numbers = sum(tables.is_number(word.text) for piece in pieces for word in piece.words)
        is_large_enough = len(divided) > 2 or (len(divided) == 2 and numbers and min(map(len, divided)) > 2)
        is_code = not numbers and all(piece.line.monospaced for piece in pieces)
        if not is_large_enough or is_code or _is_formula(pieces):
            continue
        blocks = _rebuild(run, rules)
        if blocks or (blocks is not None and numbers > len(run) and len(divided) > 2):
            yield cells.table_of(pieces, blocks)


def _is_formula(pieces: list[Piece]) -> bool:
    signs = sum(bool(_NOT_A_CELL.search(piece.text)) for piece in pieces)
    values = sum(map(cells.is_number, pieces))
    return 4 * signs > len(pieces) or (8 * signs > len(pieces) and signs >= values)


def _rebuild(run: list[Row], rules: Rules) -> list[ExtractedBlock] | None:
    """Return a table's rows, none if its cells do not line up, or None if it is running text."""
    run = list(map(part_numbers, run))
    count = headers.count_lines(run, rules)
    columns = headers.with_empty_columns(run[:count], find_columns(run[count:]))
    lines = [place(line, columns) for line in run[count:]]
    rows = _join_rows(lines, rules)
    divided = sum(len({tuple(cell) for cell in row if cell}) > 1 for row in rows)
    if divided + bool(count) < 2 or 2 * divided < len(rows) or _is_running_text(rows):
        return None
    if not _lines_up(lines, rows):
        return []
    header = headers.to_grid(run[:count], columns, rules)
    body = [[cells.cell_text(cell) for cell in row] for row in rows]
    return tables.to_blocks(header + body, len(header) or None)


def _runs(lines: list[Row], rules: Rules) -> Iterator[list[Row]]:
    """Yield each run of lines that are divided into pieces, with the undivided ones that belong to them."""
    free = 0  # the first line that no run has taken
    start = 0
    while start < len(lines):
        if len(lines[start]) > 1 and not _is_title(lines[start], lines[start + 1 : start + 4]):
            end = start + 1
            while end < len(lines) and _belongs(lines[end], lines[start:end]):
                end += 1
            end = start + _first_table_length(lines[start:end], rules)
            run = _trimmed(lines[start:end])
            yield _headings_above(lines[free:start], run) + run
            free, start = start + len(run), end
        else:
            start += 1


def _is_title(line: Row, below: list[Row]) -> bool:
    """Tell whether a line is a caption, or a heading in much larger type than what follows."""
    usual = min((each[0].line.size for each in below), default=line[0].line.size)
    return bool(_CAPTION.match(line[0].text)) or line[0].line.size > 1.5 * usual


def _belongs(line: Row, run: list[Row]) -> bool:
    if drop(run[-1], line) > ROW_GAP or _CAPTION.match(line[0].text):
        return False
    is_figures = 2 * sum(tables.is_number(word.text) for word in line[0].words) > len(line[0].words)
    return len(line) > 1 or is_figures or not _crosses_columns(line[0], run)


def _first_table_length(run: list[Row], rules: Rules) -> int:
    """Count the lines before a second header, which follows some values after a gap."""
    drops = [drop(*pair) for pair in pairwise(run)]
    usual = median(drops or [0])
    has_values = False
    for index, gap in enumerate(drops, 1):
        has_values = has_values or any(map(cells.is_number, run[index - 1][1:]))
        if has_values and index > 2 and gap > 1.4 * usual and _is_headings(run[index], run[index - 1]):
            rest = run[index:]
            if len(rest) > 2 and headers.count_lines(rest, rules):
                return index
    return len(run)


def _is_headings(line: Row, values: Row) -> bool:
    over_values = [piece.text for piece in line if piece.left > values[0].right]
    return tables.is_labels(over_values) and not any(map(tables.is_no_value, over_values))


def _crosses_columns(piece: Piece, run: list[Row]) -> bool:
    """Tell whether a line runs over several columns as prose does, and not as a heading within a header."""
    fullest = max(run, key=len)
    is_in_header = piece.left > fullest[0].right and len(run) < 3 and len(piece.words) < SENTENCE_WORDS
    crossed = sum(piece.left < other.right and other.left < piece.right for other in fullest)
    return crossed > 1 and not is_in_header


def _headings_above(lines: list[Row], run: list[Row]) -> list[Row]:
    """Return the undivided lines that top a table's header: short ones, clear of its first column."""
    fullest = max(run, key=len)
    headings: list[Row] = []
    for line in reversed(lines[-_MOST_LINES_ABOVE:]):
        piece = line[0]
        below = (headings or run)[0]
        is_inside = fullest[0].right < piece.left and piece.right < fullest[-1].right + 2 * piece.line.size
        is_caption = _CAPTION.match(piece.text) or abs(piece.line.size - below[0].line.size) > 0.6
        if not is_inside or is_caption or drop(line, below) > 2 or len(piece.words) >= SENTENCE_WORDS:
            break
        headings.insert(0, line)
    return headings if len(fullest) > 2 and tables.is_labels([piece.text for piece in run[0]]) else []


def _trimmed(run: list[Row]) -> list[Row]:
    """Drop the undivided lines at the end, except those that finish a cell."""
    end = max(index for index, row in enumerate(run) if len(row) > 1) + 1
    while end < len(run) and drop(run[end - 1], run[end]) < LINE_GAP:
        piece = run[end][0]
        is_drawn_inside = piece.index < max(other.index for row in run[:end] for other in row)
        if not is_drawn_inside and drop(run[end - 1], run[end]) > OVERLAP and piece.left < run[0][0].right:
            break
        end += 1
    return run[:end]


def _join_rows(lines: list[Cells], rules: Rules) -> list[Cells]:
    """Join lines into rows. No row crosses a rule, and where every row is ruled, the rules alone decide."""
    bands = [lines[:1]]
    for above, line in pairwise(lines):
        upper, lower = cells.pieces_in(above), cells.pieces_in(line)
        between = rules.between(lower[0].baseline + lower[0].line.size / 2, upper[0].baseline)
        if any(rule.covers(lower[0].left, 2) and rule.covers(upper[-1].right, 2) for rule in between):
            bands.append([])
        bands[-1].append(line)
    rows = [cells.join_lines(band) for band in bands]
    has_stacks = any(cells.stacks_numbers(*pair) for band in rows for pair in pairwise(band))
    if len(bands) > 2 and not has_stacks and 2 * sum(len(band) == 1 for band in rows) >= len(bands):
        return [reduce(cells.joined, band) for band in bands]
    return [row for band in rows for row in band]


def _is_running_text(rows: list[Cells]) -> bool:
    """Tell whether sentences go on from row to row, as in prose that has something beside it."""
    continuing = 0
    for row in rows:
        firsts = [cell[0] for cell in row if cell]
        continuing += any(len(each.words) >= SENTENCE_WORDS and each.text[0].islower() for each in firsts)
    return 5 * continuing > len(rows)


def _lines_up(lines: list[Cells], rows: list[Cells]) -> bool:
    """Tell whether most cells are filled, and few lines have several numbers in one column."""
    crowded = sum(any(len(cell) > 1 and any(map(cells.is_number, cell)) for cell in line) for line in lines)
    filled = sum(bool(cell) for row in rows for cell in row)
    width = len(rows[0])
    return width > 1 and 8 * crowded <= len(lines) and filled >= 0.5 * len(rows) * width
