"""Reading JSON that a model wrote: with unescaped quotation marks, stray commas, or its end cut off."""

import json
import re
from contextlib import suppress

from json_repair import repair_json

# The question was pasted in as it was typed, so only the key after it shows where it ends.
_PASTED_QUESTION = re.compile(
    r'\A(\s*\{\s*"question"\s*:\s*)"(.*?)"(?=\s*,\s*"(?:pending|explored|next_id|iteration|status)"\s*:)',
    re.DOTALL,
)
# A trailing comma is the commonest fault. Once it is gone, the text needs no repair that could alter a value.
_STRING_OR_TRAILING_COMMA = re.compile(r'("(?:\\.|[^"\\])*+"?)|,(?=\s*+[}\]])', re.DOTALL)
_ESCAPE_OR_QUOTE = re.compile(r'\\.|"', re.DOTALL)


def parse(text: str) -> tuple[object, bool]:
    """Return as much of the value as can be recovered, and whether the text was valid JSON."""
    with suppress(ValueError, RecursionError):
        return json.loads(text), True
    text = _PASTED_QUESTION.sub(lambda match: match[1] + json.dumps(match[2]), text)
    text = _STRING_OR_TRAILING_COMMA.sub(r"\1", text)
    try:
        return json.loads(repair_json(_without_cut_string(text), stream_stable=True)), False
    except (ValueError, RecursionError):
        return None, False


def _without_cut_string(text: str) -> str:
    """Drop a string in which the file ends: half of a statement must not pass for the statement."""
    quotes = [match.start() for match in _ESCAPE_OR_QUOTE.finditer(text) if match[0] == '"']
    if len(quotes) % 2 == 0 or text.rstrip().endswith("}"):
        return text
    return text[: quotes[-1]]
