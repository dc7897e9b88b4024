"""Why a source could not be read. Callers treat the kinds differently, so each has its own class."""

from pathfinder.core.errors import Refusal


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


class TooLarge(Exception):
    """A part of a document is past a limit. `reader` adds the document's name, and refuses it."""


class Walled(Unreadable):
    """A login, a bot check, a consent form or an empty shell arrived in the place of the page."""
