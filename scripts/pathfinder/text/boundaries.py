"""Where a quotation may start, end or leave words out without changing the meaning. All text is folded."""

import re
import unicodedata

from pathfinder.text.negation import CHINESE_NEGATION, KOREAN_NEGATION, NEGATORS, negations
from pathfinder.text.normalize import DASH, HANGUL, UNSPACED

_CURRENCY = "$¢£¤¥₠-₿฿"
_NUMERALS = "〇零一二两三四五六七八九十百千万萬億亿兆"
# These turn round only the words next to them, so they matter in a short gap.
_HEDGES = re.compile(
    r"\b(?:only|few|false|falsely|fail(?:s|ed)?|den(?:y|ies|ied)|refus(?:es?|ed)|(?:less|fewer|more) than)\b"
)
_SHORT_GAP = 40
# What stands between a negation and the word that it governs.
_AUXILIARY = "longer|yet|always|necessarily"
_CHINESE_AUXILIARY = (
    "[有法是会會能可应應得要再必用需该該够夠以太]|一定|建[议議]|推[荐薦]|允[许許]|支持|包[含括]"
)

_SPACED_LETTER = rf"[^\W{UNSPACED}]"
_PARTICLE = (
    "(?:은|는|이|가|을|를|의|에|에서|에게|와|과|도|로|으로|부터|까지|보다|이다|입니다|이며|이고|라고|이라고)"
)
# Each pattern is tried on the text round a cut, with a NUL at the cut. They are slow to compile, so that
# is left to their first use.
_INSIDE_TOKEN = "|".join(
    [
        rf"{_SPACED_LETTER}\0{_SPACED_LETTER}",
        rf"{_SPACED_LETTER}(?:-\s*\0|\0-\n?){_SPACED_LETTER}(?<!\0\d)",
        rf"{_SPACED_LETTER}-\0\d",
        rf"{_SPACED_LETTER}'\0{_SPACED_LETTER}",
        rf"{_SPACED_LETTER}\0'(?!s\b)[a-z]",
        r"[ァ-ヺー]\0[ァ-ヺー]",
        rf"\d(?:[.,:/'{DASH}~-]\0|\0[.,:/'{DASH}~-])\d",
        r"\d\0-\d|\d(?: \0|\0 )\d{3}(?!\d)(?<!\d{4}.{5})",
        rf"[\d{_NUMERALS}]\0[{_NUMERALS}]|[{_NUMERALS}]\0\d",
        r"\w\^[-+(]?\0|\w\0\^(?<![a-z]{3}\0\^)",
        r"[<>!=]\0=|\*\0\*|\+\0\+|<\0<|>\0>|&\0&|\|\0\||(?<!\w)-\0-[a-z]|~\0/",
    ]
)
_BAD_START = "|".join(
    [
        rf"(?:(?<![^\W{UNSPACED}]){DASH}|(?<!-)-|[+±~≈^])\0[{_CURRENCY}]?\.?\d",
        rf"(?:[<>≤≥≠±]=?|!=) ?\0[-+{_CURRENCY}]?\.?\d",
        rf"[{_CURRENCY}] ?\0\d|(?<![\w.)\"'])\.\0\d|[a-z]\0[{_CURRENCY}]|\d\0[.,-]\d",
        rf"(?:(?<![^\W_])(?:{NEGATORS})|n't)[*_]*(?:\s+(?:{_AUXILIARY}))?\s+[*_\"']*\0",
        rf"(?:{CHINESE_NEGATION})(?:{_CHINESE_AUXILIARY}){{0,2}} ?\0 ?[\"'./]{{0,2}}\w",
        r"!\0[a-z(]",
    ]
)
_BEFORE_NEGATION = (
    rf"\w\0(?:\s+[*_]*(?:not|never|no longer)(?![^\W_])|\s*(?:[은는이가도] )?(?:{KOREAN_NEGATION})|"
    r" ?(?:[ぁ-ん]|出来){0,8}\n?(?:ない|なかっ|ま\n?せん))|"
    r"ま\0\n?せん|ませ\0\n?ん|な\0\n?(?:い|かっ)|[かさたばらわせ]\0ず"
)
_BAD_END = "|".join(
    [
        rf"\d\0 ?(?:[%‰°]|[{_CURRENCY}](?! ?\d)|[만억조]|[x×] ?10\^)|\d\0\+(?!\w)|[a-z]\0(?:\+\+|#)",
        r"\d\0\s+(?:hundred|thousand|[mb]illion|trillion|percent|per cent)",
        _BEFORE_NEGATION,
    ]
)
_BEFORE_PARTICLE = rf"\w\0{_PARTICLE}(?:는|도|의)?(?!\w|\s*(?:{KOREAN_NEGATION}))"
_AFTER_NOTE_MARK = r"(?<!\w)\^\d{1,3}\0[^\W\d]"
_UNSPACED = re.compile(f"[{UNSPACED}]")
_HANGUL = re.compile(f"[{HANGUL}]")
_BROKEN_WORD = re.compile(r"-\s+")
_SIGN = re.compile(rf"[\s(\[=:][-{DASH}][{_CURRENCY}]?\.?\Z")
_POINT = re.compile(r"(?:\A|\s|-)[.,]\Z")
_DASHES = re.compile(f"[-{DASH}]+")
_CONTEXT_LENGTH = 24


