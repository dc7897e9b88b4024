"""Rust paths, resolved along the module tree that `mod` declarations build from each crate's root."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pathfinder.codebase.imports.resolution import Resolved
from pathfinder.codebase.manifests import Manifests, folders_above, join, parent, strings, table
from pathfinder.languages.compiled import DECLARED, DECLARED_AT, INLINE
from pathfinder.languages.parsed_file import Import, Outline

_STANDARD = frozenset({"std", "core", "alloc", "proc_macro", "test"})
_ROOT_FOLDERS = frozenset({"bin", "tests", "examples", "benches"})


@dataclass
class _Module:
    file: str
    outer: "_Module | None" = None
    inner: "dict[str, _Module]" = field(default_factory=dict)

    def crate(self) -> "_Module":
        module = self
        while module.outer:
            module = module.outer
        return module


def dependencies(cargo: Mapping[str, object]) -> dict[str, object]:
    """Every dependency table of a `Cargo.toml`, merged."""
    holders = [cargo, table(cargo, "workspace"), *table(cargo, "target").values()]
    kinds = ("dependencies", "dev-dependencies", "build-dependencies")
    return {name: spec for holder in holders for kind in kinds for name, spec in table(holder, kind).items()}


class RustResolver:
    def __init__(self, project: Manifests, outlines: Mapping[str, Outline]) -> None:
        self._outlines = outlines
        self._modules: dict[str, _Module] = {}
        self._folders: dict[str, str] = {}
        self._crates: dict[str, str] = {}
        self._dependencies: dict[str, dict[str, str]] = {}
        declared_roots = set()
        for path in project.named("Cargo.toml"):
            cargo = project.load(path)
            library = join(parent(path), *strings(table(cargo, "lib").get("path", "src/lib.rs")))
            for name in strings([table(cargo, "package").get("name"), table(cargo, "lib").get("name")]):
                self._crates[_identifier(name)] = library
            declared_roots |= {library, *(join(parent(path), each) for each in strings(cargo.get("bin")))}
            self._dependencies[parent(path)] = {
                _identifier(name): str(table(spec).get("package", name))
                for name, spec in dependencies(cargo).items()
            }
        files = [path for path in outlines if path.endswith(".rs")]
        roots = {path for path in files if path in declared_roots or _is_root(path)}
        # A library claims its modules before a binary beside it does.
        for path in sorted(files, key=lambda path: (path not in roots, path.count("/"), path)):
            if path not in self._modules:
                self._grow(
                    _Module(path, None if path in roots else self._presumed_outer(path)), path in roots
                )

    def resolve(self, source: str, imported: Import) -> Resolved:
        module = self._modules[source]
        if DECLARED_AT in imported.names:
            file = self._placed(source, imported)
            return Resolved((file,)) if file in self._outlines else Resolved(missing=True)
        first, *rest = imported.module.split("::")
        if DECLARED in imported.names:
            file = _follow(module, [first, *rest]).file
            return Resolved((file,)) if file != source else Resolved(missing=True)
        if first == "crate":
            return Resolved((_follow(module.crate(), rest).file,))
        if first in ("self", "super") or first in module.inner:
            return Resolved((_follow(module, [first, *rest]).file,))
        if first in _STANDARD:
            return Resolved()
        folder = next((each for each in folders_above(source) if each in self._dependencies), "")
        library = self._dependencies.get(folder, {}).get(first, "")
        crate = self._modules.get(self._crates.get(_identifier(library or first), ""))
        if crate and (library or INLINE not in imported.names or crate.file.startswith(folder)):
            return Resolved((_follow(crate, rest).file,))
        if not library and first in module.crate().inner and INLINE not in imported.names:
            return Resolved((_follow(module.crate(), [first, *rest]).file,))  # The 2015 edition's paths.
        return Resolved(library=library)

    def _placed(self, source: str, imported: Import) -> str:
        """Where a `#[path]` leads: from beside the file, or in `mod name { }` from that module's folder."""
        *within, _ = imported.names[1].split("::")
        return join(self._folders[source] if within else parent(source), *within, imported.module)

    def _presumed_outer(self, path: str) -> _Module | None:
        """For a file declared where it can't be seen, as by a macro: the module its place implies."""
        place = path.removesuffix(".rs").removesuffix("/mod")
        folder = parent(place)
        for owner in (f"{folder}.rs", *(join(folder, name) for name in ("mod.rs", "lib.rs", "main.rs"))):
            if owner in self._modules:
                return self._modules[owner]
        return None

    def _grow(self, top: _Module, is_root: bool) -> None:
        if top.outer:
            top.outer.inner.setdefault(top.file.removesuffix(".rs").removesuffix("/mod").split("/")[-1], top)
        self._modules[top.file] = top
        pending = [(top, is_root)]
        while pending:
            module, owns_folder = pending.pop()
            owns_folder = owns_folder or module.file.endswith("/mod.rs")
            folder = parent(module.file) if owns_folder else module.file.removesuffix(".rs")
            self._folders[module.file] = folder
            for imported in self._outlines[module.file].imports:
                if DECLARED in imported.names:
                    names = imported.module.split("::")
                    places = [join(folder, *names) + ".rs", join(folder, *names, "mod.rs")]
                elif DECLARED_AT in imported.names:
                    names, places = imported.names[1].split("::"), [self._placed(module.file, imported)]
                else:
                    continue
                if not (file := next((place for place in places if place in self._outlines), None)):
                    continue
                holder = module
                for name in names[:-1]:
                    holder = holder.inner.setdefault(name, _Module(module.file, holder))
                if file not in self._modules:
                    self._modules[file] = _Module(file, holder)
                    pending.append((self._modules[file], DECLARED_AT in imported.names))
                holder.inner[names[-1]] = self._modules[file]


def _follow(module: _Module, path: list[str]) -> _Module:
    """The last module along a path; what comes after it is an item inside."""
    for name in path:
        step = module if name == "self" else module.outer if name == "super" else module.inner.get(name)
        if step is None:
            break
        module = step
    return module


def _is_root(path: str) -> bool:
    *folders, name = path.split("/")
    if name in ("lib.rs", "main.rs") or (name == "build.rs" and "src" not in folders):
        return True
    return bool(folders) and folders[-1] in _ROOT_FOLDERS and (folders[-1] == "bin" or "src" not in folders)


def _identifier(crate: str) -> str:
    return crate.replace("-", "_")
