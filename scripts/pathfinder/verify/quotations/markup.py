"""What a reader passes over, so that a quotation may leave it out: note marks, markup and comment signs."""

import re

from pathfinder.text.normalize import SKIPPED

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_AFTER_A_STOP = r"(?<=[^\d\s][.,;:!?”\"])"
# Straight after a word, `[1]` may be an index, and a lone ² or ³ a power.
_NOTE = rf"{_AFTER_A_STOP}(?:\[\d{{1,3}}\]|[{_RAISED}])+|(?<=[a-z]{{4}})(?![²³](?!\w))[{_RAISED}]+|~~"
# Note marks, and the powers of units: "km2" can mean nothing else, as "102" and "n2" can.
_PLAIN_WHEN_COPIED = re.compile(
    rf"(?:{_AFTER_A_STOP}|(?<=\D\s)|^)[{_RAISED}]++(?!\d)|"
    rf"(?:(?<=[a-z]{{2}})|(?<=m))[{_RAISED}]++(?![a-z\d])",
    re.M,
)
_LEVEL = str.maketrans(_RAISED, "0123456789")
_EMPHASIS = r"(?<![\w*])(?:\*{1,3}|_{1,3})(?=[^\s*_])|(?<=[^\s*_])(?:\*{1,3}|_{1,3})(?![a-zA-Z\d*_])|`+"
_LINK = (
    r"!?\[(?=[^\[\]]{1,300}\][(\[])|\]\((?:[^()\s]|\([^()\s]{0,200}\)){0,1000}(?: \"[^\"\n]{0,200}\")?\)|"
    r"\]\[[^\[\]\n]{0,80}\]"
)
_INLINE_HTML = r"</?(?:b|i|em|strong|code|kbd)>"
_PATTERNS = {
    "html": re.compile(rf"{_NOTE}|^(?:•|\d+\.)(?= )", re.M),
    "pdf": re.compile(rf"{_NOTE}|^•", re.M),
    "text": re.compile(rf"{_NOTE}|{_EMPHASIS}|^ *>+(?= \D)", re.M),
    "markdown": re.compile(
        rf"{_NOTE}|{_EMPHASIS}|{_LINK}|{_INLINE_HTML}|^ *(?:>+|[-*+](?= ))|\\(?=[^\w\s])", re.M
    ),
    "code": re.compile(r"^[ \t]*(?:#+|//[/!]?|\*+|--|;+)(?= |$)", re.M),
}
# The bars inside a row, and the dots for line breaks in a cell. The outer bars stay, and keep rows apart.
_ROW = re.compile(r"^\| .*", re.M)
_INNER_BAR = re.compile(r"(?<= )[|·](?= )")


def blanked(text: str, media: str) -> str:
    """The text at the same length, with its markup replaced by a character that folds to nothing."""
    if media in ("html", "markdown"):
        text = _ROW.sub(lambda row: _INNER_BAR.sub(SKIPPED, row[0]), text)
    return _PATTERNS[media].sub(lambda found: SKIPPED * len(found[0]), text)


def levelled(text: str) -> str:
    """The text with raised digits set on the line, wherever that leaves their meaning plain."""
    return _PLAIN_WHEN_COPIED.sub(lambda found: found[0].translate(_LEVEL), text)
