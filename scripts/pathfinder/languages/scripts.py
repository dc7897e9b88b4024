"""JavaScript and TypeScript, and the script blocks of Vue and Svelte components."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from pathfinder.languages import syntax
from pathfinder.languages.parsed_file import EVERYTHING, Import, Kind, Outline

# Marks `export * from`, which passes names on without using them.
PASSED_ON = "**"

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
_SCRIPT_TAG = re.compile(r"<script\b[^<>]*>|</script\s*>")


def outline(language: str, text: str) -> Outline:
    has_jsdoc_types = language in ("javascript", "component")
    if language == "component":
        language, text = "typescript", _script_blocks(text)
    root = syntax.parse(language, text)
    found = Outline(symbols=syntax.definitions(language, root), problem=syntax.problem(root))
    for node, around in syntax.capture_within(language, _QUERY, syntax.FUNCTIONS | _TYPE_POSITIONS, root):
        if node.type == "export_statement" and node.parent == root:
            found.exports += _exported(node)
        if node.type == "comment":
            found.imports += _in_comment(node, has_jsdoc_types=has_jsdoc_types)
        elif imported := _call(node, around) if node.type == "call_expression" else _statement(node):
            found.imports.append(imported)
    return found


def _script_blocks(text: str) -> str:
    """The component with everything but its scripts blanked, so that lines keep their numbers."""
    pieces, position, inside = [], 0, False
    for tag in _SCRIPT_TAG.finditer(text):
        between = text[position : tag.start()]
        pieces += [between if inside else "\n" * between.count("\n"), "\n" * tag[0].count("\n")]
        position, inside = tag.end(), not tag[0].startswith("</")
    return "".join(pieces)


def _in_comment(node: Node, *, has_jsdoc_types: bool) -> Iterator[Import]:
    """What the TypeScript compiler follows in comments: references, and the types of plain JavaScript."""
    text, line = syntax.text(node), syntax.line(node)
    if reference := _REFERENCE.match(text):
        yield Import(f"./{reference[1]}", (), "type", line)
    for tag in _JSDOC_TAG.split(text) if has_jsdoc_types and text.startswith("/**") else ():
        if stated := _JSDOC_IMPORT.match(tag):
            yield Import(stated[2], tuple(re.findall(r"[\w$]+|\*", stated[1])), "type", line)
        elif re.match(r"@\w+\s*\{", tag):
            for module, name in _JSDOC_TYPE.findall(tag):
                yield Import(module, (name or EVERYTHING,), "type", line)
        line += tag.count("\n")


def _literal(node: Node | None) -> str:
    if node is None or node.type not in ("string", "template_string") or "${" in syntax.text(node):
        return ""
    return syntax.text(node)[1:-1]


def _call(node: Node, around: list[Node]) -> Import | None:
    arguments = node.child_by_field_name("arguments")
    given = [child for child in arguments.named_children if child.type != "comment"] if arguments else []
    module = _literal(given[0]) if given else ""
    if not module:
        return None
    kind: Kind = "runtime"
    if any(each.type in _TYPE_POSITIONS for each in around):
        kind = "type"
    elif syntax.field(node, "function") == "import" or around:
        kind = "function"
    return Import(module, (EVERYTHING,), kind, syntax.line(node))


def _statement(node: Node) -> Import | None:
    parts = [part for child in node.children for part in _unwrapped(child)]
    required = next((part for part in parts if part.type == "import_require_clause"), None)
    module = _literal((required or node).child_by_field_name("source"))
    if not module:
        return None
    taken: list[tuple[str, bool]] = []
    for part in parts:
        if part.type in ("import_specifier", "export_specifier"):
            taken.append((syntax.field(part, "name"), _says_type(part)))
        elif part.type in ("namespace_import", "namespace_export", "import_require_clause"):
            taken.append((EVERYTHING, False))
        elif part.type == "identifier":
            taken.append(("default", False))
        elif part.type == "*":
            taken.append((PASSED_ON, False))
    only_types = _says_type(node) or (bool(taken) and all(is_type for _, is_type in taken))
    names = tuple(name for name, _ in taken)
    return Import(module, names, "type" if only_types else "runtime", syntax.line(node))


def _unwrapped(node: Node) -> list[Node]:
    if node.type in ("import_clause", "named_imports", "export_clause"):
        return [part for child in node.named_children for part in _unwrapped(child)]
    return [node]


def _says_type(node: Node) -> bool:
    # The grammar predates `export type *`, and reads the keyword there as an error.
    return any(
        child.type == "type" or (child.is_error and syntax.text(child) == "type") for child in node.children
    )


def _exported(node: Node) -> list[str]:
    if any(child.type == "default" for child in node.children):
        return ["default"]
    if declaration := node.child_by_field_name("declaration"):
        named = [child for child in declaration.named_children if child.type == "variable_declarator"]
        names = [syntax.field(each, "name") for each in named or [declaration]]
    else:
        parts = [part for child in node.named_children for part in _unwrapped(child)]
        names = [syntax.field(part, "alias") or syntax.field(part, "name") for part in parts]
    return [name for name in names if name.replace("$", "_").isidentifier()]
