"""The raw logs: each observation is appended once, whole, whoever else is writing or is killed.

The logs are the truth. Which ids they hold is an index in the cache, spread over small files so that a
look-up costs the same at any size. The index notes how far it has read each log and catches up before every
append. That one step recovers from a kill between the two writes, from a deleted cache, and from logs that
someone moved.
"""

from __future__ import annotations

import json
import os
import time
import zlib

from pathfinder.core import files, project
from pathfinder.core.lock import locked
from pathfinder.memory.storage import json_cache, paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    Record = dict[str, Any]

ROTATE_AT = 10 * 1024 * 1024
LOCK_SECONDS = 10
_SHARDS = 512
_ID_FIELD = b'"tool_use_id"'
# The ignore file lists itself, so that capturing alone never shows in `git status`.
_IGNORED = ("/.gitignore", f"/*/{paths.LOG}", "/*/archive/", "/.mnemo-*")


def log_files(folder: str, kind: str) -> list[str]:
    """Return the paths of one type's logs, the archived ones first."""
    archive, live = os.path.join(folder, kind, "archive"), os.path.join(folder, kind, paths.LOG)
    names = sorted(os.listdir(archive)) if os.path.isdir(archive) else []
    rotated = [os.path.join(archive, name) for name in names if name.endswith(".jsonl")]
    return [path for path in [*rotated, live] if os.path.isfile(path)]


def append(root: project.StrPath, observations: list[Record]) -> int:
    """Add the observations that no log holds yet, and return how many those were."""
    if not observations:
        return 0
    folder, cache = paths.log_folder(root), paths.state_folder(root)
    main = project.main_checkout(root)
    files.inside(main, folder)
    os.makedirs(folder, exist_ok=True)
    os.makedirs(os.path.join(cache, "seen"), mode=0o700, exist_ok=True)
    with locked(folder, LOCK_SECONDS):
        _undo_torn_append(cache)
        index = _Index(folder, cache)
        index.catch_up()
        fresh = index.unseen(observations)
        if fresh:
            keep_out_of_git(folder)
        for kind in paths.TYPES:
            ours = [one for one in fresh if (one["event"] == "tool_success") == (kind == "learned")]
            if ours:
                _write(files.inside(main, os.path.join(folder, kind, paths.LOG)), ours, cache, main)
        index.catch_up()
    return len(fresh)


def keep_out_of_git(folder: str) -> None:
    """Make git ignore the logs in a memory folder."""
    files.ignore_in_git(folder, *_IGNORED)


def count(root: project.StrPath) -> int:
    """Return how many observations the logs held at the last capture."""
    marks = json_cache.read(os.path.join(paths.state_folder(root), "indexed.json"))
    return sum(lines for _, lines in marks.values())


def _write(path: str, observations: list[Record], cache: str, main: str) -> None:
    """Append observations to one log, leaving a marker by which a torn write can be undone."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    if os.path.exists(path) and os.path.getsize(path) >= ROTATE_AT:
        _rotate(path, main)
    lines = "".join(f"{_line(observation)}\n" for observation in observations)
    marker = os.path.join(cache, "appending.json")
    with open(os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600), "ab", buffering=0) as file:
        size = os.fstat(file.fileno()).st_size
        # Another tool's last line may lack its line break, and must not swallow our first.
        data = files.encode(
            lines if not size or os.pread(file.fileno(), 1, size - 1) == b"\n" else f"\n{lines}"
        )
        json_cache.write(marker, {"path": path, "size": size})
        try:
            while data:
                data = data[file.write(data) :]
        except OSError:
            file.truncate(size)
            raise
    os.unlink(marker)


def _line(observation: Record) -> str:
    text = json.dumps(observation, ensure_ascii=False, separators=(",", ":"))
    # Many readers take these three for line breaks.
    return text.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085")


def _undo_torn_append(cache: str) -> None:
    """Cut off the half line of a writer that was killed. Its cursor never moved, so the line comes again."""
    marker = os.path.join(cache, "appending.json")
    if not (interrupted := json_cache.read(marker)):
        return
    if os.path.isfile(interrupted["path"]):
        with open(interrupted["path"], "r+b") as file:
            file.seek(interrupted["size"])
            if added := file.read():
                file.truncate(interrupted["size"] + added.rfind(b"\n") + 1)
    os.unlink(marker)


def _rotate(path: str, main: str) -> None:
    """Move a full log into the archive folder beside it."""
    archive = files.inside(main, os.path.join(os.path.dirname(path), "archive"))
    os.makedirs(archive, exist_ok=True)
    stamp = time.strftime("%Y%m%d-%H%M%S", time.gmtime())
    name = f"observations-{stamp}-{len(os.listdir(archive)):04}-{os.urandom(2).hex()}.jsonl"
    os.rename(path, os.path.join(archive, name))


class _Index:
    def __init__(self, folder: str, cache: str) -> None:
        self._folder = folder
        self._seen = os.path.join(cache, "seen")
        self._marks_path = os.path.join(cache, "indexed.json")
        # By inode, which rotation keeps: the bytes and the lines read so far.
        self._marks = json_cache.read(self._marks_path)

    def catch_up(self) -> None:
        found = {path: os.stat(path) for kind in paths.TYPES for path in log_files(self._folder, kind)}
        sizes = {str(status.st_ino): status.st_size for status in found.values()}
        if not self._marks or any(sizes.get(key, -1) < read for key, (read, _) in self._marks.items()):
            self._forget()
        for path, status in found.items():
            read, lines = self._marks.get(str(status.st_ino), (0, 0))
            if read < status.st_size:
                with open(path, "rb") as file:
                    file.seek(read)
                    added = file.read(status.st_size - read).splitlines()
                self._remember(filter(None, map(_id_in, added)))
                self._marks[str(status.st_ino)] = (status.st_size, lines + len(added))
                json_cache.write(self._marks_path, self._marks)

    def unseen(self, observations: list[Record]) -> list[Record]:
        by_id: dict[bytes, Record] = {}
        for observation in observations:
            by_id.setdefault(
                _id_in(files.encode(_line({"tool_use_id": observation["tool_use_id"]}))), observation
            )
        for shard, ids in _by_shard(by_id).items():
            try:
                with open(os.path.join(self._seen, shard), "rb") as file:
                    known = file.read()
            except FileNotFoundError:
                continue
            for one in ids:
                if b"<%s>" % one in known:
                    del by_id[one]
        return list(by_id.values())

    def _remember(self, ids: Iterable[bytes]) -> None:
        for shard, group in _by_shard(ids).items():
            with open(os.path.join(self._seen, shard), "ab") as file:
                file.write(b"".join(b"<%s>" % one for one in group))

    def _forget(self) -> None:
        self._marks = {}
        json_cache.write(self._marks_path, self._marks)
        for name in os.listdir(self._seen):
            os.unlink(os.path.join(self._seen, name))


def _id_in(line: bytes) -> bytes:
    """A whole line's id as it is spelled there. Inside a JSON string the field's quotes would be escaped."""
    if not line.rstrip().endswith(b"}"):
        return b""
    return line.partition(_ID_FIELD)[2].partition(b'"')[2].partition(b'"')[0]


def _by_shard(ids: Iterable[bytes]) -> dict[str, list[bytes]]:
    shards: dict[str, list[bytes]] = {}
    for one in ids:
        shards.setdefault(f"{zlib.crc32(one) % _SHARDS:03x}", []).append(one)
    return shards
