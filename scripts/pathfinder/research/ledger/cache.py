"""Reading a folder of records again without parsing the files that haven't changed.

A warm server keeps them in memory. A large folder is also kept in the user's cache, for the next process.
"""

import os
import pickle
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pathfinder.core import bundle, files, project
from pathfinder.core.errors import Refusal, explain

Record = TypeVar("Record")
_Stamps = dict[str, str]

# The cache file is written once this many records are missing from it.
_SAVE_AFTER = 60
_FOLDERS_IN_MEMORY = 8


@dataclass(frozen=True)
class _CachedFolder:
    # Each file's change stamp when it was read, by file name.
    stamps: _Stamps
    # Each file's record, by id.
    records: dict[str, Any]
    # The folder's own change time, which moves with every save; 0 if the files must be looked at again.
    folder_changed_at: int = 0
    # How many records the cache file lacks.
    unsaved: int = 0


_memory: dict[Path, _CachedFolder] = {}


def read_folder(
    folder: Path, prefix: str, read: Callable[[Path], Record], *, skip_edit_check: bool = False
) -> tuple[dict[str, Record], list[str]]:
    """Return the records in `folder/PREFIX_N.md` by id, in number order, and a problem for each bad file.

    With `skip_edit_check`, every save is noticed, but a file that was edited in place may not be.
    """
    if not folder.is_dir():
        return {}, []
    folder_changed_at = folder.stat().st_ctime_ns
    cached = _memory.pop(folder, None) or _read_cache_file(folder)
    if skip_edit_check and cached.folder_changed_at == folder_changed_at:
        stamps = cached.stamps
    else:
        stamps = _stamps(folder, prefix, cached.stamps)
    records, unsaved = cached.records, cached.unsaved
    problems: list[str] = []
    if stamps != cached.stamps:
        records = records.copy()
        for name in cached.stamps.keys() - stamps.keys():
            del records[name.removesuffix(".md")]
        changed = [name for name, stamp in stamps.items() if cached.stamps.get(name) != stamp]
        for name in changed:
            path = folder / name
            try:
                records[path.stem] = read(Path(files.inside(folder, name)) if path.is_symlink() else path)
            except (Refusal, OSError) as error:
                problems += explain(error)
                records.pop(path.stem, None)
                del stamps[name]
        records = _in_number_order(records)
        unsaved += len(changed)
    if unsaved >= _SAVE_AFTER:
        unsaved = 0
        with suppress(OSError):
            files.replace(_path(folder), pickle.dumps((stamps, records)))
    _memory[folder] = _CachedFolder(stamps, records, 0 if problems else folder_changed_at, unsaved)
    for oldest in list(_memory)[:-_FOLDERS_IN_MEMORY]:
        _memory.pop(oldest, None)
    return records.copy(), problems


def _in_number_order(records: dict[str, Record]) -> dict[str, Record]:
    # The ids share a prefix, so the shorter one has the lower number. This is quicker than parsing them.
    ids = sorted(records)
    ids.sort(key=len)
    if ids == list(records):
        return records
    return {name: records[name] for name in ids}


def _stamps(folder: Path, prefix: str, known: _Stamps) -> _Stamps:
    wanted = re.compile(rf"{prefix}_[0-9]{{1,9}}\.md").fullmatch
    descriptor = os.open(folder, os.O_RDONLY)  # so that each stat looks up one name, not the whole path
    try:
        return {
            name: files.change_stamp(os.lstat(name, dir_fd=descriptor))
            for name in os.listdir(descriptor)
            if name in known or wanted(name)
        }
    finally:
        os.close(descriptor)


def _path(folder: Path) -> Path:
    return Path(project.project_cache(folder), f"records-{bundle.version()}.pickle")


def _read_cache_file(folder: Path) -> _CachedFolder:
    try:
        stamps, records = pickle.loads(_path(folder).read_bytes())
    except Exception:  # a damaged pickle can raise anything, and it is only a cache
        return _CachedFolder({}, {})
    return _CachedFolder(stamps, records)
