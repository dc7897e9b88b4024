"""Finding a name's definitions and references in a project. `find_usages` is the way in."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from pathfinder.codebase.parse_cache import Progress
from pathfinder.codebase.project import Project
from pathfinder.codebase.usages.hierarchy import TypeHierarchy
from pathfinder.codebase.usages.models import Definition, Reference, Usages
from pathfinder.codebase.usages.query import Query, parse_query
from pathfinder.codebase.usages.resolution import Meaning, NameResolver
from pathfinder.codebase.usages.unparsed import find_mentions, may_name_code, shown_line
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip
from pathfinder.filetree.source_text import UnreadableFile, read_source
from pathfinder.languages.api import family_of, language_of
from pathfinder.languages.file_types import is_parsed, unparsed_languages
from pathfinder.languages.occurrences import DEFAULT_EXPORT, FileNames, Occurrence, whole_word
from pathfinder.languages.parsed_file import ALL_NAMES

MAX_FILES = 2000
_PRIVATE = re.compile(r"\s*private (?!def |protected )")
# These repeat the name of something that is defined elsewhere.
_RESTATING_KINDS = ("declaration", "impl", "extension")


class _Found(NamedTuple):
    path: str
    occurrence: Occurrence


def find_usages(root: Path, name: str, progress: Progress | None = None) -> Usages:
    """Find where a name is defined and used. To look up several, keep one `UsageFinder`."""
    return UsageFinder(Project(root, progress)).find(name)


class UsageFinder:
    """Looks up names in one project, reading and parsing each file at most once."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._types = TypeHierarchy(project)
        self._file_names: dict[str, FileNames] = {}
        self._split_texts: dict[str, list[str]] = {}
        self._unreadable: dict[str, str] = {}

    def find(self, written: str) -> Usages:
        """Find the usages of `name`, `Type.name`, `module.name` or `path:name`.

        If nothing in the project defines a plain name, every use of it in code is listed.
        """
        query = parse_query(written)
        usages = Usages(written, not_checked=unparsed_languages(self._project.own_files))
        found = self._occurrences(query.name, self._files_with(query.name, usages), usages)
        definitions = _definitions(found)
        usages.definitions = self._asked_for(query, list(definitions.values()))
        uses = [each for each in found if each not in definitions]
        if usages.definitions:
            meant = list(self._resolve(query.name, uses, list(definitions.values()), usages.definitions))
            meant += self._follow_aliases(meant, found, definitions, usages)
            meant += [(place, True) for place in self._overrides(definitions, usages.definitions)]
        else:
            meant = [(each, False) for each in uses if _is_written_as(query, each.occurrence)]
        by_line = {
            (each.path, each.occurrence.line): (each, sure) for each, sure in sorted(meant, key=_by_doubt)
        }
        references = [self._reference(*pair) for pair in by_line.values()]
        usages.references = sorted(
            references, key=lambda each: (each.generated, each.test, each.path, each.line)
        )
        usages.skipped |= self._unreadable
        return usages

    @cached_property
    def _texts(self) -> dict[str, str]:
        """The text of the project's code, templates and settings."""
        texts = {}
        for path, role in self._project.roles.items():
            if role != "other" and may_name_code(path):
                try:
                    texts[path] = read_source(self._project.root, path)
                except UnreadableFile as error:
                    self._unreadable[path] = str(error)
        return texts

    def _files_with(self, name: str, usages: Usages) -> list[str]:
        """List the parsed files that hold a word, those that define it first. Note the others in `usages`."""
        pattern = re.compile(whole_word(name))
        short_name = name.removesuffix("Attribute") or name  # C# writes `[Audit]` for `AuditAttribute`.
        paths = [path for path, text in self._texts.items() if short_name in text]
        if short_name == name:
            paths = [path for path in paths if pattern.search(self._texts[path])]
        for path in filterfalse(is_parsed, paths):
            usages.unparsed_lines += find_mentions(name, path, self._texts[path])
        usages.unparsed_lines.sort(key=lambda each: not each.is_call)
        usages.unparsed_mentions += dict.fromkeys(each.path for each in usages.unparsed_lines)

        def order(path: str) -> tuple[bool, bool]:
            symbols = self._project.parsed_files[path].symbols
            defines = any(symbol.name.rpartition(".")[2] == name for symbol in symbols)
            return not defines, self._project.roles[path] == "vendored"

        parsed = sorted(filter(is_parsed, paths), key=order)
        for path in parsed[MAX_FILES:]:
            usages.skipped[path] = f"only the first {MAX_FILES:,} files that hold {name} are searched"
        return parsed[:MAX_FILES]

    def _occurrences(self, name: str, paths: list[str], usages: Usages) -> list[_Found]:
        found = []
        for path in paths:
            language = language_of(path)
            assert language is not None
            if path not in self._file_names:
                self._file_names[path] = FileNames(language.syntax_tree(path, self._texts[path]))
            found += [_Found(path, each) for each in self._file_names[path].find(name)]
            if problem := self._project.parsed_files[path].problem:
                usages.skipped[path] = problem
            if self._file_names[path].count_words(name) < len(
                re.findall(whole_word(name), self._texts[path])
            ):
                usages.unparsed_mentions.append(path)  # It stands in a component's template.
        return found

    def _asked_for(self, query: Query, definitions: list[Definition]) -> list[Definition]:
        """Pick the definitions that a query means, the project's own source first."""
        wanted = [each for each in definitions if self._is_asked_for(query, each)]
        if query.path:
            written = ".".join((*query.qualifiers, query.name))
            wanted = [each for each in wanted if each.name == written] or wanted
        is_member_of_type = bool(query.qualifiers) and query.qualifiers[-1] in self._types
        if is_member_of_type and not query.path:
            for base in self._types.lineage(query.qualifiers[-1]):
                wanted = wanted or [each for each in definitions if each.type_name == base]
        if definitions and not wanted and (query.path or is_member_of_type):
            known = ", ".join(f"{each.path}:{each.name}" for each in definitions[:5])
            place = query.path or query.qualifiers[-1]
            raise Refusal(f"{place} does not define {query.name}. Try one of: {clip(known, 600)}")
        return sorted(wanted, key=lambda each: self._project.roles[each.path] != "source")

    def _is_asked_for(self, query: Query, definition: Definition) -> bool:
        if query.path and not f"/{definition.path}/".count(f"/{query.path}/"):
            return False
        owners = definition.name.split(".")[:-1]
        if tuple(owners[len(owners) - len(query.qualifiers) :]) == query.qualifiers:
            return True
        package = self._project.parsed_files[definition.path].package
        places = re.findall(r"\w+", f"{definition.path.rpartition('.')[0]} {package}")
        if owners and query.qualifiers[-1] != owners[-1]:
            return False
        return set(query.qualifiers) <= {*places, *owners}

    def _resolve(
        self, name: str, uses: list[_Found], definitions: list[Definition], wanted: list[Definition]
    ) -> Iterator[tuple[_Found, bool]]:
        """Yield each use that can mean a wanted definition, and whether it is shown to."""
        resolvers = {}
        for family in {family_of(each.path) for each in wanted}:
            own = [each for each in definitions if family_of(each.path) == family]
            resolvers[family] = NameResolver(self._project, self._types, name, own)
        wanted_set = set(wanted)
        private = {each for each in wanted if _PRIVATE.match(self._lines(each.path)[each.line - 1])}
        for use in uses:
            resolver = resolvers.get(family_of(use.path))
            meaning = resolver.resolve(use.path, use.occurrence) if resolver else Meaning()
            if not any(each.is_private == use.occurrence.is_private for each in wanted):
                continue
            if not wanted_set.isdisjoint(meaning.certain):
                yield use, True
            elif any(
                each.path == use.path or each not in private
                for each in wanted_set.intersection(meaning.possible)
            ):
                yield use, False

    def _overrides(self, definitions: dict[_Found, Definition], wanted: list[Definition]) -> Iterator[_Found]:
        """Yield the methods that override a wanted one, since they must keep to its signature."""
        types = {each.type_name for each in wanted if each.is_member and not each.is_private}
        for place, each in definitions.items():
            is_other_method = each.kind == "method" and each not in wanted
            if is_other_method and types.intersection(self._types.lineage(each.type_name)[1:]):
                yield place

    def _follow_aliases(
        self,
        meant: list[tuple[_Found, bool]],
        found: list[_Found],
        definitions: dict[_Found, Definition],
        usages: Usages,
    ) -> list[tuple[_Found, bool]]:
        """Find the uses under each new name that a chain of imports and exports gives the definitions."""
        renamings = [each for each, _ in meant]
        renamings += [each for each in found if definitions.get(each) in usages.definitions]
        followed: dict[str, set[str]] = {}
        uses: list[tuple[_Found, bool]] = []
        while renamings:
            by_alias: dict[str, list[Definition]] = {}
            for path, occurrence in renamings:
                alias = occurrence.alias
                if alias and path not in followed.setdefault(alias, set()):
                    followed[alias].add(path)
                    by_alias.setdefault(alias, []).append(Definition(path, occurrence.line, alias, "alias"))
            renamings = []
            for alias, sources in by_alias.items():
                renamings += self._uses_of_alias(alias, sources, usages)
            uses += [(each, True) for each in renamings]
        usages.aliases = sorted(followed.keys() - {DEFAULT_EXPORT, parse_query(usages.name).name})
        return uses

    def _uses_of_alias(self, alias: str, sources: list[Definition], usages: Usages) -> list[_Found]:
        resolver = NameResolver(self._project, self._types, alias, sources)
        language = language_of(sources[0].path)
        paths = [each.path for each in sources]
        if language and language.scoping.exports_aliases:
            for path, parsed in self._project.parsed_files.items():
                if alias == DEFAULT_EXPORT:
                    may_use = any({alias, ALL_NAMES}.intersection(each.names) for each in parsed.imports)
                else:
                    may_use = alias in self._texts.get(path, "")
                imported = self._project.imports.of(path) if may_use and path not in paths else []
                if resolver.offered_by(file for _, target in imported for file in target.files):
                    paths.append(path)
        found = self._occurrences(alias, paths, usages)
        others = _definitions(found)
        uses = [each for each in found if each not in others]
        return [
            each
            for each, sure in self._resolve(alias, uses, sources + list(others.values()), sources)
            if sure
        ]

    def _reference(self, found: _Found, certain: bool) -> Reference:
        path, occurrence = found
        language, role = language_of(path), self._project.roles[path]
        is_inline_test = (
            language is not None and occurrence.within.split(".")[0] in language.tests.inline_modules
        )
        return Reference(
            path=path,
            line=occurrence.line,
            test=role == "test" or is_inline_test,
            certain=certain,
            is_import=occurrence.is_import,
            generated=role == "vendored",
            within=occurrence.within,
            text=shown_line(self._lines(path)[occurrence.line - 1]),
        )

    def _lines(self, path: str) -> list[str]:
        if path not in self._split_texts:
            self._split_texts[path] = self._texts[path].split("\n")
        return self._split_texts[path]


