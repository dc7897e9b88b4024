"""Why a source could not be read. Callers treat the kinds differently, so each has its own class."""

import re
from typing import TYPE_CHECKING

from pathfinder.core.errors import Refusal

if TYPE_CHECKING:
    from pathfinder.documents.formats.extraction import RawDocument

_ADVICE = re.compile(r" (?:Check the address|Try again|Use another source|Try another source)[^.]*\.")


class Forbidden(Refusal):
    """Policy does not let this be fetched: its scheme, or a private address."""


class Unreachable(Refusal):
    """The source did not arrive: the network, a timeout, a server error or its size."""

    retry_after = 0.0  # the seconds that the server asked to be left alone for


class DownloadTooLarge(Unreachable):
    """The download is over the limit of size, as any other copy of it would be."""


class Gone(Unreachable):
    """The server or the file system says that there is no such source."""


class Unreadable(Refusal):
    """Something arrived, but it can't be read: a login wall, an empty shell, a corrupt or binary file."""


class NotRendered(Unreadable):
    """A document's format gave no text. Its bytes are kept, since an earlier release may have quoted them."""

    def __init__(self, message: str, raw: "RawDocument | None", media: str) -> None:
        super().__init__(message)
        self.raw = raw
        self.media = media


class Walled(Unreadable):
    """A login, a bot check, a consent form or an empty shell arrived in the place of the page."""


class ReaderError(Exception):
    """Why a format's reader gave up. `reader` adds the document's name and the `advice`, and refuses it."""

    advice = ""


class TooLarge(ReaderError):
    """A part of a document is past a limit."""

    advice = "Give a part of it."


class Damaged(ReaderError):
    """A document is broken, or is not what its name says."""

    advice = "Use another copy."


class Encrypted(ReaderError):
    """A document needs a password or a key."""

    advice = "Save a copy without the protection."

    def __str__(self) -> str:
        return "it is encrypted, or locked with a password"


class Unsupported(ReaderError):
    """A document is of a kind that is not read. The message says what to do."""


def without_advice(reason: str) -> str:
    """Return why a source was not read, without the advice to a worker, which a report's reader can't use."""
    return _ADVICE.sub("", reason)
