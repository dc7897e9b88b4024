"""Superscripts and subscripts, written as plain text."""

import re

from pathfinder.documents.blocks import ELEMENT_BOUNDARY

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
