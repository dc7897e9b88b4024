"""The passages of a session's sources in SQLite, for searching them. It is a cache."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from pathfinder.core.errors import explain
from pathfinder.documents.passages import Passage, passages
from pathfinder.documents.snapshot import Snapshot
from pathfinder.research.reading.unread import parts_of
from pathfinder.search.index import Progress
from pathfinder.search.ranking import TOKENIZER, match_expression
from pathfinder.text import written_language
from pathfinder.text.stemming import ENGLISH
from pathfinder.text.terms import joined_terms

# Raise the number when the tables, the cutting of passages or the making of terms change.
FILE_NAME = "passages-2.sqlite"

_MIN_SOURCES_FOR_PROGRESS = 50
_MAX_MATCHES = 3000
# A passage's row is its source's id times this, plus its number.
_ROWS_PER_SOURCE = 1 << 24
_COLUMNS = ("n", "text", "page", "line", "heading", "start", "end", "section", "place")
_column_values = attrgetter(*_COLUMNS)
_TABLES = (
    "CREATE TABLE IF NOT EXISTS sources(id INTEGER PRIMARY KEY, address UNIQUE, version, about)",
    "CREATE TABLE IF NOT EXISTS texts(id INTEGER PRIMARY KEY, text)",
    f"CREATE TABLE IF NOT EXISTS passages(id INTEGER PRIMARY KEY, {', '.join(_COLUMNS)})",
    f"CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(title, heading, body, content='', {TOKENIZER})",
)
_MATCHES = f"""
SELECT rowid, -bm25(terms, 1, 1.5, 1) AS score FROM terms
WHERE terms MATCH ? AND rowid / {_ROWS_PER_SOURCE} IN (SELECT value FROM json_each(?))
ORDER BY score DESC, rowid LIMIT {_MAX_MATCHES}
"""


@dataclass(frozen=True)
class SourceVersion:
    """A source as it is now. `read` is called only if the index holds another `version`, or none."""

    version: str
    read: Callable[[], Snapshot]


@dataclass(frozen=True)
class IndexedSource:
    """What the index knows of a source. `problem` says why it could not be read, if so."""

    id: int
    address: str
    title: str = ""
    published: str = ""
    status: str = ""
    language: str = ENGLISH
    passage_count: int = 0
    problem: str = ""
    unread: str = ""  # the parts that were not read


@dataclass(frozen=True)
class Match:
    """A passage that shares words with a query. Scores compare only within one search."""

    source: IndexedSource
    n: int
    score: float


class PassageIndex:
    """Searches the sources that it was last given by `update`."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.sources: list[IndexedSource] = []
        for statement in _TABLES:
            database.execute(statement)

    def update(
        self, current: Mapping[str, SourceVersion], *, drop_others: bool, on_progress: Progress | None
    ) -> None:
        """Index those of the `current` sources that are new or have changed."""
        kept = {}
        for id, name, version, about in self._database.execute("SELECT * FROM sources").fetchall():
            source = IndexedSource(id, os.fsdecode(name), **json.loads(about))
            if source.address not in current:
                if drop_others:
                    self._remove(source)
            elif current[source.address].version == version:
                kept[source.address] = source
            else:
                self._remove(source)
        missing = sorted(current.keys() - kept.keys())
        for done, address in enumerate(missing, 1):
            if on_progress and len(missing) >= _MIN_SOURCES_FOR_PROGRESS:
                on_progress(done, len(missing))
            kept[address] = self._add(address, current[address])
        self.sources = [kept[address] for address in sorted(kept)]

    def _add(self, address: str, current: SourceVersion) -> IndexedSource:
        try:
            snapshot = current.read()
        except Exception as error:  # even a reader's bug with one file must leave the others searchable
            return self._add_source(address, current.version, {"problem": " ".join(explain(error))})
        found = passages(snapshot)
        about = {
            "title": snapshot.title,
            "published": snapshot.published,
            "status": snapshot.status,
            "language": written_language.detect(snapshot.text),
            "passage_count": len(found),
            "unread": parts_of(snapshot),
        }
        source = self._add_source(address, current.version, about)
        self._database.execute("INSERT INTO texts VALUES (?, ?)", (source.id, snapshot.text))
        self._database.executemany(
            f"INSERT INTO passages VALUES (?{', ?' * len(_COLUMNS)})",
            [(_row(source, passage.n), *_column_values(passage)) for passage in found],
        )
        self._database.executemany(
            "INSERT INTO terms(rowid, title, heading, body) VALUES (?, ?, ?, ?)", _term_rows(source, found)
        )
        return source

    def _add_source(self, address: str, version: str, about: dict[str, Any]) -> IndexedSource:
        # As bytes, because a file's name may not be valid Unicode.
        cursor = self._database.execute(
            "INSERT INTO sources VALUES (NULL, ?, ?, ?)", (os.fsencode(address), version, json.dumps(about))
        )
        return IndexedSource(cursor.lastrowid or 0, address, **about)

    def _remove(self, source: IndexedSource) -> None:
        # A full-text table that keeps no text must be told the terms that it is to forget.
        self._database.executemany(
            "INSERT INTO terms(terms, rowid, title, heading, body) VALUES ('delete', ?, ?, ?, ?)",
            _term_rows(source, self.passages(source)),
        )
        rows = _row(source, 1), _row(source, source.passage_count)
        self._database.execute("DELETE FROM passages WHERE id BETWEEN ? AND ?", rows)
        self._database.execute("DELETE FROM texts WHERE id = ?", (source.id,))
        self._database.execute("DELETE FROM sources WHERE id = ?", (source.id,))

    def passages(self, source: IndexedSource, first: int = 1, last: int | None = None) -> list[Passage]:
        """Return a source's passages from number `first` to number `last`, or to its end."""
        rows = self._database.execute(
            f"SELECT {', '.join(_COLUMNS)} FROM passages WHERE id BETWEEN ? AND ?",
            (_row(source, max(first, 1)), _row(source, source.passage_count if last is None else last)),
        )
        return [Passage(**dict(zip(_COLUMNS, row, strict=True))) for row in rows]

    def matches(self, query: str) -> list[Match]:
        """Return the passages that share words with a query, best first.

        The query is stemmed once for each language that the sources are written in.
        """
        by_id = {source.id: source for source in self.sources}
        found = []
        for language in sorted({source.language for source in self.sources}):
            if expression := match_expression(query, language):
                ids = [source.id for source in self.sources if source.language == language]
                for row, score in self._database.execute(_MATCHES, (expression, json.dumps(ids))):
                    id, n = divmod(row, _ROWS_PER_SOURCE)
                    found.append(Match(by_id[id], n, score))
        return sorted(found, key=lambda match: -match.score)

    def texts_holding(self, ascii_word: str) -> Iterator[tuple[IndexedSource, str]]:
        """Yield each source whose text holds these letters or digits in any case, with that text."""
        for source in self.sources:
            query = "SELECT text FROM texts WHERE id = ? AND text LIKE ?"
            for (text,) in self._database.execute(query, (source.id, f"%{ascii_word}%")):
                yield source, text


def _row(source: IndexedSource, n: int) -> int:
    return source.id * _ROWS_PER_SOURCE + n


def _term_rows(source: IndexedSource, found: Sequence[Passage]) -> Iterable[tuple[int, str, str, str]]:
    language = source.language
    title = joined_terms(source.title, language)
    headings = {heading: joined_terms(heading, language) for heading in {each.heading for each in found}}
    return [
        (_row(source, passage.n), title, headings[passage.heading], joined_terms(passage.text, language))
        for passage in found
    ]
