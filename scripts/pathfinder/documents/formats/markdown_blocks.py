"""Markdown's blocks as a person sees them, each with its line in the file."""

import re
from typing import Any

import pyromark
from pyromark import Options

from pathfinder.documents.blocks import STRIKE_END, STRIKE_START, BlockKind, ExtractedBlock
from pathfinder.documents.formats import line_breaks, tables
from pathfinder.documents.formats.scripts import format_script
from pathfinder.text.normalize import SKIPPED

_OPTIONS = (
    Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_GFM
    | Options.ENABLE_MATH
)
_INLINE = frozenset(["Emphasis", "Strong", "Link", "Image", "Strikethrough"])
_TAG = re.compile(r"<(/?)([\w.-]*)")
_HIDING_TAG = re.compile(
    r"<(script|style|\w+(?=[^<>]{0,500}?(?:\shidden(?=[\s=>])|display: ?none|visibility: ?hidden)))\b", re.I
)
# Any other name in angle brackets is kept, since it is likelier a placeholder, as in List<T>.
_HTML_TAG = re.compile(
    "a|abbr|b|big|br|center|cite|code|details|div|em|figcaption|figure|font|h[1-6r]|i|iframe|img|input|ins|"
    "kbd|li|mark|ol|p|picture|pre|q|samp|small|source|span|strong|sub|summary|sup|tt|u|ul|var|video|wbr"
)
# MkDocs indents the text of a note or a tab, and Docusaurus fences it with colons.
_BOX = re.compile(r'(?:!!!|\?\?\?\+?|===|:::+) *\{?([\w-]*)\}? *["\[]?(.*?)["\]]?$', re.M)
_PROSE_FENCE = re.compile(r"\{(?:note|warning|tip|important|caution|admonition|seealso|hint|attention)\}")
_HEADING_ID = re.compile(r" *\{:? ?#[^{}]*\}\Z")


