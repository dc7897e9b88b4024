"""The definitions, `mod` declarations and paths of a Rust file."""

import re
from collections.abc import Iterator

import tree_sitter_rust
from tree_sitter import Node

from pathfinder.languages.parsed_file import ALL_NAMES, INLINE_USE, Import, ImportKind, ParsedFile
from pathfinder.languages.syntax import (
    Grammar,
    SyntaxTree,
    bare_type_name,
    declared_name,
    field_text,
    node_text,
    start_line,
)

# In `Import.names`, these mark a `mod name;` and one with a `#[path]` attribute.
MOD_DECLARATION = "<mod>"
MOD_WITH_PATH = "<path>"

_QUERY = """
[(use_declaration) (extern_crate_declaration) (mod_item !body)] @node
[(scoped_identifier) (scoped_type_identifier) (macro_invocation)] @node
"""
_HOLDS_PATHS = re.compile(r"::|\bmod\s")
# What these macros hold is data, or code for another crate.
_QUOTING_MACRO = re.compile(r"quote|stringify")
_MAX_MACRO_DEPTH = 8
_PATH_ATTRIBUTE = re.compile(r'#\[\s*path\s*=\s*"([^"]+)"')


def _symbol_name(node: Node) -> str:
    """Name an `impl` block after its type. A `mod name;` defines nothing here, as its body is elsewhere."""
    if node.type == "impl_item":
        return bare_type_name(field_text(node, "type"))
    if node.type == "mod_item" and not node.child_by_field_name("body"):
        return ""
    return declared_name(node)


_BINDINGS = """
(parameter pattern: (identifier) @local)
(let_declaration pattern: [(identifier) @local (tuple_pattern (identifier) @local)])
(for_expression pattern: (identifier) @local)
(closure_parameters (identifier) @local)
(field_declaration name: (field_identifier) @member)
(enum_variant name: (identifier) @member)
(field_initializer field: (field_identifier) @label)
(use_declaration argument: (scoped_identifier name: (identifier) @imported))
(use_list (identifier) @imported)
(use_as_clause alias: (identifier) @alias)
"""
_GRAMMAR = Grammar(
    load=tree_sitter_rust.language,
    definitions={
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
    functions=frozenset({"function_item"}),
    comments=("line_comment", "block_comment"),
    strings=("string_literal", "raw_string_literal", "char_literal"),
    decorators=("attribute_item",),
    symbol_name=_symbol_name,
    bindings=_BINDINGS,
    blocks=frozenset({"block", "closure_expression", "for_expression", "function_signature_item"}),
    calls_skip_locals=True,
)


def syntax_tree(path: str, text: str) -> SyntaxTree:
    """Parse a Rust file with tree-sitter."""
    return SyntaxTree(_GRAMMAR, text)


def parse(path: str, text: str) -> ParsedFile:
    """Read a Rust file's definitions, the first use of each path, and its public items."""
    tree = syntax_tree(path, text)
    parsed = tree.start_parsed_file()
    first_use: dict[tuple[str, tuple[str, ...], ImportKind], Import] = {}
    for imported in _read_imports(tree, [], 0, 0):
        first_use.setdefault((imported.module, imported.names, imported.kind), imported)
    parsed.imports += first_use.values()
    for node in tree.root.named_children:
        before = node.prev_named_sibling
        # An attribute may hand the item to a macro or a linker, so such an item counts as used.
        has_attribute = before is not None and before.type == "attribute_item"
        is_public = bool(node.children) and node.children[0].type == "visibility_modifier"
        if is_public and not has_attribute and node.type != "mod_item" and field_text(node, "name"):
            parsed.exports.append(field_text(node, "name"))
    return parsed


def _read_imports(tree: SyntaxTree, outside: list[Node], lines_above: int, depth: int) -> Iterator[Import]:
    """Yield every path and `mod` declaration in a tree.

    A macro's body is only tokens to the parser, so it is parsed again: `cfg_if!` may hold modules. The last
    three arguments say where such a body is in its file.
    """
    read_up_to = 0
    for node, inside in tree.capture_within(_QUERY, {"function_item", "mod_item"}):
        if node.start_byte < read_up_to:
            continue
        ancestors = outside + inside
        if node.type == "macro_invocation":
            body = node.children[-1]
            is_code = not _QUOTING_MACRO.search(field_text(node, "macro"))
            if is_code and depth < _MAX_MACRO_DEPTH and _HOLDS_PATHS.search(node_text(body)):
                body_tree = SyntaxTree(_GRAMMAR, f"{node_text(body)};")
                yield from _read_imports(body_tree, ancestors, lines_above + start_line(body) - 1, depth + 1)
            continue
        read_up_to = node.end_byte
        inline_modules = [field_text(each, "name") for each in ancestors if each.type == "mod_item"]
        in_function = len(ancestors) > len(inline_modules)
        kind = ImportKind.FUNCTION if in_function else ImportKind.RUNTIME
        for module, names in _read_paths(node, inline_modules):
            yield Import(module, names, kind, lines_above + start_line(node))


def _read_paths(node: Node, inline_modules: list[str]) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield the `module` and `names` of each import in a node, written from the file's own module."""
    if node.type == "mod_item":
        declared = "::".join([*inline_modules, field_text(node, "name").removeprefix("r#")])
        file = _path_attribute(node)
        if file:
            yield file, (MOD_WITH_PATH, declared)
        else:
            yield declared, (MOD_DECLARATION,)
    elif node.type == "extern_crate_declaration":
        yield field_text(node, "name"), ()
    elif argument := node.child_by_field_name("argument"):
        for path in _expand_use_tree(argument):
            yield _relative_to_file(path, inline_modules), ()
    elif node_text(node)[:1].islower():
        yield _relative_to_file(node_text(node).partition("<")[0], inline_modules), (INLINE_USE,)


def _path_attribute(node: Node) -> str:
    while (before := node.prev_named_sibling) and before.type == "attribute_item":
        if match := _PATH_ATTRIBUTE.match(node_text(before)):
            return match[1]
        node = before
    return ""


def _expand_use_tree(tree: Node) -> Iterator[str]:
    """Yield the full paths of a `use`: `a::{b, c}` gives `a::b` and `a::c`."""
    pending = [("", tree)]
    while pending:
        prefix, node = pending.pop()
        if node.type == "use_list":
            pending += [(prefix, child) for child in node.named_children if "comment" not in child.type]
        elif node.type == "scoped_use_list" and (inner := node.child_by_field_name("list")):
            pending.append((f"{prefix}{field_text(node, 'path')}::", inner))
        elif node.type == "use_as_clause":
            yield prefix + field_text(node, "path")
        else:
            yield prefix + node_text(node)


def _relative_to_file(path: str, inline_modules: list[str]) -> str:
    """Rewrite a path inside `mod name { }` blocks as the file's own module would write it."""
    parts = [part.strip().removeprefix("r#") for part in path.split("::")]
    parts = [part for part in parts if part not in ("", ALL_NAMES)]
    if inline_modules and parts[:1] in (["self"], ["super"]):
        inside = list(inline_modules)
        while inside and parts[:1] == ["super"]:
            inside.pop()
            parts.pop(0)
        parts = ["self", *inside, *parts]
    return "::".join(parts)
