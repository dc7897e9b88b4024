"""The kinds of fitness rule. Each gives its violations, or raises when it cannot be checked."""

import re
import time
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

from pathfinder.codebase.imports.cycles import find_cycles
from pathfinder.codebase.imports.graph import can_close_cycle
from pathfinder.codebase.project import Project
from pathfinder.codebase.survey import patterns
from pathfinder.core.redact import redact
from pathfinder.core.strings import clip
from pathfinder.filetree.paths import parent
from pathfinder.filetree.source_text import UnreadableFile, read_source
from pathfinder.languages.file_types import is_code, parsed_language_names
from pathfinder.languages.manifests import Table, strings_in, table_at

RULE_SECONDS = 20

_MAX_FILE_BYTES = 50_000_000
_TEST_AFFIX = re.compile(r"^test_|(?:[-_.](?:tests?|spec)|Tests?|Spec)$")


class NothingToCheck(Exception):
    """No file falls under the rule."""


class CannotCheck(Exception):
    """Files fall under the rule, but there is no way to check them."""


def _files_in_scope(project: Project, include: list[str], exclude: object) -> list[str]:
    paths = patterns.select(project.roles, include)
    excluded = set(patterns.select(paths, strings_in(exclude)))
    if paths := [path for path in paths if path not in excluded]:
        return paths
    raise NothingToCheck(f"no file matches {', '.join(include)}")


def _lines_in_scope(project: Project, rule: Table) -> Iterator[tuple[str, list[str]]]:
    for path in _files_in_scope(project, strings_in(rule.get("include")) or ["**"], rule.get("exclude")):
        try:
            text = read_source(project.root, path, _MAX_FILE_BYTES)
        except UnreadableFile as error:
            if project.roles[path] != "other":
                project.problems.setdefault(path, str(error))
            continue
        text = unicodedata.normalize("NFC", text)
        if text:
            yield path, text.removesuffix("\n").split("\n")
        else:
            yield path, []


def _check_line_count(project: Project, rule: Table) -> Iterator[Table]:
    for path, lines in _lines_in_scope(project, rule):
        if len(lines) > rule["max"]:
            yield {"file": path, "lines": len(lines), "max": rule["max"]}


def _check_forbidden_pattern(project: Project, rule: Table) -> Iterator[Table]:
    pattern = patterns.compile_javascript(rule["pattern"])
    deadline = time.monotonic() + RULE_SECONDS
    for path, lines in _lines_in_scope(project, rule):
        for number, line in enumerate(lines, 1):
            if time.monotonic() > deadline:
                raise TimeoutError
            if match := pattern.search(line, timeout=patterns.MATCH_SECONDS):
                # Such rules often hunt for secrets, and the report goes into a state file and a prompt.
                redacted = redact(line)
                shown = match[0] if match[0] in redacted else redacted.strip()
                yield {"file": path, "line": number, "match": clip(shown, 200)}


def _check_colocated(project: Project, rule: Table) -> Iterator[Table]:
    """Yield the source files that have no test of their name beside them."""
    tests = set(patterns.select(project.roles, strings_in(rule["test"])))
    tested = {(parent(path).removesuffix("__tests__").rstrip("/"), _tested_name(path)) for path in tests}
    for path in _files_in_scope(project, strings_in(rule["source"]), rule.get("exclude")):
        needs_test = path not in tests and not path.endswith(("__init__.py", "conftest.py", ".d.ts"))
        if needs_test and (parent(path), _stem(path)) not in tested:
            yield {"file": path, "message": "no test beside it"}


def _stem(path: str) -> str:
    return path.rpartition("/")[2].rsplit(".", 1)[0]


def _tested_name(test: str) -> str:
    return _TEST_AFFIX.sub("", _stem(test))


def _parsed_files_in_scope(project: Project, rule: Table, default: str) -> set[str]:
    paths = _files_in_scope(project, strings_in(rule.get("include")) or [default], rule.get("exclude"))
    if parsed := set(paths) & project.parsed_files.keys():
        return parsed
    if any(map(is_code, paths)):
        raise CannotCheck(f"imports are read only in {', '.join(parsed_language_names())}")
    raise NothingToCheck("no source file falls under the rule")


def _check_circular(project: Project, rule: Table) -> Iterator[Table]:
    scope = _parsed_files_in_scope(project, rule, "src" if project.exists("src") else "**")
    edges = (edge for edge in project.graph.edges if can_close_cycle(edge) and edge.source in scope)
    for cycle in find_cycles((edge.source, edge.target) for edge in edges):
        message = "import cycle: " + " -> ".join([*cycle, cycle[0]])
        yield {"file": cycle[0], "dependency": cycle[1], "message": message}


def _check_layers(project: Project, rule: Table) -> Iterator[Table]:
    """Yield the imports from a layer above. Layers are listed from the top."""
    scope = {path for path in _parsed_files_in_scope(project, rule, "**") if project.roles[path] != "test"}
    layer_of: dict[str, tuple[int, str]] = {}
    for depth, layer in enumerate(rule["layers"]):
        name = str(table_at(layer).get("name", layer))
        globs = strings_in(table_at(layer).get("include")) or [name]
        for bare_name in list(filter(str.isidentifier, globs)):
            globs += [f"**/{bare_name}", f"**/{bare_name}.*"]
        for path in patterns.select(scope, globs):
            layer_of.setdefault(path, (depth, name))
    if len(set(layer_of.values())) < 2:
        raise NothingToCheck("fewer than two of the layers hold any file")
    for source, target, _, line, _ in project.graph.edges:
        if source in layer_of and target in layer_of and layer_of[source] > layer_of[target]:
            message = f"{layer_of[source][1]} imports from {layer_of[target][1]}, a layer above it"
            yield {"file": source, "line": line, "dependency": target, "message": message}


class RuleCheck(NamedTuple):
    """One kind of rule: the function that yields its violations, and the types of the fields it needs."""

    run: Callable[[Project, Table], Iterator[Table]]
    needs: dict[str, tuple[type, ...]]


CHECKS: dict[str, dict[str, RuleCheck]] = {
    "file-metric": {"line-count": RuleCheck(_check_line_count, {"max": (int, float)})},
    "forbidden-pattern": {"": RuleCheck(_check_forbidden_pattern, {"pattern": (str,)})},
    "structure": {"colocated": RuleCheck(_check_colocated, {"source": (str, list), "test": (str, list)})},
    "dependency": {
        "circular": RuleCheck(_check_circular, {}),
        "layer-violation": RuleCheck(_check_layers, {"layers": (list,)}),
    },
}
