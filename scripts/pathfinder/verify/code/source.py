"""The source tree as a document cites it: paths resolved, lines and definitions read once."""

from __future__ import annotations

import os
import posixpath
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pathfinder import git
from pathfinder.filetree import project_files
from pathfinder.filetree.source_text import MAX_SOURCE_BYTES, UnreadableFile, decode_source, read_source
from pathfinder.languages.api import Symbol, SyntaxSpan, find_symbols
from pathfinder.verify.code import comments, nesting

LARGEST_CITED = 20_000_000


@dataclass
class SourceFile:
    """The text of one source file. Its lines are numbered from 1."""

    path: str
    text: str

    @cached_property
    def lines(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n") if self.text else []

    @cached_property
    def nonblank_lines(self) -> list[tuple[int, str]]:
        """Return the number and the whitespace-normalised text of each line that isn't blank."""
        return [
            (number, normalize_whitespace(line)) for number, line in enumerate(self.lines, 1) if line.strip()
        ]

    @cached_property
    def symbols(self) -> list[Symbol]:
        return find_symbols(self.path, self.text) if len(self.text) <= MAX_SOURCE_BYTES else []

    def symbols_at(self, line: int) -> list[Symbol]:
        """Return the definitions that contain a line, the outermost first."""
        return [symbol for symbol in self.symbols if symbol.start <= line <= symbol.end]

    def function_at(self, line: int) -> Symbol | None:
        """Return the innermost function or method that contains a line."""
        functions = [symbol for symbol in self.symbols_at(line) if symbol.kind in ("function", "method")]
        return functions[-1] if functions else None

    def head_of(self, symbol: Symbol) -> int:
        """Return the line that names a definition, below its decorators."""
        name = symbol.name.rpartition(".")[2]
        for number in range(symbol.start, min(symbol.end, len(self.lines)) + 1):
            line = self.lines[number - 1].lstrip()
            if name in line and not line.startswith(("@", "[", "#[")):
                return number
        return symbol.start

    @cached_property
    def blocks(self) -> list[nesting.Block]:
        return nesting.find_blocks(self.path, self.text)

    @cached_property
    def comment_lines(self) -> set[int]:
        """Return the numbers of the lines that hold only a comment."""
        marks = comments.comment_marks(self.path)
        code = self._lines_without_comments
        if code is None:
            return comments.marked_lines(self.lines, marks)
        numbers = {number for number, _ in self.nonblank_lines if not code[number - 1].strip()}
        if "<!--" in marks:  # The markup of a Vue or Svelte component is not in its syntax tree.
            numbers |= comments.marked_lines(self.lines, ("<!--",))
        return numbers

    @cached_property
    def skippable_lines(self) -> set[int]:
        """Return the numbers of the lines that a snippet may leave out unmarked: comments and docstrings."""
        numbers = set(self.comment_lines)
        for passage in self._text_passages:
            if passage.is_documentation and self.path.endswith((".py", ".pyi")):
                numbers.update(range(passage.start, passage.end + 1))
        return numbers

    def enclosing_text(self, line: int) -> comments.TextPassage | None:
        """Return the comment or string in the middle of which a line begins, if there is one."""
        return next((each for each in self._text_passages if each.start < line <= each.end), None)

    def code_of(self, line: int) -> str:
        """Return a line without its comment. A docstring's line holds no code."""
        if line in self.skippable_lines:
            return ""
        return (self._lines_without_comments or self.lines)[line - 1]

    def is_trailing_comment(self, number: int, ending: str) -> bool:
        """Tell whether `ending`, the end of this line with its whitespace normalised, is a comment."""
        if not ending.lstrip().startswith(comments.comment_marks(self.path)):
            return False
        code = self._lines_without_comments
        if code is None or ending.lstrip().startswith("<!--"):
            return True
        rest = normalize_whitespace(self.lines[number - 1]).removesuffix(ending)
        return rest.startswith(normalize_whitespace(code[number - 1]))

    @cached_property
    def _lines_without_comments(self) -> list[str] | None:
        return None if self._spans is None else comments.strip_by_syntax(self.text, self._spans)

    @cached_property
    def _text_passages(self) -> list[comments.TextPassage]:
        return list(comments.text_passages(self.path, self.text, self._spans or ()))

    @cached_property
    def _spans(self) -> list[SyntaxSpan] | None:
        return comments.find_spans(self.path, self.text)


def normalize_whitespace(line: str) -> str:
    """Compose a line's Unicode, strip it, and reduce each run of whitespace to one space."""
    return " ".join(unicodedata.normalize("NFC", line).split())


class SourceTree:
    """The files under `root` as they are now.

    A cited path that starts with `../` is relative to `document_folder`. Paths for which `is_excluded` is
    true are treated as absent, so that a document can't serve as its own evidence.
    """

    def __init__(
        self, root: Path, document_folder: Path, is_excluded: Callable[[str], bool] = lambda path: False
    ) -> None:
        self.root = root.resolve()
        self._document_folder = Path(os.path.relpath(document_folder.resolve(), self.root)).as_posix()
        self._is_excluded = is_excluded
        self._files: dict[str, SourceFile] = {}
        self._unreadable: dict[str, str] = {}

    @cached_property
    def paths(self) -> list[str]:
        """List every source file, relative to the root."""
        return [path for path in self._listing() if not self.is_excluded(path)]

    def is_excluded(self, path: str) -> bool:
        """Tell whether a path is one that no document may cite."""
        return path.startswith(".git/") or self._is_excluded(path)

    def resolve(self, written: str) -> list[str]:
        """Return the files that a cited path may mean: itself, or else each file whose path ends with it."""
        path = unicodedata.normalize("NFC", written).replace("\\", "/")
        if path.startswith("/") and os.path.realpath(path).startswith(f"{self.root}/"):
            path = os.path.relpath(os.path.realpath(path), self.root)
        elif path.startswith("../"):
            path = posixpath.join(self._document_folder, path)
        path = posixpath.normpath(path)
        if path.startswith(("/", "../")) or self.is_excluded(path):
            return []
        if self._exists(path):
            return [path]
        endings = self._by_name.get(posixpath.basename(path), [])
        exact = [actual for actual, composed in endings if composed == path]
        return exact or [actual for actual, composed in endings if composed.endswith(f"/{path}")]

    def has_folder(self, name: str) -> bool:
        """Tell whether the root has a folder of this name with source files in it."""
        return name in self._top_folders

    def file(self, path: str) -> SourceFile | None:
        """Read a file, once. If it is missing or is not text, return None; `why_unreadable` says which."""
        if path not in self._files and path not in self._unreadable and self._exists(path):
            try:
                self._files[path] = SourceFile(path, self._text(path))
            except UnreadableFile as reason:
                self._unreadable[path] = str(reason)
        return self._files.get(path)

    def why_unreadable(self, path: str) -> str:
        """Return the reason why `file` gave None for this path."""
        return self._unreadable.get(path, "no such file")

    def files_containing(self, text: str, paths: Iterable[str]) -> Iterator[SourceFile]:
        """Yield those of the files that contain a text. The others are not kept in memory."""
        for path in paths:
            try:
                file = self._files.get(path) or SourceFile(path, self._text(path, MAX_SOURCE_BYTES))
            except UnreadableFile:
                continue
            if text in file.text:
                self._files[path] = file
                yield file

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
        return project_files.list_files(self.root)

    def _exists(self, path: str) -> bool:
        if "\0" in path:
            return False
        real = os.path.realpath(self.root / path)
        return real.startswith(f"{self.root}/") and os.path.isfile(real)

    def _text(self, path: str, limit: int = LARGEST_CITED) -> str:
        return read_source(self.root, path, limit)


class CommittedTree(SourceTree):
    """The files under `root` as they were at a commit. With no commit, it is empty."""

    def __init__(
        self, root: Path, document_folder: Path, is_excluded: Callable[[str], bool], commit: str | None
    ) -> None:
        super().__init__(root, document_folder, is_excluded)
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
        blob = git.attempt(self.root, "cat-file", "blob", f"{self._commit}:./{path}")
        if blob is None or len(blob) > limit:
            raise UnreadableFile("not text")
        return decode_source(os.fsencode(blob))
