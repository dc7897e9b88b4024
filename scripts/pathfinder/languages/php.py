"""PHP. A class is found by the full name that its file declares, as an autoloader would find it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

import tree_sitter_php
from tree_sitter import Node

from pathfinder.filetree.paths import file_name, join, parent
from pathfinder.languages.declared_names import DeclaredNames, first_uses, nearest
from pathfinder.languages.language import Ecosystem, ImportTarget, ProgrammingLanguage, TestConventions
from pathfinder.languages.manifests import Manifests, table_at
from pathfinder.languages.parsed_file import INLINE_USE, Import, ImportKind, ParsedFile
from pathfinder.languages.syntax import Grammar, SyntaxTree, declared_name, field_text, node_text, start_line

# In `Import.names`, this marks a `require` or `include` of a file.
_FILE = "<file>"
_FUNCTIONS = frozenset({"function_definition", "method_declaration", "anonymous_function", "arrow_function"})
_DECLARATIONS = {
    "class_declaration": "class",
    "interface_declaration": "interface",
    "trait_declaration": "trait",
    "enum_declaration": "enum",
    "function_definition": "function",
}
_NAME_USES = """
[(namespace_definition) (namespace_use_declaration) (qualified_name)] @node
[(class_declaration) (interface_declaration) (trait_declaration)] @node
[(enum_declaration) (function_definition)] @node
(named_type (name) @node)
(base_clause (name) @node)
(class_interface_clause (name) @node)
(use_declaration (name) @node)
(attribute (name) @node)
(object_creation_expression (name) @node)
(class_constant_access_expression . (name) @node)
(_ scope: (name) @node)
(binary_expression "instanceof" right: (name) @node)
(function_call_expression function: (name) @node)
"""
_INCLUDES = (
    "[(require_expression) (require_once_expression) (include_expression) (include_once_expression)] @node"
)
_INCLUDED_FILE = re.compile(r"""["']([^"'$]+\.\w+)["'][\s)]*$""")
_BINDINGS = """
(variable_name (name) @unrelated)
(property_element name: (variable_name (name) @member))
(property_promotion_parameter name: (variable_name (name) @member))
(enum_case name: (name) @member)
(argument name: (name) @label)
(namespace_use_clause alias: (name) @alias)
(namespace_use_clause [(name) @imported (qualified_name (name) @imported)] !alias)
(namespace_name (name) @unrelated)
"""


def _symbol_name(node: Node) -> str:
    return node_text(node.named_child(0)) if node.type == "const_element" else declared_name(node)


_GRAMMAR = Grammar(
    load=tree_sitter_php.language_php,
    definitions=_DECLARATIONS | {"method_declaration": "method", "const_element": "variable"},
    functions=_FUNCTIONS,
    comments=("comment",),
    strings=("string", "encapsed_string", "heredoc", "nowdoc", "text"),
    interpolations=("member_access_expression", "member_call_expression", "variable_name"),
    symbol_name=_symbol_name,
    bindings=_BINDINGS,
    identifiers=("name",),
)


def syntax_tree(path: str, text: str) -> SyntaxTree:
    """Parse a PHP file with tree-sitter."""
    return SyntaxTree(_GRAMMAR, text)


def parse(path: str, text: str) -> ParsedFile:
    """Read a PHP file's namespace, definitions, `use` lines, used names and included files."""
    tree = syntax_tree(path, text)
    parsed = tree.start_parsed_file()
    namespace = ""
    aliases: dict[str, str] = {}
    used = []
    for node, uses in tree.capture_within(_NAME_USES, ["namespace_use_declaration"]):
        if node.type == "namespace_definition":
            namespace = field_text(node, "name")
            parsed.package = parsed.package or namespace
        elif node.type == "namespace_use_declaration":
            for alias, name in _imported_names(node):
                aliases[alias] = name
                parsed.imports.append(Import(name, (), ImportKind.RUNTIME, start_line(node)))
        elif node.type in _DECLARATIONS:
            parsed.declares.append(_full_name(field_text(node, "name"), namespace, {}))
            # A framework finds a class by its base or its attributes, without its name being written.
            if not {"attribute_list", "base_clause", "class_interface_clause"} & {
                each.type for each in node.children
            }:
                parsed.exports.append(field_text(node, "name"))
        elif not uses:
            used.append((_full_name(node_text(node), namespace, aliases), start_line(node)))
            if node.parent and node.parent.type == "function_call_expression":
                used.append((node_text(node), start_line(node)))  # A function may also be a global one.
    parsed.imports += first_uses(used)
    for node, functions in tree.capture_within(_INCLUDES, _FUNCTIONS):
        if included := _INCLUDED_FILE.search(node_text(node)):
            kind = ImportKind.FUNCTION if functions else ImportKind.RUNTIME
            parsed.imports.append(Import(included[1], (_FILE,), kind, start_line(node)))
    return parsed


