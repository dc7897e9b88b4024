"""What kind of thing each package is, by rules in data files, with the evidence."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from pathfinder.codebase import roles
from pathfinder.codebase.project import Project, json_object
from pathfinder.core import bundle, files, settings
from pathfinder.core.errors import Refusal, explain
from pathfinder.filetree.paths import extension, folders_above, join, parent
from pathfinder.languages import python
from pathfinder.languages.api import all_languages
from pathfinder.languages.javascript import npm
from pathfinder.languages.javascript.resolver import ENTRY_FIELDS
from pathfinder.languages.language import Ecosystem
from pathfinder.languages.manifests import Table, strings_in, table_at

PROJECT_FOLDER = ".pathfinder/topologies"

_ECOSYSTEMS = {language.ecosystem.topology_prefix: language.ecosystem for language in all_languages()}
_ECOSYSTEMS["runtime_"] = Ecosystem("runtime_", (), npm.runtime_dependencies)
_DEPENDENCY_KEYS = {
    form.format(prefix): (prefix, wanted)
    for prefix in _ECOSYSTEMS
    for form, wanted in (("{}deps", "all"), ("{}deps_any", "any"), ("exclude_{}deps", "none"))
}
_KEYS = {"marker_files", "marker_dirs", "python_project", "source_files", "always", *_DEPENDENCY_KEYS}
_UNPARSED_MANIFESTS = ("mix.exs", "pubspec.yaml")
_MANIFESTS = [name for ecosystem in _ECOSYSTEMS.values() for name in ecosystem.manifests]


class Topology(NamedTuple):
    """A kind of package, such as a Next.js app, and the conditions that detect it."""

    id: str
    display_name: str
    priority: float
    detect: Table
    extensions: list[str]
    max_lines: int


class Package(NamedTuple):
    """A folder with a manifest, the topology that fits it, and why."""

    folder: str
    topology: Topology
    confidence: str
    evidence: list[str]

    def as_json(self) -> Table:
        """Return the package as a survey's report lists it."""
        return {
            "path": self.folder or ".",
            "topology": self.topology.id,
            "display_name": self.topology.display_name,
            "priority": self.topology.priority,
            "confidence": self.confidence,
            "evidence": self.evidence,
        }


class _TopologyMatch(NamedTuple):
    topology: Topology
    evidence: list[str]
    file_count: int

    def is_decisive(self) -> bool:
        """Return False for a manifest that is there only for tooling, with no code of its kind."""
        return self.file_count > 0 or (self.topology.priority > 0 and not self.topology.extensions)


def find_packages(project: Project) -> list[Package]:
    """Classify each folder that has a manifest, apart from fixtures, examples and bare workspace roots."""
    known = _load_topologies(project)
    folders = {
        parent(path)
        for path in project.named(*_MANIFESTS, *_UNPARSED_MANIFESTS)
        if not _is_redirect_only(project, path)
    }
    folders = {folder for folder in folders if roles.role_of(join(folder, "any.py")) == "source"} | {""}
    code: dict[str, Counter[str]] = {folder: Counter() for folder in folders}
    for path, role in project.roles.items():
        if role == "source":
            code[next(each for each in folders_above(path) if each in folders)][extension(path)] += 1
    packages = [_classify_package(project, folder, known, code[folder]) for folder in sorted(folders)]
    root = packages[0]
    has_own_code = any(code[""][ending] for ending in root.topology.extensions or code[""])
    is_bare = root.topology.id == "generic" or not has_own_code or _only_holds_workspaces(project, root)
    if is_bare and len(packages) > 1:
        return packages[1:]
    return packages


def _is_redirect_only(project: Project, manifest: str) -> bool:
    """Return whether a `package.json` only sets a module type or points into the package around it."""
    if not manifest.endswith("package.json"):
        return False
    package = project.load(manifest)
    entries = strings_in([package.get(field) for field in ENTRY_FIELDS])
    return package.keys() == {"type"} or (bool(entries) and all(each.startswith("../") for each in entries))


def _only_holds_workspaces(project: Project, root: Package) -> bool:
    if root.topology.id == "node-lib":
        manifest = project.load("package.json")
        has_workspaces = "workspaces" in manifest or "pnpm-workspace.yaml" in project.files
        return has_workspaces and not {"main", "exports", "bin"} & manifest.keys()
    pyproject = project.load("pyproject.toml")
    return root.topology.id == "python-lib" and not (
        "project" in pyproject or table_at(pyproject, "tool", "poetry") or "setup.py" in project.files
    )


