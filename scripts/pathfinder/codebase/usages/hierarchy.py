"""Which of a project's types extend which, read from the headers of their definitions."""

import re

from pathfinder.codebase.project import Project
from pathfinder.languages.occurrences import whole_word
from pathfinder.languages.parsed_file import Symbol

_NOT_TYPES = ("function", "method", "variable", "declaration", "macro")
_HEADER_LINES = 12
# Type arguments, and the parameters of a primary constructor.
_NOT_BASES = re.compile(r"<[^<>]*(?:<[^<>]*>[^<>]*)*>|\[[^\[\]]*\]|\([^()]*:[^()]*\)")
_HEADER_END = re.compile(r"[{;#]|:\s*\n|\n\s*(?:\n|def |end\b)")


class TypeHierarchy:
    """The project's types, by their unqualified names."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._types: dict[str, list[tuple[str, Symbol]]] = {}
        self._direct_bases: dict[str, list[str]] = {}
        self._lineages: dict[str, list[str]] = {}
        for path, parsed in project.parsed_files.items():
            for symbol in parsed.symbols:
                if symbol.kind not in _NOT_TYPES:
                    self._types.setdefault(symbol.name.rpartition(".")[2], []).append((path, symbol))

    def __contains__(self, name: str) -> bool:
        return name in self._types

    def lineage(self, name: str) -> list[str]:
        """List a type and then the project's types that it extends or implements, nearest first."""
        if name not in self._lineages:
            lineage = [name]
            for each in lineage:
                lineage += [base for base in self._bases(each) if base not in lineage]
            self._lineages[name] = lineage
        return self._lineages[name]

    def _bases(self, name: str) -> list[str]:
        if name not in self._direct_bases:
            self._direct_bases[name] = self._read_bases(name)
        return self._direct_bases[name]

    def _read_bases(self, name: str) -> list[str]:
        bases = []
        for path, symbol in self._types.get(name, []):
            lines = self._project.text(path).split("\n")[symbol.start - 1 : symbol.end]
            _, *after_name = re.split(whole_word(name), "\n".join(lines[:_HEADER_LINES]), maxsplit=1)
            header = _HEADER_END.split(_NOT_BASES.sub("", "".join(after_name)))[0]
            bases += [word for word in re.findall(r"\w+", header) if word in self._types]
        return list(dict.fromkeys(bases))
