"""Python, read with `ast`, or with tree-sitter when `ast` rejects it (broken code, or newer syntax)."""

import ast
import warnings
from collections.abc import Sequence

from pathfinder.languages.parsed_file import Import, Kind, Outline, Symbol

_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
_SIMPLE = (ast.Expr, ast.Return, ast.Raise, ast.Pass, ast.AugAssign, ast.Assert)


def outline(text: str) -> Outline:
    try:
        module = _parse(text)
        found = Outline()
        _visit(module.body, found, "", "module", "runtime")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return _recover(text)
    return found


def _parse(text: str) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Someone else's bad escape sequences are not our output.
        return ast.parse(text.removeprefix("\ufeff"))


def _visit(block: Sequence[ast.AST], found: Outline, prefix: str, scope: str, kind: Kind) -> None:
    """Walks statements only: expressions are most of a tree, and hold neither imports nor definitions."""
    for node in block:
        if isinstance(node, _SIMPLE):
            continue
        if isinstance(node, ast.Assign | ast.AnnAssign):
            if scope != "function":
                _assignment(node, found, prefix)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            _definition(node, found, prefix, scope, kind)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            found.imports += _imports(node, kind, node.lineno)
        elif isinstance(node, ast.If) and _is_type_checking(node.test):
            _visit(node.body, found, prefix, scope, "type")
            _visit(node.orelse, found, prefix, scope, kind)
        elif isinstance(node, ast.If) and _is_not_type_checking(node.test):
            _visit(node.body, found, prefix, scope, kind)
            _visit(node.orelse, found, prefix, scope, "type")
        else:
            for name in _BLOCKS:
                _visit(getattr(node, name, ()), found, prefix, scope, kind)


def _definition(
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef,
    found: Outline,
    prefix: str,
    scope: str,
    kind: Kind,
) -> None:
    name = prefix + node.name
    start = node.decorator_list[0].lineno if node.decorator_list else node.lineno
    is_class = isinstance(node, ast.ClassDef)
    label = "class" if is_class else "method" if scope == "class" else "function"
    found.symbols.append(Symbol(name, label, start, node.end_lineno or start))
    # A decorator may register what it wraps, so a decorated name is in use even if nothing imports it.
    if scope == "module" and not node.decorator_list and not name.startswith("_"):
        found.exports.append(name)
    if is_class:
        _visit(node.body, found, name + ".", "class", kind)
    else:
        _visit(node.body, found, name + ".", "function", "type" if kind == "type" else "function")


def _assignment(node: ast.Assign | ast.AnnAssign, found: Outline, prefix: str) -> None:
    for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
        if isinstance(target, ast.Name):
            end = node.end_lineno or node.lineno
            found.symbols.append(Symbol(prefix + target.id, "variable", node.lineno, end))


def _imports(node: ast.Import | ast.ImportFrom, kind: Kind, line: int) -> list[Import]:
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


def _recover(text: str) -> Outline:
    from pathfinder.languages import syntax

    root = syntax.parse("python", text)
    found = Outline(symbols=syntax.definitions("python", root), problem=syntax.problem(root))
    query = "[(import_statement) (import_from_statement)] @node"
    blocks = {"function_definition", "if_statement", "elif_clause", "else_clause"}
    for node, around in syntax.capture_within("python", query, blocks, root):
        kind: Kind = "function" if any(each.type == "function_definition" for each in around) else "runtime"
        if around and syntax.field(around[-1], "condition").rpartition(".")[2] == "TYPE_CHECKING":
            kind = "type"
        try:
            statements = _parse(syntax.text(node)).body
        except (SyntaxError, ValueError):
            continue
        for statement in statements:
            if isinstance(statement, ast.Import | ast.ImportFrom):
                found.imports += _imports(statement, kind, syntax.line(node))
    return found