def _classify_package(project: Project, folder: str, known: list[Topology], code: Counter[str]) -> Package:
    """Pick the topology that fits a folder. `code` counts its source files by extension."""
    declared = {prefix: ecosystem.dependencies(project, folder) for prefix, ecosystem in _ECOSYSTEMS.items()}
    matches = []
    for topology in known:
        evidence = _evidence(topology.detect, project, folder, declared, code)
        if evidence is not None:
            file_count = sum(code[ending] for ending in topology.extensions)
            matches.append(_TopologyMatch(topology, evidence, file_count))
    if not matches:
        raise Refusal(f"No topology fits {folder or '.'}. Let the one called generic keep its `always` rule.")
    topology, evidence, file_count = next(filter(_TopologyMatch.is_decisive, matches), matches[0])
    if file_count:
        evidence.append(f"{file_count} of its {code.total()} source files are of that kind")
    if topology.priority <= 0:
        confidence = "low"
    elif code and (file_count * 2 >= code.total() or not topology.extensions):
        confidence = "high"
    else:
        confidence = "medium"
    return Package(folder, topology, confidence, evidence)


def _evidence(
    detect: Table, project: Project, folder: str, declared: dict[str, dict[str, str]], code: Counter[str]
) -> list[str] | None:
    """List the facts that meet a topology's `detect` conditions, or return None if one is not met."""
    evidence = []
    for key, value in detect.items():
        names = strings_in(value)
        if key in _DEPENDENCY_KEYS:
            prefix, wanted = _DEPENDENCY_KEYS[key]
            names = [_ECOSYSTEMS[prefix].normalize_name(name) for name in names]
            dependencies = declared[prefix]
            matches = [f"{dependencies[name]} depends on {name}" for name in names if name in dependencies]
            if wanted == "all":
                holds = len(matches) == len(names)
            elif wanted == "any":
                holds = bool(matches) or not names
            else:
                holds = not matches
        elif key == "source_files":
            matches, holds = [], any(code[name.lstrip(".")] for name in names)
        elif key == "always":
            matches, holds = ["no more specific topology fits"], bool(value)
        else:
            if key == "python_project" and value:
                names = list(python.LANGUAGE.ecosystem.manifests)
            matches = [f"{path} exists" for name in names for path in _markers(project, folder, name)]
            holds = bool(matches) or not names
        if not holds:
            return None
        evidence += matches
    return evidence


def _markers(project: Project, folder: str, name: str) -> list[str]:
    """List what a folder holds under a marker's name. `*.csproj` stands for any name with that ending."""
    if not name.startswith("*"):
        return list(filter(project.exists, [join(folder, name)]))
    inside = (path.removeprefix(f"{folder}/") for path in project.files if folder in folders_above(path))
    entries = {path.partition("/")[0] for path in inside}
    return sorted(join(folder, entry) for entry in entries if entry.endswith(name[1:]))


def _load_topologies(project: Project) -> list[Topology]:
    """Load the topologies, highest priority first. The user's replace ours; the project's replace both."""
    folders = (Path(bundle.root(), "templates", "topologies"), Path(settings.user_folder(), "topologies"))
    paths = [str(path) for folder in folders for path in sorted(folder.glob("*.json"))]
    if project.exists(PROJECT_FOLDER):
        paths += sorted(
            f"{PROJECT_FOLDER}/{path.name}" for path in (project.root / PROJECT_FOLDER).glob("*.json")
        )
    by_id = {}
    for path in paths:
        try:
            text = project.unlisted_text(path) if path.startswith(PROJECT_FOLDER) else files.read_text(path)
            topology = _parse_topology(json_object(text, path))
            by_id[topology.id] = topology
        except (Refusal, OSError) as error:
            project.problems[path] = " ".join(explain(error))
    return sorted(by_id.values(), key=lambda topology: -topology.priority)


def _parse_topology(data: Table) -> Topology:
    name, priority, max_lines = data.get("id"), data.get("priority", 50), data.get("max_lines", 500)
    detect = table_at(data, "detect")
    if not (isinstance(name, str) and name and detect):
        raise Refusal('A topology needs an "id" and a "detect" object.')
    if not (isinstance(priority, int | float) and isinstance(max_lines, int)):
        raise Refusal('"priority" and "max_lines" must be numbers.')
    if unknown := sorted(detect.keys() - _KEYS):
        raise Refusal(f'"detect" has no key {unknown[0]}. Use: {", ".join(sorted(_KEYS))}.')
    extensions = [each.lstrip(".") for each in strings_in(data.get("extensions"))]
    return Topology(name, str(data.get("display_name", name)), priority, detect, extensions, max_lines)
