"""A full-text index on disk that follows its sources part by part. It is a cache: any fault rebuilds it."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pathfinder.core.lock import locked
from pathfinder.search.ranking import TOKENIZER, expression
from pathfinder.text.terms import terms

Progress = Callable[[int, int], object]

_WORTH_TELLING = 50
_TABLES = f"""
CREATE TABLE IF NOT EXISTS parts(name TEXT PRIMARY KEY, version TEXT, first INTEGER, last INTEGER);
CREATE VIRTUAL TABLE IF NOT EXISTS entries USING fts5(heading, body, data UNINDEXED, {TOKENIZER});
"""


@dataclass(frozen=True)
class Entry:
    heading: str
    body: str
    data: dict[str, Any]


@dataclass(frozen=True)
class Part:
    """Something that is indexed whole. `entries` is called only when `version` has changed."""

    version: str
    entries: Callable[[], Iterable[Entry]]


def search(
    folder: Path, parts: Mapping[str, Part], query: str, limit: int, tell: Progress | None = None
) -> list[dict[str, Any]]:
    """The `data` of the best entries, after bringing the index in `folder` up to date with `parts`."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "index-1.sqlite"
    with locked(folder, timeout=600):
        try:
            return _search(path, parts, query, limit, tell)
        except sqlite3.DatabaseError:
            path.unlink(missing_ok=True)
            return _search(":memory:", parts, query, limit, tell)


def _search(
    path: Path | str, parts: Mapping[str, Part], query: str, limit: int, tell: Progress | None
) -> list[dict[str, Any]]:
    with closing(sqlite3.connect(path)) as database:
        database.executescript(_TABLES)
        with database:
            _update(database, {ascii(name): part for name, part in parts.items()}, tell)
        if not (wanted := expression(query)):
            return []
        rows = database.execute(
            "SELECT data FROM entries WHERE entries MATCH ? ORDER BY bm25(entries, 1.5, 1), rowid LIMIT ?",
            (wanted, limit),
        )
        return [json.loads(data) for (data,) in rows]


def _update(database: sqlite3.Connection, parts: Mapping[str, Part], tell: Progress | None) -> None:
    current = set()
    top = 0
    for name, version, first, last in database.execute("SELECT * FROM parts").fetchall():
        top = max(top, last)
        if name in parts and parts[name].version == version:
            current.add(name)
        else:
            database.execute("DELETE FROM entries WHERE rowid BETWEEN ? AND ?", (first, last))
            database.execute("DELETE FROM parts WHERE name = ?", (name,))
    stale = sorted(parts.keys() - current)
    for done, name in enumerate(stale, 1):
        if tell and len(stale) >= _WORTH_TELLING:
            tell(done, len(stale))
        rows = [
            (row, " ".join(terms(entry.heading)), " ".join(terms(entry.body)), json.dumps(entry.data))
            for row, entry in enumerate(parts[name].entries(), top + 1)
        ]
        database.executemany("INSERT INTO entries(rowid, heading, body, data) VALUES (?, ?, ?, ?)", rows)
        database.execute(
            "INSERT INTO parts VALUES (?, ?, ?, ?)", (name, parts[name].version, top + 1, top + len(rows))
        )
        top += len(rows)
