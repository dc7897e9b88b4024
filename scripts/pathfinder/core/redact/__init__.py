"""Remove secrets from text.

A secret is known by its shape (a provider's prefix, a JWT, a long random run), by the name that it is given
(`password=`, `"api_key":`, `--token`), or by its context (a URL's user part, a header, a key block).

Hooks run this on every turn, and compiling a pattern costs more than running it. So each pattern is compiled
only when a literal cue for it is in the text. Repeats are bounded or possessive, which keeps the time linear.
"""

from pathfinder.core.redact import by_context, by_name, by_shape
from pathfinder.core.redact.by_name import names_a_secret
from pathfinder.core.redact.values import MARK

__all__ = ["MARK", "names_a_secret", "redact"]


def redact(text: str) -> str:
    """Return `text` with each secret replaced by `[REDACTED]`. Every other line keeps its number."""
    lowered = text.lower()
    parts: list[str] = []
    copied_to = 0
    spans = [
        *by_context.find_secrets(text, lowered),
        *by_shape.find_secrets(text),
        *by_name.find_secrets(text, lowered),
    ]
    for start, end in sorted(spans):
        if end <= copied_to:
            continue
        if start > copied_to or not parts:
            parts += [text[copied_to:start], MARK]
        parts.append("\n" * text.count("\n", max(start, copied_to), end))
        copied_to = end
    return "".join([*parts, text[copied_to:]])
