"""Asking an outside service: briefly, at its own pace, and never about a private address."""

import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from pathfinder.core.errors import Refusal
from pathfinder.core.redact import redact
from pathfinder.documents.errors import Gone, Unreachable
from pathfinder.documents.identity import addresses
from pathfinder.documents.web import options, ssrf
from pathfinder.documents.web.fetch import Fetcher, FetchLimits

_LIMITS = FetchLimits(seconds=5, size=5_000_000, redirects=3, retries=0)
_NAMES = {
    "crossref": "Crossref",
    "doi": "doi.org",
    "europepmc": "Europe PMC",
    "openalex": "OpenAlex",
    "wayback": "The Wayback Machine",
}
# Crossref allows 5 calls a second, and the Wayback Machine about 24 searches a minute.
_SECONDS_BETWEEN_CALLS = {"crossref": 0.2, "wayback": 2.5}
_REST_SECONDS = 60

_lock = threading.Lock()
# By a service's address: when it may next be called, and until when and why it is left alone.
_next_call: dict[str, float] = {}
_resting: dict[str, tuple[float, str]] = {}


class ServiceUnavailable(Unreachable):
    """An outside service is turned off, down or out of budget, so its answer is not known."""


def are_on() -> bool:
    """Tell whether the user's settings let outside services be asked."""
    return bool(options.service_addresses())


def may_be_told(url: str) -> bool:
    """Tell whether an address may be sent to a service: it is public, and holds nothing like a secret."""
    return is_public(url) and redact(url) == url


def is_public(url: str) -> bool:
    """Tell whether an address has a public name. A private host is read only if the user has listed it."""
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").rstrip(".")
    except ValueError:
        return False
    is_declared_private = any(host in (each, each.rpartition(":")[0]) for each in ssrf.allowed_hosts())
    if is_declared_private or parts.username or ssrf.parse_ip(host):
        return False
    return addresses.has_public_suffix(host) and not ssrf.is_private_name(host)


def address_of(service: str) -> str:
    """Return a service's address, or raise `ServiceUnavailable` if services are off."""
    if address := options.service_addresses().get(service):
        return address
    raise ServiceUnavailable("Outside services are turned off.")


def ask(service: str, path: str) -> Any:
    """Return a service's JSON answer, or None if it answers 404. Any failure is `ServiceUnavailable`."""
    address = address_of(service)
    _wait_for_turn(service, address)
    try:
        body = Fetcher(None, _LIMITS).download(address + path).body
        return json.loads(body) if body.strip() else None
    except Gone:
        return None
    except Refusal as refusal:
        asked_wait = refusal.retry_after if isinstance(refusal, Unreachable) else 0
        cause = str(refusal).partition(" ")[2].partition(". ")[0].partition(": it is")[0]
        problem = f"{_NAMES[service]} could not be asked: {cause}."
        if asked_wait > _REST_SECONDS:
            problem = f"{_NAMES[service]} is out of budget for {asked_wait / 60:.0f} minutes."
        _resting[address] = time.monotonic() + (asked_wait or _REST_SECONDS), problem
        raise ServiceUnavailable(problem) from refusal
    except (ValueError, RecursionError) as error:
        raise ServiceUnavailable(f"{_NAMES[service]} did not answer in JSON.") from error


@contextmanager
def reading_answer(service: str) -> Iterator[None]:
    """Turn an answer that lacks the documented shape into `ServiceUnavailable`."""
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise ServiceUnavailable(f"{_NAMES[service]} answered in an unknown form.") from error


def _wait_for_turn(service: str, address: str) -> None:
    """Keep to a service's pace. One that has just failed is not asked, so that it costs its seconds once."""
    with _lock:
        now = time.monotonic()
        rests_until, problem = _resting.get(address, (now, ""))
        if now < rests_until:
            raise ServiceUnavailable(problem)
        turn = max(now, _next_call.get(address, now))
        _next_call[address] = turn + _SECONDS_BETWEEN_CALLS.get(service, 0)
    time.sleep(turn - now)