class MarkdownReader:
    """Turns the parser's events into blocks. With `indented_code` off, as in MDX, indented text is prose."""

    def __init__(self, text: str, first_line: int = 1, *, indented_code: bool = True) -> None:
        self._text = text
        self._data = text.encode()  # the parser counts in bytes
        self._indented_code = indented_code
        self._blocks: list[ExtractedBlock] = []
        self._offset = 0
        self._line = first_line  # the line that `_offset` is on
        self._skip_to = 0
        self._pending: list[str] = []
        self._pending_line = first_line
        self._label = ""
        self._in_box = False
        self._lists: list[int | None] = []  # the next number of each open list
        self._notes: dict[str, int] = {}
        self._script_start = 0
        self._rows: list[tuple[int, list[str]]] = []

    def read(self) -> list[ExtractedBlock]:
        """Return the blocks in reading order."""
        events: Any = pyromark.events_with_range(self._text, options=_OPTIONS)
        for event, where in events:
            name, value = _unpack(event)
            start, end = where["start"], where["end"]
            if name == "End":
                self._close(*_unpack(value))
            elif start < self._skip_to:
                continue
            elif name == "Start":
                self._open(*_unpack(value), start, end)
            else:
                self._leaf(name, value, start, end)
        return self._blocks

    def _advance(self, offset: int) -> int:
        """Move on to an offset, and return how many line breaks that passed."""
        breaks = self._data.count(b"\n", self._offset, offset)
        self._offset = max(self._offset, offset)
        self._line += breaks
        return breaks

    def _add(self, text: str, start: int) -> None:
        breaks = self._advance(start)
        if not self._pending:
            self._pending_line = self._line
        elif breaks:
            self._pending.append(line_breaks.LOST_BREAK * breaks)
        self._pending.append(text)

    def _leaf(self, name: str, value: Any, start: int, end: int) -> None:
        if name in ("Text", "Code"):
            self._add(value, start)
        elif name in ("SoftBreak", "HardBreak"):
            self._add("\n", start)
            self._advance(end)
        elif name in ("InlineMath", "DisplayMath"):
            self._add(self._data[start:end].decode().replace("\n", " "), start)
        elif name == "FootnoteReference":
            self._add(f" [{self._note_number(value)}]", start)
        elif name == "TaskListMarker":
            self._label += "☑ " if value else "☐ "
        elif name == "InlineHtml":
            self._inline_html(value, start)

    def _inline_html(self, html: str, start: int) -> None:
        tag = _TAG.match(html)
        closes, name = (tag[1], tag[2].lower()) if tag else ("", "")
        if _HIDING_TAG.match(html) and name not in ("img", "input", "br"):
            paragraph_end = self._data.find(b"\n\n", start)
            self._skip_to = self._element_end(name, start, paragraph_end if paragraph_end > 0 else None)
        elif name in ("del", "s", "strike"):
            self._add(STRIKE_END if closes else STRIKE_START, start)
        elif name in ("sup", "sub") and closes:
            before = "".join(self._pending[: self._script_start])[-1:]
            script = "".join(self._pending[self._script_start :])
            self._pending[self._script_start :] = [format_script(name, script, before)]
        elif name in ("sup", "sub"):
            self._script_start = len(self._pending)
        elif name in ("br", "li", "p"):
            self._add(" · " if self._rows and name == "br" else " ", start)
        elif name == "img" and self._rows and (alt := re.search(r'alt="([^"]*)"', html)):
            self._add(alt[1], start)
        elif name and not _HTML_TAG.fullmatch(name):
            self._add(html.replace("\n", " "), start)

    def _element_end(self, name: str, start: int, limit: int | None = None) -> int:
        """Return the offset after the tag that closes the element opened at `start`."""
        limit = limit or len(self._data)
        depth = 0
        for tag in re.compile(rf"<(/?){name}\b[^<>]*>".encode(), re.I).finditer(self._data, start, limit):
            depth += -1 if tag[1] else 1
            if depth <= 0:
                return tag.end()
        return limit

    def _note_number(self, label: str) -> int:
        return self._notes.setdefault(label, len(self._notes) + 1)

    def _open(self, name: str, value: Any, start: int, end: int) -> None:
        if name == "Strikethrough":
            self._add(STRIKE_START if self._data.startswith(b"~~", start) else "~", start)
        elif name == "Image" and not self._rows:
            self._skip_to = end  # in a table, an icon's description is the cell's value
        if name in _INLINE:
            return
        self._flush()
        self._advance(start)
        if name == "List":
            self._lists.append(value)
        elif name == "Item":
            self._open_item()
        elif name == "BlockQuote" and value:
            self._label = f"{value}: "
        elif name == "FootnoteDefinition":
            self._label = f"[{self._note_number(value)}] "
        elif name in ("TableHead", "TableRow"):
            self._rows.append((self._line, []))
        elif name == "CodeBlock":
            self._code(value, start, end)
        elif name == "HtmlBlock":
            self._html_block(start, end)

    def _open_item(self) -> None:
        number = self._lists[-1] if self._lists else None
        self._label = "• "
        if number is not None:
            self._label = f"{number}. "
            self._lists[-1] = number + 1

    def _close(self, name: str, value: Any) -> None:
        if name == "Strikethrough":
            if mark := next((piece for piece in reversed(self._pending) if piece in (STRIKE_START, "~")), ""):
                self._pending.append(STRIKE_END if mark == STRIKE_START else mark)
        elif name == "Heading":
            self._flush("heading", int(value[1]))
        elif name == "TableCell" and self._rows:
            self._rows[-1][1].append("".join(self._pending))
            self._pending = []
        elif name == "Table":
            rows = tables.to_blocks([cells for _, cells in self._rows], header_rows=1)
            self._blocks += [row._replace(line=line) for row, (line, _) in zip(rows, self._rows, strict=True)]
            self._rows = []
        elif name not in _INLINE:
            self._flush()
            if name == "List" and self._lists:
                self._lists.pop()

    def _flush(self, kind: BlockKind = "text", level: int = 0) -> None:
        if not self._pending:
            return
        text = line_breaks.restore_breaks("".join(self._pending))
        self._pending = []
        if kind == "heading":
            text = _HEADING_ID.sub("", text)
        elif self._lists:
            kind, level = "item", len(self._lists)
        if box := _BOX.match(text):
            self._in_box = not text.startswith(":")
            title = box[2] or box[1].capitalize()
            text = (f"{title}:" if title else "") + text[box.end() :]
        elif self._in_box:
            self._in_box = False
        words = text.replace(SKIPPED, "").removesuffix("\n:::").lstrip()
        if words:
            line = self._pending_line + text.count("\n", 0, text.index(words[0]))
            self._blocks.append(ExtractedBlock(self._label + words, kind, level, line=line))
            self._label = ""

    def _code(self, style: Any, start: int, end: int) -> None:
        self._skip_to = end
        is_fenced = style != "Indented"
        lines = self._data[self._data.rfind(b"\n", 0, start) + 1 : end].decode().split("\n")
        margin = start - self._data.rfind(b"\n", 0, start) - 1
        lines = [line[:margin].lstrip(" >\t") + line[margin:] for line in lines]
        if is_fenced:
            is_closed = len(lines) > 1 and lines[-1].strip().startswith(("```", "~~~"))
            lines = lines[1:-1] if is_closed else lines[1:]
            is_prose = bool(_PROSE_FENCE.match(style["Fenced"]))
        else:
            is_prose = self._in_box or not self._indented_code
        text = "\n".join(lines)
        line = self._line + is_fenced
        if is_prose:
            self._blocks += MarkdownReader(text, line, indented_code=self._indented_code).read()
        else:
            code = text.lstrip("\n")
            self._blocks.append(ExtractedBlock(code, "code", line=line + len(text) - len(code)))

    def _html_block(self, start: int, end: int) -> None:
        """Read embedded HTML. A table or a hidden element is read whole, though blank lines may divide it."""
        from pathfinder.documents.formats.html.fragments import read_fragment

        html = source = self._data[start:end].decode()
        if opening := _HIDING_TAG.search(source) or re.search(r"<(table)\b", source, re.I):
            element_end = self._element_end(opening[1], start + len(source[: opening.start()].encode()))
            if element_end > end and opening[1].lower() not in ("img", "input", "br"):
                end = element_end
                source = self._data[start:end].decode()
                html = pyromark.html(re.sub(r"(?m)^[ \t]+<", "<", source), options=_OPTIONS)
        self._skip_to = end
        visible = re.sub(r"<[^<>]*>", lambda tag: "\n" * tag[0].count("\n"), source)
        if "](" in visible and not opening:
            # Many sites read Markdown inside HTML. After an invisible character, a tag opens no HTML block.
            inline = re.sub(r"(?m)^[ \t]*", SKIPPED, source)
            self._blocks += MarkdownReader(inline, self._line).read()
        elif visible.strip():
            self._blocks += line_breaks.locate(read_fragment(html), visible, self._line)


def _unpack(event: Any) -> tuple[str, Any]:
    """Return the name and the value of an event or a tag, which is a string or a dictionary of one entry."""
    if isinstance(event, str):
        return event, None
    ((name, value),) = event.items()
    return name, value
