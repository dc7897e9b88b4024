"""The certificates that are trusted."""

import os
import ssl
from functools import cache

import certifi
import truststore

# Where people behind a company's TLS inspection have already named its root, for Claude Code or for pip.
_EXTRA_ROOT_VARIABLES = ("NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE")


def tls_context() -> ssl.SSLContext:
    """Return a context that trusts the system's store, or only `SSL_CERT_FILE` and `SSL_CERT_DIR` if set."""
    extra_roots = tuple(filter(os.path.isfile, (os.environ.get(name, "") for name in _EXTRA_ROOT_VARIABLES)))
    return _context(
        os.environ.get("SSL_CERT_FILE") or None, os.environ.get("SSL_CERT_DIR") or None, extra_roots
    )


@cache
def _context(file: str | None, folder: str | None, extra_roots: tuple[str, ...]) -> ssl.SSLContext:
    context: ssl.SSLContext
    if file or folder:
        context = ssl.create_default_context(cafile=file, capath=folder)
    else:
        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(certifi.where())  # a slim container has no store of its own
    for path in extra_roots:
        context.load_verify_locations(path)
    # Python 3.13 turns this on, and it refuses many companies' roots for a missing extension.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context
