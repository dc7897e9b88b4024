"""The fetcher, against a server on loopback. The rule for private addresses is tested as a pure function."""

import gzip
import socket
import time
import zlib
from contextlib import suppress
from ipaddress import ip_address

import httpx
import pytest

from pathfinder.core.errors import Refusal
from pathfinder.documents.errors import Forbidden, Gone, Unreachable, Unreadable, Walled
from pathfinder.documents.reader import read_url
from pathfinder.documents.web import ssrf
from pathfinder.documents.web.fetch import FetchLimits, retry_after

QUICK = FetchLimits(seconds=10, size=100_000, first_wait=0)


def answer(handler, status=200, body=b"<p>It works.", **headers):
    handler.send_response(status)
    for name, value in {"Content_Type": "text/html", **headers}.items():
        handler.send_header(name.replace("_", "-"), value)
    handler.end_headers()
    handler.wfile.write(body)


def resolve(monkeypatch, names):
    """Give these names to the test's server, and let no other name be looked up."""
    real = socket.getaddrinfo
    asked = []

    def lookup(host, *arguments, **options):
        asked.append(host)
        if host != "127.0.0.1" and host not in names:
            raise socket.gaierror
        return real("127.0.0.1", *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", lookup)
    return asked


@pytest.mark.parametrize(
    "host",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0"),
        *("2130706433", "0x7f.1", "0177.0.0.1", "127.1", "127.0.0.1.", "224.0.0.1", "255.255.255.255"),
        *(
            "::1",
            "::",
            "fe80::1",
            "fd00::1",
            "::ffff:10.0.0.1",
            "::10.0.0.1",
            "64:ff9b::a00:1",
            "2002:a00:1::",
        ),
        *("localhost", "LOCALHOST.", "a.localhost", "intranet", "printer.local", "db.internal"),
    ],
)
def test_private_hosts_are_refused_however_they_are_spelled(host):
    with pytest.raises(Forbidden, match="PATHFINDER_ALLOW_HOSTS"):
        ssrf.check(host, 80, [], frozenset())


def test_a_name_is_as_private_as_any_of_its_addresses():
    public, private = ip_address("93.184.216.34"), ip_address("10.0.0.1")
    ssrf.check("example.org", 80, [public, ip_address("2606:2800::1")], frozenset())
    ssrf.check("example.org", 80, [private], frozenset({"example.org:80"}))
    for allowed in (frozenset(), frozenset({"example.org:81", "org"})):
        with pytest.raises(Forbidden):
            ssrf.check("example.org", 80, [public, private], allowed)


def test_loopback_needs_to_be_allowed_also_after_a_redirect(site, monkeypatch):
    target = site.article("/private", "Private words.")
    for location in (target.replace("127.0.0.1", "localhost"), "file:///nothing"):
        with pytest.raises(Forbidden):
            read_url(site.serve("/go", "", 302, {"Location": location}))
    monkeypatch.delenv("PATHFINDER_ALLOW_HOSTS")
    resolve(monkeypatch, {"public.example"})
    for url in (target, target.replace("127.0.0.1", "public.example")):
        with pytest.raises(Forbidden):
            read_url(url)
    assert "/private" not in site.asked


def test_a_name_is_looked_up_once_and_still_sent_as_the_host(site, monkeypatch):
    monkeypatch.setenv("PATHFINDER_ALLOW_HOSTS", "docs.example")
    asked = resolve(monkeypatch, {"docs.example"})
    url = site.serve("/", lambda h: answer(h, body=f"{h.headers['Host']} {h.headers['User-Agent']}".encode()))
    text = read_url(url.replace("127.0.0.1", "docs.example")).text
    assert text.startswith(f"docs.example:{site.server_port} Pathfinder/")
    assert asked.count("docs.example") == 1


@pytest.mark.parametrize(
    "url",
    ["ftp://127.0.0.1/a", "data:text/html,x", "", "http://", "http://[", "http://a:b@127.0.0.1/", "a\nb"],
)
def test_only_plain_web_addresses_are_fetched(url):
    with pytest.raises(Forbidden):
        read_url(url)


