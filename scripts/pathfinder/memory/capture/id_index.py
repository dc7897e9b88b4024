"""The ids that the logs hold, kept in the cache so that no call is recorded twice.

The index notes how far it has read each log, and catches up before every append. That one step recovers from
a kill between the two writes, from a deleted cache, and from logs that someone moved.

The ids are spread over small files, so a look-up costs the same at any size. SQLite would be shorter, but
loading it makes every Stop hook slower.
"""

from __future__ import annotations

import json
import os
import zlib

from pathfinder.memory.storage import json_cache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from pathfinder.memory.models import LogRecord

_SHARDS = 512
_decode = json.JSONDecoder(strict=False).decode


class IdIndex:
    """A set of ids on disk. Hold the lock on the logs while changing it."""

    def __init__(self, cache: str) -> None:
        self._folder = os.path.join(cache, "seen")
        self._progress_path = os.path.join(cache, "indexed.json")
        # The bytes and the lines read so far of each log, by its inode, which rotation keeps.
        self._progress = json_cache.read(self._progress_path)

    def count(self) -> int:
        """Return how many lines of the logs have been indexed."""
        return sum(lines for _, lines in self._progress.values())

    def catch_up(self, logs: list[str]) -> None:
        """Index the lines added to these logs, or all of them again if a log has shrunk or gone."""
        os.makedirs(self._folder, mode=0o700, exist_ok=True)
        stats = {path: os.stat(path) for path in logs}
        sizes = {str(stat.st_ino): stat.st_size for stat in stats.values()}
        has_shrunk = any(sizes.get(inode, -1) < offset for inode, (offset, _) in self._progress.items())
        if has_shrunk or not self._progress:
            self._clear()
        for path, stat in stats.items():
            offset, lines = self._progress.get(str(stat.st_ino), (0, 0))
            if offset >= stat.st_size:
                continue
            with open(path, "rb") as file:
                file.seek(offset)
                added = file.read(stat.st_size - offset).splitlines()
            self._add(_ids_in(added))
            self._progress[str(stat.st_ino)] = (stat.st_size, lines + len(added))
            json_cache.write(self._progress_path, self._progress)

    def unseen(self, records: list[LogRecord]) -> list[LogRecord]:
        """Return the records whose ids are not in the index, and only the first with each id."""
        by_id: dict[str, LogRecord] = {}
        for record in records:
            by_id.setdefault(record["tool_use_id"], record)
        for shard, ids in _by_shard(by_id).items():
            try:
                with open(os.path.join(self._folder, shard), "rb") as file:
                    known = file.read()
            except FileNotFoundError:
                continue
            for record_id in ids:
                if _entry(record_id) in known:
                    del by_id[record_id]
        return list(by_id.values())

    def _add(self, ids: Iterable[str]) -> None:
        for shard, group in _by_shard(ids).items():
            with open(os.path.join(self._folder, shard), "ab") as file:
                file.write(b"".join(map(_entry, group)))

    def _clear(self) -> None:
        self._progress = {}
        json_cache.write(self._progress_path, self._progress)
        for name in os.listdir(self._folder):
            os.unlink(os.path.join(self._folder, name))


def _ids_in(lines: list[bytes]) -> Iterator[str]:
    """Yield the id on each line of a log that has one. A scan reports the damaged lines."""
    for line in lines:
        try:
            record = _decode(line.decode("utf-8", "replace").removeprefix("\ufeff"))
        except (ValueError, RecursionError):
            continue
        if isinstance(record, dict) and isinstance(record.get("tool_use_id"), str):
            yield record["tool_use_id"]


def _entry(record_id: str) -> bytes:
    return f"<{record_id}>".encode("utf-8", "replace")


def _by_shard(ids: Iterable[str]) -> dict[str, list[str]]:
    """Group ids by the name of the file that holds them."""
    shards: dict[str, list[str]] = {}
    for record_id in ids:
        number = zlib.crc32(record_id.encode("utf-8", "replace")) % _SHARDS
        shards.setdefault(f"{number:03x}", []).append(record_id)
    return shards
