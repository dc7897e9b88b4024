"""Text with its typography taken away, and the way back to the original characters."""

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

_SAME = {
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
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿⁱ"
_LOWERED = "₀₁₂₃₄₅₆₇₈₉"
_WORDS = re.compile(r"([^\W_]+)")


@lru_cache(maxsize=65536)
def _fold_character(character: str) -> str:
    if character in _SAME:
        return _SAME[character]
    if character.isspace():
        return " "
    if unicodedata.category(character) == "Cf" or "\ufe00" <= character <= "\ufe0f":
        return ""
    # NFKC would make 10² into 102 and 1½ into 11/2.
    if unicodedata.decomposition(character).startswith(("<super>", "<sub>", "<fraction>", "<circle>")):
        return character.casefold()
    folded = unicodedata.normalize("NFKC", character).casefold()
    return "".join(_SAME.get(each, each) for each in folded)


def _fold_script(run: str, before: str, after: str) -> str:
    """A raised or lowered run as people type it: 10⁶ is 10^6, and CO₂ is CO2."""
    level = unicodedata.normalize("NFKC", run).replace("−", "-")
    mark = "^" if run[0] in _RAISED else "_" if before.isdigit() else ""
    return mark + level + (" " if after.isdigit() else "")


class Folded:
    """A text in one case and one spelling of each mark, with its letters and digits indexed.

    `letters` is the text with everything else left out. A quotation is looked for there first, and
    what stands between the letters is compared afterwards.
    """

    def __init__(self, original: str) -> None:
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
        special = f"([{_RAISED}]+|[{_LOWERED}]+)" + (f"|[{resized}]" if resized else "")
        pieces = []
        done = length = 0
        for found in re.finditer(special, original):
            start, end = found.span()
            if found[1]:
                form = _fold_script(found[1], original[start - 1 : start], original[end : end + 1])
            else:
                form = forms[found[0]]
            pieces += [original[done:start].translate(table), form]
            length += start - done
            self._changes.append((length, length + len(form), start, end))
            length += len(form)
            done = end
        return "".join([*pieces, original[done:].translate(table)])

    def position(self, letter: int) -> int:
        """Where in `text` the letter with this index in `letters` stands."""
        word = bisect_right(self._letter_starts, letter) - 1
        return self._word_starts[word] + letter - self._letter_starts[word]

    def origin(self, start: int, end: int) -> tuple[int, int]:
        """The stretch of the original that became this stretch of `text`."""
        return self._source_of(start)[0], self._source_of(end - 1)[1]

    def parts_one(self, at: int) -> bool:
        """Whether a cut here falls between the letters of one ligature, or the digits of one exponent."""
        return at > 0 and self.text[at - 1].isalnum() and self._source_of(at - 1) == self._source_of(at)

    def _source_of(self, position: int) -> tuple[int, int]:
        index = bisect_right(self._change_starts, position) - 1
        if index < 0:
            return position, position + 1
        _, folded_end, start, end = self._changes[index]
        if position < folded_end:
            return start, end
        return end + position - folded_end, end + position - folded_end + 1


def fold(text: str) -> str:
    """The folded form alone."""
    return Folded(unicodedata.normalize("NFC", text)).text
