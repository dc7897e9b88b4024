"""The one expected error, `Refusal`, and how any other error is explained to a user."""

from __future__ import annotations

import errno
import os

from pathfinder.core import project

# The keys and indexes that lead to a value, such as ("findings", 1, "verdict").
Place = tuple[str | int, ...]


class Problem:
    """One thing that is wrong: a `code` for programs, a `place` in the input, and a `message` for people.

    `str(problem)` gives the place and the message, as in `findings[1].verdict: ...`.
    """

    __slots__ = ("code", "message", "place")

    def __init__(self, code: str, place: Place, message: str) -> None:
        self.code = code
        self.place = place
        self.message = message

    def __str__(self) -> str:
        if not self.place:
            return self.message
        return f"{format_place(self.place)}: {self.message}"

    def __repr__(self) -> str:
        return f"Problem({self.code!r}, {self.place!r}, {self.message!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Problem) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash((self.code, self.place, self.message))


def format_place(place: Place) -> str:
    """Write a place as a path into JSON, such as `findings[1].verdict`."""
    path = ""
    for part in place:
        if isinstance(part, int):
            path += f"[{part}]"
        elif path:
            path += f".{part}"
        else:
            path = part
    return path


class Refusal(Exception):
    """Something can't be done. Each problem says what is wrong, where, and what to do next.

    `problems` holds the lines to show, and `details` holds the same problems as values. A problem that is
    given as a plain string has the code "refused" and no place.
    """

    def __init__(self, *problems: str | Problem) -> None:
        super().__init__(*problems)
        self.details = [_as_problem(problem) for problem in problems]
        self.problems = [str(problem) for problem in problems]

    def __str__(self) -> str:
        return "\n".join(self.problems)


def _as_problem(problem: str | Problem) -> Problem:
    if isinstance(problem, Problem):
        return problem
    return Problem("refused", (), problem)


_REMEDIES = {
    errno.ENOSPC: "Free some disk space and try again.",
    errno.EDQUOT: "Free some disk space and try again.",
    errno.EROFS: "Work in a folder that you can write to.",
    errno.EACCES: "Check its permissions and try again.",
    errno.EPERM: "Check its permissions and try again.",
}


def explain(error: Exception) -> list[str]:
    """Return the lines to show a user for any error. A bug's traceback goes to a log file instead."""
    if isinstance(error, Refusal):
        return error.problems
    if isinstance(error, OSError):
        where = f"{error.filename}: " if error.filename else ""
        remedy = _REMEDIES.get(error.errno or 0, "")
        return [f"{where}{error.strerror or error}. {remedy}".strip()]
    bug = f"Pathfinder hit a bug ({type(error).__name__}: {error})."
    try:
        return [f"{bug} Please report it, with {_write_traceback(error)}."]
    except OSError:
        return [f"{bug} Please report it."]


def _write_traceback(error: Exception) -> str:
    """Write the error's traceback to `last-error.log` in the user's cache, and return that file's path."""
    import traceback

    folder = project.cache_folder()
    os.makedirs(folder, exist_ok=True)
    path = os.path.join(folder, "last-error.log")
    with open(path, "w", encoding="utf-8", errors="replace") as log:
        traceback.print_exception(error, file=log)
    return path
