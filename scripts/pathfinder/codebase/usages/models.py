"""What a search for a name's usages finds."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from pathfinder.languages.manifests import Table


class Definition(NamedTuple):
    """A definition. `name` is qualified by what encloses it, and `line` is the line that holds the name."""

    path: str
    line: int
    name: str
    kind: str
    is_member: bool = False
    is_private: bool = False

    @property
    def owner(self) -> str:
        """The qualified name of what encloses the definition, or "" at the top of a file."""
        return self.name.rpartition(".")[0]

    @property
    def type_name(self) -> str:
        """The unqualified name of the type that a member belongs to."""
        return self.owner.rpartition(".")[2]


class Reference(NamedTuple):
    """A line that uses a name.

    It is `certain` if a scope, an import or a declared type leads from it to a definition that was asked
    for. Otherwise only the name matches. `generated` also covers vendored code.
    """

    path: str
    line: int
    test: bool
    certain: bool
    is_import: bool
    generated: bool
    within: str
    text: str


class Mention(NamedTuple):
    """A line that is not parsed and holds a name. `is_call` says that it reads `x.name` or `name(`."""

    path: str
    line: int
    text: str
    is_call: bool


@dataclass
class Usages:
    """The definitions of a name and the references to them, with whatever could not be searched."""

    name: str
    definitions: list[Definition] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)
    # The other names that imports and exports give it.
    aliases: list[str] = field(default_factory=list)
    # The languages of the project's code that are not parsed.
    not_checked: list[str] = field(default_factory=list)
    # The files of those languages, the templates and the settings in which the name stands as a word.
    unparsed_mentions: list[str] = field(default_factory=list)
    # The lines of those files, with the ones that read as a call first.
    unparsed_lines: list[Mention] = field(default_factory=list)
    # Why a file that may hold the name was not read in full.
    skipped: dict[str, str] = field(default_factory=dict)

    @property
    def is_ambiguous(self) -> bool:
        """Whether several things have the name. Overloads in one file count as one."""
        return len({(each.path, each.name) for each in self.definitions}) > 1

    def as_json(self, limit: int) -> Table:
        """Return the result with at most `limit` entries in each list, and count those that are left out."""
        lists: Table = {
            "definitions": [
                {"path": each.path, "line": each.line, "name": each.name, "kind": each.kind}
                for each in self.definitions
            ],
            "references": [each._asdict() for each in self.first_references(limit)],
            "unparsed_mentions": self.unparsed_mentions,
            "unparsed_lines": [each._asdict() for each in self.unparsed_lines],
            "skipped": [{"what": path, "reason": reason} for path, reason in self.skipped.items()],
        }
        sizes = {key: len(entries) for key, entries in lists.items()} | {"references": len(self.references)}
        return {
            "name": self.name,
            "ambiguous": self.is_ambiguous,
            **{key: entries[:limit] for key, entries in lists.items()},
            "total": len(self.references),
            "total_files": len({each.path for each in self.references}),
            "total_in_tests": sum(each.test for each in self.references),
            "aliases": self.aliases,
            "not_checked": self.not_checked,
            "left_out": {key: size - limit for key, size in sizes.items() if size > limit},
        }

    def first_references(self, limit: int) -> list[Reference]:
        """Pick up to `limit` references, taking one from every file before a second from any."""
        seen: Counter[str] = Counter()
        turns = {}
        for reference in sorted(self.references, key=lambda each: (not each.certain, each.is_import)):
            turns[reference] = (reference.generated, seen[reference.path], not reference.certain)
            seen[reference.path] += 1
        chosen = set(sorted(turns, key=turns.__getitem__)[:limit])
        return [reference for reference in self.references if reference in chosen]
