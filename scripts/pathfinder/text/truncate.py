"""Keeping what a model is shown within a size, counted in bytes of JSON so that no script overflows it."""

import json
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


def size(value: object) -> int:
    """Return how many bytes `value` takes as JSON."""
    return len(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def fit(items: Iterable[Item], max_bytes: int) -> list[Item]:
    """Return as many of the first items as fit in `max_bytes` of JSON."""
    kept = []
    used = 0
    for item in items:
        used += size(item) + len(", ")
        if used > max_bytes:
            break
        kept.append(item)
    return kept


def shorten(text: str, max_bytes: int) -> str:
    """Cut `text` until it fits in `max_bytes` of JSON, ending with an ellipsis if anything was cut."""
    if size(text) <= max_bytes:
        return text
    while size(text) > max_bytes - 3:
        text = text[: len(text) * 9 // 10]
    return f"{text}…"
