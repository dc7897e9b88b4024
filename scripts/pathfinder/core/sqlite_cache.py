"""A SQLite database that is only a cache, and so is made again when it is damaged."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress

from pathfinder.core.project import StrPath

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Result = TypeVar("Result")

_WAIT_SECONDS = 600


def with_database(path: StrPath, work: Callable[[sqlite3.Connection], Result]) -> Result:
    """Call `work` with sole use of the cache at `path`, commit, and return its result.

    A damaged cache is deleted and `work` is called again on an empty one, so `work` must create its own
    tables. When nothing can be written at `path`, a database in memory is used.
    """
    with suppress(OSError):
        os.makedirs(os.path.dirname(path), exist_ok=True)
    for _attempt in range(2):
        try:
            return _run_exclusively(path, work)
        except sqlite3.DatabaseError:
            with suppress(OSError):
                os.unlink(path)
    return _run_exclusively(":memory:", work)


def _run_exclusively(path: StrPath, work: Callable[[sqlite3.Connection], Result]) -> Result:
    with closing(sqlite3.connect(path, timeout=_WAIT_SECONDS)) as database:
        database.execute("BEGIN EXCLUSIVE")
        # Keeps the lock across commits: a second caller waits for this work and does not repeat it.
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        result = work(database)
        database.commit()
        return result
