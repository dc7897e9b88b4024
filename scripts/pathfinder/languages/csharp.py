"""C#. A `using` names a namespace, so a file leads to the files that declare the types which it uses."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

import tree_sitter_c_sharp
from tree_sitter import Node

from pathfinder.filetree.paths import parent
from pathfinder.languages.declared_names import DeclaredNames, first_uses
from pathfinder.languages.language import (
    Ecosystem,
    ImportTarget,
    ProgrammingLanguage,
    Scoping,
    TestConventions,
)
from pathfinder.languages.manifests import Manifests
from pathfinder.languages.parsed_file import INLINE_USE, Import, ImportKind, ParsedFile
from pathfinder.languages.syntax import Grammar, SyntaxTree, field_text, node_text, start_line

# In `Import.names`, this marks a `global using`.
_GLOBAL = "<global>"
# An extension method is declared and used under its name with this after it.
_EXTENSION = "()"
_TYPES = {
    "class_declaration": "class",
    "record_declaration": "class",
    "struct_declaration": "struct",
    "interface_declaration": "interface",
    "enum_declaration": "enum",
    "delegate_declaration": "type",
}
_NAMESPACES = ("namespace_declaration", "file_scoped_namespace_declaration")
_TYPE_USES = """
[(qualified_name) (generic_name) (member_access_expression)] @node
(_ type: (identifier) @node)
(_ returns: (identifier) @node)
(base_list (identifier) @node)
(type_argument_list (identifier) @node)
(constant_pattern (identifier) @node)
(as_expression right: (identifier) @node)
(is_expression right: (identifier) @node)
"""
_CALLED_MEMBERS = """
(invocation_expression function: (_ name: [(identifier) @node (generic_name (identifier) @node)]))
"""
_TYPE_NAME = re.compile(r"(?:global::)?([A-Z]\w*(?:\.[A-Z]\w*)*)")
_REFERENCE = re.compile(r'<(?:(?:Package|Framework)Reference\s+Include|Project\s+Sdk)="([^"/]+)')
_PROJECT_USING = re.compile(r'<Using\s+Include="([\w.]+)"')
_FRAMEWORKS = {"Xunit": "xUnit", "NUnit": "NUnit", "Microsoft.VisualStudio.TestTools": "MSTest"}
_FRAMEWORK_PACKAGES = {"xunit": "xUnit", "nunit": "NUnit", "mstest": "MSTest"}
_BINDINGS = """
(parameter name: (identifier) @local)
(implicit_parameter) @local
(variable_declarator name: (identifier) @variable)
(foreach_statement left: (identifier) @local)
(declaration_expression name: (identifier) @local)
(declaration_pattern name: (identifier) @local)
(catch_declaration name: (identifier) @local)
(property_declaration name: (identifier) @member)
(enum_member_declaration name: (identifier) @member)
(record_declaration (parameter_list (parameter name: (identifier) @member)))
(argument name: (identifier) @label)
(initializer_expression (assignment_expression left: (identifier) @label))
(using_directive name: (identifier) @alias)
"""
_GRAMMAR = Grammar(
    load=tree_sitter_c_sharp.language,
    definitions=_TYPES
    | {
        "method_declaration": "method",
        "constructor_declaration": "method",
        "local_function_statement": "function",
        "property_declaration": "variable",
        "event_declaration": "variable",
        "variable_declarator": "variable",
    },
    functions=frozenset(
        {"method_declaration", "constructor_declaration", "local_function_statement", "operator_declaration"}
        | {"accessor_declaration", "lambda_expression", "global_statement"}
    ),
    comments=("comment", "documentation_comment"),
    strings=(
        "string_literal",
        "verbatim_string_literal",
        "raw_string_literal",
        "interpolated_string_expression",
        "character_literal",
    ),
    interpolations=("interpolation",),
    bindings=_BINDINGS,
    blocks=frozenset({"block", "foreach_statement", "for_statement", "catch_clause"}),
    identifiers=("implicit_parameter",),
    attribute_suffix="Attribute",
)


def syntax_tree(path: str, text: str) -> SyntaxTree:
    """Parse a C# file with tree-sitter."""
    return SyntaxTree(_GRAMMAR, text)


def parse(path: str, text: str) -> ParsedFile:
    """Read a C# file's namespace, definitions, usings, used types and public types."""
    tree = syntax_tree(path, text)
    parsed = tree.start_parsed_file()
    query = "[" + " ".join(f"({kind})" for kind in _TYPES) + " (method_declaration)] @node"
    for node, ancestors in tree.capture_within(query, [*_NAMESPACES, *_TYPES]):
        namespaces = [field_text(each, "name") for each in ancestors if each.type in _NAMESPACES]
        parsed.package = parsed.package or ".".join(namespaces)
        name = field_text(node, "name")
        if node.type == "method_declaration":
            if re.match(r"\(\s*(\[.*?\]\s*)?this\b", field_text(node, "parameters")):
                parsed.declares.append(".".join([*namespaces, name + _EXTENSION]))
        elif len(namespaces) == len(ancestors):
            parsed.declares.append(".".join([*namespaces, name]))
            if _is_used_by_name(node):
                parsed.exports.append(name)
    for node in tree.capture("(using_directive) @node"):
        if target := _TYPE_NAME.match(node_text(node.named_children[-1]) if node.named_children else ""):
            names = (_GLOBAL,) if node_text(node).startswith("global") else ()
            parsed.imports.append(Import(target[1], names, ImportKind.RUNTIME, start_line(node)))
    parsed.imports += first_uses(_used_names(tree))
    return parsed


