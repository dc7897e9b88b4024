"""Read HTML that stands inside another format, such as a book's chapter or a table in Markdown."""

import re
from itertools import accumulate

from selectolax.lexbor import LexborHTMLParser

from pathfinder.documents.blocks import ExtractedBlock
from pathfinder.documents.errors import TooLarge
from pathfinder.documents.formats.html import hidden
from pathfinder.documents.formats.html.blocks import BlockCollector

_MAX_DEPTH = 10_000
_CONTAINER = re.compile(r"<(/?)(?:div|span|table|section|blockquote|[uo]l|b|i|font)\b", re.I)


def read_fragment(markup: str) -> list[ExtractedBlock]:
    """Return the visible blocks of some HTML, none of which is taken for a menu."""
    depths = accumulate(-1 if closes else 1 for closes in _CONTAINER.findall(markup))
    if any(depth > _MAX_DEPTH for depth in depths):
        raise TooLarge(f"it nests over {_MAX_DEPTH:,} elements")
    tree = LexborHTMLParser(markup)
    if tree.body is None:
        return []
    items = BlockCollector(*hidden.classify(tree)).read(tree.body)
    return [item.block._replace(boilerplate=False) for item in items]
