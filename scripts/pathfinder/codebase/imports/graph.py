"""The project's import graph, between files."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pathfinder.codebase.imports.cycles import find_cycles
from pathfinder.codebase.imports.resolved import ResolvedImports
from pathfinder.codebase.parse_cache import Progress, parse_project
from pathfinder.filetree import project_files
from pathfinder.languages.api import language_of
from pathfinder.languages.file_types import is_code
from pathfinder.languages.manifests import Manifests
from pathfinder.languages.parsed_file import ImportKind

_STRONGEST_FIRST: tuple[ImportKind, ...] = (ImportKind.RUNTIME, ImportKind.FUNCTION, ImportKind.TYPE)


class Edge(NamedTuple):
    """The imports from one file to another, with the kind and line of the one that runs earliest."""

    source: str
    target: str
    kind: ImportKind
    line: int
    names: frozenset[str]


class UnresolvedImport(NamedTuple):
    """An import that points into the project, at a file that is not there."""

    file: str
    line: int
    module: str


@dataclass(frozen=True)
class Graph:
    """The imports between a project's files.

    `external` gives the libraries that each file imports, and `skipped` why a file was not read in full.
    """

    edges: list[Edge]
    external: dict[str, set[str]]
    unresolved: list[UnresolvedImport]
    skipped: dict[str, str]
    # Enough short import cycles to show every file that is on one.
    cycles: list[list[str]]
    # The files of code whose language is not parsed, so that their imports are unknown.
    unparsed: list[str]
    parsed: list[str]

    def around(self, path: str) -> "Graph":
        """Keep only what leads into or out of a file or a folder."""

        def is_within(file: str) -> bool:
            return path in (".", file) or file.startswith(f"{path}/")

        return Graph(
            edges=[edge for edge in self.edges if is_within(edge.source) or is_within(edge.target)],
            cycles=[cycle for cycle in self.cycles if any(map(is_within, cycle))],
            external={file: names for file, names in self.external.items() if is_within(file)},
            unresolved=[entry for entry in self.unresolved if is_within(entry.file)],
            skipped={file: reason for file, reason in self.skipped.items() if is_within(file)},
            unparsed=list(filter(is_within, self.unparsed)),
            parsed=list(filter(is_within, self.parsed)),
        )


def can_close_cycle(edge: Edge) -> bool:
    """Return whether an edge counts towards a cycle.

    Type-only and in-function imports do not, since they are how people break one.
    """
    language = language_of(edge.source)
    if language and language.is_internal_import(edge.source, edge.target):
        return False
    return edge.kind is ImportKind.RUNTIME


def build(root: Path, progress: Progress | None = None) -> Graph:
    """Build a project's import graph, parsing only the files that have changed since the last time."""
    stamps = project_files.stamp_files(root)
    return connect(ResolvedImports(Manifests(root, stamps), parse_project(root, stamps, progress)))


def connect(imports: ResolvedImports) -> Graph:
    """Build the import graph of files that are already parsed."""
    project, parsed_files = imports.project, imports.parsed_files
    edges: dict[tuple[str, str], Edge] = {}
    external: dict[str, set[str]] = {}
    unresolved = []
    for source, imported, target in imports:
        for file in target.files:
            if file == source:
                continue
            edge = Edge(source, file, imported.kind, imported.line, frozenset(imported.names))
            if (source, file) in edges:
                edge = _merge_edges(edges[source, file], edge)
            edges[source, file] = edge
        if target.library:
            external.setdefault(source, set()).add(target.library)
        if target.missing:
            unresolved.append(UnresolvedImport(source, imported.line, imported.module))
    skipped = {path: parsed.problem for path, parsed in parsed_files.items() if parsed.problem}
    cycles = find_cycles(pair for pair, edge in edges.items() if can_close_cycle(edge))
    sorted_edges = [edges[pair] for pair in sorted(edges)]
    unparsed = sorted(filter(is_code, project.files - parsed_files.keys()))
    skipped |= project.problems
    return Graph(sorted_edges, external, unresolved, skipped, cycles, unparsed, list(parsed_files))


def _merge_edges(first: Edge, second: Edge) -> Edge:
    stronger = min(first, second, key=lambda edge: (_STRONGEST_FIRST.index(edge.kind), edge.line))
    return stronger._replace(names=first.names | second.names)
