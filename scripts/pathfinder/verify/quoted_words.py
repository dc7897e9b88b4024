"""Words that a text gives as a quotation, and whether a source has them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from pathfinder.text.normalize import HANGUL, UNSPACED, fold

_IN_MARKS = re.compile(
    r'(?<![A-Za-z0-9])"(?=\S)([^"]+)"|“([^“”]+)”|„([^“”]+)[“”]|«([^»]+)»|「([^」]+)」|『([^』]+)』|'
    r"(?<![\w'’])['‘](?=\w)((?:[^'‘’]|(?<=\w)['’](?=[a-z]))+)(?<=\S)['’](?![A-Za-z])"
)
_SPEECH_BEFORE = re.compile(
    r"(?i)(?:\b(?:sa(?:ys?|id)|writes?|wrote|states?|stated|conclude[sd]?|warn(?:s|ed)?|note[sd]|reads|"
    r"report(?:s|ed)|admit(?:s|ted)?|declare[sd]?|told \w+|puts? it|quot(?:e[sd]?|ing)|words|"
    r"according to [^,]+)"
    r"(?: that)?(?: (?:it|this|they) (?:is|are|was|were))?|"
    r"(?<!so-)\bcall(?:s|ed)? (?:it|this|them|the \w+)|\bdescribe[sd]? [^,.;]{0,40}as)(?: an?)?[\s,:]*\Z"
)
_SPEECH_AFTER = re.compile(
    r"[\s,]*(?:[\w.]+ ){0,3}(?:sa(?:ys|id)|wr[io]tes?|concluded?s?)\b|이?라고|と(?:述|言)"
)
_MENTION_BEFORE = re.compile(
    r"(?i)\b(?:so-called|term|phrase|titled|entitled|named|heading|section|known as|such as|e\.g\.|"
    r"search(?:ed|es|ing)?(?: for)?|query|question(?: of)?|ask(?:ed|ing)?|(?:I|"
    r"we) (?:would )?(?:call|say)[\w ]*|"
    # Advice on what the reader should write or say.
    r"(?:(?:^|(?<=[.!?:] ))(?:so |then |never |do not )?|should )(?:write|say))"
    r"[\s,:]*\Z"
)
_CALLOUT = re.compile(r"\s*(?:\[!\w+\]|\*\*|__|[—–]|--|(?:Note|Warning|Caveat|Tip|Summary|In short|TL;DR)\b)")
_GAP = re.compile(r"\w*\[[^\[\]]*\]\w*|\(?(?:\.\s?){3,}\)?|…")
_WORD = re.compile(rf"[{UNSPACED}{HANGUL}]|[^\W_{UNSPACED}{HANGUL}]+")
_MAX_GAP_LENGTH = 600
_MIN_WORDS = 4
_MIN_UNSPACED_LETTERS = 10


@dataclass(frozen=True)
class QuotedWords:
    """Words between quotation marks. `start` and `end` are their offsets, without the marks."""

    text: str
    start: int
    end: int
    # Whether the text says that someone said or wrote them.
    is_attributed: bool


def find_quoted_words(paragraph: str) -> list[QuotedWords]:
    """Return what a paragraph gives as quotations. Scare quotes, terms and titles are left out."""
    found = []
    for match in _IN_MARKS.finditer(paragraph):
        group = match.lastindex or 0
        words, before = match[group], paragraph[max(0, match.start() - 80) : match.start()]
        if _MENTION_BEFORE.search(before):
            continue
        is_attributed = bool(_SPEECH_BEFORE.search(before) or _SPEECH_AFTER.match(paragraph, match.end()))
        if is_attributed or (_is_long(words) and not _is_title(words)):
            found.append(QuotedWords(words, *match.span(group), is_attributed))
    return found


def is_callout(block_quote: str) -> bool:
    """Tell whether a line of a block quote is the writer's own note, or the name of who is quoted."""
    return bool(_CALLOUT.match(block_quote))


def stands_in(words: str, texts: Iterable[str]) -> bool:
    """Tell whether one of the texts has these words, whatever their case and punctuation.

    An ellipsis, or anything in square brackets, stands for words that were left out or changed.
    """
    pieces = [piece for piece in map(_words, _GAP.split(words)) if piece.strip()]
    return any(_has_in_order(_words(text), pieces) for text in texts)


def _has_in_order(text: str, pieces: list[str]) -> bool:
    ends = [0]
    reach = len(text)
    for piece in pieces:
        starts = [match.start() for match in re.finditer(re.escape(piece), text)]
        ends = [
            start + len(piece) - 1 for start in starts[:200] if any(0 <= start - end <= reach for end in ends)
        ]
        reach = _MAX_GAP_LENGTH
    return bool(ends)


@lru_cache(maxsize=512)
def _words(text: str) -> str:
    """Return the folded words of a text, with one space before and after each."""
    return f" {' '.join(_WORD.findall(fold(text)))} "


def _is_long(words: str) -> bool:
    unspaced_letters = len(re.findall(f"[{UNSPACED}]", words))
    return len(words.split()) >= _MIN_WORDS or unspaced_letters >= _MIN_UNSPACED_LETTERS


def _is_title(words: str) -> bool:
    """Tell whether words are in title case."""
    long_words = [word for word in words.split() if len(word) > 4 and word[0].isalpha()]
    return len(long_words) > 1 and all(word.istitle() or word[0].isupper() for word in long_words)
