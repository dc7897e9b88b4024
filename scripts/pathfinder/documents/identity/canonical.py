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
    """The keys without repeats, the address's own first."""
    found = [address_key(address)]
    if is_web(address) and not _is_landing(final_address):
        found.append(address_key(final_address))
    if canonical and _credible(canonical, final_address):
        found.append(address_key(canonical))
    return tuple(dict.fromkeys([*found, *identifiers]))


def _is_landing(url: str) -> bool:
    parts = urlsplit(original(url))
    return bool(_LANDING.fullmatch(parts.path)) and not _selectors(parts.query)


def _selectors(query: str) -> set[str]:
    return {name for name, _ in parse_qsl(query) if _SELECTOR.fullmatch(name) and not name.endswith("clid")}


def _credible(canonical: str, address: str) -> bool:
    """A template's fixed tag names the home page, the section, or the script without its arguments."""
    if _is_landing(canonical):
        return False
    if not is_web(address):
        return True
    claimed, actual = urlsplit(original(canonical)), urlsplit(original(address))
    if claimed.path.rstrip("/") == actual.path.rstrip("/"):
        lost = _selectors(actual.query) - _selectors(claimed.query)
        return not lost and not (_SCRIPT.search(actual.path) and actual.query and not claimed.query)
    section = re.sub(r"/(?:index\.\w+)?\Z", "", claimed.path)
    return not actual.path.startswith(f"{section}/") or bool(_VIEW.fullmatch(actual.path[len(section) :]))
