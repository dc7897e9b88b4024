"""Go imports. Go imports a whole package, so an import leads to each of the package's files."""

import re
from collections.abc import Mapping

from pathfinder.codebase.imports.resolution import Resolved, shared_depth
from pathfinder.codebase.manifests import Manifests, folders_above, join, parent
from pathfinder.languages.parsed_file import Import, Outline

_MODULE = re.compile(r'^[ \t]*module[ \t]+"?([^\s"]+)', re.MULTILINE)
_REQUIRED = re.compile(r"^(?:require)?[ \t]+([^\s(]+)[ \t]+v\d", re.MULTILINE)
_REPLACED = re.compile(r"^(?:replace)?[ \t]+(\S+)[ \t]+(?:v\S+[ \t]+)?=>[ \t]*(\.\S*)", re.MULTILINE)


def requirements(go_mod: str) -> list[str]:
    return _REQUIRED.findall(go_mod)


class GoResolver:
    def __init__(self, project: Manifests, outlines: Mapping[str, Outline]) -> None:
        self._modules: dict[str, list[str]] = {}
        self._required: set[str] = set()
        for path in project.named("go.mod"):
            text = project.text(path)
            for name, folder in [(name, "") for name in _MODULE.findall(text)] + _REPLACED.findall(text):
                self._modules.setdefault(name, []).append(join(parent(path), folder))
            self._required.update(requirements(text))
        self._packages: dict[str, list[str]] = {}
        programs: dict[str, list[str]] = {}
        for path, outline in outlines.items():
            if path.endswith(".go") and not path.endswith("_test.go"):
                holder = programs if outline.package == "main" else self._packages
                holder.setdefault(parent(path), []).append(path)
        # A `main` file in a library's folder is a generator that builds leave out; elsewhere, a program.
        self._packages = programs | self._packages

    def resolve(self, source: str, imported: Import) -> Resolved:
        path = imported.module
        if path.startswith("."):
            return self._package(join(parent(source), path))
        for prefix in (path, *folders_above(path)):
            if prefix in self._modules:
                folder = max(self._modules[prefix], key=lambda folder: shared_depth(folder, source))
                return self._package(join(folder, path.removeprefix(prefix).lstrip("/")))
            if prefix in self._required:
                return Resolved(library=prefix)
        parts = path.split("/")
        return Resolved(library="/".join(parts[:3]) if "." in parts[0] else "")

    def _package(self, folder: str) -> Resolved:
        return Resolved(tuple(self._packages.get(folder, ())), missing=folder not in self._packages)
