"""What every part of a survey looks at, read once and only when needed."""

import os
from functools import cached_property
from pathlib import Path

from pathfinder.codebase import roles
from pathfinder.codebase.imports.graph import Graph, connect
from pathfinder.codebase.parse_cache import Progress, parse_project
from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.filetree import project_files
from pathfinder.languages.manifests import Manifests, Table, parse_json
from pathfinder.languages.parsed_file import ParsedFile


class Project(Manifests):
    def __init__(self, root: Path, progress: Progress | None = None) -> None:
        self._stamps = project_files.stamp_files(root)
        self._progress = progress
        super().__init__(root, self._stamps)

    @cached_property
    def roles(self) -> dict[str, roles.Role]:
        return {path: roles.role_of(path) for path in self._stamps}

    @cached_property
    def parsed_files(self) -> dict[str, ParsedFile]:
        return parse_project(self.root, self._stamps, self._progress)

    @cached_property
    def graph(self) -> Graph:
        return connect(self, self.parsed_files)

    def exists(self, path: str) -> bool:
        """On disk inside the project, whether or not git ignores it."""
        try:
            return files.is_inside(self.root, path) and os.path.exists(self.root / path)
        except ValueError:  # No file can have this name.
            return False

    def unlisted_text(self, path: str) -> str:
        """A file that `files` may leave out, such as a report that git ignores."""
        return files.read_text(files.inside(self.root, path))

    def unlisted_json(self, path: str) -> Table:
        return json_object(self.unlisted_text(path), path)


def json_object(text: str, where: str) -> Table:
    try:
        found = parse_json(text)
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{where} is not valid JSON: {error}. Correct it and try again.") from None
    if not isinstance(found, dict):
        raise Refusal(f"{where} must hold one JSON object. Correct it and try again.")
    return found


def not_checked(reason: str, status: str = "not_checked") -> Table:
    """The result of a check that did not run, which must never be mistaken for one that passed."""
    return {"status": status, "note": f"not checked: {reason}"}


def findings(items: list[Table]) -> Table:
    return {"status": "advisory" if items else "pass", "count": len(items), "items": items}
