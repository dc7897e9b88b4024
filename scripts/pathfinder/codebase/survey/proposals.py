"""Fitness rules that would suit a project that has none. They are shown, and never applied."""

from collections.abc import Iterator

from wcmatch import glob

from pathfinder.codebase.project import Project
from pathfinder.codebase.survey.topology import Package
from pathfinder.filetree.paths import extension, folders_above, join, parent
from pathfinder.languages import javascript
from pathfinder.languages.api import language_of
from pathfinder.languages.file_types import is_code, is_parsed
from pathfinder.languages.manifests import Table

_LAYERS = ("routes", "controllers", "handlers", "services", "repositories")
_DEFAULT_MAX_LINES = 500


def propose(project: Project, packages: list[Package]) -> list[Table]:
    """Suggest fitness rules from the project's languages, folders and topologies."""
    sources = [path for path, role in project.roles.items() if role == "source"]
    if not sources:
        return []
    everything = _glob_for("", {extension(path) for path in sources})
    rules = [_line_limit_rule("max-file-lines", _DEFAULT_MAX_LINES, everything)]
    if any(map(is_parsed, sources)):
        is_node = bool(project.named("package.json", "tsconfig.json"))
        rules.append(
            _rule("no-circular-deps", "dependency", check="circular", include=".")
            | {"severity": "required" if is_node else "advisory"}
        )
    rules += _layout_rules(project, sources)
    for folder, topology, _, _ in packages:
        if topology.max_lines != _DEFAULT_MAX_LINES and topology.extensions:
            name = "-".join(filter(None, ["max-file-lines", topology.id, folder.replace("/", "-")]))
            rules.append(
                _line_limit_rule(name, topology.max_lines, _glob_for(folder, set(topology.extensions)))
            )
    return rules


def _layout_rules(project: Project, sources: list[str]) -> Iterator[Table]:
    folders = {folder.rpartition("/")[2] for path in sources for folder in folders_above(path)}
    if len(layers := [name for name in _LAYERS if name in folders]) > 1:
        yield _rule("layer-direction", "dependency", check="layer-violation", layers=layers)
    scripts = [path for path in sources if language_of(path) is javascript.LANGUAGE]
    if any("/config/" in f"/{path}" for path in scripts):
        yield _rule(
            "env-only-in-config",
            "forbidden-pattern",
            pattern=r"process\.env",
            include=_glob_for("", set(map(extension, scripts))),
            exclude="{**/config/**,**/*.config.*}",
        )
    source_folders = set(map(parent, sources))
    colocated_extensions = {
        extension(path)
        for path, role in project.roles.items()
        if role == "test" and is_code(path) and parent(path) in source_folders
    }
    if colocated_extensions:
        yield _rule(
            "colocated-tests",
            "structure",
            check="colocated",
            source=_glob_for("", colocated_extensions),
            test="**/{test_*,*_test.*,*.test.*,*.spec.*}",
        )


def _rule(name: str, kind: str, **fields: object) -> Table:
    return {"id": name, "type": kind, **fields, "severity": "advisory"}


def _line_limit_rule(name: str, lines: int, include: str) -> Table:
    return _rule(name, "file-metric", check="line-count", max=lines, include=include)


def _glob_for(folder: str, extensions: set[str]) -> str:
    """Write the glob for the files under a folder that have any of these extensions."""
    listed = ",".join(sorted(extensions))
    if len(extensions) > 1:
        listed = "{" + listed + "}"
    return join(glob.escape(folder, unix=True), f"**/*.{listed}")
