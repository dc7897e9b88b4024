"""Citations, and the places in a text that make them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Citation:
    """One source, as a document cites it."""

    # What a reader knows it by: "12", "Kim, 2021" or a site's name.
    label: str
    # A web address without its fragment, or a path. It is empty if the document gives none.
    address: str = ""
    # The words that describe the work: its entry in the reference list, or its link's title.
    description: str = ""
    doi: str = ""
    # Words of the passage that the link points at, from a `#:~:text=` fragment.
    fragment: str = ""
    # The first and last line of each range that it names.
    lines: tuple[tuple[int, int], ...] = ()


@dataclass(frozen=True)
class Marker:
    """A stretch of text that cites. `words` is the part of it that belongs to the sentence."""

    start: int
    end: int
    citations: tuple[Citation, ...]
    words: str = ""
