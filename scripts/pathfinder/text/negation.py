"""The words that turn a statement into its opposite, in every language that we know them for."""

import re

# These are parts of patterns for normalized text, which `text.boundaries` also builds on.
NEGATORS = (
    "not|no|never|none|nor|neither|nothing|nobody|nowhere|cannot|without|hardly|scarcely|barely|rarely|"
    "seldom|nicht|nie|niemals|kein|keine[mnrs]?|ohne|ne|pas|jamais|sans|aucune?|non|não|nunca|nem|"
    "niet|geen|tidak|bukan|не|нет|ни|без|никогда|안|못"
)
KOREAN_NEGATION = (
    "않|없|못[하한했합해할함]|아[니닌닙님닐]|(?<![가-힣])안 ?[되된될됨됩돼]|"
    "마(?:십시오|세요|시오)|말(?:아야|아라| 것)"
)
# 别 is "don't" only where it opens a clause.
CHINESE_NEGATION = r"[不没沒未非无無勿]|禁止|(?<![^\W请請万萬])[别別]"
_JAPANESE_NEGATION = "ない|なかっ|なく|ません|[ぁ-ん]ず"
# These reverse a sentence too, though a quotation may begin or end beside one.
_LIMITERS = "unless|except|unlikely|unable|impossible|untrue"
_NEGATION = re.compile(
    rf"(?<![^\W_])(?:{NEGATORS}|{_LIMITERS})(?![^\W_])|n['’]t\b|"
    rf"{KOREAN_NEGATION}|{_JAPANESE_NEGATION}|{CHINESE_NEGATION}|否|!=|≠"
)


def negations(text: str) -> list[str]:
    """Return the negating words and endings in `text`, in lower case and in order.

    Two statements that are otherwise alike may say opposite things when their counts differ.
    """
    return _NEGATION.findall(text.casefold())
