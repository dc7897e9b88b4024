"""The normalised variants of a document's text that a quotation is looked for in. Each is built once."""

from collections.abc import Iterator
from functools import lru_cache

from pathfinder.documents.formats.markup import flatten_superscripts
from pathfinder.documents.snapshot import Snapshot
from pathfinder.text.normalize import Folded


def in_order(snapshot: Snapshot) -> Iterator[Folded]:
    """Yield the text as written, without markup, the same with its rows' bars, and with flat superscripts."""
    yield _as_written(snapshot)
    if blanked_text(snapshot) != snapshot.text:
        yield without_markup(snapshot)
    if with_bars := _without_markup_in_cells(snapshot):
        yield with_bars
    if flattened := _with_flat_superscripts(snapshot):
        yield flattened


@lru_cache(maxsize=256)
def blanked_text(snapshot: Snapshot) -> str:
    """Return the text, at its own length, with its format's markup blanked out."""
    return snapshot.format.markup.blank_out(snapshot.text)


@lru_cache(maxsize=256)
def without_markup(snapshot: Snapshot) -> Folded:
    """Return the normalised text without its markup."""
    return Folded(blanked_text(snapshot))


@lru_cache(maxsize=256)
def _without_markup_in_cells(snapshot: Snapshot) -> Folded | None:
    text = snapshot.format.markup.blank_out(snapshot.text, keep_bars=True)
    return None if text in (snapshot.text, blanked_text(snapshot)) else Folded(text)


@lru_cache(maxsize=256)
def _as_written(snapshot: Snapshot) -> Folded:
    return Folded(snapshot.text)


@lru_cache(maxsize=256)
def _with_flat_superscripts(snapshot: Snapshot) -> Folded | None:
    text = flatten_superscripts(snapshot.text)
    return None if text == snapshot.text else Folded(text)
