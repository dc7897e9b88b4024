"""C, and what C++ shares with it. An `#include` is resolved without knowing the build's search path."""

import re
from collections.abc import Mapping
from dataclasses import replace

import tree_sitter_c
import tree_sitter_cpp
from tree_sitter import Node

from pathfinder.filetree.paths import extension, file_name, folders_above, join, parent
from pathfinder.languages.declared_names import nearest
from pathfinder.languages.language import (
    Ecosystem,
    ImportTarget,
    ProgrammingLanguage,
    Scoping,
    TestConventions,
)
from pathfinder.languages.manifests import Manifests
from pathfinder.languages.parsed_file import Import, ImportKind, ParsedFile
from pathfinder.languages.syntax import Grammar, SyntaxTree, field_text, node_text, start_line

# In `Import.names`, this marks an `#include <...>`.
_ANGLE_BRACKETS = "<system>"
_SYSTEM_HEADER = re.compile(
    r"\w+|(sys|arpa|net|netinet|linux|mach|asm|bits)/.*|(std\w+|assert|complex|ctype|dirent|dlfcn|errno|fcntl|fenv"
    r"|float|getopt|inttypes|io|libgen|limits|locale|malloc|math|netdb|poll|pthread|pwd|sched|setjmp|signal"
    r"|strings?|termios|threads|time|unistd|wchar|wctype|windows)\.h"
)
# The grammar can't expand the macro in `class API_EXPORT Name {`, and would read a function there.
_EXPORT_MACRO = re.compile(
    r"(\b(?:class|struct) +)([A-Z][A-Z0-9]*_[A-Z0-9_]+)(?= +(?!final\b)\w+\s*(?:final\s*)?[:{])"
)
_TEXT_IN_MACRO = re.compile(rb'"(?:\\.|[^"\\])*"|//.*|/\*(?s:.*?)\*/')
_NAME = re.compile(r"[\w.~]+")
_BINDINGS = """
(parameter_declaration declarator: [(identifier) @local (_ (identifier) @local) (_ (_ (identifier) @local))])
(declaration declarator: [(identifier) @variable (pointer_declarator (identifier) @variable)])
(init_declarator declarator: [(identifier) @variable (pointer_declarator (identifier) @variable)])
(field_declaration declarator: [(field_identifier) @member (pointer_declarator (field_identifier) @member)])
(enumerator name: (identifier) @variable)
(preproc_params (identifier) @unrelated)
"""


def _declarators(node: Node) -> list[Node]:
    """List a declaration's nested declarators, outermost first. The last one is the name."""
    chain = []
    inner = node.child_by_field_name("declarator")
    while inner is not None:
        chain.append(inner)
        if inner.type in ("parenthesized_declarator", "reference_declarator", "attributed_declarator"):
            inner = inner.named_child(0)
        else:
            inner = inner.child_by_field_name("declarator")
    return chain


def _symbol_name(node: Node) -> str:
    """Name a definition with dots and without template arguments: `Stack<T>::push` gives `Stack.push`."""
    declarators = _declarators(node)
    written = node_text(declarators[-1]) if declarators else field_text(node, "name")
    name = re.sub(r"<.*>|\s", "", written).replace("::", ".")
    return name if _NAME.fullmatch(name) else ""


def _symbol_kind(node: Node, kind: str) -> str:
    """Tell prototypes from variables, and leave out mentions of a type and macros like `TEST(a, b)`."""
    if node.type.endswith("_specifier"):
        return kind if node.child_by_field_name("body") else ""
    name = _symbol_name(node)
    if kind == "function":
        if name.isupper() and not node.child_by_field_name("type"):
            return ""
        return "method" if "." in name else kind
    if kind != "variable":
        return kind
    declarators = _declarators(node)
    is_prototype = len(declarators) > 1 and declarators[-2].type == "function_declarator"
    is_local = node.parent is not None and node.parent.type == "compound_statement"
    if is_prototype and not is_local:
        return "declaration" if node.child_by_field_name("type") or not name.isupper() else ""
    return "declaration" if node_text(node.child(0)) == "extern" else kind


def _is_in_macro_body(node: Node, source: bytes, offset: int) -> bool:
    if node.type != "preproc_arg":
        return False
    texts = _TEXT_IN_MACRO.finditer(source, node.start_byte, node.end_byte)
    return not any(text.start() <= offset < text.end() for text in texts)


