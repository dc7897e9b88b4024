"""Where each import of each file leads, worked out when it is first asked for."""

from collections.abc import Iterator, Mapping

from pathfinder.languages.api import family_of, language_of
from pathfinder.languages.language import ImportTarget, ProgrammingLanguage, Resolver
from pathfinder.languages.manifests import Manifests
from pathfinder.languages.parsed_file import Import, ImportKind, ParsedFile


class ResolvedImports:
    """The imports of a project's parsed files. Iterating gives each with its file and its target."""

    def __init__(self, project: Manifests, parsed_files: Mapping[str, ParsedFile]) -> None:
        self.project = project
        self.parsed_files = parsed_files
        self._resolvers: dict[str, Resolver] = {}
        self._by_file: dict[str, list[tuple[Import, ImportTarget]]] = {}

    def __iter__(self) -> Iterator[tuple[str, Import, ImportTarget]]:
        for source in self.parsed_files:
            for imported, target in self.of(source):
                yield source, imported, target

    def of(self, source: str) -> list[tuple[Import, ImportTarget]]:
        """List a file's imports with where each leads. A file that is not parsed has none."""
        if source not in self._by_file:
            self._by_file[source] = list(self._resolve(source))
        return self._by_file[source]

    def _resolve(self, source: str) -> Iterator[tuple[Import, ImportTarget]]:
        language = language_of(source)
        if language is None or source not in self.parsed_files:
            return
        for imported in self.parsed_files[source].imports:
            if source.endswith(language.declaration_suffixes):
                imported = imported._replace(kind=ImportKind.TYPE)
            yield imported, self._resolver(language).resolve(source, imported)

    def _resolver(self, language: ProgrammingLanguage) -> Resolver:
        if language.name not in self._resolvers:
            family = language.family or language.name
            files = {path: each for path, each in self.parsed_files.items() if family_of(path) == family}
            self._resolvers[language.name] = language.create_resolver(self.project, files)
        return self._resolvers[language.name]
