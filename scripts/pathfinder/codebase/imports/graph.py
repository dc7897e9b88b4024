"""The project's import graph, between files."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pathfinder.codebase.imports.cycles import cycles
from pathfinder.codebase.parse_cache import Progress, outlines
from pathfinder.filetree import walk
from pathfinder.languages.api import language_of
from pathfinder.languages.language import ImportTarget, Resolver
from pathfinder.languages.manifests import Manifests
from pathfinder.languages.parsed_file import Import, ImportKind, ParsedFile

_STRONGEST_FIRST: tuple[ImportKind, ...] = (ImportKind.RUNTIME, ImportKind.FUNCTION, ImportKind.TYPE)


class Edge(NamedTuple):
    """One for each pair of files, with the kind and line of the strongest import between them."""

    source: str
    target: str
    kind: ImportKind
    line: int
    names: frozenset[str]


class Unresolved(NamedTuple):
    """An import that points into the project, at a file that is not there."""

    file: str
    line: int
    module: str


@dataclass(frozen=True)
class Graph:
    edges: list[Edge]
    external: dict[str, set[str]]
    unresolved: list[Unresolved]
    skipped: dict[str, str]

    @cached_property
    def cycles(self) -> list[list[str]]:
        return cycles((edge.source, edge.target) for edge in self.edges if can_close_cycle(edge))


def can_close_cycle(edge: Edge) -> bool:
    """Return whether an edge counts towards a cycle.

    Type-only and in-function imports do not, since they are how people break one.
    """
    language = language_of(edge.source)
    if language and language.is_internal_import(edge.source, edge.target):
        return False
    return edge.kind is ImportKind.RUNTIME


def build(root: Path, progress: Progress | None = None) -> Graph:
    stamps = walk.scan(root)
    return connect(Manifests(root, stamps), outlines(root, stamps, progress))


def connect(project: Manifests, parsed_files: Mapping[str, ParsedFile]) -> Graph:
    """Build the import graph of files that are already parsed."""
    edges: dict[tuple[str, str], Edge] = {}
    external: dict[str, set[str]] = {}
    unresolved = []
    for source, imported, target in _resolve_imports(project, parsed_files):
        for file in target.files:
            if file == source:
                continue
            edge = Edge(source, file, imported.kind, imported.line, frozenset(imported.names))
            if (source, file) in edges:
                edge = _merged(edges[source, file], edge)
            edges[source, file] = edge
        if target.library:
            external.setdefault(source, set()).add(target.library)
        if target.missing:
            unresolved.append(Unresolved(source, imported.line, imported.module))
    skipped = {path: parsed.problem for path, parsed in parsed_files.items() if parsed.problem}
    return Graph([edges[pair] for pair in sorted(edges)], external, unresolved, skipped | project.problems)


def _resolve_imports(
    project: Manifests, parsed_files: Mapping[str, ParsedFile]
) -> Iterator[tuple[str, Import, ImportTarget]]:
    """Yield every import with the file that it is in and where it leads."""
    resolvers: dict[str, Resolver] = {}
    for source, parsed in parsed_files.items():
        language = language_of(source)
        if language is None:
            continue
        if language.name not in resolvers:
            own_files = {path: parsed_files[path] for path in parsed_files if language_of(path) is language}
            resolvers[language.name] = language.create_resolver(project, own_files)
        for imported in parsed.imports:
            if source.endswith(language.declaration_suffixes):
                imported = imported._replace(kind=ImportKind.TYPE)
            yield source, imported, resolvers[language.name].resolve(source, imported)


def _merged(first: Edge, second: Edge) -> Edge:
    stronger = min(first, second, key=lambda edge: (_STRONGEST_FIRST.index(edge.kind), edge.line))
    return stronger._replace(names=first.names | second.names)