def _imported_names(declaration: Node) -> Iterator[tuple[str, str]]:
    """Yield the short and the full name of everything that a `use` line imports."""
    group = declaration.child_by_field_name("body")
    prefix = node_text(declaration.named_child(0)) if group else ""
    for clause in (group or declaration).named_children:
        if clause.type == "namespace_use_clause":
            name = f"{prefix}\\{node_text(clause.named_child(0))}".lstrip("\\")
            yield field_text(clause, "alias") or name.rpartition("\\")[2], name


def _full_name(written: str, namespace: str, aliases: Mapping[str, str]) -> str:
    first, separator, rest = written.partition("\\")
    if not first:
        return rest
    if first in aliases:
        return aliases[first] + separator + rest
    return f"{namespace}\\{written}".lstrip("\\")


def dependencies(project: Manifests, folder: str) -> dict[str, str]:
    """Map each package that a folder's `composer.json` requires at run time to that file."""
    path = join(folder, "composer.json")
    return dict.fromkeys(table_at(project.load(path), "require"), path)


def _implied_frameworks(project: Manifests, assertions: Counter[str]) -> list[str]:
    """Tell the framework by its settings file, since tests often extend a base class of the project."""
    settings = {"Pest": ["Pest.php"], "PHPUnit": ["phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"]}
    return [framework for framework, names in settings.items() if project.named(*names)]


class PhpResolver:
    """Resolves a full name to the file that declares it, and an included path to a file."""

    def __init__(self, project: Manifests, parsed_files: Mapping[str, ParsedFile]) -> None:
        self._project = project
        self._declared = DeclaredNames(parsed_files, "\\")

    def resolve(self, source: str, imported: Import) -> ImportTarget:
        """Find where a `use`, a name or an include in the file `source` leads."""
        name = imported.module
        if _FILE in imported.names:
            return self._included_file(source, name.lstrip("/"))
        files = self._declared.find(source, [name])
        namespace = name.rpartition("\\")[0]
        if files or INLINE_USE in imported.names or not namespace or name in self._declared.namespaces:
            return ImportTarget(files)
        if namespace in self._declared.namespaces:
            return ImportTarget(missing=True)
        return ImportTarget(library="\\".join(namespace.split("\\")[:2]))

    def _included_file(self, source: str, written: str) -> ImportTarget:
        if join(parent(source), written) in self._project.files:
            return ImportTarget((join(parent(source), written),))
        ending = "/" + re.sub(r"^(\.\.?/)+", "", written)
        files = [path for path in self._project.named(file_name(written)) if f"/{path}".endswith(ending)]
        return ImportTarget(nearest(source, files)[:1], missing=not files and "/vendor/" not in ending)


LANGUAGE = ProgrammingLanguage(
    name="php",
    syntax_tree=syntax_tree,
    parse=parse,
    create_resolver=PhpResolver,
    tests=TestConventions(
        {"PHPUnit": "PHPUnit", "Codeception": "Codeception", "Pest": "Pest"},
        r"[a-z0-9](Test|Cest)\.php$",
        _implied_frameworks,
    ),
    ecosystem=Ecosystem("php_", ("composer.json",), dependencies),
)
