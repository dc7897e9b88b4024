"""Java. Its imports are resolved by the packages that files declare, wherever the files lie."""

import re
from collections.abc import Mapping

import tree_sitter_java

from pathfinder.filetree.paths import join, shared_depth
from pathfinder.languages.declared_names import first_uses
from pathfinder.languages.language import (
    Ecosystem,
    ImportTarget,
    ProgrammingLanguage,
    Scoping,
    TestConventions,
)
from pathfinder.languages.manifests import Manifests
from pathfinder.languages.parsed_file import ALL_NAMES, INLINE_USE, Import, ImportKind, ParsedFile
from pathfinder.languages.syntax import Grammar, SyntaxTree, field_text, node_text, start_line

_MANIFESTS = ("pom.xml", "build.gradle", "build.gradle.kts", "build.sbt")
_ARTIFACT = re.compile(r"<artifactId>\s*([\w.-]+)|[\"'][\w.-]+:([\w.-]+)")
_TYPE_USE_QUERY = """
[(type_identifier) (scoped_type_identifier) (field_access)] @node
(method_invocation object: (identifier) @node)
(field_access object: (identifier) @node)
(method_reference . (identifier) @node)
(marker_annotation name: (identifier) @node)
(annotation name: (identifier) @node)
"""
_TYPE_NAME = re.compile(r"(?:[a-z_][\w$]*\.)*[A-Z][\w$]*")
_BINDINGS = """
(formal_parameter name: (identifier) @local)
(catch_formal_parameter name: (identifier) @local)
(local_variable_declaration declarator: (variable_declarator name: (identifier) @local))
(enhanced_for_statement name: (identifier) @local)
(resource name: (identifier) @local)
(lambda_expression parameters: [(identifier) @local (inferred_parameters (identifier) @local)])
(field_declaration declarator: (variable_declarator name: (identifier) @member))
(record_declaration parameters: (formal_parameters (formal_parameter name: (identifier) @member)))
(enum_constant name: (identifier) @member)
(annotation_type_element_declaration name: (identifier) @member)
(element_value_pair key: (identifier) @label)
(import_declaration (scoped_identifier name: (identifier) @imported))
(package_declaration (scoped_identifier (identifier) @unrelated))
(scoped_identifier scope: (identifier) @unrelated (#match? @unrelated "^[a-z]"))
(scoped_identifier scope: (_ name: (identifier) @unrelated) (#match? @unrelated "^[a-z]"))
"""
_GRAMMAR = Grammar(
    load=tree_sitter_java.language,
    definitions={
        "class_declaration": "class",
        "record_declaration": "class",
        "interface_declaration": "interface",
        "annotation_type_declaration": "interface",
        "enum_declaration": "enum",
        "method_declaration": "method",
        "constructor_declaration": "method",
        "variable_declarator": "variable",
    },
    functions=frozenset({"constructor_declaration", "method_declaration"}),
    comments=("line_comment", "block_comment"),
    strings=("string_literal", "character_literal"),
    bindings=_BINDINGS,
    blocks=frozenset(
        {"block", "catch_clause", "enhanced_for_statement", "for_statement", "lambda_expression"}
    ),
    calls_skip_locals=True,
)


def syntax_tree(path: str, text: str) -> SyntaxTree:
    """Parse a Java file with tree-sitter."""
    return SyntaxTree(_GRAMMAR, text)


def parse(path: str, text: str) -> ParsedFile:
    """Read a Java file's package, definitions, imports, used types and public types."""
    tree = syntax_tree(path, text)
    parsed = tree.start_parsed_file()
    for node in tree.root.named_children:
        dotted = next((child for child in node.named_children if child.type.endswith("identifier")), None)
        name = "".join(node_text(dotted).split())
        if node.type == "package_declaration":
            parsed.package = name
        elif node.type == "import_declaration" and name:
            names = (ALL_NAMES,) if any(child.type == "asterisk" for child in node.children) else ()
            parsed.imports.append(Import(name, names, ImportKind.RUNTIME, start_line(node)))
        elif node.type.endswith("_declaration"):
            modifiers = node_text(node.children[0])
            if "public" in modifiers.split() and "@" not in modifiers:
                parsed.exports.append(field_text(node, "name"))
    parsed.imports += _used_types(tree)
    return parsed


