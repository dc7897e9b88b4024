"""`pathfinder imports`."""

import os
from collections import Counter
from pathlib import Path

import click

from pathfinder.cli import output
from pathfinder.codebase.imports import graph
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import counted
from pathfinder.languages.file_types import unparsed_languages
from pathfinder.languages.parsed_file import ImportKind

_SHOWN = 10


@click.command()
@click.argument("path", required=False, type=click.Path(exists=True, path_type=Path))
@output.json_option
def command(path: Path | None, as_json: bool) -> None:
    """Show which files import which, and the import cycles.

    With PATH, a file or folder of the project, lists the imports that lead into or out of it. Type-only and
    in-function imports close no cycle. Languages that are not parsed are named as not checked.
    """
    root = output.project_root()
    inside = os.path.relpath(path.resolve(), root) if path else "."
    if inside.split("/")[0] == "..":
        raise Refusal(f"{path} is outside the project, {root}. Run the command from that folder.")
    with output.progress("Reading files") as advance:
        imports = graph.build(root, advance).around(inside)
    output.emit(as_json, _as_json(imports), lambda: _show(imports, list_edges=path is not None))


def _as_json(imports: graph.Graph) -> dict[str, object]:
    edges = imports.edges
    return {
        "edges": [(edge.source, edge.target) for edge in edges],
        "cycles": imports.cycles,
        "type_only": [(edge.source, edge.target) for edge in edges if edge.kind is ImportKind.TYPE],
        "in_function": [(edge.source, edge.target) for edge in edges if edge.kind is ImportKind.FUNCTION],
        "external": {file: sorted(names) for file, names in imports.external.items()},
        "unresolved": [entry._asdict() for entry in imports.unresolved],
        "skipped": [{"what": file, "reason": reason} for file, reason in imports.skipped.items()],
        "not_checked": unparsed_languages(imports.unparsed),
    }


def _show(imports: graph.Graph, *, list_edges: bool) -> None:
    if imports.unparsed:
        languages = ", ".join(unparsed_languages(imports.unparsed))
        output.say(f"Not checked: the imports of {counted(len(imports.unparsed), 'file')} in {languages}.")
    if imports.unparsed and not imports.edges and not imports.parsed:
        return
    if list_edges:
        rows = [(f"{edge.source}:{edge.line}", edge.target, edge.kind) for edge in imports.edges]
        output.table(["File", "Imports", "Kind"], rows)
    kinds = Counter(edge.kind for edge in imports.edges)
    output.say(
        f"Imports between files: {len(imports.edges):,} ({kinds[ImportKind.TYPE]:,} type-only, "
        f"{kinds[ImportKind.FUNCTION]:,} in functions). Cycles: {len(imports.cycles):,}."
    )
    if not list_edges:
        most_imported = Counter(edge.target for edge in imports.edges).most_common(_SHOWN)
        _section("Most imported", [f"{file} ({count})" for file, count in most_imported])
    _section("Cycles", [" -> ".join([*cycle, cycle[0]]) for cycle in sorted(imports.cycles, key=len)])
    _section("Not found", [f"{file}:{line} imports {module}" for file, line, module in imports.unresolved])
    _section("Not fully read", [f"{file}: {reason}" for file, reason in imports.skipped.items()])


def _section(heading: str, lines: list[str]) -> None:
    if lines:
        output.say(f"\n{heading}", bold=True)
        output.say("\n".join(f"  {line}" for line in lines[:_SHOWN]))
    if len(lines) > _SHOWN:
        output.say(f"  and {len(lines) - _SHOWN:,} more; --json lists them")
