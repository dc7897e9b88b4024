"""Follow conversations: keep a byte cursor in each transcript, and record what is new behind it.

A cursor moves only after its observations are in the log. So whatever fails, the next capture tries again.
"""

from __future__ import annotations

import os
import time
import zlib

from pathfinder.memory.capture import log
from pathfinder.memory.capture.transcript import TranscriptReader
from pathfinder.memory.storage import json_cache, paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO

# The host waits for its hooks, so a long backlog is read over several of them.
SECONDS = 10
_DAY = 86_400
_KEEP_CURSOR = 60 * _DAY
_KEEP_OPEN = 7 * _DAY


def conversation(root: str, transcript: str) -> tuple[int, int]:
    """Record what is new in a transcript and its subagents' files. Returns the counts added and skipped."""
    path = os.path.join(paths.state_folder(root), "cursors", _name(transcript))
    cursors = json_cache.read(path)
    deadline = time.monotonic() + SECONDS
    added = skipped = 0
    for name in _files(transcript):
        cursor = cursors.get(name, {})
        status = os.stat(name)
        if [status.st_size, status.st_mtime_ns] == cursor.get("read"):
            continue
        with open(name, "rb") as file:
            reader = _resume(file, cursor, os.path.basename(transcript).removesuffix(".jsonl"))
            for batch in reader.batches(file):
                added += log.append(root, batch)
                late = time.monotonic() > deadline
                cursors[name] = {
                    "offset": reader.offset,
                    "before": _before(file, reader.offset),
                    "waiting": reader.waiting,
                    "read": [status.st_size, status.st_mtime_ns] if reader.ended else None,
                }
                json_cache.write(path, cursors)
                if late:
                    return added, skipped + reader.skipped
            skipped += reader.skipped
    return added, skipped


def opened(root: str, transcript: str) -> list[str]:
    """Note that a conversation began, and return the others that never reported their end."""
    cache = paths.state_folder(root)
    json_cache.write(os.path.join(cache, "open", _name(transcript)), {"transcript": transcript})
    _prune(os.path.join(cache, "cursors"), _KEEP_CURSOR)
    folder = os.path.join(cache, "open")
    others = [json_cache.read(os.path.join(folder, name)).get("transcript") for name in os.listdir(folder)]
    _prune(folder, _KEEP_OPEN)
    return [other for other in others if other and other != transcript]


def closed(root: str, transcript: str) -> None:
    path = os.path.join(paths.state_folder(root), "open", _name(transcript))
    if os.path.exists(path):
        os.unlink(path)


def _files(transcript: str) -> list[str]:
    found = [transcript]
    for folder, _, names in os.walk(os.path.join(transcript.removesuffix(".jsonl"), "subagents")):
        found += [os.path.join(folder, name) for name in sorted(names) if name.endswith(".jsonl")]
    return [name for name in found if os.path.isfile(name)]


def _resume(file: BinaryIO, cursor: dict[str, Any], session: str) -> TranscriptReader:
    """Go on from the cursor, or start again when the file was cut short or replaced."""
    if cursor and cursor["before"] == _before(file, cursor["offset"]):
        return TranscriptReader(session, cursor["offset"], cursor["waiting"])
    return TranscriptReader(session)


def _before(file: BinaryIO, offset: int) -> int:
    return zlib.crc32(os.pread(file.fileno(), min(offset, 1024), max(0, offset - 1024)))


def _name(transcript: str) -> str:
    path = transcript.encode("utf-8", "replace")
    return f"{zlib.crc32(path):08x}{zlib.adler32(path):08x}.json"


def _prune(folder: str, seconds: int) -> None:
    oldest = time.time() - seconds
    for entry in list(os.scandir(folder)) if os.path.isdir(folder) else ():
        try:
            if entry.stat().st_mtime < oldest:
                os.unlink(entry.path)
        except FileNotFoundError:
            continue  # another conversation is starting too
