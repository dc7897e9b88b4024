"""What the module of a programming language provides. `go.py` is a short example."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from pathfinder.languages.manifests import Manifests
from pathfinder.languages.parsed_file import Import, ParsedFile
from pathfinder.languages.syntax import SyntaxTree


class ImportTarget(NamedTuple):
    """Where an import leads: to files of the project, to a library, or to a project file that is missing.

    All three are empty for the standard library and for assets such as images.
    """

    files: tuple[str, ...] = ()
    library: str = ""
    missing: bool = False


class Resolver(Protocol):
    """Finds where the imports of one language lead in one project."""

    def resolve(self, source: str, imported: Import) -> ImportTarget:
        """Find where an import in the file `source` leads."""


@dataclass(frozen=True)
class TestConventions:
    """How to recognize a language's tests and the frameworks that they use."""

    # Framework names, by the start of the module that a test imports.
    frameworks: Mapping[str, str]
    # A regular expression for the paths of tests, beyond the names and folders that all languages share.
    path_pattern: str = ""
    # Names the frameworks that need no import, given the project and the count of each assertion style.
    implied_frameworks: Callable[[Manifests, Counter[str]], list[str]] = lambda project, assertions: []
    # Names of the definitions that hold tests inside an ordinary source file.
    inline_modules: tuple[str, ...] = ()
    # Whether tests are told from their support code by file name, and not only by folder.
    found_by_name: bool = True


@dataclass(frozen=True)
class Ecosystem:
    """How a language's packages declare the libraries that they depend on."""

    # What comes before `deps` in a topology's `detect` keys.
    topology_prefix: str
    # The names of the files that make a folder a package.
    manifests: tuple[str, ...]
    # Maps each library that the package in a folder depends on to the file that says so.
    dependencies: Callable[[Manifests, str], dict[str, str]]
    # Gives the spelling under which `dependencies` lists a library.
    normalize_name: Callable[[str], str] = lambda name: name


@dataclass(frozen=True)
class Scoping:
    """How a name in the code finds its definition."""

    # Whether a name from another file is visible only after an import of it.
    needs_imports: bool = False
    # Whether other files can import the new name that an import gives something.
    exports_aliases: bool = False
    # Whether a method can use its type's members without writing `self` or `this`.
    implicit_self: bool = False
    # Whether a project can add methods to the types of a library.
    has_extensions: bool = False


@dataclass(frozen=True)
class ProgrammingLanguage:
    """Everything that is particular to one programming language."""

    name: str
    # Both take a file's path and its text.
    syntax_tree: Callable[[str, str], SyntaxTree]
    parse: Callable[[str, str], ParsedFile]
    # Takes the project and its parsed files in this language and its family.
    create_resolver: Callable[[Manifests, Mapping[str, ParsedFile]], Resolver]
    tests: TestConventions
    ecosystem: Ecosystem
    scoping: Scoping = field(default_factory=Scoping)
    # Languages of one family, such as Java and Kotlin, use each other's definitions.
    family: str = ""
    # The endings of files that only declare types, and so never run their imports.
    declaration_suffixes: tuple[str, ...] = ()
    # Whether an import from one file to another stays inside one unit, and so closes no cycle.
    is_internal_import: Callable[[str, str], bool] = lambda source, target: False
