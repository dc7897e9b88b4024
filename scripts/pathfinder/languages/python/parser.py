"""Python, read with `ast`, or with tree-sitter when `ast` rejects it (broken code, or newer syntax)."""

import ast
import warnings
from collections.abc import Sequence

from pathfinder.languages.parsed_file import Import, ImportKind, ParsedFile, Symbol
from pathfinder.languages.syntax import Grammar, SyntaxTree, field_text, node_text, start_line

_BLOCK_FIELDS = ("body", "handlers", "cases", "orelse", "finalbody")
_STATEMENTS_WITHOUT_DEFINITIONS = (ast.Expr, ast.Return, ast.Raise, ast.Pass, ast.AugAssign, ast.Assert)
_BINDINGS = """
(parameters (identifier) @local)
(function_definition name: (identifier) @test (#match? @test "^test")
  parameters: (parameters [(identifier) @injected (typed_parameter . (identifier) @injected)]))
(decorated_definition (decorator) @fixture (#match? @fixture "fixture") (function_definition
  parameters: (parameters [(identifier) @injected (typed_parameter . (identifier) @injected)])))
(lambda_parameters (identifier) @local)
(typed_parameter . (identifier) @local)
(default_parameter name: (identifier) @local)
(typed_default_parameter name: (identifier) @local)
(list_splat_pattern (identifier) @local)
(dictionary_splat_pattern (identifier) @local)
(for_in_clause left: (identifier) @local)
(for_in_clause left: (_ (identifier) @local))
(assignment left: (identifier) @variable)
(assignment left: [(pattern_list (identifier) @variable) (tuple_pattern (identifier) @variable)])
(for_statement left: [(identifier) @variable (pattern_list (identifier) @variable)])
(as_pattern_target (identifier) @variable)
(named_expression name: (identifier) @variable)
(assignment left: (attribute object: (identifier) @self attribute: (identifier) @member) (#eq? @self "self"))
(global_statement (identifier) @global)
(keyword_argument name: (identifier) @label)
(import_statement name: (dotted_name . (identifier) @imported))
(import_from_statement name: (dotted_name (identifier) @imported))
(import_from_statement module_name: (dotted_name (identifier) @unrelated))
(relative_import (dotted_name (identifier) @unrelated))
(aliased_import alias: (identifier) @alias)
"""
_COMPREHENSIONS = (
    "list_comprehension",
    "set_comprehension",
    "dictionary_comprehension",
    "generator_expression",
)


def _load_grammar() -> object:
    import tree_sitter_python  # slow to import, and `ast` reads nearly every file

    return tree_sitter_python.language()


_GRAMMAR = Grammar(
    load=_load_grammar,
    definitions={"function_definition": "function", "class_definition": "class"},
    functions=frozenset({"function_definition"}),
    comments=("comment",),
    strings=("string",),
    interpolations=("interpolation",),
    wrappers=("decorated_definition",),
    decorators=("decorator",),
    bindings=_BINDINGS,
    blocks=frozenset({"lambda", *_COMPREHENSIONS}),
)


def syntax_tree(path: str, text: str) -> SyntaxTree:
    """Parse a Python file with tree-sitter."""
    return SyntaxTree(_GRAMMAR, text)


def parse(path: str, text: str) -> ParsedFile:
    """Read a Python file's definitions, imports and public names."""
    parsed = ParsedFile()
    try:
        _visit(_parse_ast(text).body, parsed, "", "module", ImportKind.RUNTIME)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return _parse_tolerantly(syntax_tree(path, text))
    return parsed


def _parse_ast(text: str) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Someone else's bad escape sequences are not our output.
        return ast.parse(text.removeprefix("\ufeff"))


