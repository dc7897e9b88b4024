"""JavaScript and TypeScript imports, resolved as Node, the TypeScript compiler and bundlers do."""

import re
from collections.abc import Iterable, Iterator

from pathfinder.filetree.paths import folders_above, join, parent
from pathfinder.languages.file_types import is_parsed
from pathfinder.languages.javascript.importmap import ImportMaps
from pathfinder.languages.javascript.tsconfig import TsConfigs, split_specifier, substitute
from pathfinder.languages.language import ImportTarget
from pathfinder.languages.manifests import Manifests, strings_in, table_at
from pathfinder.languages.parsed_file import Import

ENTRY_FIELDS = ("source", "module", "main", "types", "typings")
DECLARATION_SUFFIXES = (".d.ts", ".d.mts", ".d.cts")

_TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
_JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs")
_OTHERS = (".d.ts", ".vue", ".svelte", ".json")
_COMPILED_ENDING = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
_OUTPUT_FOLDER = re.compile(r"^(\./)?(dist|build|lib|out)/((esm?|cjs|types|src)/)?")
_BUILT_IN = (
    "assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns "
    "domain events fs http http2 https inspector module net os path perf_hooks process punycode querystring "
    "readline repl stream string_decoder timers tls tty url util v8 vm wasi worker_threads zlib"
)


class JavaScriptResolver:
    """Resolves imports through relative paths, tsconfig aliases, import maps and the project's workspaces."""

    def __init__(self, project: Manifests) -> None:
        self._project = project
        self._workspaces: dict[str, str] = {}
        for path in sorted(project.named("package.json"), key=len):
            if isinstance(name := project.load(path).get("name"), str):
                self._workspaces.setdefault(name, parent(path))
        self.configs = TsConfigs(project, self._workspaces)
        self._import_maps = ImportMaps(project)

    def resolve(self, source: str, imported: Import) -> ImportTarget:
        """Find where an import in the file `source` leads."""
        specifier = imported.module.partition("?")[0]
        is_relative = specifier.partition("/")[0] in (".", "..")
        candidates = (
            [join(parent(source), specifier)] if is_relative else self._candidate_paths(source, specifier)
        )
        if file := self._first_existing(candidates, source, is_folder=specifier.endswith(("/", "."))):
            if not is_parsed(file):
                return ImportTarget()  # An asset, such as a stylesheet.
            return ImportTarget((file,))
        package = split_specifier(specifier)[0]
        if is_relative or package in self._workspaces or specifier.startswith(("@/", "~", "#", "/")):
            return ImportTarget(missing=True)
        if ":" in package or package in _BUILT_IN.split():
            return ImportTarget()
        return ImportTarget(library=package)

    def entry_source(self, folder: str, target: str) -> str | None:
        """Find the source file behind a path that the `package.json` in `folder` publishes."""
        return self._first_existing(_sources_then_outputs(folder, [target]), "", is_folder=False)

    def _candidate_paths(self, source: str, specifier: str) -> Iterator[str]:
        """Yield the project paths that a specifier which is not relative may stand for, likeliest first."""
        for aliases in self.configs.aliases_for(source):
            yield from aliases.targets(specifier)
            if aliases.base_url is not None:
                yield join(aliases.base_url, specifier)
        yield from self._import_maps.targets(source, specifier)
        package, rest = split_specifier(specifier)
        if specifier.startswith(("#", "@/", "~/", "$lib")):
            manifests = (join(each, "package.json") for each in folders_above(source))
            nearest = next((path for path in manifests if path in self._project.files), "package.json")
            imports = table_at(self._project.load(nearest), "imports")
            yield from _sources_then_outputs(parent(nearest), substitute(imports, specifier))
            # Set in a bundler's configuration, which is code; but by custom they mean the package's sources.
            inner = specifier.replace("$lib", "@/lib")[2:]
            if not specifier.startswith("#"):
                yield from (join(parent(nearest), "src", inner), join(parent(nearest), inner))
        elif package in self._workspaces:
            folder = self._workspaces[package]
            exports = self._project.load(join(folder, "package.json")).get("exports")
            if not any(key.startswith(".") for key in table_at(exports)):
                exports = {".": exports}
            yield from _sources_then_outputs(folder, substitute(exports or {}, f"./{rest}" if rest else "."))
            yield from _sources_then_outputs(folder, [rest])
            yield join(folder, "src", rest)

    def _first_existing(self, candidates: Iterable[str], source: str, *, is_folder: bool) -> str | None:
        """Find the first candidate that is a file, or a folder with an entry point or an index file."""
        for base in candidates:
            manifest = self._project.load(join(base, "package.json"))
            entries = _sources_then_outputs(base, strings_in([manifest.get(name) for name in ENTRY_FIELDS]))
            paths = [*entries, join(base, "index")]
            if not is_folder:
                paths.insert(0, base)
            for path in paths:
                for candidate in _with_extensions(path, source):
                    if candidate in self._project.files:
                        return candidate
        return None


def _with_extensions(path: str, source: str) -> Iterator[str]:
    """Yield the files that an imported path may mean, likeliest first.

    Code prefers code, and a declaration file prefers declarations.
    """
    from_javascript, from_declarations = source.endswith(_JAVASCRIPT), source.endswith(DECLARATION_SUFFIXES)
    if from_javascript or not path.endswith(_JAVASCRIPT):
        yield path
    if path.endswith(_JAVASCRIPT):
        # TypeScript imports name the file that will exist after compiling.
        stem, _, ending = path.rpartition(".")
        typed = ending.replace("j", "t")
        declared = f"{stem}.d.{typed.removesuffix('x')}"
        yield from (f"{stem}.{typed}", f"{stem}.tsx")
        if from_declarations:
            yield from (declared, path)
        else:
            yield from (path, declared)
    if from_declarations:
        yield from (f"{path}.ts", f"{path}.d.ts")
    endings = (*_JAVASCRIPT, *_TYPESCRIPT) if from_javascript else (*_TYPESCRIPT, *_JAVASCRIPT)
    yield from (path + ending for ending in (*endings, *_OTHERS))


def _sources_then_outputs(folder: str, targets: Iterable[str]) -> Iterator[str]:
    """Yield each published path, preceded by the source that it is probably built from.

    Build output is seldom in a clone.
    """
    for target in targets:
        if _OUTPUT_FOLDER.match(target):
            yield join(folder, _COMPILED_ENDING.sub("", _OUTPUT_FOLDER.sub("src/", target)))
        yield join(folder, target)
