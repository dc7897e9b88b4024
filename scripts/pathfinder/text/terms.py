"""Splitting text into the terms that are indexed and searched."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise

from pathfinder.text import written_language
from pathfinder.text.stemming import ENGLISH, stem

# Hangul, kana and Han take endings or no spaces at all, so they are indexed as overlapping pairs.
_PAIRED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\u0e00-\u0e7f"
# Indic, Hebrew and Arabic vowel signs belong to their words, though `\w` leaves them out.
_TOKEN = re.compile(
    f"([{_PAIRED}]+)|((?:[^\\W_{_PAIRED}]|[\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0970-\u0dff])+)"
)
_DIGIT = re.compile(r"\d")
_STEMMED_LENGTHS = range(4, 40)
_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        "a an and are as at be been but by can could did do does for from had has have how i if in into is "
        "it its of on or our s should so than that the their then there these they this to was we were "
        "what when where which who why will with would you your",
    )
)
_MAX_REMEMBERED = 300_000
# Turns ASCII punctuation but the hyphen into spaces, and leaves the rest of UTF-8 alone.
_SPLIT_ASCII = bytes(
    code if code > 127 or chr(code).isalnum() or chr(code) == "-" else ord(" ") for code in range(256)
)
_HYPHENATED = re.compile(r"([^\W\d_]{1,6})-([^\W\d_]{3,})")


def terms(text: str, language: str = ENGLISH) -> list[str]:
    """Return the search terms of a text that is written in `language`, in order.

    They are stemmed lower-case words without the commonest English ones, and pairs of characters for CJK.
    """
    return joined_terms(text, language).split()


def joined_terms(text: str, language: str = ENGLISH) -> str:
    """Return the terms of a text as one string, with one or more spaces between them."""
    pieces = text.encode(errors="replace").translate(_SPLIT_ASCII).split()
    return " ".join(map(_vocabulary(language).__getitem__, pieces))


class _Vocabulary(dict[bytes, str]):
    """The terms of each piece of text met so far. A large corpus repeats each piece dozens of times."""

    def __init__(self, language: str) -> None:
        self._language = language

    def __missing__(self, piece: bytes) -> str:
        if len(self) > _MAX_REMEMBERED:
            self.clear()
        found = self[piece] = " ".join(_make_terms(piece.decode(), self._language))
        return found


@cache
def _vocabulary(language: str) -> _Vocabulary:
    return _Vocabulary(language)


def _make_terms(text: str, language: str) -> Iterator[str]:
    text = unicodedata.normalize("NFKC", text)
    if language == "turkish":
        text = text.replace("I", "ı").replace("İ", "i")
    for unspaced, word in _TOKEN.findall(text.casefold()):
        if len(unspaced) == 1:
            yield unspaced
        elif unspaced:
            yield from (first + second for first, second in pairwise(unspaced))
        elif language != ENGLISH or word not in _STOP_WORDS:
            yield _stem(word, language)
    # Writers differ on "sub-interpreter" and "subinterpreter", so the first is also indexed as the second.
    if compound := _HYPHENATED.fullmatch(text.casefold()):
        yield _stem(compound[1] + compound[2], language)


def _stem(word: str, text_language: str) -> str:
    language = written_language.of_word(word, text_language)
    if language is None or len(word) not in _STEMMED_LENGTHS or _DIGIT.search(word):
        return word
    return stem(word, language)


@lru_cache(maxsize=50_000)
def term_set(text: str) -> frozenset[str]:
    """Return the distinct terms of a short text. The result is cached, for texts compared again and again."""
    return frozenset(terms(text))


def similarity(first: str, second: str) -> float:
    """Return the share of their terms that two short texts have in common (Jaccard), from 0 to 1."""
    one, other = term_set(first), term_set(second)
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared) if shared else 0.0
