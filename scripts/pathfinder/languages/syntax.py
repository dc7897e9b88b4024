"""tree-sitter: loading grammars, asking about nodes, and the definitions of each language."""

import importlib
from collections.abc import Iterator, Set
from functools import cache

from tree_sitter import Language, Node, Parser, Query, QueryCursor

from pathfinder.languages.parsed_file import Symbol

_JAVASCRIPT = {
    "function_declaration": "function",
    "generator_function_declaration": "function",
    "class_declaration": "class",
    "method_definition": "method",
    "variable_declarator": "variable",
    "assignment_expression": "variable",
    "pair": "variable",
}
_TYPESCRIPT = _JAVASCRIPT | {
    "abstract_class_declaration": "class",
    "abstract_method_signature": "method",
    "function_signature": "function",
    "public_field_definition": "variable",
    "interface_declaration": "interface",
    "type_alias_declaration": "type",
    "enum_declaration": "enum",
    "internal_module": "module",
}
_DEFINITIONS = {
    "python": {"function_definition": "function", "class_definition": "class"},
    "javascript": _JAVASCRIPT | {"field_definition": "variable"},
    "typescript": _TYPESCRIPT,
    "tsx": _TYPESCRIPT,
    "go": {
        "function_declaration": "function",
        "method_declaration": "method",
        "type_spec": "type",
        "type_alias": "type",
        "const_spec": "variable",
        "var_spec": "variable",
    },
    "rust": {
        "function_item": "function",
        "function_signature_item": "function",
        "struct_item": "struct",
        "union_item": "struct",
        "enum_item": "enum",
        "trait_item": "trait",
        "impl_item": "impl",
        "mod_item": "module",
        "type_item": "type",
        "const_item": "variable",
        "static_item": "variable",
        "macro_definition": "macro",
    },
    "java": {
        "class_declaration": "class",
        "record_declaration": "class",
        "interface_declaration": "interface",
        "annotation_type_declaration": "interface",
        "enum_declaration": "enum",
        "method_declaration": "method",
        "constructor_declaration": "method",
        "variable_declarator": "variable",
    },
}
FUNCTIONS = frozenset(
    {
        "arrow_function",
        "constructor_declaration",
        "func_literal",
        "function_declaration",
        "function_definition",
        "function_expression",
        "function_item",
        "generator_function",
        "generator_function_declaration",
        "method_declaration",
        "method_definition",
    }
)
_HOLDS_METHODS = frozenset({"class", "impl", "trait"})


@cache
def _grammar(language: str) -> Language:
    if language in ("typescript", "tsx"):
        return Language(getattr(importlib.import_module("tree_sitter_typescript"), f"language_{language}")())
    return Language(importlib.import_module(f"tree_sitter_{language}").language())


@cache
def _query(language: str, source: str) -> Query:
    return Query(_grammar(language), source)


def parse(language: str, source: str) -> Node:
    return Parser(_grammar(language)).parse(source.encode(errors="replace")).root_node


def capture(language: str, query: str, root: Node) -> list[Node]:
    """The nodes that `query` calls @node, in the order they start, outer before inner."""
    nodes = QueryCursor(_query(language, query)).captures(root).get("node", [])
    return sorted(nodes, key=_position)


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field(node: Node, name: str) -> str:
    return text(node.child_by_field_name(name))


def line(node: Node) -> int:
    return node.start_point[0] + 1


def capture_within(
    language: str, query: str, containers: Set[str], root: Node
) -> Iterator[tuple[Node, list[Node]]]:
    """Each captured node, with the nodes of the `containers` types around it, outermost first.

    tree-sitter finds a parent by descending from the root, so climbing from each node is slow in a deep tree.
    """
    grammar = _grammar(language)
    known = " ".join(f"({name})" for name in sorted(containers) if grammar.id_for_node_kind(name, True))
    captures = QueryCursor(_query(language, f"{query}\n[{known}] @container")).captures(root)
    # Of a node that is both, the capture comes first, so that it is not found inside itself.
    events = [
        (node, name == "container") for name in ("node", "container") for node in captures.get(name, [])
    ]
    around: list[Node] = []
    for node, is_container in sorted(events, key=lambda event: _position(event[0])):
        while around and around[-1].end_byte <= node.start_byte:
            around.pop()
        if is_container:
            around.append(node)
        else:
            yield node, around


def _position(node: Node) -> tuple[int, int]:
    return node.start_byte, -node.end_byte


def problem(root: Node) -> str:
    if not root.has_error:
        return ""
    node = root
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return f"syntax error near line {line(node)}, or syntax newer than the parser; read as far as possible"


def definitions(language: str, root: Node) -> list[Symbol]:
    kinds = _DEFINITIONS[language]
    query = "[" + " ".join(f"({name})" for name in kinds) + "] @node"
    found: list[Symbol] = []
    around: list[tuple[int, Symbol]] = []
    for node, functions in capture_within(language, query, FUNCTIONS, root):
        while around and around[-1][0] <= node.start_byte:
            around.pop()
        outer = around[-1][1] if around else None
        kind, name = _kind(node, kinds[node.type], outer, is_local=bool(functions)), _name(node)
        if kind and name:
            qualified = f"{outer.name}.{name}" if outer else name
            found.append(Symbol(qualified, kind, _first_line(node), node.end_point[0] + 1))
            around.append((node.end_byte, found[-1]))
    return found


def _kind(node: Node, kind: str, outer: Symbol | None, *, is_local: bool) -> str | None:
    """None for what is no definition after all: a local variable, a plain assignment, `mod name;`."""
    if kind == "variable":
        value = node.child_by_field_name("value") or node.child_by_field_name("right")
        if value and value.type in FUNCTIONS:
            kind = "function"
        elif value and value.type == "class":
            kind = "class"
        elif node.type in ("pair", "assignment_expression") or is_local or text(value).startswith("require("):
            return None
    if kind == "module" and not node.child_by_field_name("body"):
        return None
    return "method" if kind == "function" and outer and outer.kind in _HOLDS_METHODS else kind


def _name(node: Node) -> str:
    if node.type == "impl_item":
        return _bare_type(field(node, "type"))
    name = field(node, "name") or field(node, "key") or field(node, "property") or field(node, "left")
    name = name.strip("'\"#").replace(".prototype.", ".")
    name = name.removeprefix("module.").removeprefix("exports.").removeprefix("this.")
    if not name.replace(".", "_").replace("$", "_").isidentifier():
        return ""
    receiver = node.child_by_field_name("receiver")
    if receiver and receiver.named_children:
        return f"{_bare_type(field(receiver.named_children[0], 'type'))}.{name}"
    return name


def _bare_type(written: str) -> str:
    """`Stack` for `*Stack[T]` and for `&'a mut list::Stack<T>`."""
    words = written.partition("<")[0].partition("[")[0].replace("::", " ").split()
    return words[-1].strip("*&") if words else ""


def _first_line(node: Node) -> int:
    if node.parent and node.parent.type in ("decorated_definition", "export_statement"):
        return line(node.parent)
    while (before := node.prev_named_sibling) and before.type in ("attribute_item", "decorator"):
        node = before
    return line(node)
