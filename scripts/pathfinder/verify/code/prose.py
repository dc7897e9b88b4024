"""Split a document's prose into sentences, and tell those that state a fact from plans and denials."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass

from pathfinder.text import sentences
from pathfinder.text.markdown import MarkdownText

CODE_SPAN = re.compile(r"(?<!`)`([^`]{1,300})`(?!`)")
# What a sentence with one of these words names need not exist: it is absent, planned, or a mere example.
_NOT_A_FACT = re.compile(
    r"(?i)\b(?:no|not|never|neither|nor|none|nothing|without|lack\w*|missing|absent|omit\w*|instead|rather"
    r"|unlike|new|add|adding|create|introduce|propos\w+|suggest\w*|recommend\w*|plan(?:ned)?|future|todo"
    r"|should|would|could|will|must|might|may|needs?|to be|mitigation|put|write|extend|change|replace"
    r"|renam\w+|remov\w+|delet\w+|former\w*|previously|used to|e\.g|example|such as|like|analog\w+)\b"
    r"|n['’]t\b|없|않|신규|새 |새로|추가|생성|제안|필요|예정|해야|대신"
)
_LONGEST_PARAGRAPH = 20_000


@dataclass(frozen=True)
class Sentence:
    """A sentence or a table's row, with line breaks as spaces. `starts` maps each row to its offset in it."""

    text: str
    starts: dict[int, int]
    lead_in: str
    """The heading, table header or line with a colon that it stands under."""

    def row_at(self, offset: int) -> int:
        """Return the document's row that holds this offset of the text."""
        return max(row for row, start in self.starts.items() if start <= offset)


def is_factual(text: str) -> bool:
    """Tell whether some prose says what is there, and not what is absent, planned or possible."""
    return not _NOT_A_FACT.search(mask_code(text))


def mask_code(text: str) -> str:
    """Replace what is inside each code span with as many capitals, so that only the prose is read."""
    return CODE_SPAN.sub(lambda span: f"`{'X' * len(span[1])}`", text)


def find_sentences(page: MarkdownText, ignored_rows: Container[int] = ()) -> Iterator[Sentence]:
    """Yield the sentences outside code blocks, in order."""
    heading = lead_in = ""
    for rows in _paragraphs(page, ignored_rows):
        starts, text = {}, ""
        for row in rows:
            starts[row] = len(text)
            text += page.lines[row] + " "
        is_table_row = text.lstrip().startswith("|")
        if page.heading(rows[0]):
            heading, lead_in = text, ""
        elif not page.is_bullet(rows[0]) and not is_table_row:
            lead_in = ""
        spans = [(0, len(text))] if is_table_row else sentences.spans(mask_code(text[:_LONGEST_PARAGRAPH]))
        for start, end in spans:
            shifted = {row: offset - start for row, offset in starts.items()}
            yield Sentence(text[start:end], shifted, heading + lead_in)
        if text.rstrip("* ").endswith(":"):
            lead_in = text


def _paragraphs(page: MarkdownText, ignored_rows: Container[int]) -> Iterator[list[int]]:
    """Yield the rows of each paragraph, list item, heading and table row."""
    rows: list[int] = []
    for row, line in enumerate(page.lines):
        is_prose = bool(line.strip()) and row not in page.code_rows and row not in ignored_rows
        opens = page.is_bullet(row) or page.heading(row) or line.lstrip().startswith("|")
        if rows and (not is_prose or opens or page.heading(rows[0])):
            yield rows
            rows = []
        if is_prose:
            rows.append(row)
    if rows:
        yield rows
