"""Splitting text into the terms that are indexed and searched."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

from pathfinder.text.stemming import stem_words

# Hangul, kana and Han take endings or no spaces at all, so they are indexed as overlapping pairs.
_PAIRED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\u0e00-\u0e7f"
# Indic, Hebrew and Arabic vowel signs belong to their words, though `\w` leaves them out.
_TOKEN = re.compile(
    f"([{_PAIRED}]+)|((?:[^\\W_{_PAIRED}]|[\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0970-\u0dff])+)"
)
_STEMMED_LENGTHS = range(4, 40)
_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        "a an and are as at be been but by can could did do does for from had has have how i if in into is "
        "it its of on or our s should so than that the their then there these they this to was we were "
        "what when where which who why will with would you your",
    )
)


def terms(text: str) -> list[str]:
    """Return the search terms of `text`, in order.

    They are stemmed lower-case words without the commonest English ones, and pairs of characters for CJK.
    """
    words: list[str] = []
    for unspaced, word in _TOKEN.findall(unicodedata.normalize("NFKC", text).casefold()):
        if len(unspaced) == 1:
            words.append(unspaced)
        elif unspaced:
            words.extend(first + second for first, second in pairwise(unspaced))
        elif word not in _STOP_WORDS:
            words.append(word)
    stems = stem_words(word for word in words if word.isalpha() and len(word) in _STEMMED_LENGTHS)
    return [stems.get(word, word) for word in words]


@lru_cache(maxsize=50_000)
def term_set(text: str) -> frozenset[str]:
    """Return the distinct terms of a short text. The result is cached, for texts compared again and again."""
    return frozenset(terms(text))


def similarity(first: str, second: str) -> float:
    """Return the share of their terms that two short texts have in common (Jaccard), from 0 to 1."""
    one, other = term_set(first), term_set(second)
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared) if shared else 0.0
