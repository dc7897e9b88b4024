"""For languages in which a file uses another by writing a name that it declares, without importing it."""

from collections.abc import Iterable, Mapping

from pathfinder.filetree.paths import shared_depth
from pathfinder.languages.parsed_file import INLINE_USE, Import, ImportKind, ParsedFile


def first_uses(uses: Iterable[tuple[str, int]]) -> list[Import]:
    """Turn names and their lines into one inline import for each name, at its first use."""
    first_lines: dict[str, int] = {}
    for name, line in uses:
        first_lines.setdefault(name, line)
    return [Import(name, (INLINE_USE,), ImportKind.RUNTIME, line) for name, line in first_lines.items()]


def nearest(source: str, files: Iterable[str]) -> tuple[str, ...]:
    """Pick the files that share the most folders with `source`. If it is among them, that is itself."""
    depths = {file: shared_depth(file, source) for file in files}
    return tuple(file for file, depth in depths.items() if depth == max(depths.values()))


class DeclaredNames:
    """The files that declare each full name, such as `Shop.Models.Cart`."""

    def __init__(self, parsed_files: Mapping[str, ParsedFile], separator: str) -> None:
        self._files: dict[str, list[str]] = {}
        self.namespaces: set[str] = set()
        for path, parsed in parsed_files.items():
            for name in parsed.declares:
                self._files.setdefault(name, []).append(path)
                self.namespaces.add(name.rpartition(separator)[0])

    def find(self, source: str, candidates: Iterable[str]) -> tuple[str, ...]:
        """Return the files that declare the first of some names to be declared at all."""
        for name in candidates:
            if name in self._files:
                return nearest(source, self._files[name])
        return ()
