"""The search index of one project: an SQLite file in the user's cache, brought up to date file by file.

FTS5 keeps the posting lists, but its BM25 cannot weigh the terms of a query. So a file is stored as one token
for each distinct term, with its count spelled into it (`header:12`), and is scored outside.
"""

import json
import sqlite3
from pathlib import Path
from typing import NamedTuple

from pathfinder.codebase import parse_cache, roles
from pathfinder.codebase.locate.indexed_file import Document, Passage, document, guessed_symbols
from pathfinder.codebase.locate.terms import Vocabulary
from pathfinder.filetree import walk
from pathfinder.filetree.source_text import UnreadableFile, read_source
from pathfinder.languages.api import find_symbols
from pathfinder.languages.file_types import is_code, is_parsed
from pathfinder.languages.parsed_file import Symbol

# Raise the number when terms, passages or tables change, so that an older index is not used.
DATABASE = "locate-1"

_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS files (id INTEGER PRIMARY KEY, path UNIQUE, size, changed, role, length)",
    "CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY, passages)",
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


class Index:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        rows = database.execute("SELECT id, path, role, length FROM files WHERE role != 'other'")
        self.files = {row[0]: File._make(row[1:]) for row in rows}

    def postings(self, term: str) -> dict[int, int]:
        """The term's count in each file that holds it. As two JSON arrays, because rows cost far more."""
        files, counts = self._database.execute(
            "SELECT json_group_array(doc), json_group_array(0 + substr(term, ?))"
            " FROM postings WHERE term > ? AND term < ?",
            (len(term) + 2, f"{term}:", f"{term};"),
        ).fetchone()
        return dict(zip(json.loads(files), json.loads(counts), strict=True))

    def defining(self, name: str) -> list[int]:
        """The files that define `name`, which may be qualified once (`Cart.total`)."""
        rows = self._database.execute("SELECT doc FROM postings WHERE term = ?", (_definition_token(name),))
        return [file for (file,) in rows]

    def passages(self, file: int) -> list[Passage]:
        (stored,) = self._database.execute("SELECT passages FROM passages WHERE id = ?", (file,)).fetchone()
        return list(map(Passage._make, json.loads(stored)))


def updated(
    database: sqlite3.Connection, root: Path, vocabulary: Vocabulary, progress: parse_cache.Progress | None
) -> Index:
    for statement in _SCHEMA:
        database.execute(statement)
    stamps = walk.scan(root, roles.by_name)
    unread, outdated = parse_cache.compare(database, stamps)
    for path in outdated:
        (file,) = database.execute("SELECT id FROM files WHERE path = ?", (path,)).fetchone()
        for table in ("files", "passages", "tokens"):
            database.execute(f"DELETE FROM {table} WHERE rowid = ?", (file,))
    for path in parse_cache.stepping(database, unread, progress):
        _add(database, root, path, stamps[path], vocabulary)
    return Index(database)


def _add(
    database: sqlite3.Connection, root: Path, path: str, stamp: walk.Stamp, vocabulary: Vocabulary
) -> None:
    role = roles.role(path)
    try:
        text = read_source(root, path) if role != "other" else ""
    except UnreadableFile:
        text = ""  # It can still be found by its name.
    if role == "source" and _is_machine_made(text):
        role = "vendored"
    found = document(path, text, _definitions(path, role, text), vocabulary)
    row = (path, *stamp, role, found.length)
    file = database.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
    if role != "other":
        database.execute("INSERT INTO passages VALUES (?, ?)", (file, json.dumps(found.passages)))
        database.execute("INSERT INTO tokens (rowid, text) VALUES (?, ?)", (file, _tokens(found)))


def _definitions(path: str, role: roles.Role, text: str) -> list[Symbol]:
    """Tests and vendored code are most of many projects and seldom the answer, so a guess does for them."""
    if role == "source" and is_parsed(path):
        return find_symbols(path, text)
    return guessed_symbols(text) if is_code(path) else []


def _is_machine_made(text: str) -> bool:
    return any(mark in text[:1000] for mark in _GENERATED_MARKS) or (
        len(text) > _MINIFIED_LINE * (text.count("\n") + 1)
    )


def _tokens(found: Document) -> str:
    tokens = [f"{term}:{count}" for term, count in found.counts.items()]
    return " ".join([*tokens, *map(_definition_token, found.defines)])


def _definition_token(name: str) -> str:
    """FTS5 folds case, but `Model` and `model` are different things, so a capital leaves a mark."""
    return ("==" if name[:1].isupper() else "=") + name.lower()
