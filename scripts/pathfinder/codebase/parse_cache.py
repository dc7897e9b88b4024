"""What has been read from each file, kept in the user's cache so that only changed files are read again."""

import json
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from pathfinder.core.project import project_cache
from pathfinder.core.sqlite_cache import with_database
from pathfinder.filetree.source_text import UnreadableFile, read_source
from pathfinder.languages.api import parse_file
from pathfinder.languages.file_types import is_parsed
from pathfinder.languages.parsed_file import Import, ImportKind, ParsedFile, Symbol

# Called with the number of files done and the number in all.
Progress = Callable[[int, int], object]

# Raise the number when a parser learns something new, so that old results are not used.
_DATABASE = "parsed-files-5.sqlite"
_SCHEMA = "CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, stamp, parsed)"
_FILES_PER_COMMIT = 1000
_MIN_FILES_FOR_PROGRESS = 100


class CacheChanges(NamedTuple):
    """The paths to read, and those whose rows must be dropped. A changed file is in both lists."""

    to_read: list[str]
    to_drop: list[str]


def find_changes(database: sqlite3.Connection, stamps: Mapping[str, str]) -> CacheChanges:
    """Compare the `path` and `stamp` columns of a cache's `files` table with the files' present stamps."""
    cached = dict(database.execute("SELECT path, stamp FROM files"))
    return CacheChanges(
        to_read=[path for path, stamp in stamps.items() if cached.get(path) != stamp],
        to_drop=[path for path, stamp in cached.items() if stamps.get(path) != stamp],
    )


def with_checkpoints(
    database: sqlite3.Connection, paths: list[str], progress: Progress | None
) -> Iterator[str]:
    """Yield each path, report progress, and commit now and then so that an interrupted run keeps its work."""
    for done, path in enumerate(paths, 1):
        yield path
        if done % _FILES_PER_COMMIT == 0:
            database.commit()
        if progress and len(paths) >= _MIN_FILES_FOR_PROGRESS:
            progress(done, len(paths))


def parse_project(
    root: Path, stamps: Mapping[str, str], progress: Progress | None = None
) -> dict[str, ParsedFile]:
    """Parse each file whose language has a module, reusing cached results for those that are unchanged.

    `stamps` must cover all of the project's code, because any other file is dropped from the cache.
    """
    code_stamps = {path: stamp for path, stamp in stamps.items() if is_parsed(path)}

    def refresh(database: sqlite3.Connection) -> dict[str, ParsedFile]:
        database.execute(_SCHEMA)
        changes = find_changes(database, code_stamps)
        database.executemany("DELETE FROM files WHERE path = ?", [(path,) for path in changes.to_drop])
        parsed = {path: _from_json(data) for path, data in database.execute("SELECT path, parsed FROM files")}
        for path in with_checkpoints(database, changes.to_read, progress):
            parsed[path] = _read_and_parse(root, path)
            data = json.dumps(vars(parsed[path]), separators=(",", ":"))
            database.execute("INSERT INTO files VALUES (?, ?, ?)", (path, code_stamps[path], data))
        return {path: parsed[path] for path in code_stamps}

    return with_database(Path(project_cache(root), _DATABASE), refresh)


def _read_and_parse(root: Path, path: str) -> ParsedFile:
    from pathfinder.codebase.generated_code import is_generated_or_minified  # only a changed file needs it

    try:
        text = read_source(root, path)
    except UnreadableFile as error:
        return ParsedFile(problem=str(error))
    parsed = parse_file(path, text)
    parsed.generated = is_generated_or_minified(text)
    return parsed


def _from_json(data: str) -> ParsedFile:
    parsed = ParsedFile(**json.loads(data))
    parsed.symbols = [Symbol(*fields) for fields in parsed.symbols]
    parsed.imports = [
        Import(module, tuple(names), ImportKind(kind), line) for module, names, kind, line in parsed.imports
    ]
    return parsed
