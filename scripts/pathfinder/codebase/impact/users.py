"""Clues from the code that uses what a change removed or declared differently."""

import re
from collections import defaultdict
from collections.abc import Iterator

from pathfinder.codebase.impact.clue import BROKEN, Clue
from pathfinder.codebase.impact.definitions import ChangedDefinition, Effect
from pathfinder.codebase.impact.signature import read_arguments, read_signature
from pathfinder.codebase.project import Project
from pathfinder.codebase.roles import role_of
from pathfinder.codebase.usages.models import Reference, Usages
from pathfinder.codebase.usages.search import UsageFinder
from pathfinder.core.errors import Refusal
from pathfinder.core.redact import redact
from pathfinder.core.strings import clip, counted
from pathfinder.languages.api import family_of
from pathfinder.languages.file_types import is_code, is_parsed

MAX_NAMES = 30
_GRAVEST_FIRST = (Effect.BROKEN, Effect.REMOVED, Effect.REDECLARED)
_CONSTRUCTORS = ("__init__", "constructor", "initialize", "__construct", "init")
_MAX_SIGNATURE = 100
_LINES_OF_A_CALL = 30


class UserSearch:
    """Looks up the users of changed definitions, and notes in `left_out` what it could not look up."""

    def __init__(self, project: Project, left_out: list[str]) -> None:
        self._project = project
        self._left_out = left_out
        self._finder = UsageFinder(project)
        self._unsearched: dict[str, str] = {}

    def clues(self, definitions: list[ChangedDefinition]) -> Iterator[Clue]:
        """Yield a clue for each file that uses a definition which is gone or has another signature."""
        for definition in self._gravest(definitions):
            try:
                if definition.effect is Effect.REMOVED:
                    yield from self._users_of_removed(definition)
                else:
                    yield from self._users_of_signature(definition)
                    yield from self._overrides(definition)
            except Refusal:
                self._left_out.append(f"The users of {definition.name} could not be looked up.")
        if self._unsearched:
            path, reason = next(iter(self._unsearched.items()))
            files = counted(len(self._unsearched), "file")
            self._left_out.append(f"{files} could not be fully searched for users, such as {path}: {reason}.")

    def _gravest(self, definitions: list[ChangedDefinition]) -> list[ChangedDefinition]:
        """Choose the definitions to look up. The members of one that is gone need no search of their own."""
        removed = {(each.path, each.name) for each in definitions if each.effect is Effect.REMOVED}
        grave = [each for each in definitions if each.effect in _GRAVEST_FIRST]
        grave = [each for each in grave if (each.path, each.owner) not in removed]
        grave.sort(key=lambda each: (role_of(each.path) == "test", _GRAVEST_FIRST.index(each.effect)))
        if skipped := grave[MAX_NAMES:]:
            self._left_out.append(
                f"Users were looked up for {MAX_NAMES} changed definitions, and not for "
                f"{counted(len(skipped), 'other')}, from {skipped[0].name} on."
            )
        return grave[:MAX_NAMES]

    def _find(self, name: str) -> Usages:
        usages = self._finder.find(name)
        self._unsearched |= usages.skipped
        return usages

    def _find_declared(self, path: str, name: str) -> Usages:
        """Find the usages of a file's definition or, if it holds only a prototype, of what that declares."""
        kinds = {each.kind for each in self._project.parsed_files[path].symbols if each.name == name}
        return self._find(name if kinds == {"declaration"} else f"{path}:{name}")

    def _users_of_signature(self, definition: ChangedDefinition) -> Iterator[Clue]:
        owner = definition.owner.rpartition(".")[2]
        is_constructor = bool(owner) and definition.short_name in (*_CONSTRUCTORS, owner)
        name = definition.owner if is_constructor else definition.name
        called = name.rpartition(".")[2]
        usages = self._find_declared(definition.path, name)
        for body in usages.definitions:
            why = f"defines {name} at line {body.line}, whose declared {_describe(definition)}"
            yield Clue(body.path, "possible_user", 1.0, why)
        references = [each for each in usages.references if not each.is_import]
        references += _unparsed_calls(usages)
        if is_constructor:
            creation = re.compile(rf"\b{re.escape(called)}(\(|\.new\b|<.*>\()")
            references = [each for each in references if creation.search(each.text)]
        by_file = _by_file(references)
        for path, found in by_file.items():
            broken = self._broken_calls(definition, called, found)
            why = f"uses {name} {_at(broken or found)}, whose {_describe(definition)}"
            if broken and found[0].certain:
                yield Clue(path, BROKEN, 1.0, why)
            elif broken:
                yield Clue(path, "possible_user", len(by_file) ** -0.5, f"probably {why}")
            elif found[0].certain and (found[0].test or _is_retyped(definition)):
                yield Clue(path, "affected_user", 1.0, why)
            elif found[0].certain:
                yield Clue(path, "user", len(by_file) ** -0.5, why)

    def _broken_calls(
        self, definition: ChangedDefinition, name: str, found: list[Reference]
    ) -> list[Reference]:
        """Keep the references of one file that can't be shown to fit a present signature."""
        before = definition.before
        if definition.effect is not Effect.BROKEN or before is None:
            return []
        lines = self._project.text(found[0].path).split("\n")
        signatures = [each for each in definition.after if not each.shifts(before)]
        broken = []
        for reference in found:
            start = reference.line - 1
            arguments = read_arguments(name, "\n".join(lines[start : start + _LINES_OF_A_CALL]))
            if arguments is None or not any(each.accepts(arguments) for each in signatures):
                broken.append(reference)
        return broken

    def _overrides(self, definition: ChangedDefinition) -> Iterator[Clue]:
        """Find the methods that keep the old signature in a file which names the changed method's type."""
        owner, name = definition.owner.rpartition(".")[2], definition.short_name
        if (
            not owner
            or name in _CONSTRUCTORS
            or definition.effect is not Effect.BROKEN
            or not definition.before
        ):
            return
        for path, parsed in self._project.parsed_files.items():
            for symbol in parsed.symbols:
                if not symbol.name.endswith(f".{name}") or not _has_word(self._project.text(path), owner):
                    continue
                code = "\n".join(self._project.text(path).split("\n")[symbol.start - 1 : symbol.end])
                if read_signature(path, name, code).parameters == definition.before.parameters:
                    why = f"may override {definition.name} at line {symbol.start}"
                    yield Clue(path, "possible_user", 1.0, f"{why}, whose {_describe(definition)}")

    def _users_of_removed(self, definition: ChangedDefinition) -> Iterator[Clue]:
        """Find what still imports a removed name from its file, or uses it though nothing defines it now."""
        name, home = definition.short_name, definition.path
        gone = f"which is gone from {home}"
        edges = self._project.graph.edges
        importers = {edge.source: edge for edge in edges if edge.target == home}
        usages = self._find(name)
        namesakes = [each.path for each in usages.definitions if family_of(each.path) == family_of(home)]
        if not definition.owner and not _has_word(self._project.text(home), name):
            served = {edge.source for edge in edges if edge.target in namesakes and name in edge.names}
            for path, edge in importers.items():
                if name in edge.names and path not in served:
                    yield Clue(path, BROKEN, 1.0, f"imports {name}, {gone}")
        if namesakes:
            return
        references = [each for each in usages.references if family_of(each.path) == family_of(home)]
        references = [each for each in references if not self._takes_from_a_library(each.path, name)]
        by_file = _by_file(references + _unparsed_calls(usages))
        for path, found in by_file.items():
            why = f"uses {name} {_at(found)}, {gone}"
            # A library may have a namesake, so only a file that is tied to its old home surely means it.
            is_tied = path in importers or path.rpartition("/")[0] == home.rpartition("/")[0]
            if is_tied and is_parsed(path):
                yield Clue(path, BROKEN, 1.0, why)
            else:
                yield Clue(path, "possible_user", len(by_file) ** -0.5, f"probably {why}")

    def _takes_from_a_library(self, path: str, name: str) -> bool:
        """Tell whether a file imports a name from outside the project."""
        for imported, target in self._project.imports.of(path):
            is_named = name in imported.names or imported.module.endswith(f".{name}")
            if is_named and not target.files and not target.missing:
                return True
        return False


