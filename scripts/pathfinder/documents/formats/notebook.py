"""Read a Jupyter notebook: its prose, its code and the output that was saved. Nothing is run."""

import json
from typing import Any

from pathfinder.documents.blocks import ExtractedBlock, strip_invisible
from pathfinder.documents.errors import Damaged
from pathfinder.documents.formats import metadata
from pathfinder.documents.formats.extraction import Extract, RawDocument, name_parts
from pathfinder.documents.formats.html.fragments import read_fragment
from pathfinder.documents.formats.markdown import render_quote
from pathfinder.documents.formats.markdown_blocks import MarkdownReader
from pathfinder.documents.formats.text import links_in

__all__ = ["extract", "render_quote"]


def extract(document: RawDocument) -> Extract:
    """Read the cells in order. A place is a cell's position, from 1."""
    try:
        notebook = json.loads(document.text())
    except ValueError as error:
        raise Damaged(f"its JSON is damaged ({error})") from error
    cells = notebook.get("cells") or [cell for sheet in notebook["worksheets"] for cell in sheet["cells"]]
    blocks = []
    pictures = []
    for number, cell in enumerate(cells, 1):
        source = _joined(cell.get("source") or cell.get("input") or "")
        own = [ExtractedBlock(source, "code")]
        if cell["cell_type"] in ("markdown", "heading"):
            own = MarkdownReader(source).read()
        blocks += [block._replace(line=None, region=2 * number, place=f"cell {number}") for block in own]
        for output in cell.get("outputs", ()):
            if any(kind.startswith("image/") for kind in output.get("data", ())):
                pictures.append(number)
                continue
            place = f"cell {number}, output"
            blocks += [
                each._replace(line=None, region=2 * number + 1, place=place) for each in _output(output)
            ]
    stated = notebook.get("metadata", {})
    names = [author.get("name", "") for author in stated.get("authors", ()) if isinstance(author, dict)]
    return Extract(
        blocks=blocks,
        title=metadata.clean_label(str(stated.get("title", ""))) or metadata.first_heading(blocks[:3]),
        authors=metadata.clean_authors(names),
        links=links_in("\n".join(block.text for block in blocks)),
        unread=name_parts("The pictures that these cells drew were not read", list(dict.fromkeys(pictures))),
    )


def _output(output: dict[str, Any]) -> list[ExtractedBlock]:
    data = output.get("data", {})
    if "text/markdown" in data:
        return MarkdownReader(_joined(data["text/markdown"])).read()
    if blocks := read_fragment(_joined(data.get("text/html", ""))):
        return blocks
    if "ename" in output:
        return [ExtractedBlock(_joined(f"{output['ename']}: {output.get('evalue', '')}"), "code")]
    return [ExtractedBlock(_joined(data.get("text/plain") or output.get("text", "")), "code")]


def _joined(lines: str | list[str]) -> str:
    return strip_invisible("".join(lines))
