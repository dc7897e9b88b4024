"""Telling that a page is one of a manual's, so that the manual's pages count as one work."""

import posixpath
import re

from selectolax.lexbor import LexborHTMLParser

from pathfinder.core.addresses import is_web
from pathfinder.documents import identity

_GENERATOR = re.compile(
    r"docbook|docutils|sphinx|mkdocs|docusaurus|texinfo|makeinfo|doxygen|rustdoc|javadoc|antora|gitbook|"
    r"vitepress|starlight",
    re.I,
)
_MANUAL_NAME = re.compile(
    r"\b(?:documentation|docs|manual|handbook|(?:user.?s?|developer.?s?) guide|api reference)\b|문서|매뉴얼",
    re.I,
)
_LINK_TO_TOP = "link[rel=home i], link[rel=start i], link[rel=contents i], link[rel=index i]"
_LINK_TO_NEIGHBOUR = "link[rel=prev i], link[rel=next i], link[rel=up i]"


def manual_key(tree: LexborHTMLParser, address: str, site_name: str, generator: str) -> str:
    """Return an identity key that all pages of this page's manual share, or "" if it is in none.

    `site_name` is what the page's `<title>` adds to its own title. A site may carry many manuals, as Read the
    Docs does, so the key holds the host together with the manual's name or its folder.
    """
    page = identity.address_key(address).removeprefix("file:").partition("?")[0]
    host = page.partition("/")[0] if is_web(address) else identity.LOCAL
    is_generated = bool(_GENERATOR.search(generator) or tree.css_first("script[src*=documentation_options]"))
    if site_name and (is_generated or _MANUAL_NAME.search(site_name)):
        return f"manual:{host} {site_name.casefold()}"[:160]
    if is_generated and tree.css_first(f"{_LINK_TO_TOP}, {_LINK_TO_NEIGHBOUR}"):
        return f"manual:{posixpath.dirname(page) or host}"[:160]
    return ""
