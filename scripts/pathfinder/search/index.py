"""A full-text index on disk, brought up to date part by part. It is a cache: any fault rebuilds it."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pathfinder.core.sqlite_cache import with_database
from pathfinder.search.ranking import TOKENIZER, ScoredHit, match_expression
from pathfinder.text.terms import terms

# Called with the number of parts indexed so far and the number in all.
Progress = Callable[[int, int], object]

# Raise the number when the tables or the making of terms change.
_FILE_NAME = "index-4.sqlite"
_MIN_PARTS_FOR_PROGRESS = 50
_TABLES = (
    "CREATE TABLE IF NOT EXISTS parts(name TEXT PRIMARY KEY, version TEXT, first INTEGER, last INTEGER)",
    f"CREATE VIRTUAL TABLE IF NOT EXISTS entries USING fts5(heading, body, data UNINDEXED, {TOKENIZER})",
)
_QUERY = """
SELECT data, -bm25(entries, 1.5, 1) AS score FROM entries WHERE entries MATCH ?
ORDER BY score DESC, rowid LIMIT ?
"""


@dataclass(frozen=True)
class Entry:
    """One thing that can be found. A match in `heading` counts for more, and a hit gives `data` back."""

    heading: str
    body: str
    data: dict[str, Any]


@dataclass(frozen=True)
class Part:
    """A group of entries that is indexed whole. `entries` is called only when `version` has changed."""

    version: str
    entries: Callable[[], Iterable[Entry]]


def search(
    folder: Path, parts: Mapping[str, Part], query: str, limit: int, on_progress: Progress | None = None
) -> list[dict[str, Any]]:
    """Return what `score_entries` finds, best first, without the scores."""
    return [hit.item for hit in score_entries(folder, parts, query, limit, on_progress)]


def score_entries(
    folder: Path, parts: Mapping[str, Part], query: str, limit: int, on_progress: Progress | None = None
) -> list[ScoredHit[dict[str, Any]]]:
    """Bring the index in `folder` up to date with `parts`, and return the best entries' `data`, scored."""
    expression = match_expression(query)
    # A name may be a path that isn't valid Unicode, which SQLite would refuse.
    named_parts = {ascii(name): part for name, part in parts.items()}

    def update_and_query(database: sqlite3.Connection) -> list[ScoredHit[dict[str, Any]]]:
        for statement in _TABLES:
            database.execute(statement)
        _update(database, named_parts, on_progress)
        if not expression:
            return []
        rows = database.execute(_QUERY, (expression, limit))
        return [ScoredHit(json.loads(data), score) for data, score in rows]

    return with_database(folder / _FILE_NAME, update_and_query)


def _update(database: sqlite3.Connection, parts: Mapping[str, Part], on_progress: Progress | None) -> None:
    """Drop the parts that have changed or gone, and index those that are missing."""
    unchanged = set()
    last_row = 0
    for name, version, first, last in database.execute("SELECT * FROM parts").fetchall():
        last_row = max(last_row, last)
        if name in parts and parts[name].version == version:
            unchanged.add(name)
        else:
            database.execute("DELETE FROM entries WHERE rowid BETWEEN ? AND ?", (first, last))
            database.execute("DELETE FROM parts WHERE name = ?", (name,))
    missing = sorted(parts.keys() - unchanged)
    for done, name in enumerate(missing, 1):
        if on_progress and len(missing) >= _MIN_PARTS_FOR_PROGRESS:
            on_progress(done, len(missing))
        last_row += _insert(database, name, parts[name], first_row=last_row + 1)


def _insert(database: sqlite3.Connection, name: str, part: Part, first_row: int) -> int:
    """Index a part's entries in consecutive rows, and return how many there were."""
    rows = [
        (row, " ".join(terms(entry.heading)), " ".join(terms(entry.body)), json.dumps(entry.data))
        for row, entry in enumerate(part.entries(), first_row)
    ]
    database.executemany("INSERT INTO entries(rowid, heading, body, data) VALUES (?, ?, ?, ?)", rows)
    last_row = first_row + len(rows) - 1
    database.execute("INSERT INTO parts VALUES (?, ?, ?, ?)", (name, part.version, first_row, last_row))
    return len(rows)
