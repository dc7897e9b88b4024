"""Reading the text of a project's files."""

import os
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from pathlib import Path

from pathfinder.text.decoding import decode

MAX_SOURCE_BYTES = 1_000_000


class UnreadableFile(Exception):
    """A file that holds no source text. The message is the reason."""


def read_source(root: Path, path: str, limit: int = MAX_SOURCE_BYTES) -> str:
    """Return the text of a project's file, in whatever encoding, with LF line ends.

    Raises `UnreadableFile` if it can't be opened, is binary, or is larger than `limit` bytes.
    """
    try:
        with open(f"{root}/{path}", "rb") as file:
            if os.fstat(file.fileno()).st_size > limit:
                raise UnreadableFile(f"larger than {limit / 1e6:g} MB")
            data = file.read()
    except OSError as error:
        raise UnreadableFile(error.strerror or "cannot be read") from error
    return decode_source(data)


def decode_source(data: bytes) -> str:
    """Return the text of a source file's bytes. Raises `UnreadableFile` if they are binary."""
    text = None if _is_binary(data) else decode(data)
    if text is None:
        raise UnreadableFile("binary")
    return text


def read_sources(root: Path, paths: list[str]) -> Iterator[tuple[str, str]]:
    """Yield each path with its text, leaving out the files that have none."""
    for path in paths:
        try:
            yield path, read_source(root, path)
        except UnreadableFile:
            continue


def _is_binary(data: bytes) -> bool:
    """Apply git's test, a NUL near the start, except to UTF-16 text."""
    return b"\0" in data[:8000] and not data.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
