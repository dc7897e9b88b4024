"""The facts that parsing takes from a file. They depend on nothing but its name and text."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

# In `Import.names`, this stands for every name of the module.
ALL_NAMES = "*"
# In `Import.names`, this marks `export * from`, which passes names on without using them.
REEXPORT_ALL = "**"
# In `Import.names`, this marks a name that is used in the code without an import statement.
INLINE_USE = "<inline>"


class ImportKind(StrEnum):
    """When an import runs: as the file loads, when a function is called, or never (it is for types only)."""

    RUNTIME = "runtime"
    FUNCTION = "function"
    TYPE = "type"


class Symbol(NamedTuple):
    """A definition. `name` is qualified by what encloses it; lines count from 1 and include decorators."""

    name: str
    kind: str
    start: int
    end: int


class Import(NamedTuple):
    """An import as it is written. `names` are what it takes from the module."""

    module: str
    names: tuple[str, ...]
    kind: ImportKind
    line: int


class SpanKind(StrEnum):
    """The kinds of text in a source file that are not code."""

    COMMENT = "comment"
    STRING = "string"


class SyntaxSpan(NamedTuple):
    """A comment or a string literal, with its delimiters. It is `text[start:end]` of the file's text."""

    kind: SpanKind
    start: int
    end: int


@dataclass
class ParsedFile:
    """What a file defines, imports and exports. `problem` says why it could not be read in full."""

    symbols: list[Symbol] = field(default_factory=list)
    imports: list[Import] = field(default_factory=list)
    exports: list[str] = field(default_factory=list)
    package: str = ""
    # The full names by which other files use its definitions, in languages that need no import for that.
    declares: list[str] = field(default_factory=list)
    problem: str = ""
    generated: bool = False
