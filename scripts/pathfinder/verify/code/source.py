"""The source tree as a document cites it: paths resolved, lines and definitions read once."""

from __future__ import annotations

import os
import posixpath
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pathfinder import git
from pathfinder.codebase import tree
from pathfinder.languages.symbols import Symbol, symbols

LARGEST_CITED = 20_000_000
_DOCSTRING = re.compile(r":\n[ \t]+r?((\"{3}|'{3}).*?\2)", re.DOTALL)


@dataclass
class File:
    path: str
    text: str

    @cached_property
    def lines(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n") if self.text else []

    @cached_property
    def said(self) -> list[tuple[int, str]]:
        """Each line that isn't blank, with its number, and with its spacing evened out."""
        return [(number, even(line)) for number, line in enumerate(self.lines, 1) if line.strip()]

    @cached_property
    def symbols(self) -> list[Symbol]:
        return symbols(self.path, self.text) if len(self.text) <= tree.MAX_BYTES else []

    def around(self, line: int) -> list[Symbol]:
        """The definitions that hold a line, outer before inner."""
        return [symbol for symbol in self.symbols if symbol.start <= line <= symbol.end]

    @cached_property
    def remarks(self) -> set[int]:
        """The lines of comments and docstrings, which a quotation may skip."""
        found = {number for number, line in self.said if line == "*" or self.is_comment(line)}
        for docstring in _DOCSTRING.finditer(self.text) if self.path.endswith(".py") else ():
            first = self.text.count("\n", 0, docstring.start(1)) + 1
            found.update(range(first, first + docstring[1].count("\n") + 1))
        return found

    def is_comment(self, line: str) -> bool:
        hashes = self.path.endswith((".py", ".pyi", ".rb", ".sh", ".yml", ".yaml", ".toml"))
        return line.lstrip().startswith("#" if hashes else ("//", "/*", "* ", "*/", "<!--"))


def even(line: str) -> str:
    return " ".join(unicodedata.normalize("NFC", line).split())


class Source:
    """The files under `root` as they are now. The research itself, in `documents`, is no source."""

    def __init__(self, root: Path, documents: Path) -> None:
        self.root = root.resolve()
        self._documents = Path(os.path.relpath(documents.resolve(), self.root)).as_posix()
        self._read: dict[str, File | str] = {}

    @cached_property
    def paths(self) -> list[str]:
        return [path for path in self._listing() if not self.is_research(path)]

    def is_research(self, path: str) -> bool:
        folder, name = posixpath.split(path)
        beside = (folder or ".") == self._documents and name.startswith("research")
        return path.startswith((".research/", ".deep-work/", "deep-work/", ".git/")) or (
            beside and name.endswith((".md", ".json"))
        )

    def resolve(self, written: str) -> list[str]:
        """The files that a path may mean: itself if it exists, else each file whose path ends with it."""
        path = unicodedata.normalize("NFC", written).replace("\\", "/")
        if path.startswith("/") and os.path.realpath(path).startswith(f"{self.root}/"):
            path = os.path.relpath(os.path.realpath(path), self.root)
        elif path.startswith("../"):
            path = posixpath.join(self._documents, path)
        path = posixpath.normpath(path)
        if path.startswith(("/", "../")) or self.is_research(path):
            return []
        if self._exists(path):
            return [path]
        endings = [(actual, composed) for actual, composed in self._by_name.get(posixpath.basename(path), [])]
        exact = [actual for actual, composed in endings if composed == path]
        return exact or [actual for actual, composed in endings if composed.endswith(f"/{path}")]

    def has_folder(self, name: str) -> bool:
        return name in self._top_folders

    def file(self, path: str) -> File | str:
        """A file's text, or the reason why it has none."""
        if path not in self._read:
            try:
                self._read[path] = File(path, self._text(path)) if self._exists(path) else "no such file"
            except tree.Unreadable as reason:
                self._read[path] = str(reason)
        return self._read[path]

    def holding(self, text: str, paths: Iterable[str]) -> Iterator[File]:
        """Those of the files that contain a text. The others are not kept in memory."""
        for path in paths:
            try:
                found = self._read.get(path) or File(path, self._text(path, tree.MAX_BYTES))
            except tree.Unreadable:
                continue
            if isinstance(found, File) and text in found.text:
                yield self._keep(found)

    def _keep(self, file: File) -> File:
        self._read[file.path] = file
        return file

    @cached_property
    def _by_name(self) -> dict[str, list[tuple[str, str]]]:
        names: dict[str, list[tuple[str, str]]] = {}
        for path in self.paths:
            composed = unicodedata.normalize("NFC", path)
            names.setdefault(posixpath.basename(composed), []).append((path, composed))
        return names

    @cached_property
    def _top_folders(self) -> set[str]:
        return {path.partition("/")[0] for path in self.paths if "/" in path}

    def _listing(self) -> list[str]:
        return tree.source_files(self.root)

    def _exists(self, path: str) -> bool:
        if "\0" in path:
            return False
        real = os.path.realpath(self.root / path)
        return real.startswith(f"{self.root}/") and os.path.isfile(real)

    def _text(self, path: str, limit: int = LARGEST_CITED) -> str:
        return tree.read(self.root, path, limit)


class Committed(Source):
    """The same tree at a commit: the only record of what a document that we never checked was looking at."""

    def __init__(self, root: Path, documents: Path, commit: str | None) -> None:
        super().__init__(root, documents)
        self._commit = commit

    @cached_property
    def _tracked(self) -> set[str]:
        listed = self._commit and git.attempt(self.root, "ls-tree", "-r", "-z", "--name-only", self._commit)
        return set(filter(None, (listed or "").split("\0")))

    def _listing(self) -> list[str]:
        return sorted(self._tracked)

    def _exists(self, path: str) -> bool:
        return path in self._tracked

    def _text(self, path: str, limit: int = LARGEST_CITED) -> str:
        text = git.attempt(self.root, "cat-file", "blob", f"{self._commit}:./{path}")
        if text is None or len(text) > limit or "\0" in text:
            raise tree.Unreadable("not text")
        return text.removeprefix("\ufeff").replace("\r\n", "\n")
