"""Pages on loopback."""

import html
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pages = {}
        self.asked = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that refuses a page hangs up in mid-reply."""

    def url(self, path):
        return f"http://127.0.0.1:{self.server_address[1]}{path}"

    def serve(self, path, body, status=200, headers=None):
        """`body` is text, bytes, or a function that is given the handler and answers by itself."""
        self.pages[path] = (body, status, {"Content-Type": "text/html; charset=utf-8", **(headers or {})})
        return self.url(path)

    def article(self, path, *paragraphs, title="An article", head=""):
        body = "".join(f"<p>{html.escape(paragraph)}</p>" for paragraph in paragraphs)
        return self.serve(path, f"<html><head><title>{html.escape(title)}</title>{head}<body><main>{body}")


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, format, *args):
        pass

    def do_GET(self):
        self.server.asked.append(self.path)
        pages = self.server.pages
        body, status, headers = pages.get(self.path) or pages.get(self.path.split("?")[0], ("", 404, {}))
        if callable(body):
            return body(self)
        data = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in {"Content-Length": str(len(data)), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        return self.wfile.write(data)
