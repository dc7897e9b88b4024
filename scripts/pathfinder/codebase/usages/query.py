"""The ways in which a user can write the name to look up."""

import re
from typing import NamedTuple

from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip
from pathfinder.filetree.paths import join

_QUERY = re.compile(
    r"(?:(?P<path>.+[^:]):(?!:))?\\?(?P<name>[\w$]+(?:(?:\.|::|#|->|\\)[\w$]+)*[?!]?)(?:\(.*\))?"
)


class Query(NamedTuple):
    """A name as the user wrote it: `total`, `Cart.total` or `shop/cart.py:total`."""

    path: str
    qualifiers: tuple[str, ...]
    name: str


def parse_query(written: str) -> Query:
    """Split what was written into a path, qualifiers and the name, or refuse it."""
    match = _QUERY.fullmatch(written.strip().strip("`"))
    if not match:
        raise Refusal(
            f'"{clip(written, 80)}" is not a name. Give one such as total, Cart.total or shop/cart.py:total.'
        )
    *qualifiers, name = re.split(r"\.|::|#|->|\\", match["name"])
    return Query(join(match["path"] or ""), tuple(qualifiers), name)
