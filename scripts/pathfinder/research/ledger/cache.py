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

Record = TypeVar("Record")
_Stamps = dict[str, tuple[int, int, int]]
# What each file looked like when it was read, by name; and its record, by id.
_Known = tuple[_Stamps, dict[str, Any]]

_WORTH_KEEPING = 60
_FOLDERS_IN_MEMORY = 8
# For each folder: when it was last saved to, how many records the cache file lacks, and the records.
_memory: dict[Path, tuple[int, int, _Known | None]] = {}


def read_folder(
    folder: Path, prefix: str, read: Callable[[Path], Record], *, glance: bool = False
) -> tuple[dict[str, Record], list[str]]:
    """The records in `folder/PREFIX_N.md` by id, in number order, and the problems of the unreadable.

    A `glance` notices every save, but not a file edited in place since this process last looked.
    """
    if not folder.is_dir():
        return {}, []
    saved_at = folder.stat().st_ctime_ns
    looked_at, unkept, known = _memory.pop(folder, (0, 0, None))
    stamps, records = known or _stored(folder)
    now = stamps if glance and looked_at == saved_at else _stamps(folder, prefix, stamps)
    changed = [] if now == stamps else [name for name, stamp in now.items() if stamps.get(name) != stamp]
    problems = []
    if changed or len(now) != len(stamps):
        records = records.copy()
        for name in stamps.keys() - now.keys():
            del records[name[:-3]]
        for name in changed:
            path = folder / name
            try:
                records[name[:-3]] = read(Path(files.inside(folder, name)) if path.is_symlink() else path)
            except (Refusal, OSError) as error:
                problems += explain(error)
                records.pop(name[:-3], None)
                del now[name]
        order = sorted(sorted(records), key=len)
        records = records if order == list(records) else {name: records[name] for name in order}
    unkept += len(changed)
    if unkept >= _WORTH_KEEPING:
        unkept = 0
        with suppress(OSError):
            files.replace(_path(folder), pickle.dumps((now, records)))
    _memory[folder] = (0 if problems else saved_at, unkept, (now, records))
    for oldest in list(_memory)[:-_FOLDERS_IN_MEMORY]:
        _memory.pop(oldest, None)
    return records.copy(), problems


def _stamps(folder: Path, prefix: str, known: _Stamps) -> _Stamps:
    wanted = re.compile(rf"{prefix}_[0-9]{{1,9}}\.md").fullmatch
    descriptor = os.open(folder, os.O_RDONLY)  # so that each stat looks up one name, not the whole path
    try:
        return {
            name: ((status := os.lstat(name, dir_fd=descriptor)).st_ino, status.st_ctime_ns, status.st_size)
            for name in os.listdir(descriptor)
            if name in known or wanted(name)
        }
    finally:
        os.close(descriptor)


def _path(folder: Path) -> Path:
    return Path(project.project_cache(folder), f"records-{bundle.version()}.pickle")


def _stored(folder: Path) -> _Known:
    try:
        known: _Known = pickle.loads(_path(folder).read_bytes())
    except Exception:  # a damaged pickle can raise anything, and it is only a cache
        return {}, {}
    return known
