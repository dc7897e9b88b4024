"""`tsconfig.json` and `jsconfig.json`: which one governs a file, and where its aliases lead."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from pathfinder.codebase.manifests import Manifests, folders_above, join, parent, strings, table


@dataclass
class Aliases:
    base_url: str | None = None
    paths: dict[str, Any] = field(default_factory=dict)
    paths_folder: str = ""

    def targets(self, specifier: str) -> list[str]:
        base = self.paths_folder if self.base_url is None else self.base_url
        return [join(base, target) for target in substitute(self.paths, specifier)]


def substitute(patterns: Mapping[str, Any], specifier: str) -> list[str]:
    """Where a table with `*` patterns sends a specifier. An exact key wins, then the longest prefix."""
    if specifier in patterns:
        return strings(patterns[specifier])
    for pattern in sorted(patterns, key=lambda pattern: -pattern.find("*")):
        before, star, after = pattern.partition("*")
        if star and specifier.startswith(before) and specifier[len(before) :].endswith(after):
            middle = specifier[len(before) :].removesuffix(after)
            return [target.replace("*", middle) for target in strings(patterns[pattern])]
    return []


class Configs:
    def __init__(self, project: Manifests, workspaces: Mapping[str, str]) -> None:
        self._project = project
        self._workspaces = workspaces
        self._by_folder: dict[str, list[Aliases]] = {}

    def governing(self, source: str) -> list[Aliases]:
        """The nearest configuration, then those it refers to: Vite keeps the aliases in one of these."""
        folder = parent(source)
        if folder not in self._by_folder:
            candidates = (
                join(each, name)
                for each in folders_above(source)
                for name in ("tsconfig.json", "jsconfig.json")
            )
            nearest = next((path for path in candidates if path in self._project.files), None)
            paths = [nearest, *self._referenced(nearest, source)] if nearest else []
            self._by_folder[folder] = [self.aliases(path) for path in paths]
        return self._by_folder[folder]

    def aliases(self, path: str) -> Aliases:
        found = Aliases()
        for each in self._chain(path, set()):
            options = table(self._project.load(each), "compilerOptions")
            if isinstance(options.get("baseUrl"), str):
                found.base_url = join(parent(each), options["baseUrl"])
            if "paths" in options:
                found.paths, found.paths_folder = table(options, "paths"), parent(each)
        return found

    def _chain(self, path: str, seen: set[str]) -> Iterator[str]:
        """What the configuration extends, most distant first, and then itself."""
        seen.add(path)
        for name in strings(self._project.load(path).get("extends")):
            if (extended := self._file(parent(path), name)) and extended not in seen:
                yield from self._chain(extended, seen)
        yield path

    def _referenced(self, path: str, source: str) -> list[str]:
        names = strings(self._project.load(path).get("references"))
        files = filter(None, (self._file(parent(path), f"./{name}") for name in names))
        return [file for file in files if parent(file) in folders_above(source)]

    def _file(self, folder: str, name: str) -> str | None:
        package, rest = split_specifier(name)
        path = join(self._workspaces[package], rest) if package in self._workspaces else join(folder, name)
        candidates = (path, f"{path}.json", join(path, "tsconfig.json"))
        return next((each for each in candidates if each in self._project.files), None)


def split_specifier(specifier: str) -> tuple[str, str]:
    """The package's name, with its scope, and the path inside it."""
    parts = specifier.split("/")
    length = 2 if specifier.startswith("@") else 1
    return "/".join(parts[:length]), "/".join(parts[length:])
