"""Which of the definitions of a name an occurrence can mean. Where there is doubt, it may mean them all."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from pathfinder.codebase.project import Project
from pathfinder.codebase.usages.hierarchy import TypeHierarchy
from pathfinder.codebase.usages.models import Definition
from pathfinder.filetree.paths import folders_above, join, parent
from pathfinder.languages.api import language_of
from pathfinder.languages.language import ProgrammingLanguage
from pathfinder.languages.occurrences import SELF_WORDS, Occurrence
from pathfinder.languages.parsed_file import ALL_NAMES, REEXPORT_ALL

_SUPER_WORDS = (("super",), ("base",), ("parent",))


class Meaning(NamedTuple):
    """The definitions that an occurrence is shown to mean, and those that it only might."""

    certain: Iterable[Definition] = ()
    possible: Iterable[Definition] = ()


class NameResolver:
    """Resolves the occurrences of one name, in the languages of one family."""

    def __init__(
        self, project: Project, types: TypeHierarchy, name: str, definitions: list[Definition]
    ) -> None:
        self._project = project
        self._types = types
        self._name = name
        self._definitions = definitions
        self._members = [each for each in definitions if each.is_member]
        self._top_level = [each for each in definitions if not each.owner and not each.is_member]

    def resolve(self, path: str, occurrence: Occurrence) -> Meaning:
        """Find what an occurrence in a file can mean."""
        language = language_of(path)
        assert language is not None
        if occurrence.is_injected:
            return Meaning(self._fixtures(path))
        if occurrence.is_label:
            return Meaning(possible=[each for each in self._members if each.kind == "variable"])
        if occurrence.receiver is None:
            return self._resolve_bare(path, occurrence, language)
        return self._resolve_qualified(path, occurrence, occurrence.receiver, language)

    def offered_by(self, files: Iterable[str]) -> list[Definition]:
        """List the definitions that some files hold, or pass on from the files that they import."""
        found = []
        pending = list(dict.fromkeys(files))
        for path in pending:
            own = [each for each in self._definitions if each.path == path]
            if top_level := [each for each in own if each in self._top_level]:
                found += top_level
                continue
            for imported, target in self._project.imports.of(path):
                if {self._name, ALL_NAMES, REEXPORT_ALL}.intersection(imported.names):
                    pending += [file for file in target.files if file not in pending]
        return found

    def _resolve_bare(self, path: str, occurrence: Occurrence, language: ProgrammingLanguage) -> Meaning:
        scoping = language.scoping
        in_scope = self._in_scope(path, occurrence, language)
        if in_scope and not occurrence.is_import:
            return Meaning(in_scope, self._overrides(in_scope))
        if imported := self._through_import(path, occurrence):
            return imported
        if in_scope:
            return Meaning(in_scope)
        if scoping.needs_imports:
            return Meaning(self.offered_by([path]), filter(self._is_in_script, self._top_level))
        if scoping.implicit_self and (inherited := self._of_enclosing_type(occurrence)):
            return inherited
        visible = self._definitions if scoping.implicit_self else self._not_methods()
        return self._prefer_near(path, visible)

    def _resolve_qualified(
        self, path: str, occurrence: Occurrence, receiver: tuple[str, ...], language: ProgrammingLanguage
    ) -> Meaning:
        if len(receiver) == 1 and receiver[0] in SELF_WORDS:
            return self._of_enclosing_type(occurrence) or Meaning(possible=self._members)
        if receiver in _SUPER_WORDS and (inherited := self._of_enclosing_type(occurrence, skip_own=True)):
            return inherited
        if receiver and (static := self._of_type(receiver[-1])):
            return static
        imported = self._through_import(path, occurrence)
        if imported and imported.certain:
            return imported
        in_module = [each for each in self._top_level if receiver and _is_in_module(each, receiver[-1])]
        if in_module and (occurrence.import_lines or not language.scoping.needs_imports):
            return self._prefer_near(path, in_module)
        if imported and not imported.possible and not language.scoping.has_extensions:
            return imported
        if occurrence.receiver_type:
            if typed := self._of_type(occurrence.receiver_type):
                return typed
            if occurrence.receiver_type not in self._types and not language.scoping.has_extensions:
                return Meaning(possible=self._overriding(occurrence.receiver_type))
        if language.scoping.needs_imports:
            on_this_line = self._through_import(path, occurrence._replace(import_lines=(occurrence.line,)))
            return Meaning(on_this_line.certain if on_this_line else (), self._members)
        return Meaning(possible=self._definitions)

    def _fixtures(self, path: str) -> list[Definition]:
        """Find the fixture that pytest passes to a test: in its file, or in the nearest `conftest.py`."""
        for file in (path, *(join(folder, "conftest.py") for folder in folders_above(path))):
            if found := [each for each in self._top_level if each.path == file and each.kind == "function"]:
                return found
        return []

    def _in_scope(self, path: str, occurrence: Occurrence, language: ProgrammingLanguage) -> list[Definition]:
        """List the file's own definitions in the innermost scope around an occurrence that has any."""
        visible = []
        for each in self._definitions:
            if each.path != path or not f".{occurrence.within}.".startswith(
                f".{each.owner}.".replace("..", ".")
            ):
                continue
            is_hidden = (
                each.is_member and not language.scoping.implicit_self and occurrence.within != each.owner
            )
            if not is_hidden or each.kind in ("class", "struct", "enum", "type") or self._in_module(each):
                visible.append(each)
        innermost = max((len(each.owner) for each in visible), default=0)
        return [each for each in visible if len(each.owner) == innermost]

    def _in_module(self, definition: Definition) -> bool:
        """Return whether what encloses a definition is a module in its file, whose members need no `self`."""
        symbols = self._project.parsed_files[definition.path].symbols
        return any(each.name == definition.owner and each.kind == "module" for each in symbols)

    def _not_methods(self) -> list[Definition]:
        return [each for each in self._definitions if each.kind != "method"]

    def _through_import(self, path: str, occurrence: Occurrence) -> Meaning | None:
        """Follow the imports that bring a name in. One that leads out of the project means nothing here."""
        imports = [pair for pair in self._project.imports.of(path) if pair[0].line in occurrence.import_lines]
        if not imports:
            return None
        files = [file for _, target in imports for file in target.files]
        if offered := self.offered_by(files):
            return Meaning(offered)
        if files or any(target.missing for _, target in imports):
            if nested := [each for each in self._definitions if each.path in files]:
                return Meaning(nested) if occurrence.receiver is None else Meaning(possible=nested)
            return Meaning(possible=self._definitions)
        # A bundler's alias or an edit of the search path makes a file of the project look like a library.
        modules = [re.split(r"[./\\]", imported.module)[-1] for imported, target in imports if target.library]
        return Meaning(
            possible=[each for each in self._top_level if any(_is_in_module(each, name) for name in modules)]
        )

    def _of_enclosing_type(self, occurrence: Occurrence, *, skip_own: bool = False) -> Meaning | None:
        for name in reversed(occurrence.within.split(".")):
            if name in self._types and (meaning := self._of_type(name, skip_own=skip_own)):
                return meaning
        return None

    def _of_type(self, name: str, *, skip_own: bool = False) -> Meaning | None:
        """Find the member that a type defines or inherits. A subtype's override of it may be what runs."""
        for owner in self._types.lineage(name)[skip_own:]:
            if own := [each for each in self._members if each.type_name == owner]:
                return Meaning(own, () if skip_own else self._overriding(name))
        return None

    def _overrides(self, definitions: list[Definition]) -> list[Definition]:
        return self._overriding(definitions[0].type_name) if definitions[0].is_member else []

    def _overriding(self, name: str) -> list[Definition]:
        return [each for each in self._members if name in self._types.lineage(each.type_name)[1:]]

    def _prefer_near(self, path: str, definitions: list[Definition]) -> Meaning:
        """Prefer what the file imports, and then what lies in its folder."""
        files = {file for _, target in self._project.imports.of(path) for file in target.files}
        top_level = [each for each in definitions if not each.is_member]
        members = [each for each in definitions if each.is_member]
        near = [each for each in top_level if each.path in files]
        near = near or [each for each in top_level if parent(each.path) == parent(path)]
        if near or len({each.path for each in top_level}) == 1:
            return Meaning(near or top_level, [] if near else members)
        return Meaning(possible=definitions)

    def _is_in_script(self, definition: Definition) -> bool:
        """Return whether a definition is in a file that is no module, and so may be global."""
        parsed = self._project.parsed_files[definition.path]
        return definition.path.endswith(".d.ts") or not (parsed.imports or parsed.exports)


def _is_in_module(definition: Definition, module: str) -> bool:
    """Return whether a definition's file, or its folder, has a module's name."""
    return module in definition.path.rpartition(".")[0].split("/")[-2:]
