"""The identity keys of a page: its addresses, and what it credibly says that it is."""

import re
from urllib.parse import parse_qsl, urlsplit

from pathfinder.core.addresses import is_web
from pathfinder.documents.identity.addresses import address_key, original

# Paths where a site puts whoever asks for a page that it won't or can't show.
_LANDING = re.compile(
    r"(?:/[a-z]{2}(?:[-_][a-z]{2})?)?"
    r"(?:/(?:index|home|default|main|blog|news|docs|404|error|not-?found|log-?in|sign-?in|search)(?:\.\w+)?)?/?",
    re.I,
)
_VIEW = re.compile(r"(?:/(?:amp|print|full|all|abstract|pdf|comments|page/\d+|\d))?/?")
_SELECTOR = re.compile(
    r"(?:.*(?:id|no|num)|p|v|q|page|title|name|article|doc|item|post|story|file|path)", re.I
)
_SCRIPT = re.compile(r"\.(?:php|aspx?|jsp|cgi|pl|do|cfm)\Z")


def work_keys(
    address: str, final_address: str, canonical: str, identifiers: tuple[str, ...]
) -> tuple[str, ...]:
    """List a document's identity keys without repeats, starting with that of its own address."""
    keys = [address_key(address)]
    if is_web(address) and not _is_landing_page(final_address):
        keys.append(address_key(final_address))
    if canonical and _is_credible(canonical, final_address):
        keys.append(address_key(canonical))
    return tuple(dict.fromkeys([*keys, *identifiers]))


def _is_landing_page(url: str) -> bool:
    parts = urlsplit(original(url))
    return bool(_LANDING.fullmatch(parts.path)) and not _page_parameters(parts.query)


def _page_parameters(query: str) -> set[str]:
    return {name for name, _ in parse_qsl(query) if _SELECTOR.fullmatch(name) and not name.endswith("clid")}


def _is_credible(canonical: str, address: str) -> bool:
    """Tell whether a canonical address names this page, and not its site, section or bare script."""
    if _is_landing_page(canonical):
        return False
    if not is_web(address):
        return True
    claimed, actual = urlsplit(original(canonical)), urlsplit(original(address))
    if claimed.path.rstrip("/") == actual.path.rstrip("/"):
        lost = _page_parameters(actual.query) - _page_parameters(claimed.query)
        return not lost and not (_SCRIPT.search(actual.path) and actual.query and not claimed.query)
    section = re.sub(r"/(?:index\.\w+)?\Z", "", claimed.path)
    return not actual.path.startswith(f"{section}/") or bool(_VIEW.fullmatch(actual.path[len(section) :]))
