"""Marking an RTF source's tables, styles and notes with private characters, which striprtf passes as text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from pathfinder.documents.errors import Damaged
from pathfinder.documents.formats.extraction import UNREAD_FORMULA

CELL, ROW, EDGE, MERGED, IN_TABLE, INNER_CELL, INNER_ROW = "\ue000\ue001\ue002\ue003\ue004\ue005\ue006"
STYLE, LINE, HEADING = "\ue007\ue008\ue009"

_TOKEN = re.compile(r"\\([a-zA-Z]+)(-?\d{0,10}) ?|\\'..|\\.|[{}]|[^\\{}]+", re.S)
_STYLES = {
    "super": "sup",
    "sub": "sub",
    "strike": "struck",
    "striked": "struck",
    "deleted": "gone",
    "v": "gone",
}
_MARKS = {
    "cell": CELL,
    "row": ROW,
    "intbl": IN_TABLE,
    "line": LINE,
    "nestcell": INNER_CELL,
    "clvmrg": f"{MERGED}v",
    "clmrg": f"{MERGED}h",
    "chftn": "",
}
# What stands for a group that striprtf skips.
_SKIPPED_GROUPS = {"nesttableprops": INNER_ROW, "mmath": UNREAD_FORMULA}
# Notes, text boxes, headers and footers are stored where they are anchored, and are read after the body.
_SET_ASIDE = re.compile(r"footnote|shptxt|(?:header|footer)[lrf]?")


@dataclass(frozen=True)
class _Group:
    output: list[str]
    style: str = ""


@dataclass
class _Marker:
    body: list[str] = field(default_factory=list)
    asides: list[list[str]] = field(default_factory=list)
    notes: int = 0

    def set_aside(self, word: str, group: _Group) -> _Group:
        """Send the rest of a group to an output of its own, and leave a note's number in its place."""
        if group.output[-1:] == ["\\*"]:
            group.output.pop()
        aside = ["{\\par "]
        if word == "footnote" and group.style != "gone":
            self.notes += 1
            group.output.append(f"{STYLE}; [{self.notes}]{STYLE}{group.style};")
            aside.append(f"{STYLE};[{self.notes}] ")
        if group.style != "gone":
            self.asides.append(aside)
        return _Group(aside)


def marked(source: str) -> str:
    """Return the source with its marks, with what is set aside at the end, and no links' addresses."""
    marker = _Marker()
    groups = [_Group(marker.body)]
    for word, value, text in _tokens(source):
        group = groups[-1]
        if text == "\\*" and not _opens_group(group.output):
            continue  # striprtf would skip all the rest of the group
        if text == "{":
            groups.append(group)
        elif text == "}" and len(groups) == 2:
            asides = dict.fromkeys(f"{''.join(aside)}}}" for aside in marker.asides)
            return f"{''.join(marker.body)}{''.join(asides)}}}"
        elif text == "}" and len(groups) > 2:
            groups.pop()
        elif _SET_ASIDE.fullmatch(word):
            groups[-1] = marker.set_aside(word, group)
            continue
        else:
            groups[-1] = replace(group, style=_style_after(word, value, group.style))
        now = groups[-1]
        if word in _SKIPPED_GROUPS:
            _mark_before_group(now.output, _SKIPPED_GROUPS[word])
        now.output.append(_mark(word, value, text))
        if now.style != group.style or now.output is not group.output:
            now.output.append(f"{STYLE}{now.style};")
    raise Damaged("it is damaged or cut short")


def _opens_group(output: list[str]) -> bool:
    return next((token for token in reversed(output) if token.strip()), "") == "{"


def _mark_before_group(output: list[str], mark: str) -> None:
    """Put a mark before the brace that has just opened a group."""
    brace = next((index for index in reversed(range(len(output))) if output[index] == "{"), 0)
    output.insert(brace, mark)


def _tokens(source: str) -> Iterator[tuple[str, str, str]]:
    """Yield each token's control word, number and text. Binary data, which may hold braces, is left out."""
    offset = 0
    while token := _TOKEN.match(source, offset):
        offset = token.end()
        if token[1] == "bin":
            offset += int(token[2]) if token[2].isdecimal() else 0
        else:
            yield token[1] or "", token[2] or "", token[0].replace("HYPERLINK", "")


def _style_after(word: str, value: str, style: str) -> str:
    if word in _STYLES and value != "0":
        return style if style == "gone" else _STYLES[word]
    if word == "nosupersub" and style in ("sup", "sub"):
        return ""
    if word == "plain" or (value == "0" and _STYLES.get(word) == style):
        return ""
    return style


def _mark(word: str, value: str, text: str) -> str:
    if word == "cellx":
        return f"{EDGE}{value};"
    if word == "outlinelevel" and len(value) == 1 and value != "9":
        return f"{HEADING}{value}"
    return _MARKS.get(word, text)
