"""Recognising the text in a picture with `tesseract`, where it is installed."""

import os
import shutil
from functools import cache
from statistics import fmean
from typing import NamedTuple

from pathfinder.core import process

_MIN_CONFIDENCE = 55  # out of 100
_MOST_LANGUAGES = 4


class RecognisedWord(NamedTuple):
    """A word with its box in pixels. `line` holds the numbers of its page, block, paragraph and line."""

    text: str
    line: tuple[int, ...]
    left: int
    top: int
    width: int
    height: int
    confidence: float


def is_installed() -> bool:
    """Tell whether `tesseract` is on the PATH."""
    return shutil.which("tesseract") is not None


def recognise(picture: bytes, seconds: float) -> list[RecognisedWord]:
    """Return a picture's words in reading order. There are none if it is illegible, or takes too long."""
    command = ["tesseract", "stdin", "stdout", *_language_options(), "--psm", "1", "tsv"]
    environment = {**os.environ, "OMP_THREAD_LIMIT": "1"}  # its threads only slow it down
    result = process.run(command, timeout=seconds, env=environment, stdin=picture)
    words = []
    for row in result.output.splitlines()[1:]:
        fields = row.split("\t")
        if len(fields) == 12 and fields[11].strip():
            left, top, width, height = map(int, fields[6:10])
            line = tuple(map(int, fields[1:5]))
            words.append(RecognisedWord(fields[11], line, left, top, width, height, float(fields[10])))
    return words if words and fmean(word.confidence for word in words) >= _MIN_CONFIDENCE else []


@cache
def _language_options() -> list[str]:
    """Ask for all the installed languages if they are few, since then someone chose them."""
    listed = process.run(["tesseract", "--list-langs"], timeout=10).output.splitlines()[1:]
    languages = sorted(set(listed) - {"osd"}, key=lambda name: (name == "eng", name))
    return ["-l", "+".join(languages)] if 0 < len(languages) <= _MOST_LANGUAGES else []
