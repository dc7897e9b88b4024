"""The JSON and TOML files in which a project describes itself. A broken one is noted, and reads as empty."""

import json
import posixpath
import re
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pathfinder.codebase import tree

Table = dict[str, Any]

_STRING = r'"(?:[^"\\\n]|\\.)*+"?'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])")


def parse_json(text: str) -> Any:
    """JSON, with the comments and trailing commas that `tsconfig.json` and its kind allow."""
    for noise in (_COMMENT, _TRAILING_COMMA):
        text = noise.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)
    return json.loads(text)


def table(value: Any, *keys: str) -> Table:
    """The table under `keys`; empty where the file holds something else."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def strings(value: Any) -> list[str]:
    """Every string in a value, however it is nested in lists and tables."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [found for item in value for found in strings(item)]
    return [value] if isinstance(value, str) else []


def join(folder: str, *paths: str) -> str:
    """A project path. The root is the empty string."""
    joined = posixpath.normpath(posixpath.join(folder, *paths))
    return "" if joined == "." else joined


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def folders_above(path: str) -> Iterator[str]:
    """From the path's own folder up to the root."""
    while path:
        path = parent(path)
        yield path


class Manifests:
    """A project's file names, and the contents of those that describe it. Only listed files are opened."""

    def __init__(self, root: Path, files: Iterable[str]) -> None:
        self.root = root
        self.files = frozenset(files)
        self.problems: dict[str, str] = {}
        self._tables: dict[str, Table] = {}
        self._by_name: dict[str, list[str]] = {}
        for path in sorted(self.files):
            self._by_name.setdefault(path.rpartition("/")[2], []).append(path)

    def named(self, *names: str) -> list[str]:
        return [path for name in names for path in self._by_name.get(name, [])]

    def text(self, path: str) -> str:
        try:
            return tree.read(self.root, path) if path in self.files else ""
        except tree.Unreadable as error:
            self.problems[path] = str(error)
            return ""

    def load(self, path: str) -> Table:
        if path not in self._tables:
            self._tables[path] = self._parse(path) if path in self.files else {}
        return self._tables[path]

    def _parse(self, path: str) -> Table:
        is_toml = path.endswith((".toml", "Pipfile"))
        try:
            return table((tomllib.loads if is_toml else parse_json)(self.text(path)))
        except (ValueError, RecursionError) as error:
            self.problems.setdefault(path, f"not valid {'TOML' if is_toml else 'JSON'}: {error}")
            return {}
