"""The project's import graph, between files."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from pathfinder.codebase import tree
from pathfinder.codebase.imports.cycles import cycles
from pathfinder.codebase.imports.resolution import Resolver
from pathfinder.codebase.manifests import Manifests
from pathfinder.codebase.parse_cache import Progress, outlines
from pathfinder.languages.parsed_file import DECLARATIONS, SCRIPTS, Kind, Outline, language

_STRONGEST_FIRST: tuple[Kind, ...] = ("runtime", "function", "type")


class Edge(NamedTuple):
    """One for each pair of files, with the kind and line of the strongest import between them."""

    source: str
    target: str
    kind: Kind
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
        return cycles((edge.source, edge.target) for edge in self.edges if binds_at_load(edge))


def binds_at_load(edge: Edge) -> bool:
    """Whether an edge can close a cycle. Type-only and in-function imports are how people break one."""
    if edge.source.endswith(".rs") and _holds_module(edge.source, edge.target):
        return False  # A Rust module and those inside it are one unit, and `use super::` is the custom.
    return edge.kind == "runtime"


def _holds_module(outer: str, inner: str) -> bool:
    folder, _, name = outer.rpartition("/")
    owned = folder if name in ("lib.rs", "main.rs", "mod.rs") else outer.removesuffix(".rs")
    return not owned or inner.startswith(f"{owned}/")


def build(root: Path, progress: Progress | None = None) -> Graph:
    stamps = tree.scan(root)
    return connect(Manifests(root, stamps), outlines(root, stamps, progress))


def connect(project: Manifests, parsed: Mapping[str, Outline]) -> Graph:
    """The graph of files that are already parsed."""
    resolvers: dict[str, Resolver] = {}
    edges: dict[tuple[str, str], Edge] = {}
    external: dict[str, set[str]] = {}
    unresolved = []
    for source, outline in parsed.items():
        family = "scripts" if language(source) in SCRIPTS else str(language(source))
        if family not in resolvers:
            resolvers[family] = _resolver(family, project, parsed)
        for imported in outline.imports:
            resolved = resolvers[family].resolve(source, imported)
            kind = "type" if source.endswith((".pyi", *DECLARATIONS)) else imported.kind
            for target in resolved.files:
                if target != source:
                    edge = Edge(source, target, kind, imported.line, frozenset(imported.names))
                    known = edges.get((source, target))
                    edges[source, target] = _merged(known, edge) if known else edge
            if resolved.library:
                external.setdefault(source, set()).add(resolved.library)
            if resolved.missing:
                unresolved.append(Unresolved(source, imported.line, imported.module))
    skipped = {path: outline.problem for path, outline in parsed.items() if outline.problem}
    return Graph([edges[pair] for pair in sorted(edges)], external, unresolved, skipped | project.problems)


def _merged(first: Edge, second: Edge) -> Edge:
    stronger = min(first, second, key=lambda edge: (_STRONGEST_FIRST.index(edge.kind), edge.line))
    return stronger._replace(names=first.names | second.names)


def _resolver(family: str, project: Manifests, parsed: Mapping[str, Outline]) -> Resolver:
    if family == "python":
        from pathfinder.codebase.imports.python import PythonResolver

        return PythonResolver(project)
    if family == "scripts":
        from pathfinder.codebase.imports.scripts import ScriptResolver

        return ScriptResolver(project)
    if family == "go":
        from pathfinder.codebase.imports.go import GoResolver

        return GoResolver(project, parsed)
    if family == "rust":
        from pathfinder.codebase.imports.rust import RustResolver

        return RustResolver(project, parsed)
    from pathfinder.codebase.imports.java import JavaResolver

    return JavaResolver(parsed)
