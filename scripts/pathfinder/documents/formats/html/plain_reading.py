"""Read a page without its drawn formulas or its style sheets, since a stored quotation may ignore both."""

from selectolax.lexbor import LexborHTMLParser

from pathfinder.documents.formats.extraction import Extract, RawDocument
from pathfinder.documents.formats.html.fragments import read_fragment

_DRAWN_FORMULAS = "mjx-container, .mwe-math-element, script[type^='math/tex']"


def extract(document: RawDocument) -> Extract:
    """Return the blocks without such formulas, and then the same again without style sheets."""
    tree = LexborHTMLParser(document.text(is_html=True))
    for formula in reversed(tree.css(_DRAWN_FORMULAS)):
        formula.decompose()
    styled = read_fragment(tree.html or "")
    tree.strip_tags(["style"])
    return Extract(blocks=styled + read_fragment(tree.html or ""))
