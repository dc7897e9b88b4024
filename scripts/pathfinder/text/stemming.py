"""Reducing English words to their stems, so that "parsing" finds "parsed".

The stemmer is SQLite's Porter tokenizer. Importing one written in Python takes as long as a whole search.
"""

import atexit
import sqlite3
import threading
from collections.abc import Iterable
from functools import cache

_MAX_REMEMBERED = 300_000
_remembered: dict[str, str] = {}
_lock = threading.Lock()


def stem_words(words: Iterable[str]) -> dict[str, str]:
    """Map each lower-case word to its stem. A word that is not all ASCII letters and digits maps to itself.

    One call with many words is much faster than many calls with one.
    """
    if len(_remembered) > _MAX_REMEMBERED:
        _remembered.clear()
    stems = {}
    new_words = []
    for word in set(words):
        stem = _remembered.get(word)
        stems[word] = stem or word
        if stem is None and word.isascii() and word.isalnum():
            new_words.append(word)
    if new_words:
        new_stems = _porter_stems(new_words)
        _remembered.update(new_stems)
        stems.update(new_stems)
    return stems


def _porter_stems(words: list[str]) -> dict[str, str]:
    with _lock:
        database = _database()
        try:
            database.execute("INSERT INTO words VALUES (?)", (" ".join(words),))
            rows = database.execute("SELECT term, offset FROM stems").fetchall()
        finally:
            database.rollback()
    return {words[position]: stem for stem, position in rows}


@cache
def _database() -> sqlite3.Connection:
    """Open a full-text table that stays empty, and a view of the terms that its tokenizer makes."""
    database = sqlite3.connect(":memory:", check_same_thread=False)
    database.execute("CREATE VIRTUAL TABLE words USING fts5(word, tokenize='porter ascii')")
    database.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(words, instance)")
    atexit.register(database.close)
    return database
