"""Finding the header between `---` lines at the top of a Markdown file, without a YAML library."""

import re

FENCE = r"(?m)^---[ \t]*(?:\n|\Z)"
_FENCE_OR_DOTS = r"(?m)^(?:---|\.\.\.)[ \t]*(?:\n|\Z)"


def split(text: str, *, allow_dots: bool = False) -> tuple[str | None, str]:
    """Return the header, without its `---` lines, and the body. `text` must have LF line ends.

    Without a closed header, the result is None and the whole text. `allow_dots` also lets a `...` line
    close the header, as Pandoc does.
    """
    stripped = text.lstrip()
    opening = re.match(FENCE, stripped)
    if opening is None:
        return None, text
    closing = re.compile(_FENCE_OR_DOTS if allow_dots else FENCE).search(stripped, opening.end())
    if closing is None:
        return None, text
    return stripped[opening.end() : closing.start()], stripped[closing.end() :]


def raw_value(header: str, key: str) -> str | None:
    """Return the rest of the line after a top-level `key:`, quotes and comment included, or None."""
    for line in header.split("\n"):
        name, colon, value = line.partition(":")
        if colon and name.rstrip(" \t").strip("\"'") == key:
            return value.strip()
    return None


def plain_value(header: str, key: str) -> str | None:
    """Return a top-level key's one-line value, without its quotes or a trailing comment, or None."""
    value = raw_value(header, key)
    if value is None:
        return None
    if quoted := re.fullmatch(r"""(["'])(.*?)\1\s*(?:#.*)?""", value):
        return quoted[2]
    return re.split(r"(?:^|\s)#", value, maxsplit=1)[0].rstrip()