def same_separator(source: str, quoted: str, left: str, right: str) -> bool:
    """Return whether a source and a quotation have equivalent spaces and punctuation between two letters.

    `left` and `right` are the letters or digits on either side.
    """
    if source == quoted:
        return True
    source_marks, quoted_marks = "".join(source.split()), "".join(quoted.split())
    if not source_marks and not quoted_marks:
        return bool(source and quoted) or _space_is_optional(source + quoted, left, right)
    if left.isalpha() and right.isalpha():
        if not quoted and _BROKEN_WORD.fullmatch(source):
            return True
        if not source and quoted_marks == "-" and quoted[-1].isspace() and quoted[0] == "-":
            return True
    if right.isdigit() and _number_prefix(source, left) != _number_prefix(quoted, left):
        return False
    if DASH in source_marks + quoted_marks:
        source_marks, quoted_marks = _DASHES.sub("-", source_marks), _DASHES.sub("-", quoted_marks)
    if left.isdigit() and {source_marks[:1], quoted_marks[:1]} == {"'", '"'}:
        return False  # feet and inches
    return _unify_quote_marks(source_marks) == _unify_quote_marks(quoted_marks)


def _unify_quote_marks(marks: str) -> str:
    return marks.replace("''", "'").replace('"', "'").replace("''", "'")


def _space_is_optional(space: str, left: str, right: str) -> bool:
    """Return whether a space between these letters can be added or dropped, as in Chinese or Korean."""
    if _UNSPACED.match(left) or _UNSPACED.match(right):
        return True
    korean = len(_HANGUL.findall(left + right))
    # Korean lines break in mid-word, with no hyphen.
    return korean == 1 or (korean == 2 and "\n" in space)


def _number_prefix(separator: str, left: str) -> tuple[bool, bool]:
    """Return whether a separator gives the number after it a minus sign, and whether a decimal point."""
    point = bool(_POINT.search(separator)) and (left.isdigit() or len(separator) > 1)
    return bool(_SIGN.search(separator)), point


def _matches_at_cut(pattern: str, text: str, at: int) -> bool:
    """Return whether `pattern` matches the text around offset `at`, with a NUL put in at that offset."""
    around = f"{text[max(0, at - _CONTEXT_LENGTH) : at]}\0{text[at : at + _CONTEXT_LENGTH]}"
    return bool(re.search(pattern, around))


def _splits_a_token(text: str, at: int) -> bool:
    """Return whether a cut falls inside a word, a number or an operator."""
    return _matches_at_cut(_INSIDE_TOKEN, text, at) or _splits_a_letter(text, at)


def _splits_a_letter(text: str, at: int) -> bool:
    """Return whether a cut parts a word from a vowel sign or accent, which `re` takes for punctuation."""
    if not 0 < at < len(text):
        return False
    before, after = (unicodedata.category(character)[0] for character in text[at - 1 : at + 1])
    return (after == "M" and before in "LM") or (
        before == "M" and after == "L" and not _UNSPACED.match(text[at])
    )


def may_start(text: str, at: int) -> bool:
    """Return whether a quotation may start at offset `at`.

    It may not start inside a word or a number, nor just after the sign or the "not" that governs it.
    """
    if _matches_at_cut(_AFTER_NOTE_MARK, text, at):
        return True
    return not (_matches_at_cut(_BAD_START, text, at) or _splits_a_token(text, at))


def may_end(text: str, at: int) -> bool:
    """Return whether a quotation may end at offset `at`.

    It may not end inside a word or a number, nor just before its "%", its "million" or its negation.
    """
    if _matches_at_cut(_BEFORE_PARTICLE, text, at):
        return True
    return not (_matches_at_cut(_BAD_END, text, at) or _splits_a_token(text, at))


def negates(omitted: str) -> bool:
    """Return whether leaving these words out of a sentence could reverse its meaning."""
    return bool(negations(omitted) or (len(omitted) <= _SHORT_GAP and _HEDGES.search(omitted)))
