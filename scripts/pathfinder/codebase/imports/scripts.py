"""JavaScript and TypeScript imports, resolved as Node, the TypeScript compiler and bundlers do."""

import re
from collections.abc import Iterable, Iterator

from pathfinder.codebase.imports.resolution import Resolved
from pathfinder.codebase.imports.tsconfig import Configs, split_specifier, substitute
from pathfinder.codebase.manifests import Manifests, folders_above, join, parent, strings, table
from pathfinder.languages.parsed_file import DECLARATIONS, Import, language

ENTRY_FIELDS = ("source", "module", "main", "types", "typings")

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


class ScriptResolver:
    def __init__(self, project: Manifests) -> None:
        self._project = project
        self._workspaces: dict[str, str] = {}
        for path in sorted(project.named("package.json"), key=len):
            if isinstance(name := project.load(path).get("name"), str):
                self._workspaces.setdefault(name, parent(path))
        self.configs = Configs(project, self._workspaces)

    def resolve(self, source: str, imported: Import) -> Resolved:
        specifier = imported.module.partition("?")[0]
        is_relative = specifier.partition("/")[0] in (".", "..")
        places = [join(parent(source), specifier)] if is_relative else self._places(source, specifier)
        if file := self._first(places, source, is_folder=specifier.endswith(("/", "."))):
            return Resolved((file,) if language(file) else ())
        package = split_specifier(specifier)[0]
        if is_relative or package in self._workspaces or specifier.startswith(("@/", "~", "#", "/")):
            return Resolved(missing=True)
        return Resolved(library="" if ":" in package or package in _BUILT_IN.split() else package)

    def entry(self, folder: str, target: str) -> str | None:
        """The source file behind a path that the `package.json` in `folder` publishes."""
        return self._first(_with_sources(folder, [target]), "", is_folder=False)

    def _places(self, source: str, specifier: str) -> Iterator[str]:
        for aliases in self.configs.governing(source):
            yield from aliases.targets(specifier)
            if aliases.base_url is not None:
                yield join(aliases.base_url, specifier)
        package, rest = split_specifier(specifier)
        if specifier.startswith(("#", "@/", "~/", "$lib")):
            manifests = (join(each, "package.json") for each in folders_above(source))
            nearest = next((path for path in manifests if path in self._project.files), "package.json")
            imports = table(self._project.load(nearest), "imports")
            yield from _with_sources(parent(nearest), substitute(imports, specifier))
            # Set in a bundler's configuration, which is code; but by custom they mean the package's sources.
            inner = specifier.replace("$lib", "@/lib")[2:]
            if not specifier.startswith("#"):
                yield from (join(parent(nearest), "src", inner), join(parent(nearest), inner))
        elif package in self._workspaces:
            folder = self._workspaces[package]
            exports = self._project.load(join(folder, "package.json")).get("exports")
            if not any(key.startswith(".") for key in table(exports)):
                exports = {".": exports}
            yield from _with_sources(folder, substitute(exports or {}, f"./{rest}" if rest else "."))
            yield from _with_sources(folder, [rest])
            yield join(folder, "src", rest)

    def _first(self, places: Iterable[str], source: str, *, is_folder: bool) -> str | None:
        for place in places:
            manifest = self._project.load(join(place, "package.json"))
            entries = _with_sources(place, strings([manifest.get(name) for name in ENTRY_FIELDS]))
            for path in [*([] if is_folder else [place]), *entries, join(place, "index")]:
                for candidate in _spellings(path, source):
                    if candidate in self._project.files:
                        return candidate
        return None


def _spellings(path: str, source: str) -> Iterator[str]:
    """The files that a path may mean. Of code and its declarations, each imports its own kind."""
    from_javascript, from_declarations = source.endswith(_JAVASCRIPT), source.endswith(DECLARATIONS)
    if from_javascript or not path.endswith(_JAVASCRIPT):
        yield path
    if path.endswith(_JAVASCRIPT):
        # TypeScript imports name the file that will exist after compiling.
        stem, _, ending = path.rpartition(".")
        typed = ending.replace("j", "t")
        declared = f"{stem}.d.{typed.removesuffix('x')}"
        yield from (f"{stem}.{typed}", f"{stem}.tsx")
        yield from (declared, path) if from_declarations else (path, declared)
    if from_declarations:
        yield from (f"{path}.ts", f"{path}.d.ts")
    endings = (*_JAVASCRIPT, *_TYPESCRIPT) if from_javascript else (*_TYPESCRIPT, *_JAVASCRIPT)
    yield from (path + ending for ending in (*endings, *_OTHERS))


def _with_sources(folder: str, targets: Iterable[str]) -> Iterator[str]:
    """Each published path, after the source it is probably built from: build output is seldom in a clone."""
    for target in targets:
        if _OUTPUT_FOLDER.match(target):
            yield join(folder, _COMPILED_ENDING.sub("", _OUTPUT_FOLDER.sub("src/", target)))
        yield join(folder, target)
