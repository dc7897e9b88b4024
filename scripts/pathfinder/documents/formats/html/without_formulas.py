"""Read a page without the formulas that scripts draw."""

from selectolax.lexbor import LexborHTMLParser

from pathfinder.documents.formats.extraction import Extract, RawDocument
from pathfinder.documents.formats.html.fragments import read_fragment

_DRAWN_FORMULAS = "mjx-container, .mwe-math-element, script[type^='math/tex']"


def extract(document: RawDocument) -> Extract:
    """Return the blocks that quotations were taken from before such formulas were read."""
    tree = LexborHTMLParser(document.text(is_html=True))
    for formula in reversed(tree.css(_DRAWN_FORMULAS)):
        formula.decompose()
    return Extract(blocks=read_fragment(tree.html or ""))
