"""Kotlin. It shares packages, build files and the way that imports resolve with Java."""

import re

import tree_sitter_kotlin
from tree_sitter import Node

from pathfinder.filetree.paths import file_name
from pathfinder.languages import java
from pathfinder.languages.declared_names import first_uses
from pathfinder.languages.language import ProgrammingLanguage, Scoping, TestConventions
from pathfinder.languages.parsed_file import ALL_NAMES, Import, ImportKind, ParsedFile
from pathfinder.languages.syntax import Grammar, SyntaxTree, declared_name, field_text, node_text, start_line

# Types, and the calls that may mean a top-level or extension function of the same package.
_NAME_USES = """
(user_type . (identifier) @node)
(call_expression . (identifier) @node)
(call_expression . (navigation_expression (identifier) @node .))
((navigation_expression . (identifier) @node) (#match? @node "^[A-Z]"))
(value_argument (identifier) @node . (#match? @node "^[A-Z]"))
"""
_CONSTRUCTOR_ON_NEXT_LINE = re.compile(r"\bclass \w+(?:<[^\n{]*>)?\n\s*(?:@?\w+\s+){0,4}constructor\(")
_ANNOTATION = re.compile(r"(@[\w.:]+)(\((?:[^()]|\([^()]*\))*\))")
_BINDINGS = """
(parameter . (identifier) @local)
(variable_declaration . (identifier) @variable)
(class_parameter ["val" "var"] . (identifier) @member)
(enum_entry (identifier) @member)
(value_argument . (identifier) @label . "=")
(import (qualified_identifier (identifier) @imported .) .)
(import (identifier) @alias)
(package_header (qualified_identifier (identifier) @unrelated))
"""


def _symbol_name(node: Node) -> str:
    if node.type == "property_declaration":
        variables = [child for child in node.named_children if child.type == "variable_declaration"]
        return node_text(variables[0].named_child(0)) if variables else ""
    return field_text(node, "type") if node.type == "type_alias" else declared_name(node)


def _symbol_kind(node: Node, kind: str) -> str:
    return "interface" if any(child.type == "interface" for child in node.children) else kind


def _is_in_template(node: Node, source: bytes, offset: int) -> bool:
    """Return whether a name follows the `$` in a string, which the grammar leaves as text."""
    return (
        node.type == "string_content"
        and source.endswith(b"$", 0, offset)
        and not source.endswith(b"\\$", 0, offset)
    )


_GRAMMAR = Grammar(
    load=tree_sitter_kotlin.language,
    definitions={
        "class_declaration": "class",
        "object_declaration": "class",
        "function_declaration": "function",
        "property_declaration": "variable",
        "type_alias": "type",
    },
    functions=frozenset(
        {
            "function_declaration",
            "secondary_constructor",
            "anonymous_initializer",
            "lambda_literal",
            "getter",
            "setter",
        }
    ),
    comments=("line_comment", "block_comment"),
    strings=("string_literal", "multiline_string_literal", "character_literal"),
    interpolations=("interpolation",),
    symbol_name=_symbol_name,
    symbol_kind=_symbol_kind,
    bindings=_BINDINGS,
    blocks=frozenset({"block", "for_statement"}),
    calls_skip_locals=True,
    is_unparsed_code=_is_in_template,
)


def _join_constructor(match: re.Match[str]) -> str:
    """Move the line break before a primary constructor to just after its opening parenthesis."""
    joined = " ".join(match[0].split()) + "\n" * match[0].count("\n")
    return joined.ljust(len(match[0])) if len(joined) <= len(match[0]) else match[0]


def syntax_tree(path: str, text: str) -> SyntaxTree:
    """Parse a Kotlin file with tree-sitter, working round two forms that the grammar misreads.

    Neither change alters the text's length or its number of lines.
    """
    text = _CONSTRUCTOR_ON_NEXT_LINE.sub(_join_constructor, text)
    tree = SyntaxTree(_GRAMMAR, text)
    # No expression can stand at the top of a file: this is a declaration after an annotation's arguments.
    misread = [node for node in tree.root.children if node.type == "annotated_expression"]
    for written in map(node_text, misread):
        blanked = _ANNOTATION.sub(lambda match: match[1] + re.sub(r".", " ", match[2]), written)
        text = text.replace(written, blanked)
    return SyntaxTree(_GRAMMAR, text) if misread else tree


def parse(path: str, text: str) -> ParsedFile:
    """Read a Kotlin file's package, definitions, imports, used names and public names."""
    tree = syntax_tree(path, text)
    parsed = tree.start_parsed_file()
    for node in tree.capture(
        "[(package_header (qualified_identifier)) (import (qualified_identifier))] @node"
    ):
        name = node_text(node.named_child(0)).replace("`", "")
        if node.type == "package_header":
            parsed.package = name
        else:
            names = (ALL_NAMES,) if any(child.type == "*" for child in node.children) else ()
            parsed.imports.append(Import(name, names, ImportKind.RUNTIME, start_line(node)))
    # Java sees the file's functions in a class that is named after it, unless the file gives a name.
    given = re.search(r'^@file:\s*JvmName\("(\w+)"', text, re.MULTILINE)
    parsed.declares.append(given[1] if given else file_name(path).removesuffix(".kt") + "Kt")
    parsed.imports += first_uses((node_text(node), start_line(node)) for node in tree.capture(_NAME_USES))
    for node, symbol in tree.definitions():
        modifiers = " ".join(node_text(child) for child in node.children if child.type == "modifiers")
        if node.parent == tree.root and not re.search(r"@|\b(private|operator)\b", modifiers):
            parsed.exports.append(symbol.name)
    return parsed


LANGUAGE = ProgrammingLanguage(
    name="kotlin",
    syntax_tree=syntax_tree,
    parse=parse,
    create_resolver=java.LANGUAGE.create_resolver,
    tests=TestConventions(
        frameworks={**java.LANGUAGE.tests.frameworks, "kotlin.test": "kotlin.test", "io.kotest": "Kotest"},
        path_pattern=r"[a-z0-9](Tests?|IT)\.kt$",
    ),
    ecosystem=java.LANGUAGE.ecosystem,
    scoping=Scoping(implicit_self=True, has_extensions=True),
    family="jvm",
)
