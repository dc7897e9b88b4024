"""Formulas in a page, as TeX or as a line of symbols."""

from selectolax.lexbor import LexborNode

from pathfinder.documents.blocks import strip_invisible
from pathfinder.documents.formats.extraction import UNREAD_FORMULA
from pathfinder.documents.formats.scripts import format_script, grouped

# MathJax, KaTeX and MediaWiki draw a formula in pieces, and hide its MathML beside them.
_WRAPPER_CLASSES = frozenset(["MathJax", "MathJax_SVG", "MathJax_CHTML", "katex", "mwe-math-element"])
_MAX_DEPTH = 50


def read(node: LexborNode) -> str | None:
    """Return the text of an element that is a formula, or None for any other element."""
    tag = node.tag
    if tag == "math":
        return _math(node)
    if tag == "script" and (node.attributes.get("type") or "").startswith("math/tex"):
        return strip_invisible(node.text())
    if tag == "mjx-container" or (tag == "span" and _is_wrapper(node)):
        if (node.id or "").startswith("MathJax-Element"):
            return ""  # MathJax 2 keeps the TeX in the script that follows
        if math := node.css_first("math"):
            return _math(math)
        return strip_invisible(node.attributes.get("aria-label") or node.text()).strip() or UNREAD_FORMULA
    return None


def _is_wrapper(node: LexborNode) -> bool:
    return not _WRAPPER_CLASSES.isdisjoint((node.attributes.get("class") or "").split())


def _math(node: LexborNode) -> str:
    tex = node.css_first("annotation[encoding*=tex]")
    return strip_invisible(node.attributes.get("alttext") or (tex.text() if tex else _symbols(node, 0)))


def _symbols(node: LexborNode, depth: int) -> str:
    """Write MathML on one line, keeping powers, indices, fractions and roots apart."""
    tag = node.tag or ""
    children = [child for child in node.iter() if not (child.tag or "").startswith("annotation")]
    if not children or depth > _MAX_DEPTH:
        return node.text().strip()
    parts = [_symbols(child, depth + 1) for child in children]
    if tag in ("msup", "msub") and len(parts) == 2:
        return parts[0] + format_script(tag[1:], parts[1], "x")
    if tag == "msubsup" and len(parts) == 3:
        return parts[0] + format_script("sub", parts[1], "x") + format_script("sup", parts[2], "x")
    if tag == "mfrac":
        return "/".join(map(grouped, parts))
    if tag == "msqrt":
        return "√" + grouped(" ".join(parts))
    return " ".join(filter(None, parts))
