"""Whether an address falls under a rule. Allow lists, deny lists and strikes all use these rules.

A rule is a domain (with its subdomains), an address (with everything below it), or a local path.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from posixpath import normpath
from urllib.parse import unquote, urlsplit

from pathfinder.core.addresses import is_web
from pathfinder.documents import identity


def covers(rules: Iterable[str], address: str, *, through_copies: bool = True) -> bool:
    """Tell whether any of the rules covers the address.

    With `through_copies`, a rule also covers a copy of its pages in an archive or an AMP cache.
    """
    return any(_covers(rule, address, through_copies) for rule in rules)


@lru_cache(maxsize=100_000)
def _covers(rule: str, address: str, through_copies: bool) -> bool:
    if not is_web(address):
        return _path_is_under(address, rule) or (rule == "." and not address.startswith("/"))
    wanted = rule if is_web(rule) else f"https://{rule.removeprefix('*.')}"
    if _url_is_under(address, wanted):
        return True
    if not through_copies:
        return False
    same_work = identity.address_key(address) == identity.address_key(wanted)
    return same_work or _url_is_under(identity.original(address), wanted)


def _url_is_under(address: str, rule: str) -> bool:
    try:
        page, scope = urlsplit(address), urlsplit(rule)
        if scope.port and scope.port != page.port:
            return False
    except ValueError:
        return False
    host, domain = _normalize_hostname(page.hostname), _normalize_hostname(scope.hostname)
    if not domain or not (host == domain or host.endswith(f".{domain}")):
        return False
    return _path_is_under(normpath(unquote(page.path) or "/"), unquote(scope.path)) and scope.query in (
        "",
        page.query,
    )


def _normalize_hostname(name: str | None) -> str:
    name = re.sub(r"^www\.|\.$", "", name or "")
    try:
        return name.encode("idna").decode()
    except UnicodeError:
        return name


def _path_is_under(path: str, folder: str) -> bool:
    return f"{path}/".startswith(folder.rstrip("/") + "/")
