"""An exclusive lock on a folder.

The kernel holds it on the folder itself, so there is no lock file to go stale or to ignore in git,
a killed holder releases it, and a read-only folder can still be locked for reading.
"""

from __future__ import annotations

import fcntl
import os
import time

from pathfinder.core.errors import Refusal
from pathfinder.core.project import StrPath


class Busy(Refusal):
    """Another process held the lock for longer than the caller would wait."""


class locked:
    """`with locked(folder):` waits up to `timeout` seconds. It is not re-entrant."""

    def __init__(self, folder: StrPath, timeout: float = 60) -> None:
        self._folder = folder
        self._timeout = timeout

    def __enter__(self) -> None:
        self._descriptor = os.open(self._folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            self._wait()
        except BaseException:
            os.close(self._descriptor)
            raise

    def __exit__(self, *error: object) -> None:
        os.close(self._descriptor)

    def _wait(self) -> None:
        deadline = time.monotonic() + self._timeout
        while True:
            try:
                return fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    raise Busy(f"{self._folder} is in use by another Pathfinder. Try again soon.") from None
                time.sleep(0.005)


def is_locked(folder: StrPath) -> bool:
    """Return whether any process holds the lock on `folder` at this moment."""
    try:
        with locked(folder, timeout=0):
            return False
    except Busy:
        return True
    except OSError:
        return False
