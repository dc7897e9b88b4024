"""What surveys and searches look at, read once and only when needed."""

import os
from functools import cached_property
from pathlib import Path

from pathfinder.codebase import generated_code, roles
from pathfinder.codebase.imports.graph import Graph, connect
from pathfinder.codebase.imports.resolved import ResolvedImports
from pathfinder.codebase.parse_cache import Progress, parse_project
from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.filetree import project_files
from pathfinder.languages.manifests import Manifests, Table, parse_json
from pathfinder.languages.parsed_file import ParsedFile


class Project(Manifests):
    """A project's files. Its roles, parsed files and import graph are worked out on first use."""

    def __init__(self, root: Path, progress: Progress | None = None) -> None:
        self._stamps = project_files.stamp_files(root)
        self._progress = progress
        super().__init__(root, self._stamps)

    @cached_property
    def roles(self) -> dict[str, roles.Role]:
        """The role of every file, by path. Generated code counts as vendored."""
        by_path = {path: roles.role_of(path) for path in self._stamps}
        generated = [path for path, parsed in self.parsed_files.items() if parsed.generated]
        for path in [*generated, *generated_code.marked_by_attributes(self)]:
            if by_path[path] in ("source", "example"):
                by_path[path] = "vendored"
        return by_path

    @cached_property
    def own_files(self) -> list[str]:
        """The files that are neither vendored nor generated."""
        return [path for path, role in self.roles.items() if role != "vendored"]

    @cached_property
    def parsed_files(self) -> dict[str, ParsedFile]:
        """Every file in a language that has a module, parsed."""
        return parse_project(self.root, self._stamps, self._progress)

    @cached_property
    def imports(self) -> ResolvedImports:
        """Where each import of each parsed file leads."""
        return ResolvedImports(self, self.parsed_files)

    @cached_property
    def graph(self) -> Graph:
        """The imports between the project's files."""
        return connect(self.imports)

    def exists(self, path: str) -> bool:
        """Return whether a path is on disk inside the project, whether or not git ignores it."""
        try:
            return files.is_inside(self.root, path) and os.path.exists(self.root / path)
        except ValueError:  # No file can have this name.
            return False

    def unlisted_text(self, path: str) -> str:
        """Read a project's file that need not be in `files`, such as a report that git ignores."""
        return files.read_text(files.inside(self.root, path))

    def unlisted_json(self, path: str) -> Table:
        """Read a JSON object as `unlisted_text` reads text."""
        return json_object(self.unlisted_text(path), path)


def json_object(text: str, where: str) -> Table:
    """Parse a JSON object, or refuse with a message that names the file as `where`."""
    try:
        data = parse_json(text)
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{where} is not valid JSON: {error}. Correct it and try again.") from None
    if not isinstance(data, dict):
        raise Refusal(f"{where} must hold one JSON object. Correct it and try again.")
    return data
