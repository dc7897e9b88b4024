"""Read an HTML page: its blocks, which of them are the work itself, its links and its metadata."""

import re
from itertools import accumulate, groupby
from urllib.parse import urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser

from pathfinder.documents.errors import Unreadable
from pathfinder.documents.formats.html import blocked_pages, hidden
from pathfinder.documents.formats.html.blocks import Flow, Piece
from pathfinder.documents.identity import is_web
from pathfinder.documents.metadata import Tags
from pathfinder.documents.snapshot import Extract, Part

_MOST_LINKS = 5000
_MENU_ENTRIES = 4
_LABEL = 120
_SUBSTANCE = 500
_DEEPEST = 10_000
# Tags that need no end tag are not counted.
_NESTING = re.compile(
    r"<(/?)(?!(?:a|br|hr|wbr|p|li|d[dt]|t[dhr]|option|img|input|meta|link|col|area|source|path)\b)[a-z]",
    re.I,
)
_REFRESH = re.compile(r"\s*\d(?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.I)
_FULL_TEXT = re.compile(r"\b(?:introduction|methods?|methodology|results|discussion|conclusions?)\b", re.I)


def extract(markup: str, address: str) -> Extract:
    """The page's contents. `address` resolves its links and names it in errors."""
    # Parsing takes time by the square of the depth, and can't be interrupted.
    depths = accumulate(-1 if closes else 1 for closes in _NESTING.findall(markup))
    if any(depth > _DEEPEST for depth in depths):
        raise Unreadable(f"{address} is unreadable: it nests over {_DEEPEST:,} elements. Use another source.")
    tree = LexborHTMLParser(markup)
    tags = Tags(tree)
    declared = tree.css_first("base[href]")
    base = (declared and _absolute(address, declared.attributes["href"])) or address
    pieces = _pieces(tree)
    body = _body(pieces)
    if len(body) < _SUBSTANCE:
        if target := _forwarding(tree, base, address):
            return Extract(parts=[], forwards_to=target)
        # Some forums serve their whole text to readers without scripts, and nothing to the rest.
        tree.unwrap_tags(["noscript"])
        fallback = _pieces(tree)
        if len(_body(fallback)) > len(body) + _SUBSTANCE:
            pieces, body = fallback, _body(fallback)
    asks_password = tree.css_first("input[type=password i]") is not None
    has_scripts = tree.css_first("script:not([type*=json])") is not None
    if obstacle := blocked_pages.obstacle(tags.title(), body, asks_password, has_scripts):
        raise Unreadable(f"{address} is unreadable: it is {obstacle}. Use another source.")
    canonical = tree.css_first("link[rel=canonical i][href]")
    targets = [node.attributes["href"] for node in tree.css("a[href]")] + tags.values("citation_pdf_url")
    links = dict.fromkeys(_absolute(base, target) for target in dict.fromkeys(targets))
    main = _main(pieces)
    return Extract(
        parts=_without_menus(pieces),
        main="\n".join(part.text for part in main),
        title=tags.title(),
        authors=tags.authors(),
        published=tags.published(),
        site=tags.site(),
        links=tuple(filter(None, links))[:_MOST_LINKS],
        canonical=_absolute(base, canonical.attributes["href"]) if canonical else "",
        identifiers=tags.identifiers(),
        abstract_only=bool(tags.values("citation_title citation_doi")) and _lacks_full_text(main),
    )


def _pieces(tree: LexborHTMLParser) -> list[Piece]:
    return Flow(*hidden.classify(tree)).read(tree.body) if tree.body else []


def _body(pieces: list[Piece]) -> str:
    """All that is not a heading or a menu; on a page that has little else, menus count too."""
    texts = [piece.part.text for piece in pieces if not piece.part.furniture and piece.part.kind != "heading"]
    whole = "\n".join(piece.part.text for piece in pieces)
    return "\n".join(texts) or (whole if len(whole) > 10 * _SUBSTANCE else "")


def _forwarding(tree: LexborHTMLParser, base: str, address: str) -> str:
    refresh = tree.css_first("head > meta[http-equiv=refresh i]")
    found = refresh and _REFRESH.match(refresh.attributes.get("content") or "")
    target = _absolute(base, found[1]) if found and is_web(address) else ""
    return "" if target == address else target


def _absolute(base: str, target: str | None) -> str:
    try:
        url = urljoin(base if is_web(base) else "", (target or "").strip()).partition("#")[0]
        return url if is_web(url) and urlsplit(url).hostname and url.isprintable() and len(url) < 2000 else ""
    except ValueError:
        return ""


def _without_menus(pieces: list[Piece]) -> list[Part]:
    """A run of short lines that are all links is a menu, whatever its markup."""
    parts = []
    for listed, run in groupby(pieces, key=lambda piece: piece.linked and len(piece.part.text) < _LABEL):
        entries = list(run)
        menu = listed and len(entries) >= _MENU_ENTRIES
        parts += [piece.part._replace(furniture=_is_furniture(piece, menu)) for piece in entries]
    return parts


def _is_furniture(piece: Piece, in_menu: bool) -> bool:
    # A page's title often stands in its header, and an unclosed menu can swallow whole paragraphs.
    part = piece.part
    if part.kind == "heading" and part.level == 1:
        return False
    label = (
        len(part.text) < _LABEL and part.kind in ("text", "item", "heading") and part.text[-1] not in ".。"
    )
    if piece.aside and not piece.in_article and label:
        return True
    return (in_menu and part.kind != "heading") or (part.furniture and len(part.text) < _SUBSTANCE)


def _main(pieces: list[Piece]) -> list[Part]:
    """The work itself: the narrowest reading of the page that still has some substance."""
    own = [piece for piece in pieces if not piece.part.furniture and not piece.linked]
    central = [piece for piece in own if not piece.aside]
    article = [piece for piece in central if piece.in_article]
    chosen = own
    for narrower in (central, article):
        if _size(narrower) > min(2 * _LABEL, _size(chosen) / 10):
            chosen = narrower
    return [piece.part for piece in chosen]


def _size(pieces: list[Piece]) -> int:
    return sum(len(piece.part.text) for piece in pieces)


def _lacks_full_text(main: list[Part]) -> bool:
    """A paper's page with little prose, or with an abstract and none of a paper's sections."""
    prose = sum(len(part.text) for part in main if part.kind == "text" and len(part.text) > 300)
    sections = sum(part.kind == "heading" and bool(_FULL_TEXT.search(part.text)) for part in main)
    return prose < 3500 or (prose < 8000 and not sections)
