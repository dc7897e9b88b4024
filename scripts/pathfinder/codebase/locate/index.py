"""The search index of one project: an SQLite file in the user's cache, brought up to date file by file.

FTS5 keeps the posting lists, but its BM25 cannot weigh the terms of a query. So a file is stored as one token
for each distinct term, with its count spelled into it (`header:12`), and is scored outside.
"""

import json
import re
import sqlite3
from pathlib import Path
from typing import NamedTuple

from pathfinder.codebase import parse_cache, roles
from pathfinder.codebase.locate.indexed_file import CodePassage, FileTerms, analyse_file, guess_symbols
from pathfinder.codebase.terms import Vocabulary
from pathfinder.filetree import project_files
from pathfinder.filetree.source_text import UnreadableFile, read_source
from pathfinder.languages.api import parse_file
from pathfinder.languages.file_types import is_code, is_parsed
from pathfinder.languages.parsed_file import ParsedFile

# Raise the number when terms, passages or tables change, so that an older index is not used.
DATABASE = "locate-6.sqlite"

_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS files (id INTEGER PRIMARY KEY, path UNIQUE, stamp, role, length)",
    "CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY, passages, imports)",
    "CREATE VIRTUAL TABLE IF NOT EXISTS tokens USING "
    """fts5(text, detail=none, columnsize=0, tokenize="ascii tokenchars ':=_.$'")""",
    "CREATE VIRTUAL TABLE IF NOT EXISTS postings USING fts5vocab(tokens, instance)",
)
_GENERATED_MARKS = ("DO NOT EDIT", "@generated")
_MINIFIED_LINE = 500


class IndexedFile(NamedTuple):
    """A file of the index. `length` is the number of terms in its text."""

    path: str
    role: roles.Role
    length: int


class CodeIndex:
    """Reads an index that is up to date. Files are known by their ids, the keys of `files`."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._postings: dict[str, dict[int, int]] = {}
        rows = database.execute("SELECT id, path, role, length FROM files WHERE role != 'other'")
        self.files = {row[0]: IndexedFile._make(row[1:]) for row in rows}

    def postings(self, term: str) -> dict[int, int]:
        """Map each file that holds a term to its count there."""
        if term not in self._postings:
            self._postings[term] = self._read_postings(term)
        return self._postings[term]

    def _read_postings(self, term: str) -> dict[int, int]:
        # The query returns two JSON arrays, because fetching rows costs far more.
        files, counts = self._database.execute(
            "SELECT json_group_array(doc), json_group_array(0 + substr(term, ?))"
            " FROM postings WHERE term > ? AND term < ?",
            (len(term) + 2, f"{term}:", f"{term};"),
        ).fetchone()
        return dict(zip(json.loads(files), json.loads(counts), strict=True))

    def files_defining(self, name: str) -> list[int]:
        """List the files that define a name, which may be qualified once (`Cart.total`)."""
        rows = self._database.execute("SELECT doc FROM postings WHERE term = ?", (_definition_token(name),))
        return [file for (file,) in rows]

    def passages(self, file: int) -> list[CodePassage]:
        """List a file's passages in order."""
        (stored,) = self._database.execute("SELECT passages FROM passages WHERE id = ?", (file,)).fetchone()
        return list(map(CodePassage._make, json.loads(stored)))

    def imported_names(self, file: int) -> set[str]:
        """Return what a source file imports, as `roles.subject_of` would name it."""
        (stored,) = self._database.execute("SELECT imports FROM passages WHERE id = ?", (file,)).fetchone()
        return set(stored.split())


def update_index(
    database: sqlite3.Connection, root: Path, vocabulary: Vocabulary, progress: parse_cache.Progress | None
) -> CodeIndex:
    """Index the files that are new or changed, drop those that are gone, and return the index."""
    for statement in _SCHEMA:
        database.execute(statement)
    stamps = project_files.stamp_files(root, roles.role_by_name)
    changes = parse_cache.find_changes(database, stamps)
    for path in changes.to_drop:
        (file,) = database.execute("SELECT id FROM files WHERE path = ?", (path,)).fetchone()
        for table in ("files", "passages", "tokens"):
            database.execute(f"DELETE FROM {table} WHERE rowid = ?", (file,))
    for path in parse_cache.with_checkpoints(database, changes.to_read, progress):
        _index_file(database, root, path, stamps[path], vocabulary)
    return CodeIndex(database)


def _index_file(
    database: sqlite3.Connection, root: Path, path: str, stamp: str, vocabulary: Vocabulary
) -> None:
    role = roles.role_of(path)
    try:
        text = read_source(root, path) if role != "other" else ""
    except UnreadableFile:
        text = ""  # It can still be found by its name.
    if role == "source" and _is_generated_or_minified(text):
        role = "vendored"
    parsed = _parse(path, role, text)
    file_terms = analyse_file(path, text, parsed.symbols, vocabulary)
    row = (path, stamp, role, file_terms.length)
    file = database.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
    if role != "other":
        details = (file, json.dumps(file_terms.passages), _imported_names(parsed))
        database.execute("INSERT INTO passages VALUES (?, ?, ?)", details)
        database.execute("INSERT INTO tokens (rowid, text) VALUES (?, ?)", (file, _tokens(file_terms)))


def _parse(path: str, role: roles.Role, text: str) -> ParsedFile:
    """Read a file's definitions and imports.

    Tests and vendored code are most of many projects and seldom the answer, so a guess does for them.
    """
    if role == "source" and is_parsed(path):
        return parse_file(path, text)
    if is_code(path):
        return ParsedFile(symbols=guess_symbols(text))
    return ParsedFile()


def _imported_names(parsed: ParsedFile) -> str:
    """Spell the last parts of each import as subjects. Resolving them would take every file's imports."""
    names: set[str] = set()
    for imported in parsed.imports:
        names.update(re.findall(r"[\w-]+", imported.module)[-2:], imported.names)
    return " ".join(sorted(map(roles.subject_of, names)))


def _is_generated_or_minified(text: str) -> bool:
    if any(mark in text[:1000] for mark in _GENERATED_MARKS):
        return True
    return len(text) > _MINIFIED_LINE * (text.count("\n") + 1)


def _tokens(file_terms: FileTerms) -> str:
    tokens = [f"{term}:{count}" for term, count in file_terms.counts.items()]
    return " ".join([*tokens, *map(_definition_token, file_terms.defines)])


def _definition_token(name: str) -> str:
    """Spell a defined name as a token. FTS5 folds case, so a mark keeps `Model` apart from `model`."""
    return ("==" if name[:1].isupper() else "=") + name.lower()
