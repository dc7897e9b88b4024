"""Markdown bodies that code and people both write in.

Code knows the shape of its own lines and replaces only those. Any other line or section is a person's.
"""

import re
from collections.abc import Sequence

_HEADING = re.compile(r"(?m)^(?=## )")


def lines(body: str, *names: str) -> list[str]:
    """Return the lines under the first `##` heading that has one of these names."""
    parts = _HEADING.split(body)
    position = _position(parts, names)
    return [] if position is None else [line.rstrip() for line in parts[position].split("\n")[1:]]


def update(body: str, names: Sequence[str], new_lines: Sequence[str], generated: str) -> str:
    """Replace a section's lines that match the pattern `generated`, and keep all its other lines."""
    return rewrite(
        body, names, new_lines, [line for line in lines(body, *names) if not re.match(generated, line)]
    )


def rewrite(body: str, names: Sequence[str], new_lines: Sequence[str], kept: Sequence[str]) -> str:
    """Make a section hold `new_lines` followed by `kept`. A missing section is added at the end."""
    parts = _HEADING.split(body)
    blocks = (text for block in (new_lines, kept) if (text := "\n".join(block).strip("\n")))
    content = "\n\n".join(blocks) + "\n"
    position = _position(parts, names)
    if position is None:
        return f"{body.rstrip()}\n\n## {names[0]}\n{content}"
    heading = parts[position].partition("\n")[0]
    parts[position] = f"{heading}\n{content}" + ("\n" if position < len(parts) - 1 else "")
    return "".join(parts)


def plain(markdown: str) -> str:
    """Undo Markdown escapes, and return the text on one line."""
    unescaped = re.sub(r"\\([!-/:-@\[-`{-~])|&lt;", lambda match: match[1] or "<", markdown)
    return " ".join(unescaped.split())


def quotations(section: Sequence[str]) -> list[str]:
    """Return each `>` block of a section as plain text."""
    blocks = re.findall(r"(?m)(?:^>.*\n)+", "\n".join(section) + "\n")
    return [text for block in blocks if (text := plain(re.sub(r"(?m)^> ?", "", block)))]


def _position(parts: Sequence[str], names: Sequence[str]) -> int | None:
    wanted = {f"## {name}".casefold() for name in names}
    headings = (" ".join(part.partition("\n")[0].split()).casefold() for part in parts)
    return next((position for position, heading in enumerate(headings) if heading in wanted), None)
