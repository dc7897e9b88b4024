"""Short sketches of a text, by which copies of it are found without the text (MinHash, with bands)."""

import base64
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from pathfinder.text.normalize import UNSPACED

_BINS = 64
_BAND = 4
_SHINGLE = 4
_FEWEST_WORDS = 50
# Bins that must agree, which is about the share of phrases that two texts have in common. Pages of one
# site share its notices, so unless their titles agree too, more is asked of them.
_COPY, _COPY_ON_ONE_SITE = 36, 52
_COMPARED = 6

_WORD = rf"[{UNSPACED}]|[^\W{UNSPACED}]+"  # slow to compile, so that is left to its first use


class _Sketch(NamedTuple):
    site: bytes
    title: bytes
    bins: int
    bands: tuple[int, ...]


def sketch(text: str, title: str, site: str) -> str:
    """Return a text's fingerprint of 92 characters, or "" if it is too short to tell from other texts."""
    words = re.findall(_WORD, text.casefold())
    if len(words) < _FEWEST_WORDS:
        return ""
    minimums: dict[int, int] = {}
    for shingle in zip(*(words[offset:] for offset in range(_SHINGLE)), strict=False):
        # CRC alone is linear, so that like phrases would fall into like bins.
        value = (crc32(" ".join(shingle).encode()) * 0x9E3779B97F4A7C15 >> 24) & 0xFFFFFFFFFF
        slot = value >> 34
        if value < minimums.get(slot, 1 << 40):
            minimums[slot] = value
    # An empty bin borrows from the next full one, as it does in any copy of the text.
    filled = sorted(minimums)
    bins = bytearray()
    for slot in range(_BINS):
        nearest_filled = filled[bisect_left(filled, slot) % len(filled)]
        bins.append(crc32(b"%d %d" % (slot, minimums[nearest_filled])) % 251)
    return base64.urlsafe_b64encode(_checksum(site)[:2] + _checksum(title.casefold())[:3] + bins).decode()


def _checksum(text: str) -> bytes:
    return crc32(text.encode()).to_bytes(4)


@lru_cache(maxsize=4)
def near_duplicates(fingerprints: frozenset[str]) -> tuple[tuple[str, str], ...]:
    """Return pairs of fingerprints of nearly equal texts, enough of them to connect each set of copies."""
    sketches = {each: parsed for each in sorted(fingerprints) if (parsed := _parse(each))}
    return tuple(pair for band in range(_BINS // _BAND) for pair in _pairs_in_band(sketches, band))


def _pairs_in_band(sketches: dict[str, _Sketch], band: int) -> Iterator[tuple[str, str]]:
    keys = [parsed.bands[band] for parsed in sketches.values()]
    if len(set(keys)) == len(keys):
        return
    buckets: dict[int, list[str]] = {}
    for key, (fingerprint, parsed) in zip(keys, sketches.items(), strict=True):
        bucket = buckets.setdefault(key, [])
        # A few of a crowded bucket stand for all of it, which keeps the work linear.
        copied = next(
            (other for other in bucket[-_COMPARED:] if _are_near_duplicates(parsed, sketches[other])), None
        )
        if copied:
            yield copied, fingerprint
        else:
            bucket.append(fingerprint)


def _are_near_duplicates(one: _Sketch, other: _Sketch) -> bool:
    agreeing = (one.bins ^ other.bins).to_bytes(_BINS).count(0)
    if one.site == other.site and one.title != other.title:
        return agreeing >= _COPY_ON_ONE_SITE
    return agreeing >= _COPY


@lru_cache(maxsize=65536)
def _parse(fingerprint: str) -> _Sketch | None:
    """Decode a fingerprint. One that an edit has spoiled gives None, and then equals only itself."""
    try:
        raw = base64.urlsafe_b64decode(fingerprint)
    except ValueError:
        return None
    bins = raw[5:]
    if len(bins) != _BINS:
        return None
    bands = tuple(int.from_bytes(bins[start : start + _BAND]) for start in range(0, _BINS, _BAND))
    return _Sketch(raw[:2], raw[2:5], int.from_bytes(bins), bands)
