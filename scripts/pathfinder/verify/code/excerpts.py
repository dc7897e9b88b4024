"""Tell whether a part of a line of code can stand for it, as `tax(net)` can and `half = total` can't."""

from __future__ import annotations

import re

_GROUP = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|\"[^\"]*\"|'[^']*'")
_COMPOUND = re.compile(
    r"^(?:return|raise|throw|yield|if|elif|unless|while|assert)\b|=| (?:[-+*/%<>&|^?]+|and|or) "
)
_GOES_ON = re.compile(r"(?!->|=>|/?>$)[-+*/%<>&|^?.(\[]|[=!]=|(?:and|or|if|unless|in|is|not)\b")
_CONDITION = re.compile(r"\b(?:if|else|unless|while)\b")
_STATEMENT = re.compile(r"(?:return|raise|throw)\b|[\w$.]+ [-+*/]?= ")


def is_whole_part(excerpt: str, code: str) -> bool:
    """Tell whether an excerpt stands in a line of code with no name, value or condition cut off."""
    if excerpt not in code:
        return False
    is_compound = _COMPOUND.search(_without_groups(excerpt)) and not excerpt.endswith((";", ","))
    for match in re.finditer(rf"(?<![\w.]){re.escape(excerpt)}(?!\w|\.[0-9])", code):
        before, after = code[: match.start()], code[match.end() :].strip()
        if is_compound and _GOES_ON.match(after):
            continue
        if not (_STATEMENT.match(excerpt) and _CONDITION.search(before)):
            return True
    return False


def _without_groups(code: str) -> str:
    """Remove the strings and whatever is in brackets."""
    while (shorter := _GROUP.sub("", code)) != code:
        code = shorter
    return code
