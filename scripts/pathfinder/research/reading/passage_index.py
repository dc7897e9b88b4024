"""The passages of a session's sources in SQLite, for searching them. It is a cache.

The text files of a large folder are only skimmed at first. Each is read in full when a search needs it.
"""

import json
import os
import sqlite3
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from operator import attrgetter
from typing import Any

from pathfinder.core.errors import Refusal, explain
from pathfinder.documents.passages import Passage, passages
from pathfinder.documents.snapshot import Snapshot
from pathfinder.research.reading.skimming import TextFile, rough_passages, rough_title
from pathfinder.research.reading.unread import parts_of
from pathfinder.search.index import Progress
from pathfinder.search.ranking import TOKENIZER, match_expression
from pathfinder.text import written_language
from pathfinder.text.stemming import ENGLISH
from pathfinder.text.terms import joined_terms

# Raise the number when the tables, the cutting of passages or the making of terms change.
FILE_NAME = "passages-6.sqlite"

_MIN_SOURCES_FOR_PROGRESS = 50
_MIN_SOURCES_FOR_SKIMMING = 300
# A search reads in full at least this many of the sources that match it best.
_BEST_SOURCES = 25
_MAX_MATCHES = 3000
_INSERT_TERMS = "INSERT INTO terms(rowid, title, heading, body) VALUES (?, ?, ?, ?)"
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
    file: TextFile | None = None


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
    skimmed: bool = False  # if so, only its address and its language are sure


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
        self._current: Mapping[str, SourceVersion] = {}
        self._sources: dict[str, IndexedSource] = {}
        for statement in _TABLES:
            database.execute(statement)

    @property
    def sources(self) -> list[IndexedSource]:
        """The sources, in the order of their addresses."""
        return list(self._sources.values())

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
        is_large = len(missing) >= _MIN_SOURCES_FOR_SKIMMING
        for done, address in enumerate(missing, 1):
            if on_progress and len(missing) >= _MIN_SOURCES_FOR_PROGRESS:
                on_progress(done, len(missing))
            skimmed = self._skim(address, current[address]) if is_large else None
            kept[address] = skimmed or self._add(address, current[address])
        self._current = current
        self._sources = dict(sorted(kept.items()))

    def read_in_full(self, source: IndexedSource) -> IndexedSource:
        """Return a source with its passages and its head, reading it now if it was only skimmed."""
        source = self._sources[source.address]
        if source.skimmed:
            self._remove(source)
            source = self._sources[source.address] = self._add(source.address, self._current[source.address])
        return source

    def published(self, source: IndexedSource) -> str:
        """Return a source's date, without reading more of a skimmed one than its head."""
        file = self._current[source.address].file
        if source.skimmed and file:
            return file.published()
        return source.published

    def _skim(self, address: str, current: SourceVersion) -> IndexedSource | None:
        text = ""
        with suppress(Refusal, OSError):  # reading it in full will say what is wrong
            text = current.file.text() if current.file else ""
        if not text:
            return None
        about = {"title": rough_title(text), "language": written_language.detect(text), "skimmed": True}
        source = self._add_source(address, current.version, about)
        self._database.execute("INSERT INTO texts VALUES (?, ?)", (source.id, text))
        self._database.executemany(_INSERT_TERMS, _term_rows(source, rough_passages(text)))
        return source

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
        self._database.executemany(_INSERT_TERMS, _term_rows(source, _headed_texts(found)))
        return source

    def _add_source(self, address: str, version: str, about: dict[str, Any]) -> IndexedSource:
        # As bytes, because a file's name may not be valid Unicode.
        cursor = self._database.execute(
            "INSERT INTO sources VALUES (NULL, ?, ?, ?)", (os.fsencode(address), version, json.dumps(about))
        )
        return IndexedSource(cursor.lastrowid or 0, address, **about)

    def _remove(self, source: IndexedSource) -> None:
        if source.skimmed:
            (text,) = self._database.execute("SELECT text FROM texts WHERE id = ?", (source.id,)).fetchone()
            indexed = list(rough_passages(text))
        else:
            indexed = _headed_texts(self.passages(source))
        # A full-text table that keeps no text must be told the terms that it is to forget.
        self._database.executemany(
            "INSERT INTO terms(terms, rowid, title, heading, body) VALUES ('delete', ?, ?, ?, ?)",
            _term_rows(source, indexed),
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

    def matches(self, query: str, within: Container[str] | None = None) -> list[Match]:
        """Return the passages that share words with a query, best first, reading the best sources in full.

        `within` limits the search to the sources with these addresses.
        """
        while True:
            found = self.rough_matches(query, within)
            ranked = {match.source.address: match.source for match in found}
            skimmed = [source for source in list(ranked.values())[:_BEST_SOURCES] if source.skimmed]
            if not skimmed:
                return [match for match in found if not match.source.skimmed]
            for source in skimmed:
                self.read_in_full(source)

    def rough_matches(self, query: str, within: Container[str] | None = None) -> list[Match]:
        """Return the matches for a query, best first. Those of a skimmed source are not real passages.

        The query is stemmed once for each language that the sources are written in.
        """
        sources = [source for source in self.sources if within is None or source.address in within]
        by_id = {source.id: source for source in sources}
        found = []
        for language in sorted({source.language for source in sources}):
            if expression := match_expression(query, language):
                ids = [source.id for source in sources if source.language == language]
                for row, score in self._database.execute(_MATCHES, (expression, json.dumps(ids))):
                    id, n = divmod(row, _ROWS_PER_SOURCE)
                    found.append(Match(by_id[id], n, score))
        return sorted(found, key=lambda match: -match.score)

    def texts_holding(self, ascii_words: Sequence[str]) -> Iterator[tuple[IndexedSource, str]]:
        """Yield each source whose text holds all these runs of letters or digits, with that text."""
        query = "SELECT text FROM texts WHERE id = ?" + " AND text LIKE ?" * len(ascii_words)
        patterns = [f"%{word}%" for word in ascii_words]
        for source in self.sources:
            row = self._database.execute(query, (source.id, *patterns)).fetchone()
            if row and source.skimmed:
                source = self.read_in_full(source)
                row = self._database.execute(query, (source.id, *patterns)).fetchone()
            if row:
                yield source, row[0]


def _row(source: IndexedSource, n: int) -> int:
    return source.id * _ROWS_PER_SOURCE + n


def _term_rows(source: IndexedSource, texts: Iterable[tuple[str, str]]) -> list[tuple[int, str, str, str]]:
    """Make the full-text rows of a source's passages, each given as its heading and its text."""
    to_terms = partial(joined_terms, language=source.language)
    heading_terms = cache(to_terms)
    title = to_terms(source.title)
    return [
        (_row(source, n), title, heading_terms(heading), to_terms(text))
        for n, (heading, text) in enumerate(texts, 1)
    ]


def _headed_texts(found: Iterable[Passage]) -> list[tuple[str, str]]:
    return [(passage.heading, passage.text) for passage in found]
