"""Syntax trees from tree-sitter. Nothing here knows a particular language: a `Grammar` describes one."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import tree_sitter
from tree_sitter import Node

from pathfinder.languages.parsed_file import ParsedFile, SpanKind, Symbol, SyntaxSpan

_MAX_DEPTH = 200
_KINDS_WITH_METHODS = frozenset({"class", "enum", "extension", "impl", "interface", "struct", "trait"})


def node_text(node: Node | None) -> str:
    """Return the source text of a node, or "" for None."""
    if node is None or node.text is None:
        return ""
    return node.text.decode(errors="replace")


def field_text(node: Node, field: str) -> str:
    """Return the source text of a node's named field, or "" if it has no such field."""
    return node_text(node.child_by_field_name(field))


def start_line(node: Node) -> int:
    """Return the line on which a node starts, counting from 1."""
    return node.start_point[0] + 1


def declared_name(node: Node) -> str:
    """Return a definition's `name` field, or "" if that is not a plain or dotted identifier."""
    name = field_text(node, "name")
    return name if is_dotted_identifier(name) else ""


def is_dotted_identifier(name: str) -> bool:
    """Return whether a name is one or more identifiers joined by dots. `$` counts as a letter."""
    return name.replace(".", "_").replace("$", "_").isidentifier()


def bare_type_name(written: str) -> str:
    """Strip a type down to its name: `*Stack[T]` and `&'a mut list::Stack<T>` both give `Stack`."""
    words = written.partition("<")[0].partition("[")[0].replace("::", " ").split()
    return words[-1].strip("*&") if words else ""


@dataclass(frozen=True, eq=False)
class Grammar:
    """A tree-sitter grammar, and what its node types mean."""

    # The `language` function of the grammar's package.
    load: Callable[[], object]
    # The kind of symbol that each node type defines.
    definitions: dict[str, str]
    # The node types whose variables are local.
    functions: frozenset[str]
    comments: tuple[str, ...]
    strings: tuple[str, ...]
    # The node types that put code inside a string.
    interpolations: tuple[str, ...] = ()
    # A definition starts with a parent of a `wrappers` type, or with the `decorators` just before it.
    wrappers: tuple[str, ...] = ()
    decorators: tuple[str, ...] = ()
    # Gives a definition's name, or "" if the node defines nothing after all.
    symbol_name: Callable[[Node], str] = declared_name
    # Corrects the kind that `definitions` gives a node, or gives "" if the node defines nothing after all.
    symbol_kind: Callable[[Node, str], str] = lambda node, kind: kind
    # A query that marks where names are bound. `occurrences.py` lists its captures.
    bindings: str = ""
    # The node types, besides functions, that end the scope of a local variable.
    blocks: frozenset[str] = frozenset()
    # The node types that hold a name, besides those that end in `identifier`.
    identifiers: tuple[str, ...] = ()
    # Whether `name(` calls a method even where a local variable has that name.
    calls_skip_locals: bool = False
    # The ending that a type's name may drop where the type is used as an attribute.
    attribute_suffix: str = ""
    # Given a node, the source and an offset, tells whether that is code which the grammar leaves as text.
    is_unparsed_code: Callable[[Node, bytes, int], bool] = lambda node, source, offset: False


