"""The note marks, markup and comment signs that a quotation may leave out, for each kind of text."""

import re
from dataclasses import dataclass

from pathfinder.text.normalize import SKIPPED

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_AFTER_A_STOP = r"(?<=[^\d\s][.,;:!?”\"])"
# Straight after a word, `[1]` may be an index, and a lone ² or ³ a power.
_NOTE = rf"{_AFTER_A_STOP}(?:\[\d{{1,3}}\]|[{_RAISED}])+|(?<=[a-z]{{4}})(?![²³](?!\w))[{_RAISED}]+|~~"
# Note marks, and the powers of units: "km2" can mean nothing else, as "102" and "n2" can.
_FLAT_WHEN_COPIED = re.compile(
    rf"(?:{_AFTER_A_STOP}|(?<=\D\s)|^)[{_RAISED}]++(?!\d)|"
    rf"(?:(?<=[a-z]{{2}})|(?<=m))[{_RAISED}]++(?![a-z\d])|"
    rf"(?:(?<=[a-z]{{2}})|(?<=[a-z]{{2}}\))|(?<=[a-z] [Lmgh]))⁻[{_RAISED}]++(?![a-z\d])",
    re.M,
)
_FLAT_DIGITS = str.maketrans(f"{_RAISED}⁻", "0123456789-")
_EMPHASIS = r"(?<![\w*])(?:\*{1,3}|_{1,3})(?=[^\s*_])|(?<=[^\s*_])(?:\*{1,3}|_{1,3})(?![a-zA-Z\d*_])|`+"
_LINK = (
    r"!?\[(?=[^\[\]]{1,300}\][(\[])|\]\((?:[^()\s]|\([^()\s]{0,200}\)){0,1000}(?: \"[^\"\n]{0,200}\")?\)|"
    r"\]\[[^\[\]\n]{0,80}\]"
)
_NOTE_NUMBER = r"(?<=[\w).,;:\"”])(?:\s\[\d{1,3}\])+"
_BULLET = r"^(?:•|\d+\.)(?= )"
_INLINE_HTML = r"</?(?:b|i|em|strong|code|kbd)>"
# The bars inside a row, and the dots for line breaks in a cell. The outer bars stay, and keep rows apart.
_ROW = re.compile(r"^\| .*", re.M)
_INNER_BAR = re.compile(r"(?<= )[|·•](?= )")
_MARK_IN_CELL = re.compile(r"(?<= )[·•](?= )")


@dataclass(frozen=True)
class Markup:
    """What a person reads past in one kind of text. `pattern` is matched with `re.MULTILINE`."""

    pattern: str
    has_table_rows: bool = False  # written as `| a | b |`

    def blank_out(self, text: str, *, keep_bars: bool = False) -> str:
        """Replace each character of markup with one that matching skips, so that offsets stay the same."""
        if self.has_table_rows:
            marks = _MARK_IN_CELL if keep_bars else _INNER_BAR
            text = _ROW.sub(lambda row: marks.sub(SKIPPED, row[0]), text)
        return re.sub(self.pattern, lambda match: SKIPPED * len(match[0]), text, flags=re.M)


# For any format whose reader writes the bullets, list numbers and table bars itself.
RENDERED = Markup(rf"{_NOTE}|{_BULLET}", has_table_rows=True)
PRINTED = Markup(rf"{_NOTE}|^•", has_table_rows=True)
# A number format may add separators that the number was typed without.
SHEET = Markup(r"~~|(?<=\d),(?=\d{3}(?!\d))", has_table_rows=True)
LATEX = Markup(r"~~|^•|\[(?:cite|ref|note): (?:[^\[\]]|\[[^\[\]]*\])*\]", has_table_rows=True)
TEXT = Markup(rf"{_NOTE}|{_EMPHASIS}|^ *>+(?= \D)")
# Sources with line numbers, in which a note's number stands after a space.
LIGHT_MARKUP = Markup(rf"{_NOTE}|{_NOTE_NUMBER}|{_BULLET}", has_table_rows=True)
MAIL = Markup(rf"{LIGHT_MARKUP.pattern}|^(?: *>)+(?! ?\d)", has_table_rows=True)
# Snapshots that were stored before Markdown was rendered still hold its markup.
MARKDOWN = Markup(
    rf"{LIGHT_MARKUP.pattern}|{_EMPHASIS}|{_LINK}|{_INLINE_HTML}|^ *(?:>+|[-*+](?= ))|\\(?=[^\w\s])",
    has_table_rows=True,
)
CODE = Markup(r"^[ \t]*(?:#+|//[/!]?|\*+|--|;+)(?= |$)")


def flatten_superscripts(text: str) -> str:
    """Turn raised digits into plain ones where that keeps their meaning: in "km²", but not in "10²"."""
    if not any(digit in text for digit in _RAISED):
        return text  # the pattern is slow over a long text
    return _FLAT_WHEN_COPIED.sub(lambda match: match[0].translate(_FLAT_DIGITS), text)