def _definitions(found: list[_Found]) -> dict[_Found, Definition]:
    """Pick the occurrences that define the name. A prototype, an extension or a constructor only uses it."""
    definitions: dict[_Found, Definition] = {}
    variables = set()
    for each in found:
        if symbol := each.occurrence.defines:
            # Only the first assignment to a variable defines it.
            if symbol.kind == "variable" and (each.path, symbol.name) in variables:
                continue
            variables.add((each.path, symbol.name))
            definitions[each] = Definition(
                each.path,
                each.occurrence.line,
                symbol.name,
                symbol.kind,
                each.occurrence.is_member,
                each.occurrence.is_private,
            )
    proper = {each.name for each in definitions.values() if not _restates(each)}
    return {
        place: each
        for place, each in definitions.items()
        if not (_restates(each) and (each.name in proper or each.owner in proper))
    }


def _restates(definition: Definition) -> bool:
    *_, owner, name = ["", *definition.name.split(".")]
    return definition.kind in _RESTATING_KINDS or (owner == name and definition.kind != "variable")


def _is_written_as(query: Query, occurrence: Occurrence) -> bool:
    """Return whether a use of a name from outside the project has the qualifier that was asked for."""
    if not query.qualifiers:
        return not occurrence.is_injected
    return query.qualifiers[-1] in (occurrence.receiver_type, *(occurrence.receiver or ())[-1:])


def _by_doubt(pair: tuple[_Found, bool]) -> bool:
    return pair[1]
