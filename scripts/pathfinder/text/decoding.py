"""Bytes to text, for files and pages that other people wrote. Our own files use `core.files.read_text`."""


def decode(data: bytes) -> str | None:
    """Return the text that `data` holds, in whatever encoding, with LF line ends; None for binary data."""
    if _is_utf8(data):
        text = data.decode("utf-8-sig", errors="replace")
    else:
        import charset_normalizer

        match = charset_normalizer.from_bytes(data).best()
        if match is None:
            return None
        text = str(match)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _is_utf8(data: bytes) -> bool:
    """Return whether `data` is UTF-8 text, perhaps with a few stray bytes.

    The library can't be left to say: it takes UTF-8 that is rich in symbols, such as box drawings, for a
    legacy code page, and refuses UTF-8 that was cut in the middle of a letter.
    """
    if b"\0" in data:
        return False  # UTF-16 and binary data can be valid UTF-8 too
    valid = data.decode(errors="ignore")
    valid_bytes = len(valid.encode())
    stray_bytes = len(data) - valid_bytes
    continuation_bytes = valid_bytes - len(valid)
    return stray_bytes * 4 <= continuation_bytes
