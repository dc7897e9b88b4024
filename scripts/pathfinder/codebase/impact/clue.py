"""One reason to think that a file has to change."""

from typing import NamedTuple

# The signal of a file that no longer builds or runs as it is.
BROKEN = "broken"


class Clue(NamedTuple):
    """A signal for a file, with a strength from 0 to about 1.

    `why` is what the user reads. A clue without one can rank a file, but can't have it listed.
    """

    path: str
    signal: str
    strength: float
    why: str = ""
