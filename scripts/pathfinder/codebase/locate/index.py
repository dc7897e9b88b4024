"""The search index of one project: an SQLite file in the user's cache, brought up to date file by file.

FTS5 keeps the posting lists, but its BM25 cannot weigh the terms of a query. So a file is stored as one token
for each distinct term, with the counts spelled into it (`header:12:1:0`), and is scored outside.
"""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from pathfinder.codebase import roles, tree
from pathfinder.codebase.locate.documents import Document, Passage, document, guessed_symbols
from pathfinder.codebase.locate.terms import Vocabulary
from pathfinder.codebase.parsing import cache
from pathfinder.codebase.parsing.outline import Outline

# Raise the number when terms, passages or tables change, so that an older index is not used.
DATABASE = "locate-1"

_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS files (id INTEGER PRIMARY KEY, path UNIQUE, size, changed, role, length)",
    "CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY, passages)",
    "CREATE TABLE IF NOT EXISTS imports (source INTEGER PRIMARY KEY, targets)",
    "CREATE VIRTUAL TABLE IF NOT EXISTS tokens USING "
    """fts5(text, detail=none, columnsize=0, tokenize="ascii tokenchars ':=_.$'")""",
    "CREATE VIRTUAL TABLE IF NOT EXISTS postings USING fts5vocab(tokens, instance)",
)
_GENERATED_MARKS = ("DO NOT EDIT", "@generated")
_MINIFIED_LINE = 500


class File(NamedTuple):
    path: str
    role: roles.Role
    length: int


class Posting(NamedTuple):
    """The files in which a term has these counts."""

    in_body: int
    in_names: int
    in_path: int
    files: list[int]


class Index:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        rows = database.execute("SELECT id, path, role, length FROM files WHERE role != 'other'")
        self.files = {row[0]: File._make(row[1:]) for row in rows}

    def postings(self, term: str) -> Iterator[Posting]:
        query = "SELECT term, json_group_array(doc) FROM postings WHERE term > ? AND term < ? GROUP BY term"
        for token, files in self._database.execute(query, (f"{term}:", f"{term};")):
            _, in_body, in_names, in_path = token.split(":")
            yield Posting(int(in_body), int(in_names), int(in_path), json.loads(files))

    def defining(self, name: str) -> list[int]:
        """The files that define `name`, which may be qualified once (`Cart.total`)."""
        rows = self._database.execute("SELECT doc FROM postings WHERE term = ?", (_definition_token(name),))
        return [file for (file,) in rows]

    def passages(self, file: int) -> list[Passage]:
        (stored,) = self._database.execute("SELECT passages FROM passages WHERE id = ?", (file,)).fetchone()
        return list(map(Passage._make, json.loads(stored)))

    def imports(self) -> dict[int, list[int]]:
        return {
            source: json.loads(targets) for source, targets in self._database.execute("SELECT * FROM imports")
        }


def updated(
    database: sqlite3.Connection, root: Path, vocabulary: Vocabulary, progress: cache.Progress | None
) -> Index:
    for statement in _SCHEMA:
        database.execute(statement)
    stamps = tree.scan(root, roles.by_name)
    unread, outdated = cache.compare(database, stamps)
    for path in outdated:
        (file,) = database.execute("SELECT id FROM files WHERE path = ?", (path,)).fetchone()
        for table in ("files", "passages", "tokens"):
            database.execute(f"DELETE FROM {table} WHERE rowid = ?", (file,))
    # The graph is written last, so its absence also tells of a run that was interrupted.
    if unread or outdated or not database.execute("SELECT 1 FROM imports").fetchone():
        database.execute("DELETE FROM imports")
        parsed = cache.outlines(root, stamps, _half(progress, len(unread), 0))
        for path in cache.stepping(database, unread, _half(progress, len(unread), 1)):
            _add(database, root, path, stamps[path], parsed.get(path), vocabulary)
        _store_imports(database, root, stamps, parsed)
    return Index(database)


def _half(progress: cache.Progress | None, files: int, half: int) -> cache.Progress | None:
    """Parsing and indexing take about as long as each other, and are shown as one count of files."""
    if progress is None or not files:
        return None
    return lambda done, total: progress(files * (half * total + done) // (2 * total), files)


def _add(
    database: sqlite3.Connection,
    root: Path,
    path: str,
    stamp: tree.Stamp,
    outline: Outline | None,
    vocabulary: Vocabulary,
) -> None:
    role = roles.role(path)
    try:
        text = tree.read(root, path) if role != "other" else ""
    except tree.Unreadable:
        text = ""  # It can still be found by its name.
    if role == "source" and _is_machine_made(text):
        role = "vendored"
    symbols = outline.symbols if outline else guessed_symbols(text) if roles.is_code(path) else []
    found = document(path, text, symbols, vocabulary)
    row = (path, *stamp, role, found.body.total())
    file = database.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
    if role != "other":
        database.execute("INSERT INTO passages VALUES (?, ?)", (file, json.dumps(found.passages)))
        database.execute("INSERT INTO tokens (rowid, text) VALUES (?, ?)", (file, _tokens(found)))


def _is_machine_made(text: str) -> bool:
    return any(mark in text[:1000] for mark in _GENERATED_MARKS) or (
        len(text) > _MINIFIED_LINE * (text.count("\n") + 1)
    )


def _tokens(found: Document) -> str:
    body, names, path = found.body, found.in_names, found.in_path
    special = names.keys() | path.keys()
    tokens = [f"{term}:{count}:0:0" for term, count in body.items() if term not in special]
    tokens += [f"{term}:{body[term]}:{names[term]}:{path.get(term, 0)}" for term in special]
    return " ".join([*tokens, *map(_definition_token, found.defines)])


def _definition_token(name: str) -> str:
    """FTS5 folds case, but `Model` and `model` are different things, so a capital leaves a mark."""
    return ("==" if name[:1].isupper() else "=") + name.lower()


def _store_imports(
    database: sqlite3.Connection, root: Path, stamps: Mapping[str, tree.Stamp], parsed: Mapping[str, Outline]
) -> None:
    from pathfinder.codebase.imports.graph import connect
    from pathfinder.codebase.manifests import Manifests

    ids = dict(database.execute("SELECT path, id FROM files"))
    targets: dict[int, list[int]] = {0: []}
    for edge in connect(Manifests(root, stamps), parsed).edges:
        if edge.target in ids:
            targets.setdefault(ids[edge.source], []).append(ids[edge.target])
    rows = [(source, json.dumps(files)) for source, files in targets.items()]
    database.executemany("INSERT INTO imports VALUES (?, ?)", rows)