def _used_types(tree: SyntaxTree) -> list[Import]:
    """List the first use of each type's name.

    No import names the types of the same package, those behind a `*`, or those written in full.
    """
    uses = []
    read_up_to = 0
    for node in tree.capture(_TYPE_USE_QUERY):
        if node.start_byte < read_up_to:
            continue
        written = node_text(node)
        if type_name := _TYPE_NAME.match(written):
            uses.append((type_name[0], start_line(node)))
            # In `Map.Entry`, the later part is no type of this package.
            if written.replace(".", "_").isidentifier():
                read_up_to = node.end_byte
    return first_uses(uses)


def dependencies(project: Manifests, folder: str) -> dict[str, str]:
    """Map each artifact that a folder's Maven, Gradle or sbt file names to that file."""
    declared = {}
    for name in _MANIFESTS:
        path = join(folder, name)
        for maven, gradle in _ARTIFACT.findall(project.text(path)):
            declared[maven or gradle] = path
    return declared


class JavaResolver:
    """Resolves Java imports and type names by the package that each file declares."""

    def __init__(self, parsed_files: Mapping[str, ParsedFile]) -> None:
        self._parsed_files = parsed_files
        self._types: dict[str, dict[str, list[str]]] = {}
        for path, parsed in parsed_files.items():
            package = self._types.setdefault(parsed.package, {})
            for symbol in parsed.symbols:
                if "." not in symbol.name:
                    package.setdefault(symbol.name, []).append(path)
            for name in parsed.declares:
                package.setdefault(name, []).append(path)

    def resolve(self, source: str, imported: Import) -> ImportTarget:
        """Find where an import or a type's name in the file `source` leads."""
        parsed = self._parsed_files[source]
        if INLINE_USE in imported.names and "." in imported.module:
            return ImportTarget(self._nearest(source, *imported.module.rsplit(".", 1)))
        if INLINE_USE in imported.names:
            files = self._nearest(source, parsed.package, imported.module)
            if files and _is_shadowed(parsed, imported.module):
                return ImportTarget()
            return ImportTarget(files)
        if ALL_NAMES in imported.names and imported.module in self._types:
            return ImportTarget(self._wildcard_files(source, imported.module))
        parts = imported.module.split(".")
        for depth in range(len(parts) - 1, 0, -1):
            if files := self._nearest(source, ".".join(parts[:depth]), parts[depth]):
                return ImportTarget(files)
        if ".".join(parts[:-1]) in self._types:
            return ImportTarget(missing=True)
        if parts[0] in ("java", "jdk", "kotlin", "sun"):
            return ImportTarget()
        return ImportTarget(library=".".join(part for part in parts[:3] if part.islower()))

    def _wildcard_files(self, source: str, package: str) -> tuple[str, ...]:
        """List the files of the types that `source` uses from a package, or all if it seems to use none."""
        parsed = self._parsed_files[source]
        offered = self._types[package]
        used = [imported.module for imported in parsed.imports if imported.module in offered]
        files: list[str] = []
        for name in used or offered:
            if not _is_shadowed(parsed, name):
                files += self._nearest(source, package, name)
        return tuple(files)

    def _nearest(self, source: str, package: str, name: str) -> tuple[str, ...]:
        """Find the file that defines a type. Of several, the one nearest to `source` is meant."""
        files = self._types.get(package, {}).get(name)
        if not files:
            return ()
        return (max(files, key=lambda file: (file == source, shared_depth(file, source))),)


def _is_shadowed(parsed: ParsedFile, name: str) -> bool:
    """Return whether an import or a nested type takes a name from the type in the same package."""
    ending = f".{name}"
    if any(
        imported.module.endswith(ending) and INLINE_USE not in imported.names for imported in parsed.imports
    ):
        return True
    return any(symbol.name.endswith(ending) and symbol.kind != "method" for symbol in parsed.symbols)


LANGUAGE = ProgrammingLanguage(
    name="java",
    syntax_tree=syntax_tree,
    parse=parse,
    create_resolver=lambda project, parsed_files: JavaResolver(parsed_files),
    tests=TestConventions(
        frameworks={"org.junit.jupiter": "JUnit 5", "org.junit.Test": "JUnit 4", "org.testng": "TestNG"},
        path_pattern=r"[a-z0-9](Tests?|IT)\.java$",
    ),
    ecosystem=Ecosystem("jvm_", _MANIFESTS, dependencies),
    scoping=Scoping(implicit_self=True),
    family="jvm",
)
