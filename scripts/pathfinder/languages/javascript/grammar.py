"""The grammars of JavaScript, TypeScript and TSX, and which one reads a file."""

import re
from dataclasses import replace

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Node

from pathfinder.filetree.paths import extension
from pathfinder.languages.syntax import Grammar, SyntaxTree, field_text, is_dotted_identifier, node_text

TYPESCRIPT_EXTENSIONS = ("ts", "tsx", "mts", "cts")
FUNCTIONS = frozenset(
    {
        "arrow_function",
        "function_declaration",
        "function_expression",
        "generator_function",
        "generator_function_declaration",
        "method_definition",
    }
)

_SCRIPT_TAG = re.compile(r"<script\b[^<>]*>|</script\s*>")
_SHARED_DEFINITIONS = {
    "function_declaration": "function",
    "generator_function_declaration": "function",
    "class_declaration": "class",
    "method_definition": "method",
    "variable_declarator": "variable",
    "assignment_expression": "variable",
    "pair": "variable",
}
_TYPESCRIPT_DEFINITIONS = {
    "abstract_class_declaration": "class",
    "abstract_method_signature": "method",
    "function_signature": "function",
    "public_field_definition": "variable",
    "interface_declaration": "interface",
    "type_alias_declaration": "type",
    "enum_declaration": "enum",
    "internal_module": "module",
}
_SHARED_BINDINGS = """
(variable_declarator name: (identifier) @variable)
(array_pattern (identifier) @variable)
(object_pattern (shorthand_property_identifier_pattern) @variable)
(object_assignment_pattern left: (shorthand_property_identifier_pattern) @variable)
(pair_pattern value: (identifier) @variable)
(rest_pattern (identifier) @local)
(arrow_function parameter: (identifier) @local)
(catch_clause parameter: (identifier) @local)
(for_in_statement left: (identifier) @local)
(assignment_expression left: (member_expression object: (this) property: (_) @member))
(pair key: (property_identifier) @label)
(pair_pattern key: (property_identifier) @label)
(import_clause (identifier) @imported @default_import)
(namespace_import (identifier) @imported)
(import_specifier name: (identifier) @imported !alias)
(import_specifier alias: (identifier) @alias)
(export_specifier alias: (_) @alias)
(export_statement (export_clause (export_specifier name: (identifier) @imported)) source: (_))
(export_statement "default" [(identifier) @default_export (_ name: (_) @default_export)])
(assignment_expression left: (member_expression) @target right: (identifier) @default_export
  (#eq? @target "module.exports"))
(variable_declarator
  name: [(identifier) @imported @default_import
         (object_pattern (shorthand_property_identifier_pattern) @imported)
         (object_pattern (pair_pattern value: (identifier) @alias))]
  value: [(call_expression function: (_) @loader) (await_expression (call_expression function: (_) @loader))]
  (#any-of? @loader "require" "import"))
"""
_JAVASCRIPT_BINDINGS = """
(formal_parameters (identifier) @local)
(assignment_pattern left: (identifier) @local)
"""
_TYPESCRIPT_BINDINGS = """
(required_parameter pattern: (identifier) @local)
(optional_parameter pattern: (identifier) @local)
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @member)
(public_field_definition name: (_) @member)
(property_signature name: (property_identifier) @member)
(method_signature name: (property_identifier) @member)
(enum_body name: (property_identifier) @member)
(enum_assignment name: (property_identifier) @member)
"""
_BLOCKS = frozenset(
    {"statement_block", "for_statement", "for_in_statement", "catch_clause"}
    | {
        "function_type",
        "function_signature",
        "method_signature",
        "abstract_method_signature",
        "call_signature",
    }
)


def _symbol_kind(node: Node, kind: str) -> str:
    """Judge a variable by its value. A plain assignment and a `require` define nothing."""
    if kind == "module" and not node.child_by_field_name("body"):
        return ""
    if kind != "variable":
        return kind
    value = node.child_by_field_name("value") or node.child_by_field_name("right")
    if value and value.type in FUNCTIONS:
        return "function"
    if value and value.type == "class":
        return "class"
    if node.type in ("pair", "assignment_expression") or node_text(value).startswith("require("):
        return ""
    return kind


def _symbol_name(node: Node) -> str:
    """Name a definition without its plumbing: `Cart.prototype.total` gives `Cart.total`."""
    candidates = (field_text(node, field) for field in ("name", "key", "property", "left"))
    name = next(filter(None, candidates), "")
    name = name.strip("'\"#").replace(".prototype.", ".")
    name = name.removeprefix("module.").removeprefix("exports.").removeprefix("this.")
    return name if is_dotted_identifier(name) else ""


_JAVASCRIPT = Grammar(
    load=tree_sitter_javascript.language,
    definitions=_SHARED_DEFINITIONS | {"field_definition": "variable"},
    functions=FUNCTIONS,
    comments=("comment", "html_comment"),
    strings=("string", "template_string"),
    interpolations=("template_substitution",),
    wrappers=("export_statement",),
    decorators=("decorator",),
    symbol_name=_symbol_name,
    symbol_kind=_symbol_kind,
    bindings=_SHARED_BINDINGS + _JAVASCRIPT_BINDINGS,
    blocks=_BLOCKS,
    identifiers=("shorthand_property_identifier_pattern", "default"),
)
_TYPESCRIPT = replace(
    _JAVASCRIPT,
    load=tree_sitter_typescript.language_typescript,
    definitions=_SHARED_DEFINITIONS | _TYPESCRIPT_DEFINITIONS,
    bindings=_SHARED_BINDINGS + _TYPESCRIPT_BINDINGS,
)
_TSX = replace(_TYPESCRIPT, load=tree_sitter_typescript.language_tsx)


def syntax_tree(path: str, text: str) -> SyntaxTree:
    """Parse a file with the grammar that its extension calls for."""
    ending = extension(path)
    if ending in ("vue", "svelte"):
        return SyntaxTree(_TYPESCRIPT, _only_script_blocks(text))
    if ending == "tsx":
        return SyntaxTree(_TSX, text)
    if ending in TYPESCRIPT_EXTENSIONS:
        return SyntaxTree(_TYPESCRIPT, text)
    return SyntaxTree(_JAVASCRIPT, text)


def _only_script_blocks(component: str) -> str:
    """Replace all but a component's scripts with spaces, so that lines and offsets stay as they are."""
    pieces = []
    position = 0
    in_script = False
    for tag in _SCRIPT_TAG.finditer(component):
        between = component[position : tag.start()]
        pieces.append(between if in_script else _blank(between))
        pieces.append(_blank(tag[0]))
        position = tag.end()
        in_script = not tag[0].startswith("</")
    return "".join(pieces)


def _blank(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))
