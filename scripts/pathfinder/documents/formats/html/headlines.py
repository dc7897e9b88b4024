"""Finding the headline that a page shows. Its tags often reword it, or add the name of the site."""

import re
from collections.abc import Sequence

from pathfinder.documents.formats import metadata
from pathfinder.documents.formats.html import titles
from pathfinder.documents.formats.html.blocks import PageBlock

_LOWEST_LEVEL = 3
_MOST_TOP_HEADINGS = 3  # more are the page's sections
_WORDS_OF_A_HEADLINE = 4
_STEM = 5  # letters that tell two forms of a word to be the same
_FRONT_PAGE = re.compile(r"home(?: ?page)?|index|start(?:seite)?|welcome", re.I)


def find(stated: str, items: Sequence[PageBlock], site_names: Sequence[str]) -> str:
    """Return the heading that is the work's title, or else the title that the page's tags state."""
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
    if len(top) == len(candidates) == 1 and _stands_for_itself(candidates[0], top[candidates[0]], stated):
        return candidates[0]
    return "" if _FRONT_PAGE.fullmatch(stated) else stated


def _text(item: PageBlock) -> str:
    return metadata.clean_label(item.block.text).rstrip("¶#\uf0c1 ")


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
    if item.linked or item.aside or item.block.boilerplate:
        return False
    return len(heading.split()) >= _WORDS_OF_A_HEADLINE or bool(_FRONT_PAGE.fullmatch(stated))
