"""Go, Rust and Java."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from pathfinder.languages import syntax
from pathfinder.languages.parsed_file import EVERYTHING, Import, Kind, Outline

# In `names`, these mark a Rust `mod name;`, one with a `#[path]`, and a path used without `use`.
DECLARED = "<mod>"
DECLARED_AT = "<path>"
INLINE = "<inline>"

_RUST_QUERY = """
[(use_declaration) (extern_crate_declaration) (mod_item !body)] @node
[(scoped_identifier) (scoped_type_identifier) (macro_invocation)] @node
"""
_JAVA_TYPES = """
[(type_identifier) (scoped_type_identifier) (field_access)] @node
(method_invocation object: (identifier) @node)
(field_access object: (identifier) @node)
(method_reference . (identifier) @node)
(marker_annotation name: (identifier) @node)
(annotation name: (identifier) @node)
"""
_JAVA_TYPE = re.compile(r"(?:[a-z_][\w$]*\.)*[A-Z][\w$]*")
_HOLDS_PATHS = re.compile(r"::|\bmod\s")
# What these macros hold is data, or code for another crate.
_QUOTING_MACRO = re.compile(r"quote|stringify")
_DEEPEST_MACRO = 8
_PATH_ATTRIBUTE = re.compile(r'#\[\s*path\s*=\s*"([^"]+)"')


def outline(language: str, text: str) -> Outline:
    root = syntax.parse(language, text)
    found = Outline(symbols=syntax.definitions(language, root), problem=syntax.problem(root))
    {"go": _go, "rust": _rust, "java": _java}[language](root, found)
    return found


def _go(root: Node, found: Outline) -> None:
    for node in syntax.capture("go", "[(import_spec) (package_identifier)] @node", root):
        if node.type == "import_spec":
            found.imports.append(Import(syntax.field(node, "path")[1:-1], (), "runtime", syntax.line(node)))
        elif not found.package:
            found.package = syntax.text(node)
    found.exports = [name for name, *_ in found.symbols if name[0].isupper() and "." not in name]


def _java(root: Node, found: Outline) -> None:
    for node in root.named_children:
        dotted = next((child for child in node.named_children if child.type.endswith("identifier")), None)
        name = "".join(syntax.text(dotted).split())
        if node.type == "package_declaration":
            found.package = name
        elif node.type == "import_declaration" and name:
            names = (EVERYTHING,) if any(child.type == "asterisk" for child in node.children) else ()
            found.imports.append(Import(name, names, "runtime", syntax.line(node)))
        elif node.type.endswith("_declaration"):
            modifiers = syntax.text(node.children[0])
            if "public" in modifiers.split() and "@" not in modifiers:
                found.exports.append(syntax.field(node, "name"))
    # Types of the same package, those behind a `*` and those written in full are named in no import.
    first_use: dict[str, int] = {}
    covered = 0
    for node in syntax.capture("java", _JAVA_TYPES, root):
        if node.start_byte >= covered and (name_used := _JAVA_TYPE.match(syntax.text(node))):
            first_use.setdefault(name_used[0], syntax.line(node))
            # In `Map.Entry`, the later part is no type of this package.
            covered = node.end_byte if _is_dotted_name(node) else covered
    found.imports += [Import(name, (INLINE,), "runtime", line) for name, line in first_use.items()]


def _is_dotted_name(node: Node) -> bool:
    return syntax.text(node).replace(".", "_").isidentifier()


def _rust(root: Node, found: Outline) -> None:
    first_use: dict[tuple[str, tuple[str, ...], Kind], Import] = {}
    for imported in _rust_imports(root, [], 0, 0):
        first_use.setdefault((imported.module, imported.names, imported.kind), imported)
    found.imports += first_use.values()
    for node in root.named_children:
        before = node.prev_named_sibling
        # An attribute may hand the item to a macro or a linker, so such an item counts as used.
        has_attribute = before is not None and before.type == "attribute_item"
        is_public = bool(node.children) and node.children[0].type == "visibility_modifier"
        if is_public and not has_attribute and node.type != "mod_item" and syntax.field(node, "name"):
            found.exports.append(syntax.field(node, "name"))


def _rust_imports(root: Node, outside: list[Node], lines_above: int, depth: int) -> Iterator[Import]:
    """A macro's body is mere tokens to the parser, so it is parsed again: `cfg_if!` may hold modules."""
    covered = 0
    for node, inside in syntax.capture_within("rust", _RUST_QUERY, {"function_item", "mod_item"}, root):
        if node.start_byte < covered:
            continue
        around = outside + inside
        if node.type == "macro_invocation":
            body = node.children[-1]
            is_code = not _QUOTING_MACRO.search(syntax.field(node, "macro"))
            if is_code and depth < _DEEPEST_MACRO and _HOLDS_PATHS.search(syntax.text(body)):
                parsed = syntax.parse("rust", f"{syntax.text(body)};")
                yield from _rust_imports(parsed, around, lines_above + syntax.line(body) - 1, depth + 1)
            continue
        covered = node.end_byte
        within = [syntax.field(each, "name") for each in around if each.type == "mod_item"]
        kind: Kind = "function" if len(around) > len(within) else "runtime"
        for module, names in _rust_paths(node, within):
            yield Import(module, names, kind, lines_above + syntax.line(node))


def _rust_paths(node: Node, within: list[str]) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Paths are written from the file's own module, even when they stand inside `mod name { }`."""
    if node.type == "mod_item":
        declared = "::".join([*within, syntax.field(node, "name").removeprefix("r#")])
        file = _path_attribute(node)
        yield (file, (DECLARED_AT, declared)) if file else (declared, (DECLARED,))
    elif node.type == "extern_crate_declaration":
        yield syntax.field(node, "name"), ()
    elif argument := node.child_by_field_name("argument"):
        for path in _use_tree(argument):
            yield _from_file(path, within), ()
    elif syntax.text(node)[:1].islower():
        yield _from_file(syntax.text(node).partition("<")[0], within), (INLINE,)


def _path_attribute(node: Node) -> str:
    while (before := node.prev_named_sibling) and before.type == "attribute_item":
        if match := _PATH_ATTRIBUTE.match(syntax.text(before)):
            return match[1]
        node = before
    return ""


def _use_tree(tree: Node) -> Iterator[str]:
    pending = [("", tree)]
    while pending:
        prefix, node = pending.pop()
        if node.type == "use_list":
            pending += [(prefix, child) for child in node.named_children if "comment" not in child.type]
        elif node.type == "scoped_use_list" and (inner := node.child_by_field_name("list")):
            pending.append((f"{prefix}{syntax.field(node, 'path')}::", inner))
        else:
            yield prefix + (syntax.field(node, "path") if node.type == "use_as_clause" else syntax.text(node))


def _from_file(path: str, within: list[str]) -> str:
    parts = [part.strip().removeprefix("r#") for part in path.split("::")]
    parts = [part for part in parts if part not in ("", EVERYTHING)]
    if within and parts[:1] in (["self"], ["super"]):
        inside = list(within)
        while inside and parts[:1] == ["super"]:
            inside.pop()
            parts.pop(0)
        parts = ["self", *inside, *parts]
    return "::".join(parts)
