"""Turning code and prose into the same terms: `parseHeaders` gives parseheader, pars and header."""

import re
import string
from collections.abc import Iterable
from itertools import chain

from pathfinder.text.stemming import stem_words

WORD = re.compile(r"[A-Za-z_][A-Za-z0-9_]*|[^\x00-\x7f]+")

_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# Splits ASCII text as WORD does, but for leading digits, and much faster.
_BLANKS = {code: code if chr(code).isalnum() or chr(code) == "_" else ord(" ") for code in range(128)}
_MAX_WORD_LENGTH = 64
_MAX_REMEMBERED = 300_000
_STOP_WORD_LIST = """
    about also am an and are as at be because been being but by can could did do does doesn don for from had
    has have he here how however if in into is isn it its just me my no not of on or our self she should since
    so some such than that the their them then there these they this those to too us ve very was we were what
    when where which while who why will with would you your
"""
STOP_WORDS = frozenset(_STOP_WORD_LIST.split())


class Vocabulary:
    """Turns text into terms. It remembers each word's terms, since code repeats its words so much."""

    def __init__(self) -> None:
        self._terms_by_word: dict[str, str] = {}

    def terms(self, text: str) -> list[str]:
        """List the terms of a text in order."""
        return self.joined_terms([text])[0].split()

    def joined_terms(self, texts: Iterable[str]) -> list[str]:
        """Return the terms of each text in order, as one string with spaces between them."""
        if len(self._terms_by_word) > _MAX_REMEMBERED:
            self._terms_by_word.clear()
        word_lists = [_split_words(text) for text in texts]
        self._learn(set().union(*word_lists).difference(self._terms_by_word))
        terms_of = self._terms_by_word.__getitem__
        return [" ".join(filter(None, map(terms_of, words))) for words in word_lists]

    def _learn(self, words: set[str]) -> None:
        parts_by_word = {word: _word_parts(word) for word in words}
        stems = stem_words(chain.from_iterable(parts_by_word.values()))
        for word, parts in parts_by_word.items():
            self._terms_by_word[word] = " ".join(map(stems.__getitem__, parts))


def term_spellings(text: str) -> dict[str, str]:
    """Map each term of a text to the way it is first written there, for showing to people."""
    parts_by_word = {word: _word_parts(word) for word in WORD.findall(text)}
    stems = stem_words(chain.from_iterable(parts_by_word.values()))
    spellings = {}
    for word, parts in reversed(parts_by_word.items()):
        for part in parts:
            is_whole_word = part == word.replace("_", "").lower()
            spellings[stems[part]] = word if is_whole_word else part
    return spellings


def _split_words(text: str) -> list[str]:
    if text.isascii():
        return text.translate(_BLANKS).split()
    return WORD.findall(text)


def _word_parts(word: str) -> list[str]:
    """Split an identifier into its whole and its parts, in lower case and without stop words."""
    if not word.isascii():
        from pathfinder.text import terms

        return terms.terms(word)
    word = word.lstrip(string.digits)
    if len(word) > _MAX_WORD_LENGTH:
        return []
    parts = [part.lower() for part in _PART.findall(word)]
    whole = word.replace("_", "").lower()
    if parts != [whole]:
        parts.insert(0, whole)
    return [part for part in parts if len(part) > 1 and part not in STOP_WORDS]