def _is_used_by_name(declaration: Node) -> bool:
    """Return whether a type is public, and not one that a framework finds by its base or its attributes."""
    parts = {node_text(child) if child.type == "modifier" else child.type for child in declaration.children}
    is_entry_point = field_text(declaration, "name") in ("Program", "Startup")
    return "public" in parts and not parts & {"static", "base_list", "attribute_list"} and not is_entry_point


def _used_names(tree: SyntaxTree) -> Iterator[tuple[str, int]]:
    for node, ancestors in tree.capture_within(_TYPE_USES, ["using_directive"]):
        is_member = tree.source.endswith(b".", 0, node.start_byte)
        if not ancestors and not is_member and (match := _TYPE_NAME.match(node_text(node))):
            yield match[1], start_line(node)
    for node in tree.capture("(attribute name: (_) @node)"):
        yield node_text(node).removesuffix("Attribute") + "Attribute", start_line(node)
    for node in tree.capture(_CALLED_MEMBERS):
        yield node_text(node) + _EXTENSION, start_line(node)


def dependencies(project: Manifests, folder: str) -> dict[str, str]:
    """Map the SDK and each package that a folder's project file names, in lower case, to that file."""
    paths = [path for path in project.named("*.csproj") if parent(path) == folder]
    return {name.lower(): path for path in paths for name in _REFERENCE.findall(project.text(path))}


def _implied_frameworks(project: Manifests, assertions: Counter[str]) -> list[str]:
    """List the frameworks that the project files refer to, since they are often imported globally."""
    texts = [project.text(path) for path in project.named("*.csproj", "Directory.Build.props")]
    packages = [name.lower().partition(".")[0] for text in texts for name in _REFERENCE.findall(text)]
    return [_FRAMEWORK_PACKAGES[name] for name in packages if name in _FRAMEWORK_PACKAGES]


class CSharpResolver:
    """Resolves a type's name through the file's namespace, its usings and its project's global usings."""

    def __init__(self, project: Manifests, parsed_files: Mapping[str, ParsedFile]) -> None:
        self._parsed_files = parsed_files
        self._declared = DeclaredNames(parsed_files, ".")
        self._namespaces = {outer for name in self._declared.namespaces for outer in _outwards(name)}
        self._global_usings = {
            parent(path): _PROJECT_USING.findall(project.text(path)) for path in project.named("*.csproj")
        }
        for path, parsed in parsed_files.items():
            usings = [each.module for each in parsed.imports if _GLOBAL in each.names]
            self._global_usings.setdefault(self._project_folder(path), []).extend(usings)
        self._scopes: dict[str, list[str]] = {}

    def resolve(self, source: str, imported: Import) -> ImportTarget:
        """Find where a using or a type's name in the file `source` leads."""
        name = imported.module
        if INLINE_USE in imported.names:
            scopes = self._visible_namespaces(source)
            candidates = (f"{scope}.{start}".lstrip(".") for start in _outwards(name) for scope in scopes)
            return ImportTarget(self._declared.find(source, candidates))
        if name in self._namespaces or name.partition(".")[0] == "System":
            return ImportTarget()
        if files := self._declared.find(source, _outwards(name)):
            return ImportTarget(files)
        return ImportTarget(library=".".join(name.split(".")[:2]))

    def _visible_namespaces(self, source: str) -> list[str]:
        if source not in self._scopes:
            parsed = self._parsed_files[source]
            scopes = [outer for name in parsed.declares for outer in _outwards(name.rpartition(".")[0])]
            scopes += [each.module for each in parsed.imports if INLINE_USE not in each.names]
            scopes += self._global_usings.get(self._project_folder(source), [])
            self._scopes[source] = [*dict.fromkeys(filter(self._namespaces.__contains__, scopes)), ""]
        return self._scopes[source]

    def _project_folder(self, path: str) -> str:
        while path and path not in self._global_usings:
            path = parent(path)
        return path


def _outwards(name: str) -> list[str]:
    """List a dotted name and each shorter start of it: `A.B` gives `A.B` and `A`."""
    parts = name.split(".")
    return [".".join(parts[:length]) for length in range(len(parts), 0, -1)]


LANGUAGE = ProgrammingLanguage(
    name="csharp",
    syntax_tree=syntax_tree,
    parse=parse,
    create_resolver=CSharpResolver,
    tests=TestConventions(_FRAMEWORKS, r"[a-z0-9]Tests?\.cs$", _implied_frameworks),
    ecosystem=Ecosystem("dotnet_", ("*.csproj",), dependencies, str.lower),
    scoping=Scoping(implicit_self=True, has_extensions=True),
)
