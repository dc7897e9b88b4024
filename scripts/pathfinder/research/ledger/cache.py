"""Reading a folder of records again without parsing the files that haven't changed.

A warm server keeps them in memory. A large folder is also kept in the user's cache, for the next process.
"""

import os
import pickle
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from pathfinder.core import bundle, files, project
from pathfinder.core.errors import Refusal, explain
from pathfinder.research.ledger.records import number

Record = TypeVar("Record")
_Known = dict[str, tuple[tuple[int, int, int], Any]]

_WORTH_KEEPING = 60  # files parsed in one go
_FOLDERS_IN_MEMORY = 8
_memory: dict[Path, _Known] = {}


def read_folder(
    folder: Path, prefix: str, read: Callable[[Path], Record]
) -> tuple[dict[str, Record], list[str]]:
    """The records in `folder/PREFIX_N.md` by id, in number order, and the problems of the unreadable."""
    known = _memory.pop(folder, None) or _stored(folder)
    fresh: _Known = {}
    problems = []
    parsed = 0
    for name, seen in _listing(folder, prefix):
        if name in known and known[name][0] == seen:
            fresh[name] = known[name]
            continue
        try:
            path = folder / f"{name}.md"
            fresh[name] = (seen, read(Path(files.inside(folder, path)) if path.is_symlink() else path))
            parsed += 1
        except (Refusal, OSError) as error:
            problems += explain(error)
    _memory[folder] = fresh
    for oldest in list(_memory)[:-_FOLDERS_IN_MEMORY]:
        _memory.pop(oldest, None)
    if parsed >= _WORTH_KEEPING:
        with suppress(OSError):
            files.replace(_path(folder), pickle.dumps(fresh))
    return {name: record for name, (_, record) in fresh.items()}, problems


def _listing(folder: Path, prefix: str) -> list[tuple[str, tuple[int, int, int]]]:
    if not folder.is_dir():
        return []
    wanted = re.compile(rf"{prefix}_[0-9]{{1,9}}\.md")
    descriptor = os.open(folder, os.O_RDONLY)  # so that each stat looks up one name, not the whole path
    try:
        names = sorted((name[:-3] for name in os.listdir(descriptor) if wanted.fullmatch(name)), key=number)
        found = ((name, os.stat(f"{name}.md", dir_fd=descriptor, follow_symlinks=False)) for name in names)
        return [(name, (status.st_ino, status.st_ctime_ns, status.st_size)) for name, status in found]
    finally:
        os.close(descriptor)


def _path(folder: Path) -> Path:
    return Path(project.project_cache(folder), f"records-{bundle.version()}.pickle")


def _stored(folder: Path) -> _Known:
    try:
        known: _Known = pickle.loads(_path(folder).read_bytes())
    except Exception:  # a damaged pickle can raise anything, and it is only a cache
        return {}
    return known
