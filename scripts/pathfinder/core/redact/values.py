"""What the three ways of finding a secret share."""

import re

Span = tuple[int, int]

MARK = "[REDACTED]"


def match_at(pattern: str, text: str, at: int) -> str:
    """Return the text that `pattern` matches at offset `at`, or an empty string."""
    match = re.compile(pattern).match(text, at)
    return match[0] if match else ""


def is_placeholder(value: str) -> bool:
    """Return whether a value only stands for a secret, as a variable, a template or a mask does."""
    if not value.strip("*.… ") or value.startswith((MARK, "${", "$(", "{{", "%s", "%v", "%w", "%q", "%#v")):
        return True
    if value[0] + value[-1] in ("<>", "{}") and len(value) < 40:
        return True
    return value[0] == "$" and value[1:].isidentifier() and (value.isupper() or value.islower())