def test_redirects_carry_cookies_and_each_is_permitted(site):
    site.serve("/end", lambda h: answer(h, body=f"<p>Cookie {h.headers['Cookie']}".encode()))
    site.serve("/meta", "<meta http-equiv=refresh content='0; url=/end'>")
    start = site.serve("/start", "", 301, {"Location": "/meta", "Set-Cookie": "seen=1"})
    seen = []
    snapshot = read_url(f"{start}#part", seen.append)
    assert (snapshot.address, snapshot.final_address) == (start, site.url("/end"))
    assert snapshot.text == "Cookie seen=1"
    assert seen == [start, site.url("/meta"), site.url("/end")]


def test_a_refusing_permit_stops_the_request(site):
    def permit(url):
        if url.endswith("/denied"):
            raise Refusal("denied")

    with pytest.raises(Refusal, match="denied"):
        read_url(site.serve("/start", "", 302, {"Location": "/denied"}), permit)
    assert site.asked == ["/start"]


def test_redirects_are_bounded(site):
    with pytest.raises(Unreachable, match="redirects"):
        read_url(site.serve("/loop", "", 302, {"Location": "/loop"}))
    assert len(site.asked) == 9


@pytest.mark.parametrize(
    ("status", "failure", "requests"),
    [
        (404, Gone, 1),
        (410, Gone, 1),
        (401, Walled, 1),
        (403, Walled, 1),
        (407, Unreadable, 1),
        (503, Unreachable, 3),
    ],
)
def test_statuses(site, status, failure, requests):
    with pytest.raises(Refusal, match=str(status)) as caught:
        read_url(site.serve("/a", "<p>An error page.", status), limits=QUICK)
    assert (type(caught.value), len(site.asked)) == (failure, requests)


def test_retry_after_is_obeyed(site, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    url = site.serve("/a", lambda h: answer(h) if waits else answer(h, 429, Retry_After="3"))
    assert (read_url(url).text, waits) == ("It works.", [3])
    with pytest.raises(Unreachable, match="in 3600 seconds"):
        read_url(site.serve("/b", "", 429, {"Retry-After": "3600"}))
    assert site.asked.count("/b") == 1
    assert retry_after(httpx.Headers({"Retry-After": "Thu, 01 Jan 1970 00:01:00 GMT"}), now=20) == 40


@pytest.mark.parametrize(
    ("encoding", "compress"),
    [
        ("gzip", gzip.compress),
        ("deflate", zlib.compress),
        ("deflate", lambda data: zlib.compress(data, wbits=-15)),
    ],
)
def test_compression_is_undone_within_the_size_limit(site, encoding, compress):
    headers = {"Content-Encoding": encoding}
    assert read_url(site.serve("/a", compress(b"<p>Small."), headers=headers)).text == "Small."
    with pytest.raises(Unreachable, match="larger"):
        read_url(site.serve("/b", compress(b"a" * 5_000_000), headers=headers), limits=QUICK)


def endless(opening, chunk, pause):
    def serve(handler):
        with suppress(OSError):
            handler.wfile.write(opening)
            while True:
                handler.wfile.write(chunk)
                time.sleep(pause)

    return serve


def test_endless_downloads_end(site):
    with pytest.raises(Unreachable, match="larger"):
        read_url(site.serve("/a", endless(b"HTTP/1.0 200 OK\r\n\r\n", b"a" * 9000, 0)), limits=QUICK)
    for opening in (b"HTTP/1.0 200 OK\r\n\r\n", b"HTTP/1.0 200 OK\r\nX-Slow: "):
        with pytest.raises(Unreachable, match="timed out"):
            read_url(site.serve("/b", endless(opening, b"a", 0.02)), limits=FetchLimits(seconds=0.3))


def test_a_download_that_breaks_off_is_no_source(site):
    with pytest.raises(Unreachable):
        read_url(site.serve("/a", "<p>It is safe", headers={"Content-Length": "500"}), limits=QUICK)


def test_proxy_variables_are_followed(site, monkeypatch):
    resolve(monkeypatch, set())
    monkeypatch.setenv("http_proxy", site.url(""))
    site.serve("http://docs.example/a", "<p>Through the proxy.")
    assert read_url("http://docs.example/a").text == "Through the proxy."
    monkeypatch.setenv("no_proxy", "docs.example")
    with pytest.raises(Unreachable, match="no host named"):
        read_url("http://docs.example/a")
