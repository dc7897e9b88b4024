"""Checking a quotation that was taken from a file as it is written, before its format was rendered.

It may hold markup, a subtitle's times or a PDF's margin numbers, or lack a row's spanning cells or a formula.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from pathfinder.documents.blocks import TABLE_KINDS, join_blocks, strip_invisible
from pathfinder.documents.errors import NotRendered, ReaderError, Unreadable
from pathfinder.documents.formats import isolation, tables
from pathfinder.documents.formats.extraction import RawDocument
from pathfinder.documents.formats.table import FORMATS
from pathfinder.documents.snapshot import Snapshot

_EARLIER_READERS = {"pdf": "pdf.drawing_order", "html": "html.plain_reading"}
_NEIGHBOUR_LENGTH = 12
_ACCENT = re.compile("[`´ˆ˜¯˘˙¨˚˝ˇ¸˛\u0300-\u036f]")
_OPENS_SENTENCE = re.compile(r"(?:\A|[.!?。:]\W*|\n[\s*_=>-]*\n)\s*\Z")
_CLOSED_SENTENCE = re.compile(r"[.!?。]\W*\Z")


def still_stands(snapshot: Snapshot, sentence: str, before: str, after: str) -> bool:
    """Tell whether a freshly read source still has a sentence, with no word added at either end."""
    if snapshot.media == "html":
        if all(_has_line(snapshot, line) for line in sentence.split("\n") if line):
            return True
        if _has_sentence(snapshot.text, sentence, before, after):
            return True
    return stands_in_file(snapshot, sentence, before, after)


def stands_in_file(source: Snapshot | NotRendered, sentence: str, before: str, after: str) -> bool:
    """Tell the same from the source's bytes alone, whether or not its format can be rendered."""
    if source.raw is None:
        return False
    texts = _text_as_written(source.raw, source.media), sentence, before, after
    return _has_sentence(*(map(_without_accents, texts) if source.media == "pdf" else texts))


def _has_sentence(text: str, sentence: str, before: str, after: str) -> bool:
    """Look for a sentence, however it is spaced, with its old neighbours or a break on each side."""
    before, after = _squeezed(before)[-_NEIGHBOUR_LENGTH:], _squeezed(after)[:_NEIGHBOUR_LENGTH]
    pattern = r"\s*".join(map(re.escape, _squeezed(sentence)))
    for match in re.finditer(pattern, text) if pattern else ():
        left, right = text[max(0, match.start() - 400) : match.start()], text[match.end() :][:400]
        same_left = _squeezed(left).endswith(before) if before else "\n" in left[-2:]
        same_right = _squeezed(right).startswith(after) if after else "\n" in right[:2]
        ends = _CLOSED_SENTENCE.search(sentence) or re.match(r"\s*\Z|[ \t]*\n[\s>]*\n", right)
        if (same_left or _OPENS_SENTENCE.search(left)) and (same_right or ends):
            return True
    return False


@lru_cache(maxsize=8)
def _text_as_written(document: RawDocument, media: str) -> str:
    try:
        if module := _EARLIER_READERS.get(media):
            extract = isolation.extract(f"pathfinder.documents.formats.{module}", document)
            return join_blocks(extract.blocks).text
        if FORMATS[media].is_binary:
            return ""
        return unicodedata.normalize("NFC", strip_invisible(document.text()))
    except (ReaderError, Unreadable):
        return ""


def _without_accents(text: str) -> str:
    return _ACCENT.sub("", unicodedata.normalize("NFD", text)).replace("ı", "i")


def _has_line(snapshot: Snapshot, line: str) -> bool:
    """Tell whether a page has a row, or some text as a whole block or a whole cell."""
    if line.startswith("| "):
        return _has_row(snapshot, tables.cells(line))
    return bool(re.search(rf"(?m)(?:^|[|·] ){re.escape(line)}(?:$| [|·])", snapshot.text))


def _has_row(snapshot: Snapshot, cells: list[str]) -> bool:
    """Tell whether a row has these cells in order, and besides them only spanning cells and icons' labels."""
    filled = list(filter(None, cells))
    above: list[str] = []
    for row in _rows(snapshot):
        wanted = list(filled)
        added = 0
        for column, cell in enumerate(row):
            if wanted and cell == wanted[0]:
                del wanted[0]
            elif cell and cell not in (*row[max(0, column - 1) : column], *above[column : column + 1]):
                added += 1
        if filled and not wanted and added <= cells.count(""):
            return True
        above = row
    return False


def _rows(snapshot: Snapshot) -> Iterator[list[str]]:
    """Yield the cells of each row, and then those of the rows of tables inside cells."""
    texts = (snapshot.text[block.start : block.end] for block in snapshot.blocks if block.kind in TABLE_KINDS)
    rows = list(map(tables.cells, texts))
    yield from rows
    inner = (line for row in rows for cell in row if "|" in cell for line in cell.split(" · "))
    yield from map(tables.cells, inner)


def _squeezed(text: str) -> str:
    return "".join(text.split())
