"""What has been read from each file, kept in the user's cache so that only changed files are read again."""

import json
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from pathfinder.core.project import project_cache
from pathfinder.filetree import walk
from pathfinder.filetree.source_text import UnreadableFile, read_source
from pathfinder.languages.api import parse_file
from pathfinder.languages.file_types import is_parsed
from pathfinder.languages.parsed_file import Import, ImportKind, ParsedFile, Symbol

# Called with the number of steps done and the number in all.
Progress = Callable[[int, int], object]
Result = TypeVar("Result")

# Raise the number when a parser learns something new, so that old results are not used.
_DATABASE = "outlines-2"
_SCHEMA = "CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, size, changed, outline)"
_FILES_PER_COMMIT = 1000
_WORTH_REPORTING = 100
_WAIT_SECONDS = 600


def with_database(root: Path, name: str, work: Callable[[sqlite3.Connection], Result]) -> Result:
    """Runs `work` alone on a cache. A damaged one is made again; an unwritable one is done without."""
    for _ in range(2):
        try:
            path = Path(project_cache(root), f"{name}.sqlite")
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError:
            break
        try:
            return _run(str(path), work)
        except sqlite3.DatabaseError:
            with suppress(OSError):
                path.unlink()
    return _run(":memory:", work)


def _run(path: str, work: Callable[[sqlite3.Connection], Result]) -> Result:
    with closing(sqlite3.connect(path, timeout=_WAIT_SECONDS)) as database:
        database.execute("BEGIN EXCLUSIVE")
        # Keeps the lock across commits: a second caller waits for this work and does not repeat it.
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        result = work(database)
        database.commit()
        return result


def compare(database: sqlite3.Connection, stamps: Mapping[str, walk.Stamp]) -> tuple[list[str], list[str]]:
    """The files to read, and the rows of the `files` table to drop. A changed file is in both."""
    known = {row[0]: row[1:] for row in database.execute("SELECT path, size, changed FROM files")}
    unread = [path for path, stamp in stamps.items() if known.get(path) != stamp]
    return unread, [path for path, stamp in known.items() if stamps.get(path) != stamp]


def stepping(database: sqlite3.Connection, paths: list[str], progress: Progress | None) -> Iterator[str]:
    """Reports each step, and commits now and then so that an interrupted run keeps most of its work."""
    for done, path in enumerate(paths, 1):
        yield path
        if done % _FILES_PER_COMMIT == 0:
            database.commit()
        if progress and len(paths) >= _WORTH_REPORTING:
            progress(done, len(paths))


def outlines(
    root: Path, stamps: Mapping[str, walk.Stamp], progress: Progress | None = None
) -> dict[str, ParsedFile]:
    """The outline of each file in a known language. `stamps` must cover all of the project's code."""
    code = {path: stamp for path, stamp in stamps.items() if is_parsed(path)}

    def refresh(database: sqlite3.Connection) -> dict[str, ParsedFile]:
        database.execute(_SCHEMA)
        unread, outdated = compare(database, code)
        database.executemany("DELETE FROM files WHERE path = ?", [(path,) for path in outdated])
        found = {path: _decoded(data) for path, data in database.execute("SELECT path, outline FROM files")}
        for path in stepping(database, unread, progress):
            found[path] = _read(root, path)
            row = (path, *code[path], json.dumps(vars(found[path]), separators=(",", ":")))
            database.execute("INSERT INTO files VALUES (?, ?, ?, ?)", row)
        return {path: found[path] for path in code}

    return with_database(root, _DATABASE, refresh)


def _read(root: Path, path: str) -> ParsedFile:
    try:
        return parse_file(path, read_source(root, path))
    except UnreadableFile as error:
        return ParsedFile(problem=str(error))


def _decoded(data: str) -> ParsedFile:
    found = ParsedFile(**json.loads(data))
    found.symbols = list(map(Symbol._make, found.symbols))
    found.imports = [
        Import(module, tuple(names), ImportKind(kind), line) for module, names, kind, line in found.imports
    ]
    return found
