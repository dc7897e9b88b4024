"""Links that open a source at a quotation."""

import re
from urllib.parse import quote

from pathfinder.core.addresses import is_web

_EDGE_WORDS = 5
# What extraction adds to a page's text, and the browser will therefore not find there.
_ADDED = re.compile(r"\n|~~|(?:^| )\|(?: |$)|^(?:•|\d+\.) |\S*(?:\^|[⁰¹²³⁴-⁹⁺⁻₀-₉])\S*", re.M)


def deep_link(address: str, quotation: str, page: int | None) -> str | None:
    """Build a link that scrolls to a quotation, or return None if the source has no http(s) address."""
    if not is_web(address) or not address.isprintable() or not address.partition("://")[2].strip("/ "):
        return None
    base = quote(address.partition("#")[0], safe="%/:?=&@+,;$!*~[]")
    if page is not None:
        return f"{base}#page={page:d}"
    # A browser matches each term within one block, so a longer quotation is given by its two ends.
    runs = [words for run in _ADDED.split(quotation) if (words := run.split())]
    if not runs:
        return base
    if len(runs) == 1 and len(runs[0]) <= 2 * _EDGE_WORDS:
        return f"{base}#:~:text={_term(runs[0])}"
    return f"{base}#:~:text={_term(runs[0][:_EDGE_WORDS])},{_term(runs[-1][-_EDGE_WORDS:])}"


def _term(words: list[str]) -> str:
    return quote(" ".join(words), safe="", errors="replace").replace("-", "%2D")
