"""BM25 over a handful of texts that are already in memory."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from functools import lru_cache

from pathfinder.text.terms import terms

MAX_QUERY_TERMS = 200
# The terms are made in Python; `ascii` splits them at the spaces and leaves other scripts whole.
TOKENIZER = "tokenize='ascii'"


def expression(query: str) -> str:
    """An FTS5 query for any of the words. Terms hold no punctuation, so none of it is syntax."""
    wanted = list(dict.fromkeys(terms(query)))[:MAX_QUERY_TERMS]
    # A lone CJK character is a word too, and begins the pairs that it stands in.
    return " OR ".join(f'"{term}"*' if len(term) == 1 and term > "\u3000" else f'"{term}"' for term in wanted)


def rank(query: str, texts: Sequence[str], limit: int) -> list[int]:
    """Positions of the texts that share a word with `query`, best first."""
    if not (wanted := expression(query)):
        return []
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE VIRTUAL TABLE texts USING fts5(terms, content='', {TOKENIZER})")
        database.executemany("INSERT INTO texts(rowid, terms) VALUES (?, ?)", enumerate(map(_indexed, texts)))
        rows = database.execute(
            "SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY rank, rowid LIMIT ?", (wanted, limit)
        )
        return [position for (position,) in rows]


@lru_cache(maxsize=20_000)
def _indexed(text: str) -> str:
    return " ".join(terms(text))
