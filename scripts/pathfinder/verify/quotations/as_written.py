"""Checking a quotation that was taken from a file as it is written, before its format was rendered.

It may hold markup, a subtitle's times or a PDF's margin numbers, or lack a row's spanning cells.
"""

import re
import unicodedata

from pathfinder.documents.blocks import TABLE_KINDS, join_blocks, strip_invisible
from pathfinder.documents.errors import ReaderError
from pathfinder.documents.formats import isolation, tables
from pathfinder.documents.snapshot import Snapshot

_NEIGHBOUR_LENGTH = 12
_ACCENT = re.compile("[`´ˆ˜¯˘˙¨˚˝ˇ¸˛\u0300-\u036f]")
_OPENS_SENTENCE = re.compile(r"(?:\A|[.!?。:]\W*|\n[\s*_=-]*\n)\s*\Z")
_CLOSED_SENTENCE = re.compile(r"[.!?。]\W*\Z")


def still_stands(snapshot: Snapshot, sentence: str, before: str, after: str) -> bool:
    """Tell whether a freshly read source still has a sentence, with no word added at either end."""
    if snapshot.media == "html":
        return all(_has_line(snapshot, line) for line in sentence.split("\n") if line)
    text = _text_as_written(snapshot)
    if snapshot.media == "pdf":
        text, sentence = _without_accents(text), _without_accents(sentence)
    pattern = r"\s+".join(map(re.escape, sentence.split()))
    for match in re.finditer(pattern, text) if pattern else ():
        left, right = text[max(0, match.start() - 400) : match.start()], text[match.end() :][:400]
        same_left = _squeezed(before) and _squeezed(left).endswith(_squeezed(before)[-_NEIGHBOUR_LENGTH:])
        same_right = _squeezed(after) and _squeezed(right).startswith(_squeezed(after)[:_NEIGHBOUR_LENGTH])
        ends = _CLOSED_SENTENCE.search(sentence) or re.match(r"\s*\Z|[ \t]*\n\s*\n", right)
        if (same_left or _OPENS_SENTENCE.search(left) or (not before and "\n" in left[-2:])) and (
            same_right or ends
        ):
            return True
    return False


def _text_as_written(snapshot: Snapshot) -> str:
    if snapshot.raw is None:
        return ""
    if snapshot.media == "pdf":
        try:
            extract = isolation.extract("pathfinder.documents.formats.pdf.drawing_order", snapshot.raw)
        except ReaderError:
            return ""
        return join_blocks(extract.blocks).text
    if snapshot.format.is_binary:
        return ""
    return unicodedata.normalize("NFC", strip_invisible(snapshot.raw.text()))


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
    for block in snapshot.blocks:
        if block.kind not in TABLE_KINDS:
            continue
        row = tables.cells(snapshot.text[block.start : block.end])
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


def _squeezed(text: str) -> str:
    return "".join(text.split())
