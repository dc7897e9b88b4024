"""Choosing a document's format from its name, its declared media type and its first bytes."""

import re
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from pathfinder.documents.errors import Damaged, Unsupported
from pathfinder.documents.formats import containers
from pathfinder.documents.formats.table import FORMATS, Format

# Files with no text that can be read, unless a format in the table claims the suffix.
_BINARY_SUFFIXES = (
    "png jpg jpeg gif webp ico bmp tif tiff svg mp3 mp4 mov avi wav ogg webm woff woff2 ttf otf eot "
    "zip tar tgz bz2 xz zst 7z jar whl doc ppt xlsb msg pages hwp exe dll so dylib o a "
    "pyc class wasm db sqlite bin ps dvi"
)
_BINARY_MEDIA_TYPES = ("image/", "audio/", "video/", "font/")
_HTML_START = re.compile(
    rb"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype html|html|head|body)", re.I | re.S
)


def choose(name: str, content_type: str, data: bytes) -> Format:
    """Return a document's format, going by its content before its name, or raise the reason for none."""
    if not data:
        raise Damaged("it is empty, so it has no text")
    if shown := containers.format_name(data):
        return FORMATS[shown]
    claimed = detect(name, content_type, data[:2048])
    if claimed is None:
        *others, last = dict.fromkeys(entry.label for entry in FORMATS.values())
        raise Unsupported(f"it is binary. {', '.join(others)} and {last} are read")
    if claimed.name in containers.FORMAT_NAMES and not data.startswith(b"PK"):
        raise Damaged(f"it is mislabelled or damaged: it is named as {claimed.label}, but is something else")
    return claimed


def detect(name: str, content_type: str, start: bytes) -> Format | None:
    """Choose the format to read a document as, or return None if no format can read it."""
    if signed := by_signature(start):
        return signed
    media_type = content_type.partition(";")[0].strip().lower()
    declared = _by_media_type(media_type)
    named = by_name(name)
    code = FORMATS["code"]
    # Servers call many files JSON or XML, so that counts for less than a name.
    claimed = named if declared in (None, code) else declared
    is_nameless = named is None and not has_binary_suffix(name)
    # A server may answer a request for a PDF with a login page, and still call it a PDF.
    if _looks_like_html(start) and (is_nameless or (claimed and claimed.is_binary)):
        return FORMATS["html"]
    if claimed and claimed.is_binary:
        return claimed
    # TypeScript's suffix is also that of a video format.
    if media_type.startswith(_BINARY_MEDIA_TYPES) and named is not code:
        return None
    if not is_nameless or claimed:
        return claimed
    if declared is code or start.startswith(b"#!"):
        return code
    return FORMATS["text"]


def declared_charset(content_type: str) -> str:
    """Return the `charset` parameter of a Content-Type header, or an empty string."""
    match = re.search(r"""charset\s*=\s*["']?([\w:.-]+)""", content_type, re.I)
    return match[1] if match else ""


def by_name(name: str) -> Format | None:
    """Return the format that claims a file name's suffix. A final `.gz` is ignored."""
    suffix = _suffix(name)
    for candidate in FORMATS.values():
        if suffix in candidate.suffixes.split():
            return candidate
    return None


def by_signature(start: bytes) -> Format | None:
    """Return the format that a document's first bytes prove it to have, if any does."""
    for candidate in FORMATS.values():
        if candidate.signature and start.lstrip().startswith(candidate.signature):
            return candidate
    return None


def has_binary_suffix(name: str) -> bool:
    """Tell whether a file name is that of an image, an archive or the like, which no format reads."""
    return by_name(name) is None and _suffix(name) in _BINARY_SUFFIXES.split()


def _suffix(name: str) -> str:
    return PurePosixPath(name.lower().removesuffix(".gz")).suffix.removeprefix(".")


def _by_media_type(media_type: str) -> Format | None:
    for candidate in FORMATS.values():
        if any(fnmatchcase(media_type, pattern) for pattern in candidate.media_types.split()):
            return candidate
    return None


def _looks_like_html(start: bytes) -> bool:
    # Without its zero bytes and its byte order mark, UTF-16 can be matched as ASCII.
    return bool(_HTML_START.match(start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")))
