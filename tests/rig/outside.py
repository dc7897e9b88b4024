"""The outside services and the public web, played by one server on loopback.

The answers follow each service's documentation. The server is also the proxy for every public name, and no
name is ever looked up.
"""

import json
import socket
from urllib.parse import parse_qs, urlsplit

from pathfinder.documents.web import options, services


class Outside:
    def __init__(self, site, home, monkeypatch):
        self.site = site
        self.settings_file = home / ".config/pathfinder/settings.json"
        self.settings_file.parent.mkdir(parents=True)
        addresses = {name: site.url(f"/{name}") for name in options.SERVICE_ADDRESSES}
        self.settings_file.write_text(json.dumps({"services": addresses}))
        self._captures = {}
        site.serve("/wayback/cdx/search/cdx", self._search_captures)
        self.answer("/europepmc/search", {"hitCount": 0, "resultList": {"result": []}})
        monkeypatch.delenv("PATHFINDER_SERVICES")
        monkeypatch.setenv("HTTP_PROXY", site.url(""))
        monkeypatch.setattr(socket, "getaddrinfo", _only_loopback)
        for name in ("_SECONDS_BETWEEN_CALLS", "_resting", "_next_call"):
            monkeypatch.setattr(services, name, {})

    @property
    def told(self):
        """The requests that reached a service."""
        return [path for path in self.site.asked if path.split("/")[1] in options.SERVICE_ADDRESSES]

    def answer(self, path, data, status=200):
        self.site.serve(path, json.dumps(data), status, {"Content-Type": "application/json"})

    def page(self, url, *paragraphs, **more):
        self.site.article(url, *paragraphs, **more)
        return url

    def crossref(self, doi, title, updated_by=(), update_to=()):
        work = {
            "DOI": doi,
            "title": [title],
            "author": [{"given": "Ada", "family": "Kim"}, {"name": "The Marsh Society"}],
            "issued": {"date-parts": [[2021, 3, 4]]},
            "updated-by": [{"DOI": f"{doi}.n", "type": kind} for kind in updated_by],
            "update-to": [{"DOI": f"{doi}.p", "type": kind} for kind in update_to],
        }
        self.answer(f"/crossref/works/{doi}", {"status": "ok", "message-type": "work", "message": work})

    def openalex(self, doi, title, copies=(), retracted=False):
        locations = [
            {"is_oa": True, "landing_page_url": url, "pdf_url": None, "version": version}
            for url, version in copies
        ]
        work = {
            "title": title,
            "publication_date": "2021-03-04",
            "is_retracted": retracted,
            "authorships": [{"author": {"display_name": "Ada Kim"}}],
            "best_oa_location": locations[0] if locations else None,
            "locations": [{"is_oa": False, "landing_page_url": f"https://doi.org/{doi}"}, *locations],
        }
        self.answer(f"/openalex/works/doi:{doi}", work)

    def archive(self, url, timestamp, *paragraphs):
        self._captures[url] = timestamp
        self.site.article(f"/wayback/web/{timestamp}id_/{url}", *paragraphs)

    def _search_captures(self, handler):
        url = parse_qs(urlsplit(handler.path).query)["url"][0]
        rows = []
        if url in self._captures:
            rows = [
                ["urlkey", "timestamp", "original", "mimetype", "statuscode", "digest", "length"],
                ["org,example)/", self._captures[url], url, "text/html", "200", "ABC", "1024"],
            ]
        handler.send_response(200)
        handler.end_headers()
        handler.wfile.write(json.dumps(rows).encode())


_look_up = socket.getaddrinfo


def _only_loopback(host, *arguments, **keywords):
    if host != "127.0.0.1":
        raise socket.gaierror
    return _look_up(host, *arguments, **keywords)
