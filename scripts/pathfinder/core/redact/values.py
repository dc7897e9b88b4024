"""What the three ways of finding a secret share."""

import re

Span = tuple[int, int]

MARK = "[REDACTED]"
# A place in the source: `app/models.py:138`, `Makefile:3-5` or `config/keys.yml`.
_PLACE = (
    r"(?:[\w.()\[\]@-]++/)*+(?:[\w.-]*\.[a-z]{1,10}|[A-Z][a-z]+file)(?::L?|#L)\d{1,6}(?:[-–,:]L?\d{1,6})*+"
    r"|(?:[a-z_.-]{1,30}/)++[\w.-]{0,40}\.[a-z]{1,5}"
)


def match_at(pattern: str, text: str, at: int) -> str:
    """Return the text that `pattern` matches at offset `at`, or an empty string."""
    match = re.compile(pattern).match(text, at)
    return match[0] if match else ""


def is_placeholder(value: str) -> bool:
    """Return whether a value only stands for a secret, as a variable, a mask or its place in a file does."""
    if not value.strip("*.… ") or value.startswith((MARK, "${", "$(", "{{", "%s", "%v", "%w", "%q", "%#v")):
        return True
    if ("/" in value or ":" in value or "#" in value) and re.fullmatch(_PLACE, value.strip("`*().,;")):
        return True
    if value[0] + value[-1] in ("<>", "{}") and len(value) < 40:
        return True
    return value[0] == "$" and value[1:].isidentifier() and (value.isupper() or value.islower())
