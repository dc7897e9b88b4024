"""A quick look at a text file, which is enough to tell whether a search needs to read it properly.

Reading a file's markup costs several times as much as indexing its words, and most files of a large folder
have nothing to do with the question. Nothing that is skimmed is ever shown.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from pathfinder.documents.blocks import strip_invisible
from pathfinder.documents.formats import detection
from pathfinder.documents.formats.extraction import Extract, RawDocument
from pathfinder.documents.head.describe import with_head

_FORMATS = ("markdown", "mdx", "rst", "text")
# A larger file may be refused, which only reading it shows.
_MAX_BYTES = 1_000_000
_HEAD_LENGTH = 2000
_SHORT = 200
_TITLE = re.compile(r"^(?:title: *|# )(.+)", re.I | re.M)
_HEADING = re.compile(r"\s*(?:#{1,6} (.+)|(.+)\n[=*#~^'-]{3,})\s*")


class TextFile:
    """A file of a named folder that may be skimmed."""

    def __init__(self, path: Path, address: str) -> None:
        self._path = path
        self._address = address

    def text(self) -> str:
        """Return the file's text with its markup, or "" if it is of a kind that must be read properly."""
        if not self._format_name() or self._path.stat().st_size > _MAX_BYTES:
            return ""
        data = self._path.read_bytes()
        if detection.by_signature(data):
            return ""
        text = RawDocument(data, self._address).text()
        return (text if text.isascii() else strip_invisible(text)).strip()

    def published(self) -> str:
        """Return the date that the file's head or its name gives, or ""."""
        document = RawDocument(self._path.read_bytes(), self._address)
        return with_head(Extract(blocks=[]), document, self._format_name(), self._path.name).published

    def _format_name(self) -> str:
        found = detection.by_name(self._path.name)
        if found and found.name in _FORMATS and self._path.suffix != ".gz":
            return found.name
        return ""


def rough_title(text: str) -> str:
    """Return what looks like a text's title, for ranking."""
    match = _TITLE.search(text, 0, _HEAD_LENGTH)
    return match[1] if match else ""


def rough_passages(text: str) -> Iterator[tuple[str, str]]:
    """Yield each paragraph after its heading. A short one is joined to the next, much as in a passage."""
    heading = pending = ""
    for paragraph in text.split("\n\n"):
        if len(paragraph) < _SHORT and (match := _HEADING.fullmatch(paragraph)):
            if pending:
                yield heading, pending
            heading, pending = match[1] or match[2], ""
            continue
        pending += f" {paragraph}"
        if len(pending) >= _SHORT:
            yield heading, pending
            pending = ""
    yield heading, pending
