"""Globs and JavaScript regular expressions from a project's rules. They may never end, so all are timed."""

import math
import re
from collections.abc import Iterable

import regex
from wcmatch import glob

from pathfinder.core.errors import Refusal

MATCH_SECONDS = 1.0

_GLOB_FLAGS = glob.GLOBSTAR | glob.BRACE | glob.FORCEUNIX
_MOST_REPEATS = 100_000
_SPELLINGS = {"[^]": r"[\s\S]", "[]": "(?!)"}
_TOKEN = re.compile(r"\\k<(\w+)>|\\u\{([0-9a-fA-F]{1,6})\}|\\.|\[(?:\\.|[^\]\\])*\]", re.DOTALL)


def select(paths: Iterable[str], globs: list[str]) -> list[str]:
    """The paths that match any glob. A folder stands for everything in it."""
    cleaned = [each.removeprefix("./").strip("/") for each in globs]
    cleaned = ["**" if each in ("", ".") else each for each in cleaned]
    try:
        translated = glob.translate([*cleaned, *(f"{each}/**" for each in cleaned)], flags=_GLOB_FLAGS)[0]
        compiled = regex.compile("|".join(translated) or "(?!)")
    except Exception as error:  # wcmatch and bracex keep their error classes private.
        raise Refusal(f"the glob {', '.join(globs)} cannot be used: {error}") from None
    return [path for path in paths if compiled.match(path, timeout=MATCH_SECONDS)]


def javascript(pattern: str) -> "regex.Pattern[str]":
    # The library writes out a counted repeat while compiling, where no timeout applies.
    counts = (int(count[:9]) for count in re.findall(r"\{([0-9]+)", pattern))
    if math.prod(max(count, 1) for count in counts) > _MOST_REPEATS:
        raise Refusal("the pattern's repeat counts are too large")
    try:
        # In JavaScript `\w`, `\d` and `\b` know only ASCII; `\p{...}` needs the rest.
        return regex.compile(_TOKEN.sub(_respelled, pattern), 0 if "\\p{" in pattern else regex.ASCII)
    except (regex.error, ValueError, RecursionError) as error:
        raise Refusal(f"the pattern is not a regular expression: {error}") from None


def _respelled(token: re.Match[str]) -> str:
    if token[1]:
        return f"(?P={token[1]})"
    return f"\\U{int(token[2], 16):08x}" if token[2] else _SPELLINGS.get(token[0], token[0])
