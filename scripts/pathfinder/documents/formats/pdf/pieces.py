"""A page's lines cut at their wide gaps, and those pieces gathered into rows by height."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import median_low

from pathfinder.documents.formats.pdf.lines import PdfLine, Word
from pathfinder.documents.formats.pdf.rules import Rules

_LIST_MARK = re.compile(r"[^\w$€£%–—-]|\(?\w{1,2}[.)]|\[\d+\]|o|(?:\d+\.)+|\.\d")
_WIDE_GAP = 0.8  # of the type's size
SPACE = 0.45  # the same for the widest space of unjustified text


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
    parts: tuple["Piece", ...] = ()  # the pieces of the page that it stands for, if it is not one itself

    def centre(self, direction: int) -> complex:
        """Return its middle, on a page that is turned to match text in this direction."""
        middle = complex((self.left + self.right) / 2, self.baseline + 0.3 * self.line.size)
        return middle * 1j ** (self.line.direction - direction)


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


def cut_by(piece: Piece, columns: list[int]) -> list[Piece]:
    """Cut a piece wherever the next word is in another column. `columns` has that of each word."""
    groups = groupby(zip(columns, piece.words, strict=True), key=lambda pair: pair[0])
    return [piece_of(piece.index, piece.line, [word for _, word in group]) for _, group in groups]


def cut_at_rules(pieces: list[Piece], rules: Rules, direction: int) -> list[Piece]:
    """Cut pieces where a rule passes between their words. `direction` is that of the page's text."""
    cut = []
    for piece in pieces:
        first = bisect_right(rules.upright, piece.left, key=lambda rule: rule.position)
        last = bisect_right(rules.upright, piece.right, key=lambda rule: rule.position)
        height = piece.centre(direction).imag
        edges = [rule.position for rule in rules.upright[first:last] if rule.covers(height)]
        if not edges or piece.line.direction != direction:
            cut.append(piece)
            continue
        sides = [bisect_right(edges, (word.left + word.right) / 2) for word in piece.words]
        cut += cut_by(piece, sides)
    return cut


def stood_upright(turned: list[Piece], direction: int) -> list[Piece]:
    """Stand in for headings that are turned on their side, each with a narrow piece at its foot."""
    standing = []
    for piece in turned:
        if (piece.line.direction - direction) % 2:
            centre, half = piece.centre(direction), piece.line.size / 2
            left, right, foot = (
                centre.real - half,
                centre.real + half,
                centre.imag - (piece.right - piece.left) / 2,
            )
            word = Word(piece.text, left, right, foot)
            standing.append(replace(piece_of(piece.index, piece.line, [word]), parts=(piece,)))
    return [piece for row in rows_of(standing) if len(row) > 1 for piece in row]


def fused(row: list[Piece]) -> list[Piece]:
    """Join the pieces that only a change of height has parted, as a raised mark does."""
    joined = row[:1]
    for piece in row[1:]:
        last = joined[-1]
        gap = (piece.left - last.right) / last.line.size
        if piece.index == last.index or not -1 < gap < SPACE:
            joined.append(piece)
            continue
        whole = piece_of(last.index, last.line, [*last.words, *piece.words])
        text = last.text + (" " if gap > SPACE / 4 else "") + piece.text
        joined[-1] = replace(whole, text=text, parts=(*(last.parts or [last]), *(piece.parts or [piece])))
    return joined


def rows_of(pieces: Iterable[Piece]) -> list[list[Piece]]:
    """Gather pieces that stand at one height, from the top of the page and from left to right."""
    rows: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: -piece.baseline):
        if not rows or rows[-1][0].baseline - piece.baseline > 0.4 * piece.line.size:
            rows.append([])
        rows[-1].append(piece)
    return [sorted(row, key=lambda piece: piece.left) for row in rows]
