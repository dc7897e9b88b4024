"""Bytes to text, for files and pages that other people wrote. Our own files use `core.files.read_text`."""

from contextlib import suppress


def decode(data: bytes) -> str | None:
    """Return the text that `data` holds, in whatever encoding, with LF line ends; None for binary data."""
    # Valid UTF-8 is never guessed at: the library takes UTF-8 that is rich in symbols, such as box drawings,
    # for a legacy code page. UTF-16 and binary data can be valid UTF-8 too, but hold NULs.
    if b"\0" not in data:
        with suppress(UnicodeDecodeError):
            return _with_lf(data.decode("utf-8-sig"))
    import charset_normalizer

    match = charset_normalizer.from_bytes(data).best()
    return None if match is None else _with_lf(str(match))


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
