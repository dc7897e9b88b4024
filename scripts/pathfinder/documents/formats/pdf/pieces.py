"""A page's lines cut at their wide gaps, and those pieces gathered into rows by height."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

from pathfinder.documents.formats.pdf.lines import PdfLine, Word

_LIST_MARK = re.compile(r"[^\w$€£%–—-]|\(?\w{1,2}[.)]|\[\d+\]|o|(?:\d+\.)+|\.\d")
_WIDE_GAP = 0.8  # of the type's size


@dataclass(frozen=True, eq=False)
class Piece:
    """Words that stand close together on a line. `index` is that line's position in the order of drawing."""

    index: int
    line: PdfLine
    words: tuple[Word, ...]
    text: str
    left: float
    right: float
    baseline: float


def piece_of(index: int, line: PdfLine, words: list[Word]) -> Piece:
    """Return some words of a line as a piece."""
    text = " ".join(word.text for word in words)
    left, right = min(word.left for word in words), max(word.right for word in words)
    return Piece(index, line, tuple(words), text, left, right, median_low(word.baseline for word in words))


def split(lines: Iterable[tuple[int, PdfLine]]) -> list[Piece]:
    """Cut numbered lines wherever a gap is wider than a space. A bullet stays with its text."""
    pieces = []
    for index, line in lines:
        gaps = [max(after.left - word.right, word.left - after.right) for word, after in pairwise(line.words)]
        wide = line.size * _WIDE_GAP * (2 if line.monospaced else 1)
        # Justified text stretches all its spaces alike, between words and not numbers.
        if (
            len(gaps) > 2
            and max(gaps) < min(1.5 * min(gaps), 2 * line.size)
            and not re.search(r"\d \d", line.text)
        ):
            wide = 2 * line.size
        words = [line.words[0]]
        for word, gap in zip(line.words[1:], gaps, strict=True):
            is_marked = (
                words == [line.words[0]] and _LIST_MARK.fullmatch(words[0].text) and gap < 4 * line.size
            )
            after_stop = (
                words[-1].text.endswith((".", ":", "?")) and gap < 1.5 * line.size and word.text[0].isalpha()
            )
            if gap > wide and not is_marked and not after_stop:
                pieces.append(piece_of(index, line, words))
                words = []
            words.append(word)
        pieces.append(piece_of(index, line, words))
    return pieces


def rows_of(pieces: Iterable[Piece]) -> list[list[Piece]]:
    """Gather pieces that stand at one height, from the top of the page and from left to right."""
    rows: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: -piece.baseline):
        if not rows or rows[-1][0].baseline - piece.baseline > 0.4 * piece.line.size:
            rows.append([])
        rows[-1].append(piece)
    return [sorted(row, key=lambda piece: piece.left) for row in rows]
