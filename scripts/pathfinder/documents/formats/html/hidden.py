"""Which elements of a page a reader does not see, or sees struck out.

There is no browser here: this reads attributes, inline styles and the page's own style sheets.
"""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pathfinder.documents.formats.html.css import Style, StyledElement, cascade

_ZERO = re.compile(r"0*\.?0+[a-z%]*")
_TINY_LENGTH = re.compile(r"0*\.?0+[a-z%]*|(?:1|0?\.\d+)p[xt]")
_ZERO_SCALE = re.compile(r"scale\(\s*0*\.?0+\s*[,)]")
_OFF_SCREEN = re.compile(r"-\d{4,}[.\d]*[a-z]*|-\d{3}[.\d]*r?em|-999px")
_TRANSPARENT = re.compile(r"transparent|(?:rgb|hsl)a?\((?:[^,]+,){3} ?0?\.?0+\)|#[0-9a-f]{6}00")
_COLOURS = {
    "white": "#fff",
    "#ffffff": "#fff",
    "rgb(255,255,255)": "#fff",
    "black": "#000",
    "#000000": "#000",
}
# What the common frameworks call it, for pages whose style sheets are in other files.
_BY_CLASS = (
    ".hidden, .d-none, .is-hidden, .invisible, "
    ".sr-only, .visually-hidden, .visuallyhidden, .screen-reader-text"
)
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)(?::|-)(?:block|flex|grid|inline|table)")
_POP_UPS = "[role=tooltip], [class*=tooltip], [class*=popover], [class*=rollover], [class*=hover]"
_POP_UP_NAME = re.compile(r"(?:tooltip|popover|rollover|hover-?card)[\w-]{0,20}(?:text|content|block|body)\b")
_ARTICLE_LENGTH = 1000
_FEW_STYLED_ELEMENTS = 60


def classify(tree: LexborHTMLParser) -> tuple[set[int], set[int]]:
    """Return the `mem_id`s of the hidden elements, and those of the elements that a style strikes out."""
    styled = cascade(tree)
    # What lies behind an element can be told only when the page's styles are few, and all at hand.
    simple = len(styled) < _FEW_STYLED_ELEMENTS and not tree.css_first(
        "link[rel~=stylesheet i], [bgcolor], [background]"
    )
    hidden = set()
    for key, (node, style) in styled.items():
        background_colour = (
            _inherited_background(node, styled) if simple and "color" in style else _background(style)
        )
        if _conceals(style) or (_is_illegible(style, background_colour) and _has_words(node)):
            hidden.add(key)
    hidden |= {node.mem_id for node in tree.css(_POP_UPS) if _is_pop_up(node)}
    for node in tree.css(f"[hidden], [aria-hidden=true], dialog:not([open]), {_BY_CLASS}"):
        if _marked_hidden(node):
            hidden.add(node.mem_id)
    hidden -= {node.mem_id for node in _page_wrappers(tree)}
    struck = {
        key
        for key, (_, style) in styled.items()
        if "line-through" in style.get("text-decoration", "") + style.get("text-decoration-line", "")
    }
    return hidden, struck


def _page_wrappers(tree: LexborHTMLParser) -> Iterator[LexborNode]:
    """Yield the elements that hold the title and most prose. Pages hide these only until a script runs."""
    yield from tree.css("html, body")
    prose = _prose_length(tree.body) if tree.body else 0
    node = tree.css_first("h1") if prose > _ARTICLE_LENGTH else None
    while node is not None and _prose_length(node) <= 0.8 * prose:
        node = node.parent
    while node is not None:
        yield node
        node = node.parent


def _prose_length(node: LexborNode) -> int:
    return sum(len(paragraph.text()) for paragraph in node.css("p"))


def _is_pop_up(node: LexborNode) -> bool:
    attributes = node.attributes
    return attributes.get("role") == "tooltip" or bool(_POP_UP_NAME.search(attributes.get("class") or ""))


def _marked_hidden(node: LexborNode) -> bool:
    attributes = node.attributes
    if "hidden" in attributes:
        # React streams a page's content into hidden elements with ids like S:1, then moves it.
        return attributes["hidden"] != "until-found" and not re.fullmatch(r"S:\w+", node.id or "")
    if attributes.get("aria-hidden") == "true":
        return node.css_first("main, article, h1") is None
    return not _SHOWN_WHEN_WIDE.search(attributes.get("class") or "")


def _conceals(style: Style) -> bool:
    """Tell whether a style removes an element from sight, with everything in it."""
    if style.get("display") == "none" or style.get("visibility") in ("hidden", "collapse"):
        return True
    if _ZERO.fullmatch(style.get("opacity", "")):
        return not any(name.startswith(("animation", "transition")) for name in style)  # it fades in
    if any(
        _OFF_SCREEN.fullmatch(style.get(name, "")) for name in ("left", "top", "text-indent", "margin-left")
    ):
        return True
    if re.match(
        r"rect\((?:[01](?:px)?[, ]*){4}\)|inset\((?:50|100)%\)",
        style.get("clip") or style.get("clip-path", ""),
    ):
        return True
    flat = any(_TINY_LENGTH.fullmatch(style.get(name, "")) for name in ("height", "max-height", "width"))
    clipped = flat and style.get("overflow") == "hidden" and "padding-bottom" not in style
    return clipped or bool(_ZERO_SCALE.search(style.get("transform", "")))


def _has_words(node: LexborNode) -> bool:
    """Tell whether an element has text of its own. A mere wrapper's children may reset size and colour."""
    return any(
        child.tag in ("-text", "b", "i", "em", "strong") and child.text().strip()
        for child in node.iter(include_text=True)
    )


def _background(style: Style) -> str:
    return style.get("background-image") or style.get("background-color") or style.get("background", "")


def _inherited_background(node: LexborNode, styled: dict[int, StyledElement]) -> str:
    """Return the nearest background that an element or its ancestors declare, or else white."""
    current: LexborNode | None = node
    while current is not None:
        if current.mem_id in styled and (background := _background(styled[current.mem_id].style)):
            return background
        current = current.parent
    return "#fff"


def _is_illegible(style: Style, background: str) -> bool:
    """Tell whether a style makes text transparent, tiny, or the colour of its background."""
    text_colour, background_colour = (
        _COLOURS.get(each.replace(" ", ""), each) for each in (style.get("color", ""), background)
    )
    if _TRANSPARENT.fullmatch(text_colour):
        return not any(name.endswith("background-clip") for name in style)
    return bool(_TINY_LENGTH.fullmatch(style.get("font-size", ""))) or (
        text_colour == background_colour and text_colour.startswith(("#", "rgb"))
    )
