"""Turning code and prose into the same terms: `parseHeaders` gives parseheader, pars and header."""

import re
import sqlite3
import string
from collections.abc import Iterable

WORD = re.compile(r"[A-Za-z_][A-Za-z0-9_]*|[^\x00-\x7f]+")

_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# Splits ASCII text as WORD does, but for leading digits, and much faster.
_BLANKS = {code: code if chr(code).isalnum() or chr(code) == "_" else ord(" ") for code in range(128)}
_LONGEST_WORD = 64
_MOST_REMEMBERED = 300_000
_COMMON_WORDS = """
    about also am an and are as at be because been being but by can could did do does doesn don for from had
    has have he here how however if in into is isn it its just me my no not of on or our self she should since
    so some such than that the their them then there these they this those to too us ve very was we were what
    when where which while who why will with would you your
"""
_COMMON = frozenset(_COMMON_WORDS.split())


class Vocabulary:
    """Remembers each word's terms, since a code base says the same words over and over.

    Stemming is SQLite's Porter tokenizer: importing a Python stemmer would take as long as a whole search.
    """

    def __init__(self) -> None:
        self._terms: dict[str, str] = {}
        self._stems: dict[str, str] = {}
        self._stemmer = sqlite3.connect(":memory:")
        self._stemmer.execute("CREATE VIRTUAL TABLE words USING fts5(word, tokenize='porter ascii')")
        self._stemmer.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(words, instance)")

    def close(self) -> None:
        self._stemmer.close()

    def terms(self, text: str) -> list[str]:
        return self.streams([text])[0].split()

    def streams(self, texts: Iterable[str]) -> list[str]:
        """For each text, its terms in order, separated by spaces."""
        if len(self._terms) > _MOST_REMEMBERED:
            self._terms.clear()
            self._stems.clear()
        worded = [text.translate(_BLANKS).split() if text.isascii() else WORD.findall(text) for text in texts]
        self._learn(set().union(*worded).difference(self._terms))
        return [" ".join(filter(None, map(self._terms.__getitem__, words))) for words in worded]

    def spellings(self, text: str) -> dict[str, str]:
        """Each term of `text` as it is written there, for showing to people."""
        words = WORD.findall(text)
        self._learn(set(words))
        found = {}
        for word in reversed(words):
            for part in _parts(word):
                found[self._stems[part]] = word if part == word.replace("_", "").lower() else part
        return found

    def _learn(self, words: set[str]) -> None:
        split = {word: _parts(word) for word in words}
        unknown = {part for parts in split.values() for part in parts}.difference(self._stems)
        self._stem(list(unknown))
        for word, parts in split.items():
            self._terms[word] = " ".join(map(self._stems.__getitem__, parts))

    def _stem(self, parts: list[str]) -> None:
        self._stems.update(zip(parts, parts, strict=True))
        if english := [part for part in parts if part.isascii()]:
            self._stemmer.execute("INSERT INTO words VALUES (?)", (" ".join(english),))
            for stem, position in self._stemmer.execute("SELECT term, offset FROM stems"):
                self._stems[english[position]] = stem
            self._stemmer.rollback()


def _parts(word: str) -> list[str]:
    if not word.isascii():
        from pathfinder.text import terms as words

        return words.terms(word)
    word = word.lstrip(string.digits)
    if len(word) > _LONGEST_WORD:
        return []
    parts = [part.lower() for part in _PART.findall(word)]
    whole = word.replace("_", "").lower()
    if parts != [whole]:
        parts.insert(0, whole)
    return [part for part in parts if len(part) > 1 and part not in _COMMON]
