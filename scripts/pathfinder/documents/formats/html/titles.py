"""Choosing a page's title among those that it states, and parting it from the site's name."""

import re
from collections.abc import Sequence
from itertools import combinations

_SEPARATOR = re.compile(r"\s+(?:[-–—|·•⋆»«]|//?|::?|>>?)\s+|\s*[|｜]\s*")


def choose(stated: Sequence[str], shown: Sequence[str], site_names: Sequence[str]) -> str:
    """Return the first stated title without the site's name, or else the first heading.

    `shown` are the page's main headings. One that is a whole part of the stated title is the work's own.
    """
    sites = {letters(name) for name in site_names} - {""}
    headings = [heading for heading in shown if letters(heading) not in sites]
    for title in stated:
        if letters(title) not in sites:
            return _own_part(title, headings, sites)
    return next(iter([*headings, *stated, *shown]), "")


def site_part(title: str, own_title: str) -> str:
    """Return what a page's `<title>` adds to the work's own title, such as "Python 3.11 documentation"."""
    for first, last in _cuts(title):
        if letters(first) == letters(own_title):
            return last
        if letters(last) == letters(own_title):
            return first
    return ""


def parts(title: str) -> set[str]:
    """Return the letters of each stretch of a title that separators, or a colon, mark off."""
    pieces = [letters(piece) for piece in re.split(rf"{_SEPARATOR.pattern}|: ", title)]
    return {"".join(pieces[start:end]) for start, end in combinations(range(len(pieces) + 1), 2)}


def is_made_of(title: str, one: str, other: str) -> bool:
    """Tell whether a title is just two names, in either order."""
    first, second = letters(one), letters(other)
    pairs = [*_cuts(title), title.partition(": ")[::2]]
    return bool(first and second) and any({first, second} == set(map(letters, pair)) for pair in pairs)


def _own_part(title: str, headings: Sequence[str], sites: set[str]) -> str:
    shown = set(map(letters, headings))
    cuts = _cuts(title)
    for first, last in cuts:
        if letters(last) in sites:
            return _own_part(first, headings, sites)
        if letters(first) in sites:
            return _own_part(last, headings, sites)
    if letters(title) in shown:
        return title
    for first, _ in reversed(cuts):
        if letters(first) in shown:
            return first
    # A heading that is the title's short last part is more likely the site's logo.
    for first, last in cuts:
        if letters(last) in shown and len(last) > len(first):
            return last
    return title


def _cuts(title: str) -> list[tuple[str, str]]:
    """List the ways to cut a title in two at a separator."""
    cuts = [(title[: match.start()], title[match.end() :]) for match in _SEPARATOR.finditer(title)]
    return [cut for cut in cuts if all(cut)]


def letters(text: str) -> str:
    """Return what is compared of a title or a name."""
    return re.sub(r"[\W_]+", "", text.casefold()).removeprefix("the")
