"""Python imports, resolved from the folders that would be on `sys.path`, without running anything."""

import sys

from pathfinder.codebase.imports.resolution import Resolved, shared_depth
from pathfinder.codebase.manifests import Manifests, folders_above, join, parent, strings, table
from pathfinder.languages.parsed_file import Import

_MODULE_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")


class PythonResolver:
    def __init__(self, project: Manifests) -> None:
        self._modules: dict[str, str] = {}
        for path in sorted(project.files, reverse=True):
            ending = next((each for each in _MODULE_ENDINGS if f"/{path}".endswith(each)), None)
            if ending:
                name = f"/{path}".removesuffix(ending)[1:]
                if ending == _MODULE_ENDINGS[0] or self._modules.get(name, "i").endswith("i"):
                    self._modules[name] = path
        self._packages = {name for name, path in self._modules.items() if parent(path) == name}
        self._folders = {folder for path in self._modules.values() for folder in folders_above(path)}
        self._own_name = project.root.resolve().name if "" in self._packages else None
        self._installed = [folder for folder in _declared_roots(project) if folder in self._folders]
        self._roots: dict[tuple[str, str], list[str]] = {}

    def resolve(self, source: str, imported: Import) -> Resolved:
        dotted = imported.module.lstrip(".")
        parts = dotted.split(".") if dotted else []
        if dots := len(imported.module) - len(dotted):
            base = list(folders_above(source))[dots - 1 : dots]
            files = self._find(base[0], parts, imported.names, 0) if base else ()
            return Resolved(files, missing=not files)
        if parts[0] == self._own_name:
            return Resolved(self._find("", parts[1:], imported.names, 0))
        roots = self._roots_with(parent(source), parts[0])
        # A module that is really there, under any root, beats one that merely has the right first name.
        for needed in (len(parts), 1):
            for root in roots:
                files = self._find(root, parts, imported.names, needed)
                # `celery.py` that imports `celery` means the library.
                if files and not (files == (source,) and root == parent(source)):
                    return Resolved(files)
        if any(join(root, parts[0]) in self._packages for root in roots):
            return Resolved(missing=True)
        return Resolved(library="" if parts[0] in sys.stdlib_module_names else parts[0])

    def _find(self, base: str, parts: list[str], names: tuple[str, ...], needed: int) -> tuple[str, ...]:
        """For each name, the deepest module that exists along its path and is at least `needed` deep."""
        found = []
        for path in [[*parts, name] for name in names] or [parts]:
            for depth in range(len(path), max(needed, len(path) - 1) - 1, -1):
                if file := self._modules.get("/".join([base, *path[:depth]]).strip("/")):
                    found.append(file)
                    break
        return tuple(dict.fromkeys(found))

    def _roots_with(self, folder: str, top: str) -> list[str]:
        """The import roots, nearest first, in which a file in `folder` would find the name `top`."""
        if (folder, top) not in self._roots:
            above = list(folders_above(f"{folder}/file" if folder else "file"))
            roots = [each for each in above if each not in self._packages or not each]
            if top in sys.stdlib_module_names:
                # Only a script's neighbour can hide the standard library.
                roots = [folder] if folder not in self._packages else []
            else:
                roots = [root for each in roots for root in (each, join(each, "src"))]
                roots += sorted(self._installed, key=lambda root: -shared_depth(root, folder))
            self._roots[folder, top] = [
                root for root in roots if join(root, top) in self._modules or join(root, top) in self._folders
            ]
        return self._roots[folder, top]


def _declared_roots(project: Manifests) -> list[str]:
    """The folders from which the project's distributions are installed, or its tests are run."""
    roots = []
    for path in project.named("pyproject.toml", "setup.py", "setup.cfg", "manage.py"):
        tools = table(project.load(path), "tool") if path.endswith(".toml") else {}
        poetry = table(tools, "poetry").get("packages")
        named = [
            table(tools, "setuptools", "package-dir"),
            table(tools, "setuptools", "packages", "find").get("where"),
            table(tools, "pytest", "ini_options").get("pythonpath"),
            table(tools, "maturin").get("python-source"),
            [table(entry).get("from") for entry in poetry] if isinstance(poetry, list) else None,
            [
                parent(each)
                for each in strings(table(tools, "hatch", "build", "targets", "wheel").get("packages"))
            ],
        ]
        roots += [join(parent(path), folder) for folder in ["", "src", "lib", *strings(named)]]
    return list(dict.fromkeys(roots))
