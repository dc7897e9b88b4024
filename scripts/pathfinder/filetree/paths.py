"""Project paths: relative, with forward slashes, and with the empty string for the project's root."""

import posixpath
from collections.abc import Iterator


def join(folder: str, *paths: str) -> str:
    """Join paths and resolve `.` and `..`, without looking at the disk."""
    joined = posixpath.normpath(posixpath.join(folder, *paths))
    return "" if joined == "." else joined


def parent(path: str) -> str:
    """Return the folder that holds a path."""
    return path.rpartition("/")[0]


def file_name(path: str) -> str:
    """Return the last part of a path."""
    return path.rpartition("/")[2]


def extension(path: str) -> str:
    """Return a file's extension in lower case and without its dot, or "" if it has none."""
    _, dot, ending = file_name(path).rpartition(".")
    return ending.lower() if dot else ""


def folders_above(path: str) -> Iterator[str]:
    """Yield each folder that holds a path, from its own folder up to the root."""
    while path:
        path = parent(path)
        yield path


def shared_depth(first: str, second: str) -> int:
    """Count the leading parts that two paths have in common."""
    depth = 0
    for one, other in zip(first.split("/"), second.split("/"), strict=False):
        if one != other:
            break
        depth += 1
    return depth
