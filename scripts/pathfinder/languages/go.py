"""Go. It imports a whole package, so an import leads to each of the package's files."""

import re
from collections.abc import Mapping

import tree_sitter_go
from tree_sitter import Node

from pathfinder.filetree.paths import folders_above, join, parent, shared_depth
from pathfinder.languages.language import Ecosystem, ImportTarget, ProgrammingLanguage, TestConventions
from pathfinder.languages.manifests import Manifests
from pathfinder.languages.parsed_file import Import, ImportKind, ParsedFile
from pathfinder.languages.syntax import (
    Grammar,
    SyntaxTree,
    bare_type_name,
    declared_name,
    field_text,
    node_text,
    start_line,
)

_MODULE = re.compile(r'^[ \t]*module[ \t]+"?([^\s"]+)', re.MULTILINE)
_REQUIRED = re.compile(r"^(?:require)?[ \t]+([^\s(]+)[ \t]+v\d", re.MULTILINE)
_REPLACED = re.compile(r"^(?:replace)?[ \t]+(\S+)[ \t]+(?:v\S+[ \t]+)?=>[ \t]*(\.\S*)", re.MULTILINE)


def _symbol_name(node: Node) -> str:
    """Qualify a method's name with the type of its receiver."""
    name = declared_name(node)
    receiver = node.child_by_field_name("receiver")
    if name and receiver and receiver.named_children:
        receiver_type = bare_type_name(field_text(receiver.named_children[0], "type"))
        return f"{receiver_type}.{name}"
    return name


_BINDINGS = """
(parameter_declaration name: (identifier) @local)
(variadic_parameter_declaration name: (identifier) @local)
(short_var_declaration left: (expression_list (identifier) @local))
(range_clause left: (expression_list (identifier) @local))
(var_spec name: (identifier) @variable)
(const_spec name: (identifier) @variable)
(field_declaration name: (field_identifier) @member)
(method_elem name: (field_identifier) @member)
(import_spec name: (package_identifier) @imported)
(import_spec !name path: (_) @imported)
(package_clause (package_identifier) @unrelated)
"""
_GRAMMAR = Grammar(
    load=tree_sitter_go.language,
    definitions={
        "function_declaration": "function",
        "method_declaration": "method",
        "type_spec": "type",
        "type_alias": "type",
        "const_spec": "variable",
        "var_spec": "variable",
    },
    functions=frozenset({"func_literal", "function_declaration", "method_declaration"}),
    comments=("comment",),
    strings=("interpreted_string_literal", "raw_string_literal", "rune_literal"),
    symbol_name=_symbol_name,
    bindings=_BINDINGS,
    blocks=frozenset({"block", "if_statement", "for_statement", "function_type", "method_elem"}),
)


def syntax_tree(path: str, text: str) -> SyntaxTree:
    """Parse a Go file with tree-sitter."""
    return SyntaxTree(_GRAMMAR, text)


def parse(path: str, text: str) -> ParsedFile:
    """Read a Go file's package, definitions, imports and exported names."""
    tree = syntax_tree(path, text)
    parsed = tree.start_parsed_file()
    for node in tree.capture("[(import_spec) (package_identifier)] @node"):
        if node.type == "import_spec":
            module = field_text(node, "path")[1:-1]
            parsed.imports.append(Import(module, (), ImportKind.RUNTIME, start_line(node)))
        elif not parsed.package:
            parsed.package = node_text(node)
    for symbol in parsed.symbols:
        if symbol.name[0].isupper() and "." not in symbol.name:
            parsed.exports.append(symbol.name)
    return parsed


def dependencies(project: Manifests, folder: str) -> dict[str, str]:
    """Map each module that the one in a folder requires to its `go.mod`."""
    path = join(folder, "go.mod")
    return dict.fromkeys(_REQUIRED.findall(project.text(path)), path)


class GoResolver:
    """Resolves Go imports through each `go.mod` of a project and its local `replace` lines."""

    def __init__(self, project: Manifests, parsed_files: Mapping[str, ParsedFile]) -> None:
        self._modules: dict[str, list[str]] = {}
        self._required: set[str] = set()
        for path in project.named("go.mod"):
            text = project.text(path)
            for name in _MODULE.findall(text):
                self._modules.setdefault(name, []).append(parent(path))
            for name, folder in _REPLACED.findall(text):
                self._modules.setdefault(name, []).append(join(parent(path), folder))
            self._required.update(_REQUIRED.findall(text))
        self._packages: dict[str, list[str]] = {}
        programs: dict[str, list[str]] = {}
        for path, parsed in parsed_files.items():
            if not path.endswith("_test.go"):
                by_folder = programs if parsed.package == "main" else self._packages
                by_folder.setdefault(parent(path), []).append(path)
        # A `main` file in a library's folder is a generator that builds leave out; elsewhere, a program.
        self._packages = programs | self._packages

    def resolve(self, source: str, imported: Import) -> ImportTarget:
        """Find where an import in the file `source` leads."""
        path = imported.module
        if path.startswith("."):
            return self._package(join(parent(source), path))
        for prefix in (path, *folders_above(path)):
            if prefix in self._modules:
                folder = max(self._modules[prefix], key=lambda folder: shared_depth(folder, source))
                return self._package(join(folder, path.removeprefix(prefix).lstrip("/")))
            if prefix in self._required:
                return ImportTarget(library=prefix)
        parts = path.split("/")
        if "." not in parts[0]:
            return ImportTarget()  # The standard library.
        return ImportTarget(library="/".join(parts[:3]))

    def _package(self, folder: str) -> ImportTarget:
        return ImportTarget(tuple(self._packages.get(folder, ())), missing=folder not in self._packages)


LANGUAGE = ProgrammingLanguage(
    name="go",
    syntax_tree=syntax_tree,
    parse=parse,
    create_resolver=GoResolver,
    tests=TestConventions(
        frameworks={
            "testing": "go test",
            "github.com/stretchr/testify": "testify",
            "github.com/onsi/ginkgo": "ginkgo",
        }
    ),
    ecosystem=Ecosystem("go_", ("go.mod",), dependencies),
)