_C = Grammar(
    load=tree_sitter_c.language,
    definitions={
        "function_definition": "function",
        "declaration": "variable",
        "field_declaration": "variable",
        "class_specifier": "class",
        "struct_specifier": "struct",
        "union_specifier": "struct",
        "enum_specifier": "enum",
        "type_definition": "type",
        "alias_declaration": "type",
        "preproc_def": "macro",
        "preproc_function_def": "macro",
    },
    functions=frozenset({"function_definition", "lambda_expression"}),
    comments=("comment",),
    strings=("string_literal", "raw_string_literal", "char_literal", "system_lib_string"),
    wrappers=("template_declaration",),
    symbol_name=_symbol_name,
    symbol_kind=_symbol_kind,
    bindings=_BINDINGS,
    blocks=frozenset({"compound_statement", "for_statement"}),
    is_unparsed_code=_is_in_macro_body,
)
_CPP = replace(_C, load=tree_sitter_cpp.language)


def syntax_tree(path: str, text: str) -> SyntaxTree:
    """Parse a C or C++ file with tree-sitter. A `.h` file is C++ unless only the C grammar accepts it."""
    if extension(path) == "c":
        return SyntaxTree(_C, text)
    tree = SyntaxTree(_CPP, _EXPORT_MACRO.sub(lambda match: match[1] + " " * len(match[2]), text))
    if extension(path) == "h" and tree.root.has_error:
        as_c = SyntaxTree(_C, text)
        return tree if as_c.root.has_error else as_c
    return tree


def parse(path: str, text: str) -> ParsedFile:
    """Read a file's definitions, includes, and the functions that other files can call."""
    tree = syntax_tree(path, text)
    parsed = tree.start_parsed_file()
    for node in tree.capture("(preproc_include path: [(string_literal) (system_lib_string)] @node)"):
        names = (_ANGLE_BRACKETS,) if node.type == "system_lib_string" else ()
        parsed.imports.append(Import(node_text(node)[1:-1], names, ImportKind.RUNTIME, start_line(node)))
    for node, symbol in tree.definitions():
        if symbol.kind == "function" and "." not in symbol.name and node_text(node.child(0)) != "static":
            parsed.exports.append(symbol.name)
    return parsed


def dependencies(project: Manifests, folder: str) -> dict[str, str]:
    """Map each package that a folder's `CMakeLists.txt` looks for to that file."""
    path = join(folder, "CMakeLists.txt")
    return dict.fromkeys(re.findall(r"find_package\(\s*(\w+)", project.text(path)), path)


class IncludeResolver:
    """Finds a header beside the file that includes it, or else the nearest one whose path ends as written."""

    def __init__(self, project: Manifests, parsed_files: Mapping[str, ParsedFile]) -> None:
        self._project = project
        self._folders = {file_name(folder) for path in parsed_files for folder in folders_above(path)}

    def resolve(self, source: str, imported: Import) -> ImportTarget:
        """Find where an include in the file `source` leads."""
        header = imported.module.replace("\\", "/")
        is_quoted = _ANGLE_BRACKETS not in imported.names
        if is_quoted and join(parent(source), header) in self._project.files:
            return ImportTarget((join(parent(source), header),))
        is_system = _SYSTEM_HEADER.fullmatch(header)
        ending = "/" + re.sub(r"^(\.\.?/)+", "", header)
        files = [path for path in self._project.named(file_name(header)) if f"/{path}".endswith(ending)]
        if files and (is_quoted or not is_system):
            return ImportTarget((min(nearest(source, files), key=len),))
        if is_system:
            return ImportTarget()
        top, slash, _ = header.partition("/")
        if is_quoted and (not slash or top in self._folders or top == ".."):
            return ImportTarget(missing=True)
        return ImportTarget(library=top.partition(".")[0])


LANGUAGE = ProgrammingLanguage(
    name="c",
    syntax_tree=syntax_tree,
    parse=parse,
    create_resolver=IncludeResolver,
    tests=TestConventions(
        frameworks={
            "gtest": "GoogleTest",
            "catch": "Catch2",
            "catch2": "Catch2",
            "doctest": "doctest",
            "boost/test": "Boost.Test",
            "check.h": "Check",
            "cmocka.h": "cmocka",
            "criterion": "Criterion",
            "unity.h": "Unity",
        },
        path_pattern=r"([-_]unittest|[a-z0-9]Tests?)\.c\w*$",
    ),
    # Nearly every folder has a build file, so none of them marks a package.
    ecosystem=Ecosystem("c_", (), dependencies),
    scoping=Scoping(implicit_self=True),
    family="c",
)
