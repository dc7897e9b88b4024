"""Download an address: redirects, retries, and what each kind of failure means."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

import httpx

from pathfinder.documents.errors import Forbidden, Gone, Unreachable, Unreadable, Walled
from pathfinder.documents.limits import MAX_BYTES
from pathfinder.documents.web import options, transfer

Permit = Callable[[str], object]

_REDIRECTS = (301, 302, 303, 307, 308)
_TRANSIENT_STATUSES = (408, 425, 429, 500, 502, 503, 504)
_BLOCKED_STATUSES = (401, 402, 403, 451, 999)
_LONGEST_ADDRESS = 4000
_PROXY_ADVICE = "Check HTTP_PROXY, HTTPS_PROXY and ALL_PROXY, and the user name and password in them."


@dataclass(frozen=True)
class FetchLimits:
    """The bounds on fetching one source. `seconds` covers lookups, redirects, waits and retries together."""

    seconds: float = 40.0
    size: int = MAX_BYTES
    redirects: int = 8
    retries: int = 2
    first_wait: float = 0.5
    longest_wait: float = 15.0


@dataclass(frozen=True)
class Download:
    """A body, with the address that it finally came from."""

    url: str
    content_type: str
    body: bytes


class Fetcher:
    """Makes the requests for one source, which share cookies, a deadline and a count of redirects."""

    def __init__(self, permit: Permit | None, limits: FetchLimits) -> None:
        self._permit = permit
        self._limits = limits
        self._deadline = time.monotonic() + limits.seconds
        self._cookies = httpx.Cookies()
        self._requests_made = 0

    def download(self, address: str) -> Download:
        """Download an address, following its redirects."""
        url = _parse_url(address)
        while self._requests_made <= self._limits.redirects:
            self._requests_made += 1
            reply = self._request_with_retries(url)
            if reply.status not in _REDIRECTS or "location" not in reply.headers:
                _refuse_failure(url, reply)
                return Download(str(url), reply.headers.get("content-type", ""), reply.body)
            url = _parse_url(reply.headers["location"], url)
        raise Unreachable(
            f"{address} redirects more than {self._limits.redirects} times. Try another source."
        )

    def _request_with_retries(self, url: httpx.URL) -> transfer.Reply:
        attempt = 0
        while True:
            if self._permit:
                self._permit(str(url))
            try:
                reply = transfer.request(url, self._cookies, self._limits.size, self._deadline)
            except (TimeoutError, httpx.TimeoutException) as error:
                raise Unreachable(f"{url} timed out. Try again later, or use another source.") from error
            except httpx.TransportError as error:
                reason = str(error).rstrip(".") or type(error).__name__
                advice = _lasting_fault_advice(error)
                if advice or not self._wait_to_retry(attempt, None):
                    advice = advice or "Try again later."
                    raise Unreachable(f"{url} could not be fetched: {reason}. {advice}") from error
            else:
                transient = reply.status in _TRANSIENT_STATUSES and "cf-mitigated" not in reply.headers
                if not (transient and self._wait_to_retry(attempt, retry_after(reply.headers, time.time()))):
                    return reply
            attempt += 1

    def _wait_to_retry(self, attempt: int, asked: float | None) -> bool:
        """Wait as long as the server asked, or else back off. Return False if no attempt is left."""
        wait = self._limits.first_wait * 2**attempt if asked is None else asked
        allowed_wait = min(self._limits.longest_wait, self._deadline - time.monotonic())
        if attempt >= self._limits.retries or wait > allowed_wait:
            return False
        time.sleep(wait)
        return True


def _lasting_fault_advice(error: httpx.TransportError) -> str:
    """Say what to do about a fault that no retry cures, or return an empty string for any other."""
    if "certificate" in str(error).lower():
        return (
            "The site's certificate is not trusted. If your network inspects TLS, add its root certificate "
            "to the system's store, or name its file in NODE_EXTRA_CA_CERTS."
        )
    if isinstance(error, httpx.ProxyError):
        return f"The proxy refused. {_PROXY_ADVICE}"
    return ""


def retry_after(headers: httpx.Headers, now: float) -> float | None:
    """Return the seconds that a Retry-After header asks for, whether it gives a count or a date."""
    value = headers.get("retry-after", "").strip()
    try:
        return float(value) if value.isdecimal() else max(0.0, parsedate_to_datetime(value).timestamp() - now)
    except (ValueError, OverflowError):
        return None


def _parse_url(address: str, base: httpx.URL | None = None) -> httpx.URL:
    """Parse an address or a redirect's target, refusing all but plain http(s) addresses."""
    shown = repr(address[:200])
    try:
        url = (base.join(address) if base else httpx.URL(address.strip())).copy_with(fragment=None)
        host = url.host
    except (httpx.InvalidURL, ValueError) as error:
        raise Forbidden(f"{shown} is not a valid address. Give a whole http(s) address.") from error
    if url.scheme not in ("http", "https") or not host or not 0 < (url.port or 80) < 65536:
        raise Forbidden(f"{shown} was not fetched: only http and https addresses are.")
    if url.userinfo:
        raise Forbidden(f"The address at {host} holds a user name or password. Give it without them.")
    if len(str(url)) > _LONGEST_ADDRESS:
        raise Forbidden(f"{shown} is longer than {_LONGEST_ADDRESS} characters. Give a shorter address.")
    return url


def _refuse_failure(url: httpx.URL, reply: transfer.Reply) -> None:
    answer = f"{url} answered {reply.status} {httpx.codes.get_reason_phrase(reply.status)}".rstrip()
    if reply.status in (404, 410):
        raise Gone(f"{answer}. Check the address, or use another source.")
    if reply.status == 407:
        raise Unreadable(f"{answer}. {_PROXY_ADVICE}")
    if (
        reply.status in _BLOCKED_STATUSES
        or "cf-mitigated" in reply.headers
        or "x-amzn-waf-action" in reply.headers
    ):
        advice = "Use another source."
        if reply.status == 403 and not options.contact():
            advice += ' Some sites, such as Wikipedia, admit a program once the user has set "contact".'
        raise Walled(f"{answer}: it is unreadable without a login or a bot check. {advice}")
    if not httpx.codes.is_success(reply.status):
        wait = retry_after(reply.headers, time.time())
        when = f"in {wait:.0f} seconds" if wait else "later"
        failure = Unreachable(f"{answer}. Try again {when}, or use another source.")
        failure.retry_after = wait or 0
        raise failure
