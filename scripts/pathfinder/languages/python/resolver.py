"""Python imports, resolved from the folders that would be on `sys.path`, without running anything."""

import sys
from collections.abc import Iterable

from pathfinder.filetree.paths import folders_above, join, parent, shared_depth
from pathfinder.languages.language import ImportTarget
from pathfinder.languages.manifests import Manifests, strings_in, table_at
from pathfinder.languages.parsed_file import Import

_MODULE_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")


class PythonResolver:
    """Resolves Python imports from the layout of a project and its packaging files."""

    def __init__(self, project: Manifests) -> None:
        self._modules = _module_files(project.files)
        self._packages = {name for name, path in self._modules.items() if parent(path) == name}
        self._folders = {folder for path in self._modules.values() for folder in folders_above(path)}
        self._own_name = project.root.resolve().name if "" in self._packages else None
        self._installed = [folder for folder in _declared_roots(project) if folder in self._folders]
        self._roots: dict[tuple[str, str], list[str]] = {}

    def resolve(self, source: str, imported: Import) -> ImportTarget:
        """Find where an import in the file `source` leads."""
        dotted = imported.module.lstrip(".")
        parts = dotted.split(".") if dotted else []
        level = len(imported.module) - len(dotted)
        if level:
            above = list(folders_above(source))
            if level > len(above):
                return ImportTarget(missing=True)
            files = self._find_modules(above[level - 1], parts, imported.names, 0)
            return ImportTarget(files, missing=not files)
        if parts[0] == self._own_name:
            return ImportTarget(self._find_modules("", parts[1:], imported.names, 0))
        roots = self._roots_with(parent(source), parts[0])
        # A module that is really there, under any root, beats one that merely has the right first name.
        for min_depth in (len(parts), 1):
            for root in roots:
                files = self._find_modules(root, parts, imported.names, min_depth)
                # `celery.py` that imports `celery` means the library.
                if files and not (files == (source,) and root == parent(source)):
                    return ImportTarget(files)
        if any(join(root, parts[0]) in self._packages for root in roots):
            return ImportTarget(missing=True)
        if parts[0] in sys.stdlib_module_names:
            return ImportTarget()
        return ImportTarget(library=parts[0])

    def _find_modules(
        self, base: str, parts: list[str], names: tuple[str, ...], min_depth: int
    ) -> tuple[str, ...]:
        """Find the file of each imported name under `base`: its own if it is a module, else its parent's.

        A module counts only if its dotted name has at least `min_depth` parts.
        """
        files = []
        for path in [[*parts, name] for name in names] or [parts]:
            for depth in range(len(path), max(min_depth, len(path) - 1) - 1, -1):
                if file := self._modules.get("/".join([base, *path[:depth]]).strip("/")):
                    files.append(file)
                    break
        return tuple(dict.fromkeys(files))

    def _roots_with(self, folder: str, top_name: str) -> list[str]:
        """List the import roots, nearest first, in which a file in `folder` would find a top-level name."""
        if (folder, top_name) not in self._roots:
            self._roots[folder, top_name] = [
                root for root in self._search_path(folder, top_name) if self._exists(join(root, top_name))
            ]
        return self._roots[folder, top_name]

    def _exists(self, module: str) -> bool:
        return module in self._modules or module in self._folders

    def _search_path(self, folder: str, top_name: str) -> list[str]:
        """List the folders that could be on `sys.path` when a file in `folder` imports a top-level name."""
        if top_name in sys.stdlib_module_names:
            # Only a script's neighbour can hide the standard library.
            return [] if folder in self._packages else [folder]
        roots = []
        for above in (folder, *folders_above(folder)):
            if above == "" or above not in self._packages:
                roots += [above, join(above, "src")]
        return roots + sorted(self._installed, key=lambda root: -shared_depth(root, folder))


def _module_files(paths: Iterable[str]) -> dict[str, str]:
    """Map each module, written as a path, to its file. A package beats a module, and code beats a stub."""
    modules: dict[str, str] = {}
    for path in sorted(paths, reverse=True):
        ending = next(filter(f"/{path}".endswith, _MODULE_ENDINGS), None)
        if ending is None:
            continue
        name = f"/{path}".removesuffix(ending)[1:]
        if ending == "/__init__.py" or name not in modules or modules[name].endswith(".pyi"):
            modules[name] = path
    return modules


def _declared_roots(project: Manifests) -> list[str]:
    """List the folders from which the project's distributions are installed, or its tests are run."""
    roots = []
    for path in project.named("pyproject.toml", "setup.py", "setup.cfg", "manage.py"):
        tools = table_at(project.load(path), "tool") if path.endswith(".toml") else {}
        poetry = table_at(tools, "poetry").get("packages")
        named = [
            table_at(tools, "setuptools", "package-dir"),
            table_at(tools, "setuptools", "packages", "find").get("where"),
            table_at(tools, "pytest", "ini_options").get("pythonpath"),
            table_at(tools, "maturin").get("python-source"),
            [table_at(entry).get("from") for entry in poetry] if isinstance(poetry, list) else None,
            [
                parent(each)
                for each in strings_in(table_at(tools, "hatch", "build", "targets", "wheel").get("packages"))
            ],
        ]
        roots += [join(parent(path), folder) for folder in ["", "src", "lib", *strings_in(named)]]
    return list(dict.fromkeys(roots))
