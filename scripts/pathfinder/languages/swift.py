"""Swift. The files of a module see each other, so a file leads to those that declare the names it uses."""

import re
from collections.abc import Mapping

import tree_sitter_swift
from tree_sitter import Node

from pathfinder.filetree.paths import join
from pathfinder.languages.declared_names import first_uses, nearest
from pathfinder.languages.language import (
    Ecosystem,
    ImportTarget,
    ProgrammingLanguage,
    Scoping,
    TestConventions,
)
from pathfinder.languages.manifests import Manifests
from pathfinder.languages.parsed_file import INLINE_USE, Import, ImportKind, ParsedFile
from pathfinder.languages.syntax import Grammar, SyntaxTree, declared_name, field_text, node_text, start_line

_TARGET = re.compile(r"(?:^|/)(?:Sources|Tests|Plugins)/([^/]+)/")
_PACKAGE = re.compile(r'url:\s*"[^"]*/([\w.-]+?)(?:\.git)?"')
_STANDARD_MODULES = ("Swift", "Foundation", "Dispatch", "Darwin", "Glibc", "PackageDescription")
_NAME_USES = """
(user_type . (type_identifier) @node)
(call_expression . (simple_identifier) @node)
((navigation_expression target: (simple_identifier) @node) (#match? @node "^[A-Z]"))
"""
_BINDINGS = """
(parameter (simple_identifier) @local)
(lambda_parameter (simple_identifier) @local)
(_ bound_identifier: (simple_identifier) @variable)
(enum_entry name: (simple_identifier) @member)
(value_argument_label (simple_identifier) @label)
"""


def _symbol_name(node: Node) -> str:
    return "init" if node.type == "init_declaration" else declared_name(node)


def _symbol_kind(node: Node, kind: str) -> str:
    """Tell a class from a struct, an enum and an extension, which the grammar reads alike."""
    keyword = field_text(node, "declaration_kind")
    return keyword if keyword in ("struct", "enum", "extension") else kind


_GRAMMAR = Grammar(
    load=tree_sitter_swift.language,
    definitions={
        "class_declaration": "class",
        "protocol_declaration": "interface",
        "function_declaration": "function",
        "protocol_function_declaration": "method",
        "init_declaration": "method",
        "property_declaration": "variable",
        "typealias_declaration": "type",
    },
    functions=frozenset(
        {"function_declaration", "protocol_function_declaration", "init_declaration", "subscript_declaration"}
        | {"lambda_literal", "computed_property"}
    ),
    comments=("comment", "multiline_comment"),
    strings=("line_string_literal", "multi_line_string_literal", "raw_string_literal", "regex_literal"),
    interpolations=("interpolated_expression",),
    symbol_name=_symbol_name,
    symbol_kind=_symbol_kind,
    bindings=_BINDINGS,
    calls_skip_locals=True,
)


def syntax_tree(path: str, text: str) -> SyntaxTree:
    """Parse a Swift file with tree-sitter."""
    return SyntaxTree(_GRAMMAR, text)


def parse(path: str, text: str) -> ParsedFile:
    """Read a Swift file's definitions, imports, used names and the names that other files can use."""
    tree = syntax_tree(path, text)
    parsed = tree.start_parsed_file()
    for node in tree.capture("(import_declaration (identifier . (simple_identifier) @node))"):
        parsed.imports.append(Import(node_text(node), (), ImportKind.RUNTIME, start_line(node)))
    parsed.imports += first_uses((node_text(node), start_line(node)) for node in tree.capture(_NAME_USES))
    for node, symbol in tree.definitions():
        modifiers = " ".join(node_text(child) for child in node.children if child.type == "modifiers")
        if "." in symbol.name or symbol.kind == "extension" or re.search(r"private\b(?!\()", modifiers):
            continue
        parsed.declares.append(symbol.name)
        if "@" not in modifiers and not any(child.type == "inheritance_specifier" for child in node.children):
            parsed.exports.append(symbol.name)
    return parsed


def dependencies(project: Manifests, folder: str) -> dict[str, str]:
    """Map the repository name of each package in a folder's `Package.swift` to that file."""
    path = join(folder, "Package.swift")
    return dict.fromkeys(_PACKAGE.findall(project.text(path)), path)


def _module_of(path: str) -> str:
    """Name a file's module: its target in a Swift package, or else its top folder, as Xcode lays one out."""
    targets: list[str] = _TARGET.findall(path)
    return targets[-1] if targets else path.rpartition("/")[0].partition("/")[0]


class SwiftResolver:
    """Resolves a name in the file's own module, and then in the project's modules that it imports."""

    def __init__(self, project: Manifests, parsed_files: Mapping[str, ParsedFile]) -> None:
        self._parsed_files = parsed_files
        self._modules = set(map(_module_of, parsed_files))
        self._is_package = bool(project.named("Package.swift"))
        self._files: dict[str, list[str]] = {}
        for path, parsed in parsed_files.items():
            for name in dict.fromkeys(parsed.declares):
                self._files.setdefault(name, []).append(path)

    def resolve(self, source: str, imported: Import) -> ImportTarget:
        """Find where an import or a name in the file `source` leads."""
        name = imported.module
        if INLINE_USE not in imported.names:
            is_known = name in self._modules or name in _STANDARD_MODULES
            return ImportTarget(library="" if is_known else name)
        parsed, files = self._parsed_files[source], self._files.get(name, [])
        own = [each for each in parsed.symbols if files and each.name.rpartition(".")[2] == name]
        if not files or any(each.kind != "extension" for each in own):
            return ImportTarget()
        visible = {_module_of(source), *(each.module for each in parsed.imports if not each.names)}
        # Only an Xcode project's own file says which folders make a module, so there any file may be meant.
        in_reach = [file for file in files if _module_of(file) in visible or not self._is_package]
        return ImportTarget(nearest(source, in_reach))


LANGUAGE = ProgrammingLanguage(
    name="swift",
    syntax_tree=syntax_tree,
    parse=parse,
    create_resolver=SwiftResolver,
    tests=TestConventions(
        {"XCTest": "XCTest", "Testing": "Swift Testing", "Quick": "Quick"}, r"[a-z0-9]Tests?\.swift$"
    ),
    ecosystem=Ecosystem("swift_", ("Package.swift",), dependencies),
    scoping=Scoping(implicit_self=True, has_extensions=True),
)
