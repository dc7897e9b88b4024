"""The visible text of an HTML tree as blocks, in reading order."""

import re
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pathfinder.documents.blocks import (
    ELEMENT_BOUNDARY,
    STRIKE_END,
    STRIKE_START,
    BlockKind,
    ExtractedBlock,
    strip_invisible,
)
from pathfinder.documents.formats.html import formulas, rows
from pathfinder.documents.formats.scripts import format_script


def _names(words: str) -> frozenset[str]:
    return frozenset(words.split())


_SKIPPED_TAGS = _names(
    "head title script style template noscript svg canvas iframe object embed audio video select datalist "
    "textarea rp rt noembed noframes map"
)
_BLOCK_TAGS = _names(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption "
    "figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre section summary "
    "table tbody td tfoot th thead tr ul"
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BOILERPLATE_ROLES = _names("navigation banner contentinfo search menu menubar dialog")
_BOILERPLATE_NAME = re.compile(
    r"(?:\A|\s)(?:(?:site|main|top|page|global)[-_]?)?(?:nav(?:bar|igation|header|footer)?|menu|footer|"
    r"breadcrumbs?|toc|sphinxsidebar|cookie[-_]?(?:banner|notice|consent|bar))(?:\s|\Z)",
    re.I,
)
_ASIDE_NAME = re.compile(
    r"(?:\A|\s)(?:[a-z]+[-_])?(?<!with-)(?<!has-)(?<!no-)"
    r"(?:sidebar|comments?|related|disclaimer|legal|newsletter|promo|boilerplate)(?:[-_][a-z]+)?(?:\s|\Z)",
    re.I,
)
_BOX_NAME = re.compile(r"(?:\A|\s)(?:admonition|alert|callout|caution|important|note|tip|warning)(?:\s|\Z)")
_SPACES = re.compile(r"\s+")
_LONGEST_HEADING = 200


class PageBlock(NamedTuple):
    """A block, with what is known of its role on the page."""

    block: ExtractedBlock
    in_article: bool
    aside: bool
    linked: bool  # nearly all of it is links


@dataclass(frozen=True)
class _Context:
    kind: BlockKind = "text"
    level: int = 0
    region: int = 0
    boilerplate: bool = False
    in_article: bool = False
    aside: bool = False
    struck: bool = False
    link: bool = False
    in_cell: bool = False


class _Close(NamedTuple):
    """What is left to do when an element's children have been read."""

    node: LexborNode
    mark: int


class BlockCollector:
    """Collects a tree's blocks in one walk. It keeps its own stack, as pages nest deeper than Python can."""

    def __init__(self, hidden: set[int], struck: set[int]) -> None:
        self._hidden = hidden
        self._struck = struck
        self._blocks: list[PageBlock] = []
        self._pending: list[str] = []
        self._linked_length = 0
        self._bullet = ""
        self._list_counters: dict[int, int] = {}
        self._regions = count(1)
        self._context = _Context()
        self._table = rows.TableRows()

    def read(self, root: LexborNode) -> list[PageBlock]:
        """Return the visible blocks below an element, in reading order."""
        stack: list[tuple[LexborNode | _Close, _Context]] = [(root, _Context())]
        while stack:
            node, context = stack.pop()
            if isinstance(node, _Close):
                self._close(node, context)
            elif node.is_text_node:
                self._add(strip_invisible(node.text_content or ""), context)
            elif not node.is_element_node or node.mem_id in self._hidden:
                continue
            elif (formula := formulas.read(node)) is not None:
                self._add(formula, context)
            elif node.tag not in _SKIPPED_TAGS:
                inner = self._open(node, context)
                if inner:
                    stack.append((_Close(node, len(self._pending)), context))
                    stack += [(child, inner) for child in reversed(list(node.iter(include_text=True)))]
        self._flush()
        return self._blocks

    def _add(self, text: str, context: _Context) -> None:
        if text.strip():
            self._context = context
            if context.link:
                self._linked_length += len(text.strip())
        if context.kind != "code":
            text = _SPACES.sub(" ", text)
        if text[:1].isalnum() and self._pending and self._pending[-1][-1:].isalnum() and not context.struck:
            text = ELEMENT_BOUNDARY + text
        self._pending.append(f"{STRIKE_START}{text}{STRIKE_END}" if context.struck else text)

    def _open(self, node: LexborNode, context: _Context) -> _Context | None:
        """Enter an element, and return the context for its children, or None if they are not to be read."""
        tag = node.tag
        if tag in ("del", "s", "strike") or node.mem_id in self._struck:
            context = replace(context, struck=True)
        if tag == "br":
            self._pending.append(" · " if context.in_cell else "\n")
        elif tag == "a" and (target := node.attributes.get("href")):
            if context.kind != "code" and node.prev is not None and node.prev.tag == "a":
                self._add_space_between_words(node.text())
            permalink = "#" in target and node.text(strip=True) in ("¶", "#", "§", "🔗")
            return None if permalink else replace(context, link=True)
        elif tag in ("button", "label"):
            self._pending.append(" ")
        elif tag in _BLOCK_TAGS:
            return self._open_block(node, context)
        return context

    def _add_space_between_words(self, following: str) -> None:
        """Part two links that touch. Only a style sheet does so on the page, as in a list of headlines."""
        if following[:1].isalnum() and self._pending and self._pending[-1][-1:].isalnum():
            self._pending.append(" ")

    def _open_block(self, node: LexborNode, context: _Context) -> _Context:
        tag = node.tag or ""
        if context.in_cell or context.kind == "code":
            self._pending.append(rows.separator_in_cell(node) if context.in_cell else "")
            return context
        if tag in ("td", "th") and context.kind == "row":
            return replace(context, in_cell=True)
        self._flush()
        context = _with_page_role(node, context)
        if tag in _HEADINGS and not _labels_a_box(node):
            return replace(context, kind="heading", level=_HEADINGS[tag])
        if tag == "pre":
            return replace(context, kind="code")
        if tag == "li":
            self._bullet = self._bullet_of(node)
            return replace(context, kind="item", level=context.level + 1)
        if tag == "tr":
            if self._table.start_row(node):
                return replace(context, kind="row")
            self._flush_table()
        if tag in ("td", "th"):
            # A table that lays out a page puts unrelated things side by side. One column is only a list.
            region = context.region if rows.is_alone_in_row(node) else next(self._regions)
            return replace(context, region=region, kind="text")
        return context

    def _bullet_of(self, item: LexborNode) -> str:
        owner = item.parent
        if owner is None or owner.tag != "ol":
            return "• "
        start = owner.attributes.get("start") or ""
        first = int(start) if re.fullmatch(r"\d{1,6}", start) else 1
        number = self._list_counters[owner.mem_id] = self._list_counters.get(owner.mem_id, first - 1) + 1
        return f"{number}. "

    def _close(self, closing: _Close, context: _Context) -> None:
        tag = closing.node.tag or ""
        if tag in ("sup", "sub") and closing.mark < len(self._pending):
            before = "".join(self._pending[max(0, closing.mark - 2) : closing.mark])[-1:]
            self._pending[closing.mark :] = [
                format_script(tag, "".join(self._pending[closing.mark :]), before)
            ]
        elif tag in ("button", "label") or (tag in _BLOCK_TAGS and context.in_cell):
            self._pending.append(" ")
        elif tag in ("td", "th") and context.kind == "row":
            self._close_cell(closing.node, context)
        elif tag in _BLOCK_TAGS and context.kind == "code":
            self._pending.append("" if "".join(self._pending[-2:]).endswith("\n") else "\n")
        elif tag in _BLOCK_TAGS:
            self._flush()
            if tag == "li":
                self._bullet = ""
            elif tag == "table":
                self._flush_table()

    def _close_cell(self, cell: LexborNode, context: _Context) -> None:
        text = "".join(self._pending).replace(STRIKE_END + STRIKE_START, "")
        self._table.add_cell(cell, text, self._linked_length)
        self._pending, self._linked_length = [], 0
        self._context = context

    def _flush_table(self) -> None:
        """Turn the rows collected so far into blocks."""
        context = self._context
        for row, linked in self._table.take_blocks():
            block = row._replace(region=context.region, boilerplate=context.boilerplate)
            self._blocks.append(PageBlock(block, context.in_article, context.aside, linked))

    def _flush(self) -> None:
        """Turn the text collected since the last block into blocks."""
        text, context = "".join(self._pending).replace(STRIKE_END + STRIKE_START, ""), self._context
        linked = self._linked_length >= 0.8 * len(text.strip())
        self._pending, self._linked_length = [], 0
        if not text.strip(f"| \n{STRIKE_START}{STRIKE_END}"):
            return
        if context.kind == "code":
            paragraphs = [text.strip("\n")]
        else:
            paragraphs = re.sub(r" ?\n ?", "\n", re.sub(" {2,}", " ", text)).split("\n\n")
        for paragraph in filter(str.strip, paragraphs):
            words = paragraph if context.kind == "code" else paragraph.strip()
            kind = context.kind
            if kind == "heading" and len(words) > _LONGEST_HEADING:
                kind = "text"
            bullet = self._bullet if kind == "item" else ""
            level = context.level if kind in ("heading", "item") else 0
            block = ExtractedBlock(bullet + words, kind, level, context.region, context.boilerplate)
            self._blocks.append(PageBlock(block, context.in_article, context.aside, linked))
            self._bullet = ""


def _with_page_role(node: LexborNode, context: _Context) -> _Context:
    """Return the context marked as the article, an aside or boilerplate, if the element is one of those."""
    attributes, tag = node.attributes, node.tag
    role, names = attributes.get("role"), f"{attributes.get('class') or ''} {attributes.get('id') or ''}"
    if tag == "main" or role == "main" or attributes.get("itemprop") == "articleBody":
        return replace(context, in_article=True, boilerplate=False, aside=False)
    if tag == "article":
        return replace(context, in_article=True)
    if tag == "body":
        return context
    outer = tag in ("header", "footer") and not context.in_article
    boilerplate = tag == "nav" or outer or role in _BOILERPLATE_ROLES or _BOILERPLATE_NAME.search(names)
    aside = tag in ("aside", "footer", "form") or role == "complementary" or _ASIDE_NAME.search(names)
    # Wrappers of the whole page have names like "content-sidebar" too.
    if not (boilerplate or aside) or node.css_first("main, [role=main], article h1, h1 ~ p ~ p"):
        return context
    return replace(context, boilerplate=True) if boilerplate else replace(context, aside=True)


def _labels_a_box(heading: LexborNode) -> bool:
    """Tell whether a heading only titles a note or a warning, and so heads nothing after that box."""
    names = heading.parent.attributes.get("class") if heading.parent else None
    return heading.tag not in ("h1", "h2") and bool(_BOX_NAME.search(names or ""))
