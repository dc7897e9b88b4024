"""Read an HTML page: its blocks, which of them are the work itself, its links and its metadata."""

import re
from itertools import accumulate, groupby
from urllib.parse import urljoin, urlsplit

from selectolax.lexbor import LexborHTMLParser

from pathfinder.core.addresses import is_web
from pathfinder.documents.blocks import ExtractedBlock, strip_invisible
from pathfinder.documents.errors import Unreadable, Walled
from pathfinder.documents.formats.extraction import Extract, RawDocument
from pathfinder.documents.formats.html import blocked_pages, headlines, hidden, manuals, teasers
from pathfinder.documents.formats.html.blocks import BlockCollector, PageBlock
from pathfinder.documents.formats.html.meta_tags import MetaTags

_MOST_LINKS = 5000
_MENU_ENTRIES = 4
_DATA_REGION = -1  # of no column on the page, so that no quotation runs from one into the JSON-LD
_LABEL_LENGTH = 120
_SUBSTANTIAL_LENGTH = 500
_MAX_DEPTH = 10_000
# Tags that need no end tag are not counted.
_NESTING = re.compile(
    r"<(/?)(?!(?:a|br|hr|wbr|p|li|d[dt]|t[dhr]|option|img|input|meta|link|col|area|source|path)\b)[a-z]",
    re.I,
)
_REFRESH = re.compile(r"\s*\d(?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.I)
_ABSTRACT_ADDRESS = re.compile(r"arxiv\.org/abs/|pubmed\.ncbi\.nlm\.nih\.gov/\d|/doi/abs/|/article/abs/")
_FULL_TEXT = re.compile(r"\b(?:introduction|methods?|methodology|results|discussion|conclusions?)\b", re.I)


def extract(document: RawDocument) -> Extract:
    """Read a page's visible text, links and metadata. A login wall or a bot check is refused."""
    markup = document.text(is_html=True)
    address = document.address
    # Parsing takes time by the square of the depth, and can't be interrupted.
    depths = accumulate(-1 if closes else 1 for closes in _NESTING.findall(markup))
    if any(depth > _MAX_DEPTH for depth in depths):
        raise Unreadable(
            f"{address} is unreadable: it nests over {_MAX_DEPTH:,} elements. Use another source."
        )
    tree = LexborHTMLParser(markup)
    tags = MetaTags(tree, address)
    declared = tree.css_first("base[href]")
    base = (declared and _resolve_link(address, declared.attributes["href"])) or address
    items = _visible_blocks(tree, address)
    body = _body_text(items)
    if len(body) < _SUBSTANTIAL_LENGTH:
        if target := _refresh_target(tree, base, address):
            return Extract(blocks=[], forwards_to=target)
        # Some forums serve their whole text to readers without scripts, and nothing to the rest.
        tree.unwrap_tags(["noscript"])
        fallback = _visible_blocks(tree, address)
        if len(_body_text(fallback)) > len(body) + _SUBSTANTIAL_LENGTH:
            items, body = fallback, _body_text(fallback)
    banners = headlines.banners(tags.window_title(), items)
    title = tags.title(banners)
    main = _main_blocks(items)
    paragraphs = teasers.paragraphs_only_in_data(tags, _text_of(main))
    from_data = [ExtractedBlock(strip_invisible(paragraph), region=_DATA_REGION) for paragraph in paragraphs]
    main += from_data
    if not from_data and (obstacle := blocked_pages.obstacle(tree, title, body)):
        raise Walled(f"{address} is unreadable: it is {obstacle}. Use another source.")
    canonical = tree.css_first("link[rel=canonical i][href]")
    targets = [node.attributes["href"] for node in tree.css("a[href]")] + tags.values("citation_pdf_url")
    links = dict.fromkeys(_resolve_link(base, target) for target in dict.fromkeys(targets))
    blocks = _mark_boilerplate(items) + from_data
    site_names = [*tags.site_names(), *banners]
    headline = headlines.find(title, items, site_names, is_catalogued=bool(tags.values("dc.title")))
    is_paper = bool(tags.values("citation_title citation_doi"))
    return Extract(
        blocks=blocks,
        main_text=_text_of(main),
        title=tags.cited_title() or headline,
        tagged_title=title,
        manual=manuals.manual_key(tree, address, tags.title_suffix(), " ".join(tags.values("generator"))),
        authors=tags.authors(),
        published=tags.published(),
        site=tags.site(),
        links=tuple(filter(None, links))[:_MOST_LINKS],
        canonical=_resolve_link(base, canonical.attributes["href"]) if canonical else "",
        identifiers=tags.identifiers(),
        abstract_only=bool(_ABSTRACT_ADDRESS.search(address)) or (is_paper and _lacks_full_text(main)),
        unread=() if from_data else teasers.unread_parts(tree, tags, _text_of(main), _text_of(blocks)),
    )


def _visible_blocks(tree: LexborHTMLParser, address: str) -> list[PageBlock]:
    if tree.body is None:
        return []
    try:
        hidden_ids, struck_ids = hidden.classify(tree)
    except RecursionError as error:
        raise Unreadable(
            f"{address} is unreadable: its styles nest too deeply. Use another source."
        ) from error
    return BlockCollector(hidden_ids, struck_ids).read(tree.body)


def _body_text(items: list[PageBlock]) -> str:
    """Join the blocks that are not headings or menus. On a long page that has none, join them all."""
    texts = [item.block.text for item in items if not item.block.boilerplate and item.block.kind != "heading"]
    if texts:
        return "\n".join(texts)
    whole = "\n".join(item.block.text for item in items)
    return whole if len(whole) > 10 * _SUBSTANTIAL_LENGTH else ""


def _refresh_target(tree: LexborHTMLParser, base: str, address: str) -> str:
    """Return the address that a quick `<meta http-equiv=refresh>` leads to, or ""."""
    refresh = tree.css_first("head > meta[http-equiv=refresh i]")
    match = refresh and _REFRESH.match(refresh.attributes.get("content") or "")
    target = _resolve_link(base, match[1]) if match and is_web(address) else ""
    return "" if target == address else target


def _resolve_link(base: str, target: str | None) -> str:
    """Return a link's absolute http(s) address without its fragment, or "" if it has none."""
    try:
        url = urljoin(base if is_web(base) else "", (target or "").strip()).partition("#")[0]
        return url if is_web(url) and urlsplit(url).hostname and url.isprintable() and len(url) < 2000 else ""
    except ValueError:
        return ""


def _mark_boilerplate(items: list[PageBlock]) -> list[ExtractedBlock]:
    """Return the blocks with menus marked. A run of short links is a menu, whatever its markup."""
    blocks = []
    for listed, run in groupby(items, key=lambda item: item.linked and len(item.block.text) < _LABEL_LENGTH):
        entries = list(run)
        menu = listed and len(entries) >= _MENU_ENTRIES
        blocks += [item.block._replace(boilerplate=_is_boilerplate(item, menu)) for item in entries]
    return blocks


def _is_boilerplate(item: PageBlock, in_menu: bool) -> bool:
    # A page's title often stands in its header, and an unclosed menu can swallow whole paragraphs.
    block = item.block
    if block.kind == "heading" and block.level == 1:
        return False
    label = (
        len(block.text) < _LABEL_LENGTH
        and block.kind in ("text", "item", "heading")
        and block.text[-1] not in ".。"
    )
    if item.aside and not item.in_article and label:
        return True
    if in_menu and block.kind != "heading":
        return True
    return block.boilerplate and len(block.text) < _SUBSTANTIAL_LENGTH


def _main_blocks(items: list[PageBlock]) -> list[ExtractedBlock]:
    """Select the article's own blocks: the narrowest part of the page that still has enough text."""
    own = [item for item in items if not item.block.boilerplate and not item.linked]
    central = [item for item in own if not item.aside]
    article = [item for item in central if item.in_article]
    chosen = own
    for narrower in (central, article):
        if _size(narrower) > min(2 * _LABEL_LENGTH, _size(chosen) / 10):
            chosen = narrower
    return [item.block for item in chosen]


def _text_of(blocks: list[ExtractedBlock]) -> str:
    return "\n".join(block.text for block in blocks)


def _size(items: list[PageBlock]) -> int:
    return sum(len(item.block.text) for item in items)


def _lacks_full_text(main: list[ExtractedBlock]) -> bool:
    """Tell whether a paper's page has little prose, or only some prose and none of a paper's sections."""
    prose = sum(len(block.text) for block in main if block.kind == "text" and len(block.text) > 300)
    sections = sum(block.kind == "heading" and bool(_FULL_TEXT.search(block.text)) for block in main)
    return prose < 3500 or (prose < 8000 and not sections)
