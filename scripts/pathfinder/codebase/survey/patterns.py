"""Globs and JavaScript regular expressions from a project's rules. They may never end, so all are timed."""

import math
import re
from collections.abc import Iterable

import regex
from wcmatch import glob

from pathfinder.core.errors import Refusal

MATCH_SECONDS = 1.0

_GLOB_FLAGS = glob.GLOBSTAR | glob.BRACE | glob.FORCEUNIX
_MAX_REPEATS = 100_000
_SPELLINGS = {"[^]": r"[\s\S]", "[]": "(?!)"}
_TOKEN = re.compile(r"\\k<(\w+)>|\\u\{([0-9a-fA-F]{1,6})\}|\\.|\[(?:\\.|[^\]\\])*\]", re.DOTALL)


def select(paths: Iterable[str], globs: list[str]) -> list[str]:
    """List the paths that match any of the globs. A folder stands for everything in it."""
    cleaned = [pattern.removeprefix("./").strip("/") for pattern in globs]
    cleaned = ["**" if pattern in ("", ".") else pattern for pattern in cleaned]
    try:
        translated = glob.translate([*cleaned, *(f"{pattern}/**" for pattern in cleaned)], flags=_GLOB_FLAGS)[
            0
        ]
        compiled = regex.compile("|".join(translated) or "(?!)")
    except Exception as error:  # wcmatch and bracex keep their error classes private.
        raise Refusal(f"the glob {', '.join(globs)} cannot be used: {error}") from None
    return [path for path in paths if compiled.match(path, timeout=MATCH_SECONDS)]


def compile_javascript(pattern: str) -> "regex.Pattern[str]":
    """Compile a regular expression that is written in JavaScript's syntax, or refuse it with the reason."""
    # The library writes out a counted repeat while compiling, where no timeout applies.
    counts = (int(count[:9]) for count in re.findall(r"\{([0-9]+)", pattern))
    if math.prod(max(count, 1) for count in counts) > _MAX_REPEATS:
        raise Refusal("the pattern's repeat counts are too large")
    try:
        # In JavaScript `\w`, `\d` and `\b` know only ASCII; `\p{...}` needs the rest.
        return regex.compile(_TOKEN.sub(_to_python_syntax, pattern), 0 if "\\p{" in pattern else regex.ASCII)
    except (regex.error, ValueError, RecursionError) as error:
        raise Refusal(f"the pattern is not a regular expression: {error}") from None


def _to_python_syntax(token: re.Match[str]) -> str:
    if token[1]:
        return f"(?P={token[1]})"
    if token[2]:
        return f"\\U{int(token[2], 16):08x}"
    return _SPELLINGS.get(token[0], token[0])
