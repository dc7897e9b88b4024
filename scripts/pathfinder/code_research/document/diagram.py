"""A Mermaid diagram of the imports between the files that a document cites."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from pathfinder.code_research.document import edits, sections
from pathfinder.code_research.document.research_document import ResearchDocument, join_lines
from pathfinder.text.labels import Language

MOST_FILES = 12
_MARK = "%% Drawn by Pathfinder from the imports of the cited files"
_DRAWN = re.compile(rf"```mermaid\n{_MARK}\n(?:[^`\n]*\n)*?```\n*")


def draw(files: Sequence[str], edges: Mapping[tuple[str, str], str]) -> str:
    """Draw the first files and the imports between them as a Mermaid code block.

    `edges` gives each import's kind. One that is only for types, or inside a function, is dotted.
    """
    nodes = {path: f"n{index}" for index, path in enumerate(files[:MOST_FILES])}
    lines = ["```mermaid", _MARK, "flowchart LR"]
    for path, node in nodes.items():
        lines.append(f'  {node}["{_label(path)}"]')
    for (source, target), kind in sorted(edges.items()):
        if source in nodes and target in nodes:
            arrow = "-->" if kind == "runtime" else f"-. {kind} .->"
            lines.append(f"  {nodes[source]} {arrow} {nodes[target]}")
    return "\n".join([*lines, "```"])


def with_diagram(document: ResearchDocument, diagram: str, language: Language) -> ResearchDocument:
    """Put the diagram at the top of the map of dependencies, in place of any that was drawn earlier."""
    section = next((section for section in document.sections if section.key == "map"), None)
    rest = _DRAWN.sub("", join_lines(document.body(section))) if section else ""
    title = sections.title("map", language=language)
    return edits.with_section(document, "map", title, f"{diagram}\n\n{rest}".strip())


def _label(path: str) -> str:
    """Mermaid reads quotes, angle brackets and backticks in a label, so they become its numeric entities."""
    return re.sub(r"[^\w ./()\[\]@+-]", lambda match: f"#{ord(match[0])};", path)
