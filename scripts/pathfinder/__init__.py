"""Pathfinder: research and memory in which every statement can be checked.

`open_document` and `find_quote` are the Python API, which docs/python-api.md describes. Every hook imports
this file, so it imports nothing until one of them is called.
"""

TYPE_CHECKING = False  # type checkers take this as true, and importing `typing` would slow the hooks
if TYPE_CHECKING:
    from os import PathLike

    from pathfinder.documents.snapshot import Snapshot
    from pathfinder.verify.quotations.quotes import Match

__all__ = ["find_quote", "open_document"]


def open_document(path_or_url: "str | PathLike[str]") -> "Snapshot":
    """Read a file or an http(s) address, and return a document with its `title` and `text`.

    Nothing is stored. If the source can't be read, `pathfinder.core.errors.Refusal` says why.
    """
    from pathfinder.documents.reader import read_source

    return read_source(path_or_url)


def find_quote(document: "Snapshot", words: str) -> "Match | None":
    """Find a quotation in a document, and return the match, or None if the document doesn't say that.

    Case, spacing and typography may differ, and "..." may stand for a gap. Words, digits and signs may not.
    """
    from pathfinder.verify.quotations import quotes

    return quotes.find(document, words)