def _unparsed_calls(usages: Usages) -> list[Reference]:
    """List the calls in templates and settings. Those in another language's code mean something else."""
    return [
        Reference(
            each.path,
            each.line,
            test=False,
            certain=False,
            is_import=False,
            generated=False,
            within="",
            text=each.text,
        )
        for each in usages.unparsed_lines
        if each.is_call and not is_code(each.path)
    ]


def _is_retyped(definition: ChangedDefinition) -> bool:
    """Tell whether a signature has another result, or other types for as many parameters as before."""
    before, after = definition.before, definition.after[0]
    if before is None:
        return False
    if before.result and before.result != after.result:
        return True
    return not after.names and len(before.passed) == len(after.passed) and before.passed != after.passed


def _has_word(text: str, word: str) -> bool:
    return re.search(rf"\b{re.escape(word)}\b", text) is not None


def _describe(definition: ChangedDefinition) -> str:
    signatures = (definition.before, definition.after[0])
    before, after = (clip(redact(str(each)), _MAX_SIGNATURE) for each in signatures)
    return f"signature changed from {before} to {after}"


def _by_file(references: list[Reference]) -> dict[str, list[Reference]]:
    """Group references by file. Where a file has certain ones, the others are dropped."""
    sure_files = {each.path for each in references if each.certain}
    by_file = defaultdict(list)
    for reference in references:
        if reference.certain or reference.path not in sure_files:
            by_file[reference.path].append(reference)
    return by_file


def _at(references: list[Reference]) -> str:
    if len(references) == 1:
        return f"at line {references[0].line}"
    return f"at line {references[0].line} and {len(references) - 1:,} more"
