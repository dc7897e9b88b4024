"""Reducing words to their stems with Snowball, so that "parsing" finds "parsed" and "книги" finds "книга"."""

import threading
from collections.abc import Iterable
from functools import cache
from typing import Any

ENGLISH = "english"

# A Snowball stemmer keeps the word that it is working on, so only one thread may use it at a time.
_lock = threading.Lock()


def stem(word: str, language: str = ENGLISH) -> str:
    """Return the stem of a lower-case word. `language` is Snowball's name for it."""
    with _lock:
        return str(_stemmer(language).stemWord(word)) or word


def stem_words(words: Iterable[str]) -> dict[str, str]:
    """Map each lower-case English word to its stem."""
    distinct = list(set(words))
    with _lock:
        stems = _stemmer(ENGLISH).stemWords(distinct)
    return {word: stemmed or word for word, stemmed in zip(distinct, stems, strict=True)}


@cache
def _stemmer(language: str) -> Any:
    import Stemmer

    return Stemmer.Stemmer(language, 0)  # with no cache of its own: callers remember their words
