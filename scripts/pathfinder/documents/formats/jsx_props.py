"""What a JSX component holds in its props: a `data` array, figures, and any other text. Nothing is run."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from pathfinder.documents.blocks import ExtractedBlock
from pathfinder.documents.formats import tables
from pathfinder.documents.formats.html.fragments import read_fragment

_JAVASCRIPT = Language(tree_sitter_javascript.language())
_NEVER_SHOWN = re.compile(r"sx|css|style|class(?:Name)?|ids?|key|href|src|to|rel|alt|aria-.*|on[A-Z].*")
_LAYOUT = re.compile(r"(?i)(?:min|max)?(?:width|height)|size|top|left|right|bottom|[mp][tblrxy]?|[xy]|zoom")
# With fewer numbers than this, props are more likely to be a component's settings than what it shows.
_MIN_FIGURES = 3
_TWO_WORDS = re.compile(r"[^\W\d]\S*\s+\S*[^\W\d]|[\u3040-\u9fff]{2}")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.S)
_KEYWORDS = ("true", "false", "null", "undefined")


class _NotALiteral(Exception):
    """A value that only running the script would give."""


@dataclass
class Props:
    """The rows of a component's table, and whether it holds text besides."""

    rows: list[ExtractedBlock] = field(default_factory=list)
    has_unread_text: bool = False


def read_props(tag: str, line: int) -> Props:
    """Read the props of an opening or self-closing tag that begins on `line`."""
    source = tag.removesuffix(">").removesuffix("/") + "/>"
    root = Parser(_JAVASCRIPT).parse(source.encode()).root_node
    if root.has_error:
        return Props(has_unread_text=True)
    props = Props()
    literals: dict[str, Node] = {}
    element = root.children[0].children[0]
    for attribute in element.children_by_field_name("attribute"):
        name, *values = attribute.named_children or [attribute]
        if not values or _NEVER_SHOWN.fullmatch(_source(name)):
            continue
        literal = next(iter(_parts(values[0])), values[0])
        if _source(name) == "data" and literal.type != "object":
            with suppress(_NotALiteral, RecursionError):
                props.rows = _table(literal, line)
                continue
            props.has_unread_text = True
        elif any(map(_TWO_WORDS.search, _texts(values[0]))):
            props.has_unread_text = True
        elif not _LAYOUT.fullmatch(_source(name)):
            literals[_source(name)] = values[0] if values[0].type == "string" else literal
    props.rows = props.rows or _figures(literals, line)
    return props


def _figures(literals: dict[str, Node], line: int) -> list[ExtractedBlock]:
    """Make a table of one row of the props of a component that is given its figures one by one."""
    cells = {
        name: _cell(node) for name, node in literals.items() if _is_number(node) or node.type == "string"
    }
    if sum(_is_number(node) for node in literals.values()) < _MIN_FIGURES:
        return []
    rows = tables.to_blocks([list(cells), list(cells.values())], header_rows=1)
    return [row._replace(line=line) for row in rows]


def _is_number(node: Node) -> bool:
    return node.type in ("number", "unary_expression") and bool(re.match(r"[-+]?[\d.]", _source(node)))


def unquote(literal: str) -> str:
    """Return the text of a JavaScript string."""
    return _ESCAPE.sub(_unescape, literal[1:-1]).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unescape(match: re.Match[str]) -> str:
    if len(match[1]) > 1:
        return chr(int(match[1][1:], 16))
    return " " if match[1] in "nrt\n" else match[1]


def _source(node: Node) -> str:
    return (node.text or b"").decode()


def _parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _texts(value: Node) -> Iterator[str]:
    """Yield every string and every run of JSX text in a prop's value."""
    pending = [value]
    while pending:
        node = pending.pop()
        if node.type in ("string", "template_string", "jsx_text"):
            yield _source(node)
        else:
            pending += node.named_children


def _table(array: Node, first_line: int) -> list[ExtractedBlock]:
    """Make a row of each item of an array. If the items are objects, their keys are the header."""
    if array.type != "array":
        raise _NotALiteral
    items = _parts(array)
    lines = [first_line + item.start_point.row for item in items]
    if items and all(item.type == "object" for item in items):
        records = [_record(item) for item in items]
        keys = list(dict.fromkeys(key for record in records for key in record))
        tables.check_size(len(keys) * len(records))
        grid = [keys, *([record.get(key, "") for key in keys] for record in records)]
        rows, lines = tables.to_blocks(grid, header_rows=1), [lines[0], *lines]
    else:
        cells = (_parts(item) if item.type == "array" else [item] for item in items)
        rows = tables.to_blocks([list(map(_cell, row)) for row in cells])
    return [row._replace(line=line) for row, line in zip(rows, lines, strict=True)]


def _record(node: Node) -> dict[str, str]:
    record = {}
    for pair in _parts(node):
        if pair.type != "pair":
            raise _NotALiteral
        key, value = _parts(pair)
        record[_source(key).strip("'\"")] = _cell(value)
    return record


def _cell(node: Node) -> str:
    """Return what a value shows in a table. An icon, which has no words, is given by its name."""
    text = _source(node)
    if node.type in ("string", "template_string") and "${" not in text:
        return unquote(text)
    if node.type in _KEYWORDS:
        return text if node.type in ("true", "false") else ""
    if _is_number(node):
        return text
    if node.type == "array":
        return " · ".join(map(_cell, _parts(node)))
    if node.type == "object":
        return " · ".join(_record(node).values())
    if node.type == "parenthesized_expression":
        return _cell(_parts(node)[0])
    if node.type in ("jsx_element", "jsx_self_closing_element"):
        icons = " ".join(f"[{name}]" for name in re.findall(r"<([A-Z]\w*)[^<>]*/>", text))
        return tables.cell_text(read_fragment(_html(node))) or icons
    raise _NotALiteral


def _html(node: Node) -> str:
    """Return a JSX element as HTML, without its attributes and its components' tags."""
    text = _source(node)
    if node.type == "jsx_expression":
        return escape("".join(map(_cell, _parts(node))))
    if node.type in ("jsx_opening_element", "jsx_closing_element", "jsx_self_closing_element"):
        tag = re.match(r"</?[a-z]\w*", text)
        return f"{tag[0]}>" if tag else ""
    if node.type != "jsx_element":
        return text
    pieces, position = [], node.start_byte
    for child in node.children:
        pieces += [" " * (child.start_byte > position), _html(child)]
        position = child.end_byte
    return "".join(pieces)
