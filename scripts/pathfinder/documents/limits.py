"""How large a document may be, and decompression that stops at a given size."""

import zlib

MAX_BYTES = 30_000_000
MAX_CHARACTERS = 8_000_000
MAX_UNPACKED_BYTES = 100_000_000  # all the members of an archive
# For the readers that run in a process of their own.
MAX_MEMORY_BYTES = 1_000_000_000
MAX_SECONDS = 90
MAX_OCR_SECONDS = 60


def inflate(data: bytes, max_bytes: int) -> bytes | None:
    """Decompress gzip, zlib or bare deflate data, or return None if it is damaged.

    The output stops one byte past `max_bytes`, so the caller can tell that it was too large.
    """
    for window in (zlib.MAX_WBITS | 32, -zlib.MAX_WBITS):
        inflater = zlib.decompressobj(window)
        try:
            inflated = inflater.decompress(data, max_bytes + 1)
        except zlib.error:
            continue
        if inflater.eof or len(inflated) > max_bytes:
            return inflated
    return None
