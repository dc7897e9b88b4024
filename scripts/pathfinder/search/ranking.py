"""Ranking a handful of texts that are already in memory, by BM25."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Generic, TypeVar

from pathfinder.text import written_language
from pathfinder.text.stemming import ENGLISH
from pathfinder.text.terms import joined_terms, terms

Item = TypeVar("Item")

MAX_QUERY_TERMS = 200
_TEXTS_SAMPLED = 50
# The terms are made in Python; `ascii` splits them at the spaces and leaves other scripts whole.
TOKENIZER = "tokenize='ascii'"


@dataclass(frozen=True)
class ScoredHit(Generic[Item]):
    """Something that matched a query. A higher score is better; scores compare only within one search."""

    item: Item
    score: float


def match_expression(query: str, language: str = ENGLISH) -> str:
    """Build an FTS5 query for any of the words. Terms hold no punctuation, so none of it is syntax."""
    alternatives = []
    for term in list(dict.fromkeys(terms(query, language)))[:MAX_QUERY_TERMS]:
        if len(term) == 1 and term > "\u3000":
            # A lone CJK character is a word too, and begins the pairs that it stands in.
            alternatives.append(f'"{term}"*')
        else:
            alternatives.append(f'"{term}"')
    return " OR ".join(alternatives)


def score_texts(query: str, texts: Sequence[str], limit: int) -> list[ScoredHit[int]]:
    """Return a hit for each text that shares a word with `query`, best first. Its item is the index."""
    language = written_language.detect(" ".join([query, *texts[:_TEXTS_SAMPLED]]))
    expression = match_expression(query, language)
    if not expression:
        return []
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE VIRTUAL TABLE texts USING fts5(terms, content='', {TOKENIZER})")
        indexed = (joined_terms(text, language) for text in texts)
        database.executemany("INSERT INTO texts(rowid, terms) VALUES (?, ?)", enumerate(indexed))
        rows = database.execute(
            "SELECT rowid, -rank FROM texts WHERE texts MATCH ? ORDER BY rank, rowid LIMIT ?",
            (expression, limit),
        )
        return [ScoredHit(position, score) for position, score in rows]


def rank(query: str, texts: Sequence[str], limit: int) -> list[int]:
    """Return the indexes of the texts that share a word with `query`, best first, without their scores."""
    return [hit.item for hit in score_texts(query, texts, limit)]
