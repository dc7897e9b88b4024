"""Folding text to one case and one spelling of each mark, while keeping offsets into the original."""

import re
import unicodedata
from array import array
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate

# Stands in for a character that is to be read over, so that offsets hold.
SKIPPED = "\u200b"
# Every dash that is longer than a hyphen. Unlike a hyphen, it does not join two words into one.
DASH = "—"
# Scripts that put no space between words: Thai, Lao, Burmese, Khmer, kana and Han.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff"
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
)
HANGUL = "\u1100-\u11ff\u3130-\u318f\uac00-\ud7a3"

_EQUIVALENTS = {
    **dict.fromkeys("‘’‚‛‹›′´`ʼ", "'"),
    **dict.fromkeys("“”„‟«»″「」『』〝〞", '"'),
    **dict.fromkeys("‐‑−﹣－", "-"),
    **dict.fromkeys("‒–—―", DASH),
    **dict.fromkeys("\n\r\v\f\x85\u2028\u2029", "\n"),
    **dict.fromkeys("İı", "i"),
    "。": ".",
    "、": ",",
    "〜": "~",
    "⁄": "/",
    "⋯": "...",
    "º": "º",
    "ª": "ª",
    "™": "™",
    "・": "·",
}
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿⁱ"
_SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉"
_WORDS = re.compile(r"([^\W_]+)")


@lru_cache(maxsize=65536)
def _fold_character(character: str) -> str:
    if character in _EQUIVALENTS:
        return _EQUIVALENTS[character]
    if character.isspace():
        return " "
    if unicodedata.category(character) == "Cf" or "\ufe00" <= character <= "\ufe0f":
        return ""
    # NFKC would make 10² into 102 and 1½ into 11/2.
    if unicodedata.decomposition(character).startswith(("<super>", "<sub>", "<fraction>", "<circle>")):
        return character.casefold()
    folded = unicodedata.normalize("NFKC", character).casefold()
    return "".join(_EQUIVALENTS.get(each, each) for each in folded)


def _fold_script(run: str, before: str, after: str) -> str:
    """Write a run of superscripts or subscripts as people type it: 10⁶ is 10^6, and CO₂ is CO2."""
    level = unicodedata.normalize("NFKC", run).replace("−", "-")
    if run[0] in _SUPERSCRIPTS:
        level = f"^{level}"
    elif before.isdigit():
        level = f"_{level}"
    if after.isdigit():
        level += " "
    return level


class Folded:
    """A text in one case and one spelling of each mark, with its letters and digits indexed.

    `letters` is the text with everything else left out. A quotation is looked for there first, and
    what stands between the letters is compared afterwards.
    """

    def __init__(self, original: str) -> None:
        # Where folding changed a length: start and end in `text`, then start and end in the original.
        self._changes: list[tuple[int, int, int, int]] = []
        self.text = self._fold(original)
        self._change_starts = [change[0] for change in self._changes]
        pieces = _WORDS.split(self.text)
        self.letters = "".join(pieces[1::2])
        self._word_starts = array("q", accumulate(map(len, pieces)))[::2]
        self._letter_starts = array("q", accumulate(map(len, pieces[1::2]), initial=0))

    def _fold(self, original: str) -> str:
        forms = {character: _fold_character(character) for character in set(original)}
        table = {ord(character): form for character, form in forms.items()}
        resized = "".join(re.escape(character) for character, form in forms.items() if len(form) != 1)
        special = f"([{_SUPERSCRIPTS}]+|[{_SUBSCRIPTS}]+)" + (f"|[{resized}]" if resized else "")
        pieces = []
        copied_to = length = 0
        for match in re.finditer(special, original):
            start, end = match.span()
            if match[1]:
                form = _fold_script(match[1], original[start - 1 : start], original[end : end + 1])
            else:
                form = forms[match[0]]
            pieces += [original[copied_to:start].translate(table), form]
            length += start - copied_to
            self._changes.append((length, length + len(form), start, end))
            length += len(form)
            copied_to = end
        return "".join([*pieces, original[copied_to:].translate(table)])

    def position(self, letter: int) -> int:
        """Convert an index into `letters` to the offset of the same letter in `text`."""
        word = bisect_right(self._letter_starts, letter) - 1
        return self._word_starts[word] + letter - self._letter_starts[word]

    def origin(self, start: int, end: int) -> tuple[int, int]:
        """Convert a span of `text` to the span of the original that it came from."""
        return self._source_of(start)[0], self._source_of(end - 1)[1]

    def splits_ligature(self, at: int) -> bool:
        """Return whether a cut at `at` falls inside one original ligature, or one run of superscripts."""
        return at > 0 and self.text[at - 1].isalnum() and self._source_of(at - 1) == self._source_of(at)

    def _source_of(self, position: int) -> tuple[int, int]:
        """Return the span of the original that became the character at this offset of `text`."""
        index = bisect_right(self._change_starts, position) - 1
        if index < 0:
            return position, position + 1
        _, folded_end, start, end = self._changes[index]
        if position < folded_end:
            return start, end
        return end + position - folded_end, end + position - folded_end + 1


def fold(text: str) -> str:
    """Return the folded form of `text`, for a caller that needs no offsets."""
    return Folded(unicodedata.normalize("NFC", text)).text