def _visit(block: Sequence[ast.AST], parsed: ParsedFile, prefix: str, scope: str, kind: ImportKind) -> None:
    """Add the definitions and imports of a block of statements to `parsed`.

    `prefix` qualifies the names, and `kind` is the kind of an import in this block. Expressions are
    skipped: they are most of a tree, and hold neither imports nor definitions.
    """
    for node in block:
        if isinstance(node, _STATEMENTS_WITHOUT_DEFINITIONS):
            continue
        if isinstance(node, ast.Assign | ast.AnnAssign):
            if scope != "function":
                _add_variables(node, parsed, prefix)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            _add_definition(node, parsed, prefix, scope, kind)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            parsed.imports += _read_imports(node, kind, node.lineno)
        elif isinstance(node, ast.If) and _is_type_checking(node.test):
            _visit(node.body, parsed, prefix, scope, ImportKind.TYPE)
            _visit(node.orelse, parsed, prefix, scope, kind)
        elif isinstance(node, ast.If) and _is_not_type_checking(node.test):
            _visit(node.body, parsed, prefix, scope, kind)
            _visit(node.orelse, parsed, prefix, scope, ImportKind.TYPE)
        else:
            for name in _BLOCK_FIELDS:
                _visit(getattr(node, name, ()), parsed, prefix, scope, kind)


def _add_definition(
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef,
    parsed: ParsedFile,
    prefix: str,
    scope: str,
    kind: ImportKind,
) -> None:
    name = prefix + node.name
    start = node.decorator_list[0].lineno if node.decorator_list else node.lineno
    is_class = isinstance(node, ast.ClassDef)
    if is_class:
        symbol_kind = "class"
    elif scope == "class":
        symbol_kind = "method"
    else:
        symbol_kind = "function"
    parsed.symbols.append(Symbol(name, symbol_kind, start, node.end_lineno or start))
    # A decorator may register what it wraps, so a decorated name is in use even if nothing imports it.
    if scope == "module" and not node.decorator_list and not name.startswith("_"):
        parsed.exports.append(name)
    if is_class:
        _visit(node.body, parsed, name + ".", "class", kind)
    elif kind is ImportKind.TYPE:
        _visit(node.body, parsed, name + ".", "function", kind)
    else:
        _visit(node.body, parsed, name + ".", "function", ImportKind.FUNCTION)


def _add_variables(node: ast.Assign | ast.AnnAssign, parsed: ParsedFile, prefix: str) -> None:
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    for target in targets:
        if isinstance(target, ast.Name):
            end = node.end_lineno or node.lineno
            parsed.symbols.append(Symbol(prefix + target.id, "variable", node.lineno, end))


def _read_imports(node: ast.Import | ast.ImportFrom, kind: ImportKind, line: int) -> list[Import]:
    if isinstance(node, ast.Import):
        return [Import(alias.name, (), kind, line) for alias in node.names]
    module = "." * node.level + (node.module or "")
    return [Import(module, tuple(alias.name for alias in node.names), kind, line)]


def _is_type_checking(test: ast.expr) -> bool:
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
        return any(map(_is_type_checking, test.values))
    return "TYPE_CHECKING" in (getattr(test, "id", None), getattr(test, "attr", None))


def _is_not_type_checking(test: ast.expr) -> bool:
    return isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not) and _is_type_checking(test.operand)


def _parse_tolerantly(tree: SyntaxTree) -> ParsedFile:
    """Read what tree-sitter can make of a file that `ast` rejects."""
    parsed = tree.start_parsed_file()
    query = "[(import_statement) (import_from_statement)] @node"
    blocks = {"function_definition", "if_statement", "elif_clause", "else_clause"}
    for node, ancestors in tree.capture_within(query, blocks):
        kind = ImportKind.RUNTIME
        if any(ancestor.type == "function_definition" for ancestor in ancestors):
            kind = ImportKind.FUNCTION
        if ancestors and field_text(ancestors[-1], "condition").rpartition(".")[2] == "TYPE_CHECKING":
            kind = ImportKind.TYPE
        try:
            statements = _parse_ast(node_text(node)).body
        except (SyntaxError, ValueError):
            continue
        for statement in statements:
            if isinstance(statement, ast.Import | ast.ImportFrom):
                parsed.imports += _read_imports(statement, kind, start_line(node))
    return parsed
