"""Java imports, resolved by the packages that files declare, wherever the files lie."""

from collections.abc import Mapping

from pathfinder.codebase.imports.resolution import Resolved, shared_depth
from pathfinder.languages.compiled import INLINE
from pathfinder.languages.parsed_file import EVERYTHING, Import, Outline


class JavaResolver:
    def __init__(self, outlines: Mapping[str, Outline]) -> None:
        self._outlines = outlines
        self._types: dict[str, dict[str, list[str]]] = {}
        for path, outline in outlines.items():
            if path.endswith(".java"):
                package = self._types.setdefault(outline.package, {})
                for symbol in outline.symbols:
                    if "." not in symbol.name:
                        package.setdefault(symbol.name, []).append(path)

    def resolve(self, source: str, imported: Import) -> Resolved:
        outline = self._outlines[source]
        if INLINE in imported.names and "." in imported.module:
            return Resolved(self._nearest(source, *imported.module.rsplit(".", 1)))
        if INLINE in imported.names:
            files = self._nearest(source, outline.package, imported.module)
            return Resolved(files if files and not _hides(outline, imported.module) else ())
        if EVERYTHING in imported.names and imported.module in self._types:
            offered = self._types[imported.module]
            used = [each.module for each in outline.imports if each.module in offered]
            meant = (name for name in used or offered if not _hides(outline, name))
            found = (self._nearest(source, imported.module, name) for name in meant)
            return Resolved(tuple(file for files in found for file in files))
        parts = imported.module.split(".")
        for depth in range(len(parts) - 1, 0, -1):
            if files := self._nearest(source, ".".join(parts[:depth]), parts[depth]):
                return Resolved(files)
        if ".".join(parts[:-1]) in self._types:
            return Resolved(missing=True)
        package = [part for part in parts[:3] if part.islower()]
        return Resolved(library="" if parts[0] in ("java", "jdk", "sun") else ".".join(package))

    def _nearest(self, source: str, package: str, name: str) -> tuple[str, ...]:
        files = self._types.get(package, {}).get(name)
        return (max(files, key=lambda file: (file == source, shared_depth(file, source))),) if files else ()


def _hides(outline: Outline, name: str) -> bool:
    """Whether an import or a nested type takes the name from the type in the same package."""
    ending = f".{name}"
    return any(each.module.endswith(ending) and INLINE not in each.names for each in outline.imports) or any(
        symbol.name.endswith(ending) and symbol.kind != "method" for symbol in outline.symbols
    )
