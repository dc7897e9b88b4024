"""The JSON and TOML files in which a project describes itself. A broken one is noted, and reads as empty."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pathfinder.filetree.paths import extension, file_name
from pathfinder.filetree.source_text import UnreadableFile, read_source

Table = dict[str, Any]

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])")


def parse_json(text: str) -> Any:
    """Parse JSON, allowing the comments and trailing commas of `tsconfig.json` and its kind."""
    for noise in (_COMMENT, _TRAILING_COMMA):
        text = noise.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)
    return json.loads(text)


def table_at(value: Any, *keys: str) -> Table:
    """Return the table that a chain of keys leads to, or an empty one if it leads to anything else."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def strings_in(value: Any) -> list[str]:
    """List every string in a value, however it is nested in lists and tables."""
    if isinstance(value, str):
        return [value]
    if isinstance(value, dict):
        return strings_in(list(value.values()))
    if isinstance(value, list):
        return [string for item in value for string in strings_in(item)]
    return []


class Manifests:
    """A project's file names, and the contents of those that describe it. Only listed files are opened."""

    def __init__(self, root: Path, files: Iterable[str]) -> None:
        self.root = root
        self.files = frozenset(files)
        self.problems: dict[str, str] = {}
        self._tables: dict[str, Table] = {}
        self._by_name: dict[str, list[str]] = {}
        for path in sorted(self.files):
            self._by_name.setdefault(file_name(path), []).append(path)
            self._by_name.setdefault(f"*.{extension(path)}", []).append(path)

    def named(self, *names: str) -> list[str]:
        """List the project's files that have any of these names, in any folder. `*.ext` is any of a type."""
        return [path for name in names for path in self._by_name.get(name, [])]

    def text(self, path: str) -> str:
        """Return a listed file's text. If it is absent or unreadable, return ""; the latter is noted in
        `problems`.
        """
        try:
            return read_source(self.root, path) if path in self.files else ""
        except UnreadableFile as error:
            self.problems[path] = str(error)
            return ""

    def load(self, path: str) -> Table:
        """Parse a JSON or TOML file once. A broken one is noted in `problems` and reads as empty."""
        if path not in self._tables:
            self._tables[path] = self._parse(path) if path in self.files else {}
        return self._tables[path]

    def _parse(self, path: str) -> Table:
        format_name = "TOML" if path.endswith((".toml", "Pipfile")) else "JSON"
        try:
            if format_name == "TOML":
                import tomllib  # slow to import, and `locate` reads no manifest

                return tomllib.loads(self.text(path))
            return table_at(parse_json(self.text(path)))
        except (ValueError, RecursionError) as error:
            self.problems.setdefault(path, f"not valid {format_name}: {error}")
            return {}
