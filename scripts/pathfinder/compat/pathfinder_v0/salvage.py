"""Reading JSON that a model wrote: with unescaped quotation marks, stray commas, or its end cut off."""

import json
import re
from contextlib import suppress
from typing import Any

_DEEPEST = 50
# The question was pasted in as it was typed, so only the key after it shows where it ends.
_PASTED = re.compile(
    r'\A(\s*\{\s*"question"\s*:\s*)"(.*?)"(?=\s*,\s*"(?:pending|explored|next_id|iteration|status)"\s*:)',
    re.DOTALL,
)
# A string ends at the first quotation mark that JSON could go on from.
_TOKEN = re.compile(
    r'"(?P<string>(?:\\.|[^\\])*?)"'
    r'(?=\s*+(?:[:}\]]|,\s*+(?:["{}\[\]\d]|-\d|true|false|null|//|\Z)|\Z)|[ \t]*+\n)'
    r'|(?P<cut>".*)|//[^\n]*|(?P<mark>[{}\[\]:,])|(?P<word>[\w.+-]+)',
    re.DOTALL,
)


def parse(text: str) -> tuple[object, bool]:
    """As much of the value as can be made out, and whether the text was valid JSON."""
    with suppress(ValueError, RecursionError):
        return json.loads(text), True
    text = _PASTED.sub(lambda match: match[1] + json.dumps(match[2]), text)
    with suppress(ValueError, RecursionError):
        return json.loads(text, strict=False), False
    return _piece_together(text), False


def _piece_together(text: str) -> object:
    top: list[Any] = []
    open_values: list[Any] = [top]
    key: str | None = None
    for token in _TOKEN.finditer(text, max(0, text.find("{"))):
        mark, inner = token["mark"], open_values[-1]
        if token["cut"] or len(open_values) > _DEEPEST:
            break
        if mark in ("}", "]", ","):
            key = None
            if mark != "," and inner is not top:
                open_values.pop()
        elif mark != ":" and token.lastgroup:
            value: Any = {} if mark == "{" else [] if mark == "[" else _scalar(token)
            if isinstance(inner, list):
                inner.append(value)
            elif key is not None:
                inner[key], key = value, None
            elif not mark:
                key = str(value)
            if mark:
                open_values.append(value)
    return top[0] if top else None


def _scalar(token: re.Match[str]) -> object:
    if token["word"]:
        with suppress(ValueError):
            return json.loads(token["word"])
        return token["word"]
    escaped = re.sub(
        r'(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|["\\]', lambda match: match[1] or f"\\{match[0]}", token["string"]
    )
    return json.loads(f'"{escaped}"', strict=False)
