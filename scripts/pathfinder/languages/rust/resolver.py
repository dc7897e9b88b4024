"""Rust paths, resolved along the module tree that `mod` declarations build from each crate's root."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pathfinder.filetree.paths import file_name, folders_above, join, parent
from pathfinder.languages.language import ImportTarget
from pathfinder.languages.manifests import Manifests, strings_in, table_at
from pathfinder.languages.parsed_file import INLINE_USE, Import, ParsedFile
from pathfinder.languages.rust.parser import MOD_DECLARATION, MOD_WITH_PATH

_STANDARD = frozenset({"std", "core", "alloc", "proc_macro", "test"})
_ROOT_FOLDERS = frozenset({"bin", "tests", "examples", "benches"})


@dataclass
class _Module:
    file: str
    outer: "_Module | None" = None
    inner: "dict[str, _Module]" = field(default_factory=dict)

    def crate(self) -> "_Module":
        """Return the root module of the crate that this module belongs to."""
        module = self
        while module.outer:
            module = module.outer
        return module


def dependencies(project: Manifests, folder: str) -> dict[str, str]:
    """Map each crate that the package in a folder depends on to its `Cargo.toml`."""
    path = join(folder, "Cargo.toml")
    return dict.fromkeys(_dependency_specs(project.load(path)), path)


def contains_module(outer: str, inner: str) -> bool:
    """Return whether the file `inner` is a module inside the file `outer`.

    The two are one unit, and it is the custom for the inner one to `use super::`.
    """
    if file_name(outer) in ("lib.rs", "main.rs", "mod.rs"):
        folder = parent(outer)
    else:
        folder = outer.removesuffix(".rs")
    return not folder or inner.startswith(f"{folder}/")


def _dependency_specs(cargo: Mapping[str, object]) -> dict[str, object]:
    """Merge every dependency table of a `Cargo.toml`."""
    specs: dict[str, object] = {}
    for section in (cargo, table_at(cargo, "workspace"), *table_at(cargo, "target").values()):
        for key in ("dependencies", "dev-dependencies", "build-dependencies"):
            specs.update(table_at(section, key))
    return specs


class RustResolver:
    """Resolves Rust paths along the module tree of each crate in a project."""

    def __init__(self, project: Manifests, parsed_files: Mapping[str, ParsedFile]) -> None:
        self._parsed_files = parsed_files
        self._modules: dict[str, _Module] = {}
        self._folders: dict[str, str] = {}
        self._crates: dict[str, str] = {}
        self._dependencies: dict[str, dict[str, str]] = {}
        declared_roots = set()
        for path in project.named("Cargo.toml"):
            cargo = project.load(path)
            library = join(parent(path), *strings_in(table_at(cargo, "lib").get("path", "src/lib.rs")))
            for name in strings_in(
                [table_at(cargo, "package").get("name"), table_at(cargo, "lib").get("name")]
            ):
                self._crates[_identifier(name)] = library
            declared_roots |= {library, *(join(parent(path), each) for each in strings_in(cargo.get("bin")))}
            self._dependencies[parent(path)] = {
                _identifier(name): str(table_at(spec).get("package", name))
                for name, spec in _dependency_specs(cargo).items()
            }
        roots = {path for path in parsed_files if path in declared_roots or _is_crate_root(path)}
        # A library claims its modules before a binary beside it does.
        for path in sorted(parsed_files, key=lambda path: (path not in roots, path.count("/"), path)):
            if path in self._modules:
                continue
            if path in roots:
                self._add_module_tree(_Module(path), is_root=True)
            else:
                self._add_module_tree(_Module(path, self._parent_by_location(path)), is_root=False)

    def resolve(self, source: str, imported: Import) -> ImportTarget:
        """Find where a path or `mod` declaration in the file `source` leads."""
        module = self._modules[source]
        if MOD_WITH_PATH in imported.names:
            file = self._path_attribute_target(source, imported)
            return ImportTarget((file,)) if file in self._parsed_files else ImportTarget(missing=True)
        first, *rest = imported.module.split("::")
        if MOD_DECLARATION in imported.names:
            file = _follow(module, [first, *rest]).file
            return ImportTarget((file,)) if file != source else ImportTarget(missing=True)
        if first == "crate":
            return ImportTarget((_follow(module.crate(), rest).file,))
        if first in ("self", "super") or first in module.inner:
            return ImportTarget((_follow(module, [first, *rest]).file,))
        if first in _STANDARD:
            return ImportTarget()
        folder = next((each for each in folders_above(source) if each in self._dependencies), "")
        library = self._dependencies.get(folder, {}).get(first, "")
        crate = self._modules.get(self._crates.get(_identifier(library or first), ""))
        if crate and (library or INLINE_USE not in imported.names or crate.file.startswith(folder)):
            return ImportTarget((_follow(crate, rest).file,))
        if not library and first in module.crate().inner and INLINE_USE not in imported.names:
            return ImportTarget((_follow(module.crate(), [first, *rest]).file,))  # The 2015 edition's paths.
        return ImportTarget(library=library)

    def _path_attribute_target(self, source: str, imported: Import) -> str:
        """Return the file that a `#[path]` names.

        It is relative to the file's folder or, inside `mod name { }`, to that module's folder.
        """
        *inline_modules, _ = imported.names[1].split("::")
        return join(
            self._folders[source] if inline_modules else parent(source), *inline_modules, imported.module
        )

    def _parent_by_location(self, path: str) -> _Module | None:
        """Guess a module's parent from where its file is, for when a macro hides the declaration."""
        place = path.removesuffix(".rs").removesuffix("/mod")
        folder = parent(place)
        for owner in (f"{folder}.rs", *(join(folder, name) for name in ("mod.rs", "lib.rs", "main.rs"))):
            if owner in self._modules:
                return self._modules[owner]
        return None

    def _add_module_tree(self, top: _Module, is_root: bool) -> None:
        """Register a module, and all the modules that its `mod` declarations lead to."""
        if top.outer:
            top.outer.inner.setdefault(top.file.removesuffix(".rs").removesuffix("/mod").split("/")[-1], top)
        self._modules[top.file] = top
        pending = [(top, is_root)]
        while pending:
            module, owns_folder = pending.pop()
            owns_folder = owns_folder or module.file.endswith("/mod.rs")
            folder = parent(module.file) if owns_folder else module.file.removesuffix(".rs")
            self._folders[module.file] = folder
            for imported in self._parsed_files[module.file].imports:
                if MOD_DECLARATION in imported.names:
                    names = imported.module.split("::")
                    candidates = [join(folder, *names) + ".rs", join(folder, *names, "mod.rs")]
                elif MOD_WITH_PATH in imported.names:
                    names, candidates = (
                        imported.names[1].split("::"),
                        [self._path_attribute_target(module.file, imported)],
                    )
                else:
                    continue
                if not (file := next((place for place in candidates if place in self._parsed_files), None)):
                    continue
                container = module
                for name in names[:-1]:
                    container = container.inner.setdefault(name, _Module(module.file, container))
                if file not in self._modules:
                    self._modules[file] = _Module(file, container)
                    pending.append((self._modules[file], MOD_WITH_PATH in imported.names))
                container.inner[names[-1]] = self._modules[file]


def _follow(module: _Module, path: list[str]) -> _Module:
    """Follow a path as far as it names modules, and return the last of them."""
    for name in path:
        if name == "self":
            continue
        step = module.outer if name == "super" else module.inner.get(name)
        if step is None:
            break
        module = step
    return module


def _is_crate_root(path: str) -> bool:
    *folders, name = path.split("/")
    if name in ("lib.rs", "main.rs") or (name == "build.rs" and "src" not in folders):
        return True
    return bool(folders) and folders[-1] in _ROOT_FOLDERS and (folders[-1] == "bin" or "src" not in folders)


def _identifier(crate: str) -> str:
    return crate.replace("-", "_")