class SyntaxTree:
    """One parsed text. Syntax errors never raise: the tree holds what could be read."""

    def __init__(self, grammar: Grammar, text: str) -> None:
        self.grammar = grammar
        self.source = text.encode(errors="replace")
        self.root = tree_sitter.Parser(_load(grammar)).parse(self.source).root_node

    def capture(self, query: str) -> list[Node]:
        """List the nodes that a query captures as @node, in the order they start, outer before inner."""
        return sorted(self.captures(query).get("node", []), key=_position)

    def capture_within(self, query: str, containers: Iterable[str]) -> Iterator[tuple[Node, list[Node]]]:
        """Yield each @node of a query with its ancestors of the `containers` types, outermost first.

        tree-sitter finds a parent by descending from the root, so climbing is slow in a deep tree.
        """
        captures = self.captures(f"{query}\n{self._any_of(containers)} @container")
        # Of a node that is both, the capture comes first, so that it is not its own ancestor.
        events = [(node, False) for node in captures.get("node", [])]
        events += [(node, True) for node in captures.get("container", [])]
        ancestors: list[Node] = []
        for node, is_container in sorted(events, key=lambda event: _position(event[0])):
            while ancestors and ancestors[-1].end_byte <= node.start_byte:
                ancestors.pop()
            if is_container:
                ancestors.append(node)
            else:
                yield node, ancestors

    def ancestors(self, node: Node) -> list[Node]:
        """List what encloses a node, innermost first. In a very deep tree, the middle is left out."""
        outer: list[Node] = []
        current: Node | None = self.root
        while current is not None and current != node and len(outer) < _MAX_DEPTH:
            outer.append(current)
            current = current.child_with_descendant(node)
        if len(outer) == _MAX_DEPTH and node.parent is not None:
            outer.append(node.parent)
        return outer[::-1]

    def start_parsed_file(self) -> ParsedFile:
        """Return the definitions and any syntax error. The language's module adds imports and exports."""
        symbols = [symbol for _, symbol in self.definitions()]
        return ParsedFile(symbols=symbols, problem=self._syntax_error())

    def comment_and_string_spans(self) -> list[SyntaxSpan]:
        """List the comments and string literals in order, as offsets into the text."""
        spans = []
        byte_offset = offset = 0
        for kind, start_byte, end_byte in self._comment_and_string_bytes():
            start = offset + len(self.source[byte_offset:start_byte].decode())
            offset = start + len(self.source[start_byte:end_byte].decode())
            byte_offset = end_byte
            spans.append(SyntaxSpan(kind, start, offset))
        return spans

    def _comment_and_string_bytes(self) -> Iterator[tuple[SpanKind, int, int]]:
        """Yield the byte ranges of comments and strings. Where they nest, the innermost node decides."""
        kinds: dict[str, SpanKind | None] = dict.fromkeys(self.grammar.interpolations)
        kinds.update(dict.fromkeys(self.grammar.comments, SpanKind.COMMENT))
        kinds.update(dict.fromkeys(self.grammar.strings, SpanKind.STRING))
        boundaries: list[tuple[int, SpanKind | None]] = []
        open_nodes: list[Node] = []

        def close_nodes_before(byte: int) -> None:
            while open_nodes and open_nodes[-1].end_byte <= byte:
                end = open_nodes.pop().end_byte
                boundaries.append((end, kinds[open_nodes[-1].type] if open_nodes else None))

        for node in self.capture(f"{self._any_of(kinds)} @node"):
            close_nodes_before(node.start_byte)
            open_nodes.append(node)
            boundaries.append((node.start_byte, kinds[node.type]))
        close_nodes_before(len(self.source))
        for (start, kind), (end, _) in pairwise(boundaries):
            if kind is not None and start < end:
                yield kind, start, end

    def definitions(self) -> Iterator[tuple[Node, Symbol]]:
        """Yield each definition with its node, in the order they start, outer before inner."""
        grammar = self.grammar
        enclosing: list[tuple[Node, Symbol]] = []
        query = f"{self._any_of(grammar.definitions)} @node"
        for node, functions in self.capture_within(query, grammar.functions):
            while enclosing and enclosing[-1][0].end_byte <= node.start_byte:
                enclosing.pop()
            kind = grammar.symbol_kind(node, grammar.definitions[node.type])
            if not kind or (kind == "variable" and functions):
                continue
            name = grammar.symbol_name(node)
            if not name:
                continue
            if enclosing:
                _, outer = enclosing[-1]
                name = f"{outer.name}.{name}"
                if kind == "function" and outer.kind in _KINDS_WITH_METHODS:
                    kind = "method"
            symbol = Symbol(name, kind, self._first_line(node), _last_line(node))
            yield node, symbol
            enclosing.append((node, symbol))

    def _first_line(self, definition: Node) -> int:
        if definition.parent and definition.parent.type in self.grammar.wrappers:
            return start_line(definition.parent)
        first = definition
        while (before := first.prev_named_sibling) and before.type in self.grammar.decorators:
            first = before
        return start_line(first)

    def _syntax_error(self) -> str:
        if not self.root.has_error:
            return ""
        node = self.root
        while inner := next((child for child in node.children if child.has_error), None):
            node = inner
        line = start_line(node)
        return f"syntax error near line {line}, or syntax newer than the parser; read as far as possible"

    def captures(self, query: str) -> dict[str, list[Node]]:
        """Run a query, and return its nodes by the name of their capture."""
        return tree_sitter.QueryCursor(_compile(self.grammar, query)).captures(self.root)

    def _any_of(self, node_types: Iterable[str]) -> str:
        """Write the query pattern that matches any of the node types that this grammar has."""
        language = _load(self.grammar)
        known = [name for name in sorted(node_types) if language.id_for_node_kind(name, True)]
        return "[" + " ".join(f"({name})" for name in known) + "]"


@cache
def _load(grammar: Grammar) -> tree_sitter.Language:
    return tree_sitter.Language(grammar.load())


@cache
def _compile(grammar: Grammar, query: str) -> tree_sitter.Query:
    return tree_sitter.Query(_load(grammar), query)


def _last_line(node: Node) -> int:
    """Return the line on which a node ends, not counting the line break that closes a `#define`."""
    row, column = node.end_point
    return row + 1 if column else max(row, start_line(node))


def _position(node: Node) -> tuple[int, int]:
    return node.start_byte, -node.end_byte
