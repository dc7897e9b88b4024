"""A quotation as the page shows it: highlighted in its context, or as rows of its table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pathfinder.documents.formats import tables

# Characters shown on either side of a quoted sentence. With more, the quotation is hard to find on a phone.
_CONTEXT = 180
# A long line of prose that goes on in the next was only wrapped. Commands, items and rows keep theirs.
_WRAPPED_LINE = re.compile(r"^(?![$|]|  )(.{50,})\n(?![\n|•$]|[*-]+\s|\d+\. |\Z)", re.MULTILINE)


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
    lines = sentence.splitlines()
    is_table = all(line.startswith("|") and line.endswith("|") for line in lines)
    rows = [tables.cells(line) for line in lines] if is_table else []
    # Unwrapping keeps every offset, so the quoted words are where they were.
    start = sentence.find(text) if text else -1
    start, end = (start, start + len(text)) if start >= 0 else (0, len(sentence))
    whole = unwrap(before + sentence + after)
    first, last = len(before), len(before) + len(sentence)
    before = _clip_context(whole[:first][::-1])[::-1]
    sentence = whole[first:last]
    after = _clip_context(whole[last:])
    pieces = (sentence[:start], sentence[start:end], sentence[end:])
    opening, quoted, closing = (re.sub(r"\n{3,}", "\n\n", piece) for piece in pieces)
    return Excerpt(before, opening, quoted, closing, after, columns, rows)


def unwrap(text: str) -> str:
    """Join the lines of paragraphs that their file wraps at a fixed width."""
    return _WRAPPED_LINE.sub(r"\1 ", text)


def _clip_context(context: str) -> str:
    """Return the start of the context, cut at a word where the script has spaces."""
    context = re.sub(r"\n\s*", "\n", context).rstrip()
    if len(context) <= _CONTEXT:
        return context
    return re.sub(r"\s+\S{0,30}\Z", "", context[:_CONTEXT]) + " …"
