"""One HTTP request, held to a size and a deadline, and sent only to an address that has been checked."""

import socket
import ssl
import threading
import time
from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpx

from pathfinder.documents.errors import DownloadTooLarge, Unreachable
from pathfinder.documents.limits import inflate
from pathfinder.documents.web import options, ssrf
from pathfinder.documents.web.trust import tls_context

HEADERS = {
    "Accept": "text/html,application/xhtml+xml,application/pdf,text/*;q=0.9,*/*;q=0.5",
    "Accept-Encoding": "gzip, deflate",
}
_CONNECT_SECONDS = 8.0
_ADDRESSES_TRIED = 4
_PUBLIC_NAME = "example.com"


@dataclass(frozen=True)
class Reply:
    """A server's answer. The body is read only when the status is a success."""

    status: int
    headers: httpx.Headers
    body: bytes


def request(url: httpx.URL, cookies: httpx.Cookies, size: int, deadline: float) -> Reply:
    """GET the address. Raises `httpx.TransportError` for a failure that may pass, `TimeoutError` when late.

    Sockets time each read apart and name lookups not at all, so a server that drips bytes could hold
    them for ever. The work is therefore done in a thread whose connection is cut at the deadline.
    """
    outcome: Future[Reply] = Future()
    connections: list[socket.socket] = []

    def work() -> None:
        try:
            outcome.set_result(_send(url, cookies, size, deadline, connections))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    try:
        return outcome.result(max(0.0, deadline - time.monotonic()))
    finally:
        for connection in connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


def _send(
    url: httpx.URL, cookies: httpx.Cookies, size: int, deadline: float, connections: list[socket.socket]
) -> Reply:
    def trace(event: str, details: dict[str, Any]) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            connections.append(details["return_value"].get_extra_info("socket"))

    headers = httpx.Headers(HEADERS | {"User-Agent": options.user_agent()}, encoding="utf-8")
    named = httpx.Request("GET", url, headers=headers, cookies=cookies)
    proxy = _proxy(url)
    targets = _pinned_urls(url, proxied=proxy is not None)
    with _transport(url, proxy) as transport:
        while True:
            seconds_left = max(0.001, deadline - time.monotonic())
            timeout = httpx.Timeout(seconds_left, connect=min(seconds_left, _CONNECT_SECONDS)).as_dict()
            extensions = {"timeout": timeout, "trace": trace, "sni_hostname": url.raw_host.decode()}
            pinned = httpx.Request("GET", targets.pop(0), headers=named.headers, extensions=extensions)
            try:
                response = transport.handle_request(pinned)
                break
            except (httpx.ConnectError, httpx.ConnectTimeout):
                if not targets:
                    raise
        response.request = named
        cookies.extract_cookies(response)
        body = _body(url, response, size) if response.is_success else b""
        return Reply(response.status_code, response.headers, body)


def _pinned_urls(url: httpx.URL, proxied: bool) -> list[httpx.URL]:
    """Return the URL with each checked IP as its host, so that a second lookup can't give another answer."""
    host, port = url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80)
    allowed = ssrf.allowed_hosts()
    ssrf.check(host, port, [], allowed)
    try:
        resolved = _resolve(host, port)
    except (OSError, UnicodeError) as error:
        if proxied:
            return [url]  # on many networks only the proxy can look names up
        raise Unreachable(
            f"{url}: no host named {host} was found. Check the address and the network."
        ) from error
    behind_vpn = any(map(ssrf.is_placeholder, resolved)) and (proxied or _resolver_gives_placeholders())
    real = [address for address in resolved if not (behind_vpn and ssrf.is_placeholder(address))]
    ssrf.check(host, port, real, allowed)
    resolved.sort(key=lambda address: address.version)
    if proxied:
        return [url]
    return [url.copy_with(host=str(each)) for each in resolved[:_ADDRESSES_TRIED]]


def _resolve(host: str, port: int) -> list[ssrf.Address]:
    answers = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(ip_address(answer[4][0]) for answer in answers))


def _resolver_gives_placeholders() -> bool:
    """Tell whether a VPN answers every name with a made-up address, by trying a public one."""
    try:
        return any(map(ssrf.is_placeholder, _resolve(_PUBLIC_NAME, 443)))
    except OSError:
        return False


def _proxy(url: httpx.URL) -> str | None:
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    literal_ip = ssrf.parse_ip(url.host)
    this_machine = literal_ip.is_loopback if literal_ip else url.host == "localhost"
    if not proxy or this_machine or proxy_bypass(url.netloc.decode()):
        return None
    if "://" not in proxy:
        return f"http://{proxy}"
    return proxy.replace("socks://", "socks5://", 1)  # as GNOME writes it


def _transport(url: httpx.URL, proxy: str | None) -> httpx.HTTPTransport:
    try:
        # Loading the trusted certificates is slow, and a context without them trusts nobody.
        context = tls_context() if url.scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        return httpx.HTTPTransport(verify=context, proxy=proxy, http2=True)
    except (ImportError, ValueError, httpx.InvalidURL) as error:
        raise Unreachable(
            f"{url}: the proxy can't be used. Set HTTP_PROXY, HTTPS_PROXY or ALL_PROXY to an "
            "http(s) or SOCKS5 proxy."
        ) from error
    except OSError as error:
        raise Unreachable(
            f"{url}: the certificates in SSL_CERT_FILE, SSL_CERT_DIR, NODE_EXTRA_CA_CERTS or "
            "REQUESTS_CA_BUNDLE can't be read."
        ) from error


def _body(url: httpx.URL, response: httpx.Response, size: int) -> bytes:
    too_big = DownloadTooLarge(f"{url} is larger than {size / 1e6:g} MB. Look for a shorter version of it.")
    declared = response.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > size:
        raise too_big
    # httpx would inflate a whole chunk at once, however large it turned out.
    body = _read_up_to(response.iter_raw(), size)
    encoding = response.headers.get("content-encoding", "").strip().lower()
    if encoding in ("br", "zstd", "compress"):
        raise Unreachable(
            f"{url} came compressed with {encoding}, which was not asked for. Try another source."
        )
    if body and len(body) <= size and encoding in ("gzip", "x-gzip", "deflate"):
        inflated = inflate(body, size)
        if inflated is None:
            raise Unreachable(f"{url}: the download is damaged or cut short. Try again later.")
        body = inflated
    if len(body) > size:
        raise too_big
    return body


def _read_up_to(chunks: Iterable[bytes], size: int) -> bytes:
    body = bytearray()
    for chunk in chunks:
        body += chunk
        if len(body) > size:
            break
    return bytes(body)
