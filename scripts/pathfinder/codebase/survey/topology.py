"""What kind of thing each package is, by rules in data files, with the evidence."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from pathfinder.codebase import roles
from pathfinder.codebase.survey.project import Project, json_object
from pathfinder.core import bundle, files, settings
from pathfinder.core.errors import Refusal, explain
from pathfinder.filetree.paths import extension, folders_above, join, parent
from pathfinder.languages import python
from pathfinder.languages.api import all_languages
from pathfinder.languages.javascript.resolver import ENTRY_FIELDS
from pathfinder.languages.manifests import Table, strings_in, table_at

PROJECT_FOLDER = ".pathfinder/topologies"

_ECOSYSTEMS = {language.ecosystem.topology_prefix: language.ecosystem for language in all_languages()}
_DEPENDENCY_KEYS = {
    form.format(prefix): (prefix, wanted)
    for prefix in _ECOSYSTEMS
    for form, wanted in (("{}deps", "all"), ("{}deps_any", "any"), ("exclude_{}deps", "none"))
}
_KEYS = {"marker_files", "marker_dirs", "python_project", "always", *_DEPENDENCY_KEYS}
_UNPARSED_MANIFESTS = ("Gemfile", "composer.json", "mix.exs", "pubspec.yaml")
_MANIFESTS = [name for ecosystem in _ECOSYSTEMS.values() for name in ecosystem.manifests]


class Topology(NamedTuple):
    id: str
    display_name: str
    priority: float
    detect: Table
    extensions: list[str]
    max_lines: int


class Package(NamedTuple):
    folder: str
    topology: Topology
    confidence: str
    evidence: list[str]

    def as_json(self) -> Table:
        return {
            "path": self.folder or ".",
            "topology": self.topology.id,
            "display_name": self.topology.display_name,
            "priority": self.topology.priority,
            "confidence": self.confidence,
            "evidence": self.evidence,
        }


def packages(project: Project) -> list[Package]:
    """One for each folder with a manifest, apart from fixtures, examples and bare workspace roots."""
    known = _topologies(project)
    folders = {
        parent(path)
        for path in project.named(*_MANIFESTS, *_UNPARSED_MANIFESTS)
        if not _is_signpost(project, path)
    }
    folders = {folder for folder in folders if roles.role_of(join(folder, "any.py")) == "source"} | {""}
    code: dict[str, Counter[str]] = {folder: Counter() for folder in folders}
    for path, role in project.roles.items():
        if role == "source":
            code[next(each for each in folders_above(path) if each in folders)][extension(path)] += 1
    found = [_package(project, folder, known, code[folder]) for folder in sorted(folders)]
    root = found[0]
    is_bare = root.topology.id == "generic" or not code[""] or _only_holds_workspaces(project, root)
    return found[1:] if is_bare and len(found) > 1 else found


def _is_signpost(project: Project, manifest: str) -> bool:
    """A package.json that only sets its folder's module type, or points to files of the package around it."""
    if not manifest.endswith("package.json"):
        return False
    said = project.load(manifest)
    entries = strings_in([said.get(field) for field in ENTRY_FIELDS])
    return said.keys() == {"type"} or (bool(entries) and all(each.startswith("../") for each in entries))


def _only_holds_workspaces(project: Project, root: Package) -> bool:
    if root.topology.id == "node-lib":
        manifest = project.load("package.json")
        has_workspaces = "workspaces" in manifest or "pnpm-workspace.yaml" in project.files
        return has_workspaces and not {"main", "exports", "bin"} & manifest.keys()
    pyproject = project.load("pyproject.toml")
    return root.topology.id == "python-lib" and not (
        "project" in pyproject or table_at(pyproject, "tool", "poetry") or "setup.py" in project.files
    )


def _package(project: Project, folder: str, known: list[Topology], code: Counter[str]) -> Package:
    declared = {prefix: ecosystem.dependencies(project, folder) for prefix, ecosystem in _ECOSYSTEMS.items()}
    matching = []
    for topology in known:
        if (evidence := _evidence(topology.detect, project, folder, declared)) is not None:
            matching.append((topology, evidence, sum(code[each] for each in topology.extensions)))
    if not matching:
        raise Refusal(f"No topology fits {folder or '.'}. Let the one called generic keep its `always` rule.")
    # A manifest that is there only for tooling, with no code of its kind, does not decide.
    with_code = (
        match for match in matching if match[2] or (match[0].priority > 0 and not match[0].extensions)
    )
    topology, evidence, count = next(with_code, matching[0])
    if count:
        evidence.append(f"{count} of its {code.total()} source files are of that kind")
    is_mostly = count * 2 >= code.total() or not topology.extensions
    confidence = "low" if topology.priority <= 0 else "high" if is_mostly and code else "medium"
    return Package(folder, topology, confidence, evidence)


def _evidence(
    detect: Table, project: Project, folder: str, declared: dict[str, dict[str, str]]
) -> list[str] | None:
    """Why every condition holds; None if one does not."""
    evidence = []
    for key, value in detect.items():
        names = strings_in(value)
        if key in _DEPENDENCY_KEYS:
            prefix, wanted = _DEPENDENCY_KEYS[key]
            names = [_ECOSYSTEMS[prefix].normalize_name(name) for name in names]
            have = declared[prefix]
            found = [f"{have[name]} depends on {name}" for name in names if name in have]
            holds = {"all": len(found) == len(names), "any": bool(found) or not names, "none": not found}[
                wanted
            ]
        elif key == "always":
            found, holds = ["no more specific topology fits"], bool(value)
        else:
            names = list(python.LANGUAGE.ecosystem.manifests) if key == "python_project" and value else names
            found = [f"{join(folder, name)} exists" for name in names if project.exists(join(folder, name))]
            holds = bool(found) or not names
        if not holds:
            return None
        evidence += found
    return evidence


def _topologies(project: Project) -> list[Topology]:
    """Highest priority first. The user's files replace ours by id, and the project's replace both."""
    folders = (Path(bundle.root(), "templates", "topologies"), Path(settings.user_folder(), "topologies"))
    paths = [str(path) for folder in folders for path in sorted(folder.glob("*.json"))]
    if project.exists(PROJECT_FOLDER):
        paths += sorted(
            f"{PROJECT_FOLDER}/{path.name}" for path in (project.root / PROJECT_FOLDER).glob("*.json")
        )
    found = {}
    for path in paths:
        try:
            text = project.unlisted_text(path) if path.startswith(PROJECT_FOLDER) else files.read_text(path)
            topology = _topology(json_object(text, path))
            found[topology.id] = topology
        except (Refusal, OSError) as error:
            project.problems[path] = " ".join(explain(error))
    return sorted(found.values(), key=lambda topology: -topology.priority)


def _topology(data: Table) -> Topology:
    name, priority, cap = data.get("id"), data.get("priority", 50), data.get("max_lines", 500)
    detect = table_at(data, "detect")
    if not (isinstance(name, str) and name and detect):
        raise Refusal('A topology needs an "id" and a "detect" object.')
    if not (isinstance(priority, int | float) and isinstance(cap, int)):
        raise Refusal('"priority" and "max_lines" must be numbers.')
    if unknown := sorted(detect.keys() - _KEYS):
        raise Refusal(f'"detect" has no key {unknown[0]}. Use: {", ".join(sorted(_KEYS))}.')
    extensions = [each.lstrip(".") for each in strings_in(data.get("extensions"))]
    return Topology(name, str(data.get("display_name", name)), priority, detect, extensions, cap)
