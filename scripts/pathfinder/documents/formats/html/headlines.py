"""Finding the headline that a page shows. Its tags often reword it, or add the name of the site."""

import re
from collections.abc import Sequence
from itertools import takewhile

from pathfinder.documents.formats import metadata
from pathfinder.documents.formats.html import titles
from pathfinder.documents.formats.html.blocks import PageBlock

_LOWEST_LEVEL = 3
_MOST_TOP_HEADINGS = 3  # more are the page's sections
_WORDS_OF_A_HEADLINE = 4
_WORDS_OF_A_PARAGRAPH = 40
_STEM = 5  # letters that tell two forms of a word to be the same
_FRONT_PAGE = re.compile(r"home(?: ?page)?|index|start(?:seite)?|welcome", re.I)


def banners(window_title: str, items: Sequence[PageBlock]) -> list[str]:
    """List the main headings that name the site, as those of many blogs and manuals do.

    Such a heading stands outside the article, above a heading that is the rest of the window's title.
    """
    opening = [item for item in _opening(items) if item.block.kind == "heading"]
    found = []
    for position, item in enumerate(opening):
        if item.block.level == 1 and not item.in_article:
            later = (_text(each) for each in opening[position + 1 :] if not _is_furniture(each))
            if any(titles.is_made_of(window_title, _text(item), text) for text in later):
                found.append(_text(item))
    return found


def find(stated: str, items: Sequence[PageBlock], site_names: Sequence[str], *, is_catalogued: bool) -> str:
    """Return the heading that is the work's title, or else the title that the page's tags state.

    A title that `is_catalogued`, as Dublin Core's is, gives way only to a heading that resembles it.
    """
    sites = set(map(titles.letters, site_names))
    headings = [
        (text, item)
        for item in items
        if item.block.kind == "heading"
        and item.block.level <= _LOWEST_LEVEL
        and titles.letters(text := _text(item)) not in {"", *sites}
    ]
    top = {text: item for text, item in headings if item.block.level == 1}
    # A heading often holds a kicker or a subtitle as well.
    is_phrase = len(stated.split()) >= _WORDS_OF_A_HEADLINE
    own = titles.letters(stated)
    if any(own == shown or (is_phrase and own in shown) for shown in map(titles.letters, top)):
        return stated
    if not any(item.in_article for item in top.values()):
        for text, item in headings:
            is_whole = item.in_article and own == titles.letters(text)
            if is_whole or any(titles.is_made_of(stated, site, text) for site in site_names):
                return text
    candidates = [text for text in top if not _is_section(text)] if len(top) <= _MOST_TOP_HEADINGS else []
    parts = titles.parts(stated)
    for text in candidates:
        if titles.letters(text) in parts and _is_most_of(text, stated):
            return text
    # A heading that is only the title's short last part is the site's logo.
    rewordings = [
        text
        for text in candidates
        if _is_rewording(text, stated) and not top[text].linked and not own.endswith(titles.letters(text))
    ]
    if rewordings:
        return max(rewordings, key=lambda text: len(_stems(text) & _stems(stated)))
    for text, _ in headings:
        if titles.letters(text) in parts and _is_most_of(text, stated):
            return text
    if len(top) == len(candidates) == 1:
        [(text, item)] = top.items()
        if not is_catalogued and item in _opening(items) and _stands_for_itself(text, item, stated):
            return text
    return "" if _FRONT_PAGE.fullmatch(stated) else stated


def _opening(items: Sequence[PageBlock]) -> list[PageBlock]:
    """Return what stands above a page's first paragraph."""
    return list(takewhile(lambda item: _is_furniture(item) or not _is_paragraph(item), items))


def _is_paragraph(item: PageBlock) -> bool:
    return not item.linked and len(item.block.text.split()) >= _WORDS_OF_A_PARAGRAPH


def _is_furniture(item: PageBlock) -> bool:
    return item.aside or item.block.boilerplate


def _text(item: PageBlock) -> str:
    return metadata.clean_heading(item.block.text)


def _is_section(text: str) -> bool:
    return metadata.is_section_name(text) or text.endswith(":") or bool(re.match(r"\d+\.[\d.]* ", text))


def _is_most_of(part: str, stated: str) -> bool:
    """Tell whether a part of a title is the work's, and not the name of its site or its section."""
    is_first = titles.letters(stated).startswith(titles.letters(part))
    return len(part) >= len(stated) * (0.25 if is_first else 0.5)


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for word in re.findall(r"\w{3,}", text.casefold())}


def _is_rewording(heading: str, stated: str) -> bool:
    own, other = _stems(heading), _stems(stated)
    return len(own & other) >= max(2, min(len(own), len(other)) / 2)


def _stands_for_itself(heading: str, item: PageBlock, stated: str) -> bool:
    """Tell whether a page's only main heading is a headline, though the tags say something else."""
    if item.linked or _is_furniture(item):
        return False
    return len(heading.split()) >= _WORDS_OF_A_HEADLINE or bool(_FRONT_PAGE.fullmatch(stated))
