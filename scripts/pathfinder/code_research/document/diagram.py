"""A Mermaid diagram of the imports between the files that a document cites."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from pathfinder.code_research.document import sections

MOST_FILES = 12
_MARK = "%% Drawn by Pathfinder from the imports of the cited files"
_DRAWN = re.compile(rf"```mermaid\n{_MARK}\n(?:[^`\n]*\n)*?```\n*")


def draw(files: Sequence[str], edges: Mapping[tuple[str, str], str]) -> str:
    """`edges` gives each import's kind. One that is only for types, or inside a function, is dotted."""
    names = {path: f"n{index}" for index, path in enumerate(files[:MOST_FILES])}
    nodes = [f'  {name}["{_label(path)}"]' for path, name in names.items()]
    arrows = [
        f"  {names[source]} {'-->' if kind == 'runtime' else f'-. {kind} .->'} {names[target]}"
        for (source, target), kind in sorted(edges.items())
        if source in names and target in names
    ]
    return "\n".join(["```mermaid", _MARK, "flowchart LR", *nodes, *arrows, "```"])


def with_diagram(text: str, diagram: str, *, korean: bool) -> str:
    """The text with this diagram, in place of an earlier one, at the top of its map of dependencies."""
    section = next((each for each in sections.sections(text) if each.key == "map"), None)
    rest = _DRAWN.sub("", sections.body(text, section)) if section else ""
    return sections.with_section(
        text, "map", sections.title("map", korean=korean), f"{diagram}\n\n{rest}".strip()
    )


def _label(path: str) -> str:
    """Mermaid reads quotes, angle brackets and backticks in a label, so they become its numeric entities."""
    return re.sub(r"[^\w ./()\[\]@+-]", lambda found: f"#{ord(found[0])};", path)
