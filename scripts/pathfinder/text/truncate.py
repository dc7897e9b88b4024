"""Keeping what a model is shown within a size, counted in bytes of JSON so that no script overflows it."""

import json
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


def size(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


def fit(items: Iterable[Item], room: int) -> list[Item]:
    """The leading items that fit in `room`."""
    kept = []
    for item in items:
        room -= size(item) + 2
        if room < 0:
            break
        kept.append(item)
    return kept


def shorten(text: str, room: int) -> str:
    if size(text) <= room:
        return text
    while size(text) > room - 3:
        text = text[: len(text) * 9 // 10]
    return f"{text}…"
