"""Tables, the same in every format: a row reads `| a | b | c |`, and the header's rows come first."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from pathfinder.documents.blocks import ExtractedBlock
from pathfinder.documents.errors import TooLarge
from pathfinder.documents.limits import MAX_CHARACTERS

# A bar inside a cell is written in its full-width form, which a quotation may type as a plain one.
_BAR_IN_CELL = "｜"
_WIDEST_SPAN = 1000
_LONGEST_LABEL = 150
_MOST_HEADER_ROWS = 3
_NUMBER = re.compile(r"[-+−(<>~$€£¥₩ ]*\d[\d.,:/ -]*[%)$€]?")
_PERIOD = re.compile(r"(?:19|20)\d\d(?:[-/]\d\d(?:\d\d|-01)?)?")  # a year, a season or a month
_NO_VALUE = re.compile(
    r"\W*|#.*|n/?\.?[ad]\.?|nan|null|none|unknown|missing|pending|tb[acd]|not .*|no .*", re.I
)

Grid = list[list[str]]


class Cell(NamedTuple):
    """A cell as a document gives it, with the numbers of columns and rows that it spans."""

    text: str
    columns: int = 1
    rows: int = 1


def span(value: str | None) -> int:
    """Read an attribute such as `colspan`. Anything but a number means 1."""
    digits = re.match(r"\s*(\d{1,9})", value or "")
    return int(digits[1]) if digits else 1


def expand_spans(rows: Iterable[Sequence[Cell]]) -> Grid:
    """Lay cells out in a grid, repeating a spanning cell in each position that it covers."""
    grid: Grid = []
    hanging: dict[int, tuple[str, int]] = {}  # by column: a cell from above, and the last row that it covers
    size = 0
    for number, row in enumerate(rows):
        texts = {column: text for column, (text, last) in hanging.items() if last >= number}
        column = 0
        for cell in row:
            while column in texts:
                column += 1
            for _ in range(min(max(cell.columns, 1), _WIDEST_SPAN)):
                texts[column] = cell.text
                if cell.rows > 1:
                    hanging[column] = cell.text, number + cell.rows - 1
                column += 1
            check_size(size + column)
        grid.append([texts.get(column, "") for column in range(max(texts, default=-1) + 1)])
        size += sum(len(text) + 2 for text in grid[-1])
        check_size(size)
    return grid


def to_blocks(grid: Grid, header_rows: int | None = None) -> list[ExtractedBlock]:
    """Return one block for each row. That of an empty row has no text, so `join_blocks` drops it.

    `header_rows` is None where the document does not mark its header, which is then inferred.
    """
    if header_rows is None:
        header_rows = count_header_rows(grid)
    width = max(map(len, grid), default=0)
    check_size(width * len(grid))
    blocks = []
    number = 0
    for index, row in enumerate(grid):
        if not any(map(str.strip, row)):
            blocks.append(ExtractedBlock(""))
            continue
        number += 1
        is_note = len(row[0]) > _LONGEST_LABEL and len(set(row)) == 1  # too long to repeat in each column
        text = row_text(row[:1] if is_note else [*row, *[""] * (width - len(row))])
        blocks.append(ExtractedBlock(text, "head" if index < header_rows else "row", row=number))
    return blocks


def row_text(row: Iterable[str]) -> str:
    """Write a row's cells on one line, between bars."""
    words = ["|"]
    for cell in row:
        words += cell.replace("|", _BAR_IN_CELL).split()
        words.append("|")
    return " ".join(words)


def cell_text(blocks: Iterable[ExtractedBlock]) -> str:
    """Join the paragraphs of a cell, or the rows of a table inside it, with dots between them."""
    texts = (block.text.strip("| \n") if block.row else block.text.strip() for block in blocks)
    return " · ".join(filter(None, texts))


def cells(row: str) -> list[str]:
    """Split the text of a row into its cells."""
    inner = row.strip().removeprefix("|").removesuffix("|")
    return [cell.strip().replace(_BAR_IN_CELL, "|") for cell in inner.split("|")]


def column_names(header: Sequence[str]) -> tuple[str, ...]:
    """Name each column from the header's rows, as in "Dose (mg) / Adult"."""
    columns = zip(*map(cells, header), strict=False)
    return tuple(" / ".join(dict.fromkeys(filter(None, column))) for column in columns)


def count_header_rows(grid: Grid, *, is_styled: bool = False) -> int:
    """Infer how many rows at the top are the header. A row with a spanning cell has another below it.

    `is_styled` says that the first row looks like a header, or that the format nearly always has one.
    """
    if len(grid) < 2 or not is_labels(grid[0]):
        return 0
    # Two columns of words are as often a list of names and values.
    if not is_styled and len(grid[0]) == 2 and grid[0][0].strip() and not any(map(_has_number, grid[1:3])):
        return 0
    if len(grid[0]) == 1 and len(grid[0][0].split()) > 2 and not _has_number(grid[1]):
        return 0  # lines of notes
    count = 1
    while count < min(_MOST_HEADER_ROWS, len(grid) - 1) and is_labels(grid[count]):
        if not _spans(grid[count - 1]) and not _heads_numbers(grid[count], grid[count + 1 : count + 6]):
            break
        count += 1
    return count


def _heads_numbers(row: Sequence[str], below: Grid) -> bool:
    """Tell whether a row has words, such as units, over every column of numbers, and so is not data."""
    columns = zip(row, *below, strict=False)
    over_numbers = [text.strip() for text, *values in columns if all(map(is_number, values))]
    return bool(over_numbers) and not any(
        is_number(text) or is_no_value(text) or "|" in text for text in over_numbers
    )


def is_labels(row: Sequence[str]) -> bool:
    """Tell whether a row could name columns: its cells are short, and its only numbers are periods."""
    texts = [text.strip() for text in row if text.strip()]
    if not texts or max(map(len, texts)) > _LONGEST_LABEL:
        return False
    return not any(_NUMBER.fullmatch(text) and not _PERIOD.fullmatch(text) for text in texts)


def is_number(text: str) -> bool:
    """Tell whether a cell is a number, an amount, a date or a time."""
    return bool(_NUMBER.fullmatch(text))


def is_no_value(text: str) -> bool:
    """Tell whether a cell says that its value is missing, as a dash or "n/a" does."""
    return bool(_NO_VALUE.fullmatch(text))


def _has_number(row: Sequence[str]) -> bool:
    return any(_NUMBER.fullmatch(text.strip()) for text in row)


def _spans(row: Sequence[str]) -> bool:
    return any(left.strip() and left == right for left, right in pairwise(row))


def check_size(characters: int) -> None:
    """Refuse a table that its spans, repeats or empty cells have made too large."""
    if characters > MAX_CHARACTERS:
        raise TooLarge(f"a table in it has more than {MAX_CHARACTERS:,} characters")
