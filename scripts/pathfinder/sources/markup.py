"""What a reader passes over, so that a quotation may leave it out: note marks, markup and comment signs."""

import re

from pathfinder.sources.folding import SKIPPED

_NOTE = r"(?<=[^\d\s][.,;:!?”\"])(?:\[\d{1,3}\]|[⁰¹²³⁴-⁹])+|(?<=[a-z]{3})(?:\[\d{1,3}\])+(?=[.,;]\s)|~~"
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
