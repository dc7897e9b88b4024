"""`pathfinder imports`."""

import os
from collections import Counter
from pathlib import Path

import click

from pathfinder.cli import output
from pathfinder.codebase.imports import graph
from pathfinder.core.errors import Refusal

_SHOWN = 10


@click.command()
@click.argument("path", required=False, type=click.Path(exists=True, path_type=Path))
@output.json_option
def command(path: Path | None, as_json: bool) -> None:
    """Show which files import which, and the import cycles.

    With PATH, a file or folder of the project, lists the imports that lead into or out of it. Reads Python,
    JavaScript, TypeScript, Go, Rust and Java. Type-only and in-function imports close no cycle.
    """
    root = output.project_root()
    place = os.path.relpath(path.resolve(), root) if path else "."
    if place.split("/")[0] == "..":
        raise Refusal(f"{path} is outside the project, {root}. Run the command from that folder.")

    def is_within(file: str) -> bool:
        return place in (".", file) or file.startswith(f"{place}/")

    with output.progress("Reading files") as advance:
        found = graph.build(root, advance)
    edges = [edge for edge in found.edges if is_within(edge.source) or is_within(edge.target)]
    cycles = [cycle for cycle in found.cycles if any(map(is_within, cycle))]
    unresolved = [each for each in found.unresolved if is_within(each.file)]
    skipped = {file: reason for file, reason in found.skipped.items() if is_within(file)}
    data = {
        "edges": [edge[:2] for edge in edges],
        "cycles": cycles,
        "type_only": [edge[:2] for edge in edges if edge.kind == "type"],
        "in_function": [edge[:2] for edge in edges if edge.kind == "function"],
        "external": {file: sorted(names) for file, names in found.external.items() if is_within(file)},
        "unresolved": [each._asdict() for each in unresolved],
        "skipped": [{"what": file, "reason": reason} for file, reason in skipped.items()],
    }

    def show() -> None:
        if path:
            rows = [(f"{edge.source}:{edge.line}", edge.target, edge.kind) for edge in edges]
            output.table(["File", "Imports", "Kind"], rows)
        kinds = Counter(edge.kind for edge in edges)
        output.say(
            f"Imports between files: {len(edges):,} ({kinds['type']:,} type-only, "
            f"{kinds['function']:,} in functions). Cycles: {len(cycles):,}."
        )
        if not path:
            importers = Counter(edge.target for edge in edges).most_common(_SHOWN)
            _section("Most imported", [f"{file} ({count})" for file, count in importers])
        _section("Cycles", [" -> ".join([*cycle, cycle[0]]) for cycle in sorted(cycles, key=len)])
        _section("Not found", [f"{file}:{line} imports {module}" for file, line, module in unresolved])
        _section("Not fully read", [f"{file}: {reason}" for file, reason in skipped.items()])

    output.emit(as_json, data, show)


def _section(heading: str, lines: list[str]) -> None:
    if lines:
        output.say(f"\n{heading}", bold=True)
        output.say("\n".join(f"  {line}" for line in lines[:_SHOWN]))
    if len(lines) > _SHOWN:
        output.say(f"  and {len(lines) - _SHOWN:,} more; --json lists them")
