"""A quotation as the page shows it: highlighted in its context, or as rows of its table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pathfinder.documents.formats import tables

# Characters shown on either side of a quoted sentence. With more, the quotation is hard to find on a phone.
_CONTEXT = 180


@dataclass(frozen=True)
class Excerpt:
    """The quoted words, the rest of their sentence (`opening`, `closing`), and the text around that."""

    before: str
    opening: str
    quoted: str
    closing: str
    after: str
    # For a quotation in a table: the cells of the header, and of each row that it touches.
    columns: Sequence[str]
    rows: list[list[str]]


def excerpt(text: str, sentence: str, before: str, after: str, columns: Sequence[str] = ()) -> Excerpt:
    """Split a quotation's sentence around the quoted `text`, and cut its context to what a panel can show."""
    opening, quoted, closing = "", sentence, ""
    if text and text in sentence:
        opening, quoted, closing = sentence.partition(text)
    lines = sentence.splitlines()
    is_table = all(line.startswith("|") and line.endswith("|") for line in lines)
    rows = [tables.cells(line) for line in lines] if is_table else []
    before = _clip_context(before[::-1])[::-1]
    return Excerpt(before, opening, quoted, closing, _clip_context(after), columns, rows)


def _clip_context(context: str) -> str:
    """Return the start of the context, cut at a word where the script has spaces."""
    context = re.sub(r"\n\s*", "\n", context).rstrip()
    if len(context) <= _CONTEXT:
        return context
    return re.sub(r"\s+\S{0,30}\Z", "", context[:_CONTEXT]) + " …"
