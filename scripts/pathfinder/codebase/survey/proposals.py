"""Fitness rules that would suit a project that has none. They are shown, and never applied."""

from collections.abc import Iterator

from wcmatch import glob

from pathfinder.codebase.survey.project import Project
from pathfinder.codebase.survey.topology import Package
from pathfinder.filetree.paths import extension, folders_above, join, parent
from pathfinder.languages import javascript
from pathfinder.languages.api import language_of
from pathfinder.languages.file_types import is_code, is_parsed
from pathfinder.languages.manifests import Table

_LAYERS = ("routes", "controllers", "handlers", "services", "repositories")
_GENERAL_CAP = 500


def propose(project: Project, packages: list[Package]) -> list[Table]:
    sources = [path for path, role in project.roles.items() if role == "source"]
    if not sources:
        return []
    everything = _files_of("", {extension(path) for path in sources})
    found = [_cap("max-file-lines", _GENERAL_CAP, everything)]
    if any(map(is_parsed, sources)):
        is_node = bool(project.named("package.json", "tsconfig.json"))
        found.append(
            _rule("no-circular-deps", "dependency", check="circular", include=".")
            | {"severity": "required" if is_node else "advisory"}
        )
    found += _from_layout(project, sources)
    for folder, topology, _, _ in packages:
        if topology.max_lines != _GENERAL_CAP and topology.extensions:
            name = "-".join(filter(None, ["max-file-lines", topology.id, folder.replace("/", "-")]))
            found.append(_cap(name, topology.max_lines, _files_of(folder, set(topology.extensions))))
    return found


def _from_layout(project: Project, sources: list[str]) -> Iterator[Table]:
    folders = {folder.rpartition("/")[2] for path in sources for folder in folders_above(path)}
    if len(layers := [name for name in _LAYERS if name in folders]) > 1:
        yield _rule("layer-direction", "dependency", check="layer-violation", layers=layers)
    scripts = [path for path in sources if language_of(path) is javascript.LANGUAGE]
    if any("/config/" in f"/{path}" for path in scripts):
        yield _rule(
            "env-only-in-config",
            "forbidden-pattern",
            pattern=r"process\.env",
            include=_files_of("", set(map(extension, scripts))),
            exclude="{**/config/**,**/*.config.*}",
        )
    source_folders = set(map(parent, sources))
    beside = {
        extension(path)
        for path, role in project.roles.items()
        if role == "test" and is_code(path) and parent(path) in source_folders
    }
    if beside:
        yield _rule(
            "colocated-tests",
            "structure",
            check="colocated",
            source=_files_of("", beside),
            test="**/{test_*,*_test.*,*.test.*,*.spec.*}",
        )


def _rule(name: str, kind: str, **fields: object) -> Table:
    return {"id": name, "type": kind, **fields, "severity": "advisory"}


def _cap(name: str, lines: int, include: str) -> Table:
    return _rule(name, "file-metric", check="line-count", max=lines, include=include)


def _files_of(folder: str, extensions: set[str]) -> str:
    listed = ",".join(sorted(extensions))
    return join(
        glob.escape(folder, unix=True), f"**/*.{{{listed}}}" if len(extensions) > 1 else f"**/*.{listed}"
    )
