"""Reading the text of a project's files."""

import codecs
import os
from collections.abc import Iterator
from pathlib import Path

MAX_SOURCE_BYTES = 1_000_000


class UnreadableFile(Exception):
    """A file that holds no source text. The message is the reason."""


def read_source(root: Path, path: str, limit: int = MAX_SOURCE_BYTES) -> str:
    """The text of a file that `scan` listed, whatever its encoding, with plain line ends."""
    try:
        with open(f"{root}/{path}", "rb") as file:
            if os.fstat(file.fileno()).st_size > limit:
                raise UnreadableFile(f"larger than {limit / 1e6:g} MB")
            data = file.read()
    except OSError as error:
        raise UnreadableFile(error.strerror or "cannot be read") from error
    text = _decode(data)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_sources(root: Path, paths: list[str]) -> Iterator[tuple[str, str]]:
    """Each path with its text, leaving out the files that have none."""
    for path in paths:
        try:
            yield path, read_source(root, path)
        except UnreadableFile:
            continue


def _decode(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    if b"\0" in data[:8000]:
        raise UnreadableFile("binary")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        # Names and keywords are ASCII in the older encodings too, and this one never fails or moves a line.
        return data.decode("latin-1")
