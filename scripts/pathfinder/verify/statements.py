"""Split a Markdown text into statements: the sentences, table cells and headings that can each be checked."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from pathfinder.text import sentences
from pathfinder.text.markdown import new_parser

if TYPE_CHECKING:
    from markdown_it.token import Token

CODE_SPAN = re.compile(r"(`+)(?!`).+?(?<!`)\1(?!`)", re.DOTALL)
# A citation may follow the colon.
_ENDS_IN_COLON = re.compile(r"[:：][*_ ]*(?:\[[^\[\]]*\][*_ ]*)*\Z")
_LINE_END = re.compile(r"\r\n|\r|\n")


class StatementKind(StrEnum):
    """The part of a text that a statement is."""

    SENTENCE = "sentence"
    HEADING = "heading"
    HEADER_CELL = "header_cell"
    CELL = "cell"


@dataclass(frozen=True)
class Statement:
    """One sentence, cell or heading, with what a reader needs in order to understand it.

    `start` and `end` are offsets in the Markdown. `text` is what stands there, on one line and without the
    marks that continue a list or a block quote.
    """

    kind: StatementKind
    text: str
    start: int
    end: int
    # Statements of one paragraph, list item or table row have the same number.
    block: int
    # The title of the section that it stands in.
    heading: str = ""
    # In a list or a block quote: the sentence before it that ends in a colon, or the item that it is under.
    lead_in: str = ""
    # In a table: the header of its column, and the first cell of its row.
    column: str = ""
    row: str = ""
    in_block_quote: bool = False


def split_statements(markdown: str, *, trailing: re.Pattern[str] | None = None) -> list[Statement]:
    """Return the statements of a Markdown text in order. Code blocks and empty cells have none.

    What `trailing` matches after a full stop, such as a citation, stays with the sentence before it.
    """
    splitter = _Splitter(markdown, trailing)
    tokens = new_parser(inline=False).parse(markdown)
    for position, token in enumerate(tokens):
        if token.type == "inline":
            splitter.add_text(token, tokens[position - 1].type)
        else:
            splitter.follow_structure(token)
    return splitter.statements


class _Splitter:
    """Walks the block tokens of a text, and keeps track of the heading, list and table that it is in."""

    def __init__(self, markdown: str, trailing: re.Pattern[str] | None) -> None:
        self.statements: list[Statement] = []
        self._markdown = markdown
        self._trailing = trailing
        self._line_starts = [0, *(match.end() for match in _LINE_END.finditer(markdown))]
        self._searched_to = 0
        self._block = 0
        self._heading = ""
        self._lead_ins: list[str] = []
        self._quote_depth = 0
        self._columns: list[str] = []
        self._row: list[str] = []

    def follow_structure(self, token: Token) -> None:
        """Note the start or end of a list, block quote, table, row, paragraph or heading."""
        if token.type in ("bullet_list_open", "ordered_list_open", "blockquote_open"):
            self._lead_ins.append(self._lead_in(token))
        elif token.type in ("bullet_list_close", "ordered_list_close", "blockquote_close"):
            self._lead_ins.pop()
        elif token.type == "table_open":
            self._columns = []
        elif token.type in ("tr_open", "paragraph_open", "heading_open") and token.map:
            self._block += 1
            self._row = []
            self._searched_to = self._line_starts[token.map[0]]
        if token.tag == "blockquote":
            self._quote_depth += token.nesting

    def add_text(self, token: Token, opened_by: str) -> None:
        """Add the statements in the text of one paragraph, heading or cell."""
        text = token.content
        if opened_by == "paragraph_open":
            self._add_sentences(text)
        elif opened_by == "heading_open":
            self._add_whole(StatementKind.HEADING, text)
            self._heading = text
        elif opened_by == "th_open":
            self._columns.append(text)
            self._add_whole(StatementKind.HEADER_CELL, text.replace("|", r"\|"))
        else:
            column = self._columns[len(self._row)]
            row = self._row[0] if self._row else ""
            self._row.append(text)
            self._add_whole(StatementKind.CELL, text.replace("|", r"\|"), column, row)

    def _lead_in(self, opening: Token) -> str:
        """Return the sentence that introduces the list or block quote which this token opens, if any."""
        if not self.statements or self.statements[-1].kind is not StatementKind.SENTENCE:
            return ""
        previous = self.statements[-1].text
        is_nested = opening.level > 0
        if is_nested or _ENDS_IN_COLON.search(previous):
            return previous
        return ""

    def _add_sentences(self, paragraph: str) -> None:
        offsets = self._offsets(paragraph)
        # A full stop inside code ends no sentence.
        masked = CODE_SPAN.sub(lambda match: "X" * len(match[0]), paragraph)
        for start, end in sentences.spans(masked, trailing=self._trailing):
            self._add(StatementKind.SENTENCE, paragraph[start:end], offsets[start], offsets[end - 1] + 1)

    def _add_whole(self, kind: StatementKind, text: str, column: str = "", row: str = "") -> None:
        if text:
            offsets = self._offsets(text)
            self._add(kind, text, offsets[0], offsets[-1] + 1, column, row)

    def _add(
        self, kind: StatementKind, text: str, start: int, end: int, column: str = "", row: str = ""
    ) -> None:
        statement = Statement(
            kind,
            " ".join(text.split()),
            start,
            end,
            self._block,
            heading="" if kind is StatementKind.HEADING else self._heading,
            lead_in=self._lead_ins[-1] if self._lead_ins else "",
            column=column,
            row=row,
            in_block_quote=self._quote_depth > 0,
        )
        self.statements.append(statement)

    def _offsets(self, text: str) -> list[int]:
        """Return the offset in the Markdown of each character of a token's text, which lacks the markers."""
        offsets: list[int] = []
        for line in text.split("\n"):
            words = line.lstrip()
            start = max(self._searched_to, self._markdown.find(words, self._searched_to))
            offsets += [start] * (len(line) - len(words))
            offsets += range(start, start + len(words) + 1)
            self._searched_to = start + len(words)
        return offsets[: len(text)]
