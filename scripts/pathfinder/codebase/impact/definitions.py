"""What an edit did to a file's definitions: which are gone, which are called differently, which changed."""

from collections import defaultdict
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from pathfinder.codebase.impact.change import Change, FileEdit
from pathfinder.codebase.impact.signature import Signature, read_signature
from pathfinder.codebase.project import Project
from pathfinder.languages.api import Symbol, find_symbols
from pathfinder.languages.file_types import is_parsed, unparsed_languages
from pathfinder.languages.parsed_file import ParsedFile

_CALLABLE_KINDS = ("function", "method", "constructor", "declaration")


class Effect(Enum):
    """What happened to a definition. A `BROKEN` one refuses some calls that it took; `REDECLARED`, none."""

    REMOVED = "removed"
    BROKEN = "broken"
    REDECLARED = "redeclared"
    EDITED = "edited"
    ADDED = "added"


class ChangedDefinition(NamedTuple):
    """A definition by its qualified name.

    If a signature changed, `before` is the one that is lost. `after` has every overload, a new one first.
    """

    path: str
    name: str
    effect: Effect
    before: Signature | None = None
    after: tuple[Signature, ...] = ()

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def owner(self) -> str:
        return self.name.rpartition(".")[0]


class _Overload(NamedTuple):
    code: str
    signature: Signature | None


def find_changed_definitions(
    project: Project, change: Change, left_out: list[str]
) -> list[ChangedDefinition]:
    """List what the change did to definitions, and note in `left_out` the files where that is unknown."""
    definitions = []
    for edit in change.edits:
        if not is_parsed(edit.path):
            continue
        parsed = project.parsed_files.get(edit.path, ParsedFile())
        found = list(_compare_file(edit, parsed.symbols))
        if parsed.problem:
            # What a syntax error hides from the parser would seem to be gone.
            found = [each for each in found if each.effect is not Effect.REMOVED]
            left_out.append(f"{edit.path} does not parse ({parsed.problem}), so its changes may be missed.")
        definitions += found
    if languages := unparsed_languages(edit.path for edit in change.edits):
        left_out.append(f"Signatures and their users were not checked in {', '.join(languages)}.")
    return definitions


def _compare_file(edit: FileEdit, new_symbols: list[Symbol]) -> Iterator[ChangedDefinition]:
    """Compare the definitions before and after an edit. Comments and layout make no difference."""
    old = _overloads(edit.path, edit.old_code, find_symbols(edit.path, edit.old))
    new = _overloads(edit.path, edit.new_code, new_symbols)
    for name in old | new:
        if name not in old:
            yield ChangedDefinition(edit.path, name, Effect.ADDED)
        elif name not in new:
            yield ChangedDefinition(edit.path, name, Effect.REMOVED)
        elif old[name] != new[name]:
            yield _compare(edit.path, name, old[name], new[name])


def _compare(path: str, name: str, before: list[_Overload], after: list[_Overload]) -> ChangedDefinition:
    old = [each.signature for each in before if each.signature is not None]
    new = [each.signature for each in after if each.signature is not None]
    lost = [signature for signature in old if _spelling(signature) not in map(_spelling, new)]
    if not lost or not new:
        return ChangedDefinition(path, name, Effect.EDITED)
    new.sort(key=old.__contains__)
    for signature in lost:
        if not any(each.accepts_all_calls_of(signature) for each in new):
            return ChangedDefinition(path, name, Effect.BROKEN, signature, tuple(new))
    return ChangedDefinition(path, name, Effect.REDECLARED, lost[0], tuple(new))


def _spelling(signature: Signature) -> str:
    return str(signature).replace(" ", "")


def _overloads(path: str, text: str, symbols: list[Symbol]) -> dict[str, list[_Overload]]:
    lines = text.split("\n")
    overloads = defaultdict(list)
    for symbol in symbols:
        code = "\n".join(lines[symbol.start - 1 : symbol.end])
        signature = None
        if symbol.kind in _CALLABLE_KINDS:
            signature = read_signature(path, symbol.name.rpartition(".")[2], code)
        overloads[symbol.name].append(_Overload("".join(code.split()), signature))
    return dict(overloads)
