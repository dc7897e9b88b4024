"""Bytes to text, for files and pages that other people wrote. Our own files use `core.files.read_text`."""


def decode(data: bytes) -> str | None:
    """Return the text that `data` holds, in whatever encoding, with LF line ends; None for binary data."""
    import charset_normalizer

    match = charset_normalizer.from_bytes(data).best()
    if match is None:
        return None
    return str(match).replace("\r\n", "\n").replace("\r", "\n")
