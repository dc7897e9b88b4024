"""Superscripts, subscripts and struck-out runs, written as plain text."""

import re
from itertools import groupby

from pathfinder.documents.blocks import ELEMENT_BOUNDARY, STRIKE_END, STRIKE_START

_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_LONGEST_SCRIPT = 40


def format_script(tag: str, text: str, before: str) -> str:
    """Write a superscript or a subscript as text, so that 10<sup>6</sup> does not become 106."""
    if len(text) > _LONGEST_SCRIPT:
        return text
    text = text.replace(ELEMENT_BOUNDARY, "")
    words = text.strip()
    if tag == "sub":
        lowered = words.translate(_LOWERED) if words.isdecimal() else f"_{words}"
        return text.replace(words, lowered) if words and before.isalnum() else text
    if re.fullmatch(r"[-−+]?[0-9]+|[-−+]|[0-9]+[-−+]", words):
        return text.replace(words, words.translate(_RAISED))
    ordinal_or_note = re.fullmatch(r"st|nd|rd|th|e|er|re|ème|o|a|TM|\[.*\]|\W*", words)
    if ordinal_or_note or not (before.isalnum() or before == ")"):
        return text
    return text.replace(words, f"^{words}" if words.isalnum() else f"^({words})")


def grouped(term: str) -> str:
    """Put brackets round a part of a fraction or a root, unless it is a single name or number."""
    return term if re.fullmatch(r"[\w.]*", term) else f"({term})"


class StyledText:
    """Builds a paragraph from runs of text. Neighbouring runs in one style are formatted together."""

    def __init__(self) -> None:
        self._runs: list[tuple[str, str]] = []

    def add(self, text: str, style: str = "") -> None:
        """Add a run whose style is "sup", "sub", "struck" or ""."""
        self._runs.append((style, text))

    def __str__(self) -> str:
        text = ""
        for style, runs in groupby(self._runs, key=lambda run: run[0]):
            words = "".join(words for _, words in runs)
            if style == "struck":
                words = f"{STRIKE_START}{words}{STRIKE_END}"
            elif style:
                words = format_script(style, words, text[-1:])
            text += words
        return text
