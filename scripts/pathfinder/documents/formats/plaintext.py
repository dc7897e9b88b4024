"""Read Markdown, plain text and code. Their text is kept as written, so that line numbers hold."""

import re
from collections.abc import Iterator

from pathfinder.documents import metadata
from pathfinder.documents.snapshot import STRIKE, UNSTRIKE, Extract, Part, plain

_PARAGRAPH = re.compile(r"^[^\S\n]*\S.*(?:\n[^\S\n]*\S.*)*", re.M)
_UNDERLINED = re.compile(r"(?:([=*#~^-])\1{2,}\n)?(.{1,200})\n([=*#~^-])\3{2,}\s*")
_HEADER = re.compile(r"\A---\n(?:[\w-]+ *:.*\n)(?:.*\n){0,200}?(?:---|\.\.\.) *$", re.M)
_LINK = re.compile(r"https?://[^\s<>\"'`\])}]+(?:(?<=\w)\)(?=\w))?")
_CODE_SPAN = r"(?<!`)(`{1,3})[^`\n]+\1"
_ATTRIBUTE = r"[^<>]{0,500}?(?:\shidden\b|display: ?none|visibility: ?hidden)"
# What opens a line may hide many paragraphs; what stands inside one ends with it.
_END = r"(?(block)\Z|(?:\Z|(?=\n\n)))"
_INVISIBLE = re.compile(
    rf"{_CODE_SPAN}|^\[(?://|comment)\]: [^\n]*|(?P<block>^ {{0,3}})?(?:<!--.*?(?:-->|{_END})|"
    rf"<(?P<tag>script|style|(?:div|span|p|section)(?={_ATTRIBUTE}))(?=[\s>]).*?(?:</(?P=tag)>|{_END}))",
    re.S | re.I | re.M,
)
_STRUCK = re.compile(rf"{_CODE_SPAN}|~~(?=\S)([^~]+)~~|<(del|s|strike)>([^<]*)</\3>")
_KINDS = {"fence": "code", "code_block": "code", "heading_open": "heading", "tr_open": "row"}
_LEAVES = {*_KINDS, "paragraph_open", "html_block"}


def text_file(text: str, code: bool) -> Extract:
    """Blocks are what blank lines set apart. In prose, an underlined line is a heading."""
    text = plain(text.replace("\xad\n", "-\n"))
    underlines: list[str] = []
    parts = []
    for line, block in _paragraphs(text):
        if not code and (heading := _UNDERLINED.fullmatch(block)):
            underlines += [] if heading[3] in underlines else [heading[3]]
            parts.append(Part(block, "heading", underlines.index(heading[3]) + 1, line=line))
        else:
            parts.append(Part(block, "code" if code else "text", line=line))
    return Extract(parts=parts, title=_first_heading(parts[:3]), links=addresses_in(text))


def markdown(text: str) -> Extract:
    """Blocks are those of CommonMark with tables. Comments and hidden elements are left out."""
    from markdown_it import MarkdownIt

    text = plain(text)
    header = found[0] if (found := _HEADER.match(text)) else ""
    lines = ("\n" * header.count("\n") + text[len(header) :]).split("\n")
    parser = MarkdownIt("commonmark").enable("table").disable("inline")
    tokens = parser.parse("\n".join(lines))
    code = {
        line
        for token in tokens
        if token.map and _KINDS.get(token.type) == "code"
        for line in range(*token.map)
    }
    prose = "\n".join("" if number in code else line for number, line in enumerate(lines))
    visible = _INVISIBLE.sub(_blank, prose).split("\n")
    parts = []
    in_head = False
    for token in tokens:
        in_head = token.type == "thead_open" or (in_head and token.type != "thead_close")
        if token.type not in _LEAVES or not token.map:
            continue
        first, last = token.map
        kind = "head" if in_head else _KINDS.get(token.type, "item" if token.hidden else "text")
        if kind == "code":
            block = "\n".join(lines[first:last])
        else:
            block = _STRUCK.sub(_strike, "\n".join(visible[first : last + in_head]))
        level = int(token.tag[1]) if kind == "heading" else 0
        body = block.lstrip("\n")
        parts.append(Part(body, kind, level, line=first + 1 + len(block) - len(body)))
    return Extract(
        parts=parts,
        title=_field(header, "title") or _first_heading(parts),
        authors=metadata.people(metadata.byline(_field(header, "authors?").strip("[]").replace('"', ""))),
        published=metadata.iso_date(_field(header, "date|published")),
        links=addresses_in(text),
    )


def addresses_in(text: str) -> tuple[str, ...]:
    """The http(s) addresses that a text spells out."""
    return tuple(dict.fromkeys(found.rstrip(".,;:!?*").partition("#")[0] for found in _LINK.findall(text)))


def _paragraphs(text: str) -> Iterator[tuple[int, str]]:
    line, done = 1, 0
    for found in _PARAGRAPH.finditer(text):
        line += text.count("\n", done, found.start())
        done = found.start()
        yield line, found[0]


def _blank(found: re.Match[str]) -> str:
    return found[0] if found[1] else "\n" * found[0].count("\n")


def _strike(found: re.Match[str]) -> str:
    return found[0] if found[1] else f"{STRIKE}{found[2] or found[4]}{UNSTRIKE}"


def _field(header: str, names: str) -> str:
    found = re.search(rf"^(?:{names}) *: *(.+)", header, re.M | re.I)
    return metadata.label(found[1]).strip("\"'") if found else ""


def _first_heading(parts: list[Part]) -> str:
    return next(
        (metadata.label(part.text.strip("#=-~*^ \n")) for part in parts if part.kind == "heading"), ""
    )
