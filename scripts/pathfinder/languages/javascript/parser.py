"""The imports and exports of a JavaScript or TypeScript file."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from pathfinder.filetree.paths import extension
from pathfinder.languages.javascript.grammar import FUNCTIONS, TYPESCRIPT_EXTENSIONS, syntax_tree
from pathfinder.languages.parsed_file import ALL_NAMES, REEXPORT_ALL, Import, ImportKind, ParsedFile
from pathfinder.languages.syntax import field_text, node_text, start_line

_QUERY = """
[(import_statement) (export_statement)] @node
(call_expression function: (import)) @node
(call_expression function: (identifier) @callee (#eq? @callee "require")) @node
((comment) @node (#match? @node "import|<reference"))
"""
_TYPE_POSITIONS = frozenset(
    {"type_annotation", "type_alias_declaration", "type_query", "type_arguments", "interface_declaration"}
)
_REFERENCE = re.compile(r"""///\s*<reference\s+path=["']([^"']+)""")
_JSDOC_TAG = re.compile(r"(?<=[\s*])(?=@\w)")
_JSDOC_IMPORT = re.compile(r"""@import\s([^"']*)["']([^"']+)""")
_JSDOC_TYPE = re.compile(r"""\bimport\(["']([^"']+)["']\)(?:\.([\w$]+))?""")


def parse(path: str, text: str) -> ParsedFile:
    """Read a file's definitions, imports and exports."""
    tree = syntax_tree(path, text)
    parsed = tree.start_parsed_file()
    has_jsdoc_types = extension(path) not in TYPESCRIPT_EXTENSIONS
    for node, ancestors in tree.capture_within(_QUERY, FUNCTIONS | _TYPE_POSITIONS):
        if node.type == "export_statement" and node.parent == tree.root:
            parsed.exports += _exported_names(node)
        if node.type == "comment":
            parsed.imports += _comment_imports(node, has_jsdoc_types=has_jsdoc_types)
        elif node.type == "call_expression":
            parsed.imports += _call_imports(node, ancestors)
        else:
            parsed.imports += _statement_imports(node)
    return parsed


def _comment_imports(node: Node, *, has_jsdoc_types: bool) -> Iterator[Import]:
    """Yield the imports that TypeScript follows in a comment: triple-slash references and JSDoc types."""
    text, line = node_text(node), start_line(node)
    if reference := _REFERENCE.match(text):
        yield Import(f"./{reference[1]}", (), ImportKind.TYPE, line)
    if not has_jsdoc_types or not text.startswith("/**"):
        return
    for tag in _JSDOC_TAG.split(text):
        if import_tag := _JSDOC_IMPORT.match(tag):
            yield Import(import_tag[2], tuple(re.findall(r"[\w$]+|\*", import_tag[1])), ImportKind.TYPE, line)
        elif re.match(r"@\w+\s*\{", tag):
            for module, name in _JSDOC_TYPE.findall(tag):
                yield Import(module, (name or ALL_NAMES,), ImportKind.TYPE, line)
        line += tag.count("\n")


def _string_value(node: Node | None) -> str:
    """Return the content of a constant string, or "" for any other node."""
    if node is None or node.type not in ("string", "template_string") or "${" in node_text(node):
        return ""
    return node_text(node)[1:-1]


def _call_imports(node: Node, ancestors: list[Node]) -> list[Import]:
    """Read a `require()` or `import()` call. One whose argument is computed gives nothing."""
    arguments = node.child_by_field_name("arguments")
    given = [child for child in arguments.named_children if child.type != "comment"] if arguments else []
    module = _string_value(given[0]) if given else ""
    if not module:
        return []
    kind = ImportKind.RUNTIME
    if any(each.type in _TYPE_POSITIONS for each in ancestors):
        kind = ImportKind.TYPE
    elif field_text(node, "function") == "import" or ancestors:
        kind = ImportKind.FUNCTION
    return [Import(module, (ALL_NAMES,), kind, start_line(node))]


def _statement_imports(node: Node) -> list[Import]:
    """Read an `import` or `export` statement. One that names no module gives nothing."""
    parts = [part for child in node.children for part in _flatten_clauses(child)]
    required = next((part for part in parts if part.type == "import_require_clause"), None)
    module = _string_value((required or node).child_by_field_name("source"))
    if not module:
        return []
    specifiers: list[tuple[str, bool]] = []
    for part in parts:
        if part.type in ("import_specifier", "export_specifier"):
            specifiers.append((field_text(part, "name"), _has_type_keyword(part)))
        elif part.type in ("namespace_import", "namespace_export", "import_require_clause"):
            specifiers.append((ALL_NAMES, False))
        elif part.type == "identifier":
            specifiers.append(("default", False))
        elif part.type == "*":
            specifiers.append((REEXPORT_ALL, False))
    only_types = _has_type_keyword(node) or (bool(specifiers) and all(is_type for _, is_type in specifiers))
    names = tuple(name for name, _ in specifiers)
    kind = ImportKind.TYPE if only_types else ImportKind.RUNTIME
    return [Import(module, names, kind, start_line(node))]


def _flatten_clauses(node: Node) -> list[Node]:
    if node.type in ("import_clause", "named_imports", "export_clause"):
        return [part for child in node.named_children for part in _flatten_clauses(child)]
    return [node]


def _has_type_keyword(node: Node) -> bool:
    # The grammar predates `export type *`, and reads the keyword there as an error.
    return any(
        child.type == "type" or (child.is_error and node_text(child) == "type") for child in node.children
    )


def _exported_names(node: Node) -> list[str]:
    if any(child.type == "default" for child in node.children):
        return ["default"]
    if declaration := node.child_by_field_name("declaration"):
        named = [child for child in declaration.named_children if child.type == "variable_declarator"]
        names = [field_text(each, "name") for each in named or [declaration]]
    else:
        parts = [part for child in node.named_children for part in _flatten_clauses(child)]
        names = [field_text(part, "alias") or field_text(part, "name") for part in parts]
    return [name for name in names if name.replace("$", "_").isidentifier()]
