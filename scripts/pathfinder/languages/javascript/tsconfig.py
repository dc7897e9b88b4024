"""`tsconfig.json` and `jsconfig.json`: which one governs a file, and where its aliases lead."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from pathfinder.filetree.paths import folders_above, join, parent
from pathfinder.languages.manifests import Manifests, strings_in, table_at


@dataclass
class Aliases:
    """The `baseUrl` and `paths` of a configuration. `paths_folder` holds the file that set `paths`."""

    base_url: str | None = None
    paths: dict[str, Any] = field(default_factory=dict)
    paths_folder: str = ""

    def targets(self, specifier: str) -> list[str]:
        """List the project paths that `paths` maps a specifier to."""
        base = self.paths_folder if self.base_url is None else self.base_url
        return [join(base, target) for target in substitute(self.paths, specifier)]


def substitute(patterns: Mapping[str, Any], specifier: str) -> list[str]:
    """Map a specifier through a table of `*` patterns. An exact key wins, then the longest prefix."""
    if specifier in patterns:
        return strings_in(patterns[specifier])
    for pattern in sorted(patterns, key=lambda pattern: -pattern.find("*")):
        before, star, after = pattern.partition("*")
        if star and specifier.startswith(before) and specifier[len(before) :].endswith(after):
            middle = specifier[len(before) :].removesuffix(after)
            return [target.replace("*", middle) for target in strings_in(patterns[pattern])]
    return []


class TsConfigs:
    """A project's `tsconfig.json` and `jsconfig.json` files."""

    def __init__(self, project: Manifests, workspaces: Mapping[str, str]) -> None:
        self._project = project
        self._workspaces = workspaces
        self._by_folder: dict[str, list[Aliases]] = {}

    def aliases_for(self, source: str) -> list[Aliases]:
        """List the aliases that apply to a file: the nearest configuration's, then its references'.

        Vite keeps the aliases in a referenced file.
        """
        folder = parent(source)
        if folder not in self._by_folder:
            candidates = (
                join(each, name)
                for each in folders_above(source)
                for name in ("tsconfig.json", "jsconfig.json")
            )
            nearest = next((path for path in candidates if path in self._project.files), None)
            paths = [nearest, *self._referenced_configs(nearest, source)] if nearest else []
            self._by_folder[folder] = [self.read_aliases(path) for path in paths]
        return self._by_folder[folder]

    def read_aliases(self, path: str) -> Aliases:
        """Read one configuration's aliases, including those that it inherits through `extends`."""
        aliases = Aliases()
        for each in self._extends_chain(path, set()):
            options = table_at(self._project.load(each), "compilerOptions")
            if isinstance(options.get("baseUrl"), str):
                aliases.base_url = join(parent(each), options["baseUrl"])
            if "paths" in options:
                aliases.paths, aliases.paths_folder = table_at(options, "paths"), parent(each)
        return aliases

    def _extends_chain(self, path: str, seen: set[str]) -> Iterator[str]:
        """Yield what a configuration extends, most distant first, and then the configuration itself."""
        seen.add(path)
        for name in strings_in(self._project.load(path).get("extends")):
            if (extended := self._find_config(parent(path), name)) and extended not in seen:
                yield from self._extends_chain(extended, seen)
        yield path

    def _referenced_configs(self, path: str, source: str) -> list[str]:
        names = strings_in(self._project.load(path).get("references"))
        files = filter(None, (self._find_config(parent(path), f"./{name}") for name in names))
        return [file for file in files if parent(file) in folders_above(source)]

    def _find_config(self, folder: str, name: str) -> str | None:
        package, rest = split_specifier(name)
        path = join(self._workspaces[package], rest) if package in self._workspaces else join(folder, name)
        candidates = (path, f"{path}.json", join(path, "tsconfig.json"))
        return next((each for each in candidates if each in self._project.files), None)


def split_specifier(specifier: str) -> tuple[str, str]:
    """Split `@scope/name/path` into the package's name, with its scope, and the path inside it."""
    parts = specifier.split("/")
    length = 2 if specifier.startswith("@") else 1
    return "/".join(parts[:length]), "/".join(parts[length:])
