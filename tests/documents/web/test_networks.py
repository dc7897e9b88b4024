"""HTTP/2, certificates, the user's contact, proxies and VPNs, all against servers on loopback."""

import json
import socket
import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress
from ipaddress import ip_address

import h2.config
import h2.connection
import h2.events
import httpx
import pytest

from pathfinder.core.errors import Refusal
from pathfinder.documents.errors import Forbidden, Unreachable, Walled
from pathfinder.documents.reader import read_url
from pathfinder.documents.web import transfer


@contextmanager
def serving(handle):
    """Yield the port of a server on loopback that gives its first connection to `handle`."""

    def accept():
        with suppress(OSError), listener.accept()[0] as connection:
            handle(connection)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield listener.getsockname()[1]


@pytest.fixture
def http2_page(tmp_path, monkeypatch):
    """The address of a page that is served only over HTTP/2, and the file of its own certificate."""
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *names], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    context.set_alpn_protocols(["h2"])

    def handle(plain):
        with context.wrap_socket(plain, server_side=True) as connection:
            peer = h2.connection.H2Connection(h2.config.H2Configuration(client_side=False))
            peer.initiate_connection()
            while data := connection.recv(65536):
                for event in peer.receive_data(data):
                    if isinstance(event, h2.events.RequestReceived):
                        peer.send_headers(event.stream_id, [(":status", "200")])
                        peer.send_data(event.stream_id, b"Over HTTP/2.", end_stream=True)
                connection.sendall(peer.data_to_send())

    monkeypatch.setenv("PATHFINDER_ALLOW_HOSTS", "127.0.0.1")
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE"):
        monkeypatch.delenv(name, raising=False)
    with serving(handle) as port:
        yield f"https://127.0.0.1:{port}/a.txt", certificate


@pytest.mark.parametrize("variable", ["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"])
def test_http2_is_spoken_to_a_server_whose_root_the_user_trusts(http2_page, monkeypatch, variable):
    url, certificate = http2_page
    monkeypatch.setenv(variable, str(certificate))
    assert read_url(url).text == "Over HTTP/2."


def test_an_unknown_root_is_refused_with_what_to_do(http2_page):
    with pytest.raises(Unreachable, match="add its root certificate to the system's store"):
        read_url(http2_page[0])


def test_the_contact_is_sent_once_the_user_has_set_it(site, home):
    def only_with_a_contact(handler):
        agent = handler.headers["User-Agent"]
        handler.send_response(200 if agent.startswith("Pathfinder/") and "ada@example.org" in agent else 403)
        handler.end_headers()
        handler.wfile.write(b"Welcome.")

    url = site.serve("/a.txt", only_with_a_contact)
    with pytest.raises(Walled, match='"contact"'):
        read_url(url)
    settings = home / ".config/pathfinder/settings.json"
    settings.parent.mkdir(parents=True)
    settings.write_text(json.dumps({"contact": "김에이다 ada@example.org"}))
    assert read_url(url).text == "Welcome."
    settings.write_text(json.dumps({"contact": "ada@example.org\r\nCookie: x"}))
    with pytest.raises(Refusal, match='"contact" is one line'):
        read_url(url)


def test_a_socks_proxy_is_given_the_name(outside, monkeypatch):
    asked = []

    def handle(connection):
        for reply in (b"\5\0", b"\5\0\0\1\0\0\0\0\0\0", b"HTTP/1.1 200 OK\r\n\r\nThrough SOCKS."):
            asked.append(connection.recv(4096))
            connection.sendall(reply)

    monkeypatch.delenv("HTTP_PROXY")
    with serving(handle) as port:
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{port}")
        assert read_url("http://docs.example.org/a.txt").text == "Through SOCKS."
    assert b"docs.example.org" in asked[1]


@pytest.mark.parametrize(
    ("host", "public_name_is_at", "proxied", "target"),
    [
        ("docs.example.org", "198.18.0.9", False, "198.18.0.7"),
        ("docs.example.org", "93.184.215.14", True, "docs.example.org"),
        ("docs.example.org", "93.184.215.14", False, None),
        ("198.18.0.7", "198.18.0.9", True, None),
        ("wiki.corp", "198.18.0.9", True, None),
    ],
)
def test_a_made_up_address_is_used_only_for_a_public_name_behind_a_vpn(
    monkeypatch, host, public_name_is_at, proxied, target
):
    """Only the choice of an address is tested, so nothing is looked up or connected to."""
    answers = {host: "198.18.0.7", "example.com": public_name_is_at}
    monkeypatch.setattr(transfer, "_resolve", lambda name, port: [ip_address(answers[name])])
    url = httpx.URL(f"http://{host}/a")
    if target:
        assert [each.host for each in transfer._pinned_urls(url, proxied)] == [target]
    else:
        with pytest.raises(Forbidden):
            transfer._pinned_urls(url, proxied)
