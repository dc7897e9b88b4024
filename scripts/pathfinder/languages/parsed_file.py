"""The facts that parsing takes from a file. They depend on nothing but its name and text."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Kind = Literal["runtime", "type", "function"]
EVERYTHING = "*"

LANGUAGES = {
    "py": "python",
    "pyi": "python",
    "js": "javascript",
    "jsx": "javascript",
    "mjs": "javascript",
    "cjs": "javascript",
    "ts": "typescript",
    "mts": "typescript",
    "cts": "typescript",
    "tsx": "tsx",
    "vue": "component",
    "svelte": "component",
    "go": "go",
    "rs": "rust",
    "java": "java",
}
DECLARATIONS = (".d.ts", ".d.mts", ".d.cts")
SCRIPTS = frozenset({"javascript", "typescript", "tsx", "component"})


class Symbol(NamedTuple):
    """A definition. `name` is qualified by what encloses it; lines count from 1 and include decorators."""

    name: str
    kind: str
    start: int
    end: int


class Import(NamedTuple):
    """An import as written. `names` are what it takes from the module, and may hold EVERYTHING."""

    module: str
    names: tuple[str, ...]
    kind: Kind
    line: int


@dataclass
class Outline:
    symbols: list[Symbol] = field(default_factory=list)
    imports: list[Import] = field(default_factory=list)
    exports: list[str] = field(default_factory=list)
    package: str = ""
    problem: str = ""


def extension(path: str) -> str:
    name = path.rpartition("/")[2]
    return name.rpartition(".")[2].lower() if "." in name else ""


def language(path: str) -> str | None:
    return LANGUAGES.get(extension(path))
