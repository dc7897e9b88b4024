"""Follow conversations: keep a byte cursor in each transcript, and record what is new behind it.

A cursor moves only after its observations are in the log. So whatever fails, the next capture tries again.
"""

from __future__ import annotations

import os
import time
import zlib

from pathfinder.memory import claude_code
from pathfinder.memory.capture import log, transcript_list
from pathfinder.memory.storage import json_cache, paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import BinaryIO

    from pathfinder.memory.capture.transcript import TranscriptReader
    from pathfinder.memory.models import Cursor

# Claude Code waits for its hooks, so a long backlog is read over several of them.
MAX_SECONDS = 10
_DAY = 86_400
_KEEP_CURSOR = 60 * _DAY
_KEEP_OPEN = 7 * _DAY


def capture_new_lines(root: str, transcript: str) -> tuple[int, int]:
    """Record what is new in a conversation's files. Returns the observations added and lines skipped."""
    path = os.path.join(paths.state_folder(root), "cursors", _cache_file_name(transcript))
    cursors: dict[str, Cursor] = json_cache.read(path)
    deadline = time.monotonic() + MAX_SECONDS
    added = skipped = 0
    for name in claude_code.transcript_files(transcript):
        cursor = cursors.get(name)
        stat = os.stat(name)
        if cursor and cursor.get("read") == [stat.st_size, stat.st_mtime_ns]:
            continue
        if name == transcript and not (cursor and cursor.get("listed")):
            transcript_list.add(root, [transcript])
        with open(name, "rb") as file:
            reader = _resume(file, cursor, os.path.basename(transcript).removesuffix(".jsonl"))
            for batch in reader.batches(file):
                added += log.append(root, batch)
                is_out_of_time = time.monotonic() > deadline
                cursors[name] = {
                    "offset": reader.offset,
                    "before": _checksum_before(file, reader.offset),
                    "waiting": reader.waiting,
                    "listed": True,
                    "read": [stat.st_size, stat.st_mtime_ns] if reader.ended else None,
                }
                json_cache.write(path, cursors)
                if is_out_of_time:
                    return added, skipped + reader.skipped
            skipped += reader.skipped
    return added, skipped


def mark_open(root: str, transcript: str) -> list[str]:
    """Note that a conversation began, and return the others that never reported their end."""
    cache = paths.state_folder(root)
    json_cache.write(os.path.join(cache, "open", _cache_file_name(transcript)), {"transcript": transcript})
    _prune(os.path.join(cache, "cursors"), _KEEP_CURSOR)
    folder = os.path.join(cache, "open")
    others = [json_cache.read(os.path.join(folder, name)).get("transcript") for name in os.listdir(folder)]
    _prune(folder, _KEEP_OPEN)
    return [other for other in others if other and other != transcript]


def mark_closed(root: str, transcript: str) -> None:
    """Note that a conversation ended, so that later ones needn't catch up on it."""
    path = os.path.join(paths.state_folder(root), "open", _cache_file_name(transcript))
    if os.path.exists(path):
        os.unlink(path)


def _resume(file: BinaryIO, cursor: Cursor | None, session: str) -> TranscriptReader:
    """Return a reader that goes on from the cursor, or from the start if the file was cut or replaced."""
    # This loads the parsers and the redaction, which a hook that finds nothing new has no use for.
    from pathfinder.memory.capture.transcript import TranscriptReader

    if cursor and cursor["before"] == _checksum_before(file, cursor["offset"]):
        return TranscriptReader(session, cursor["offset"], cursor["waiting"])
    return TranscriptReader(session)


def _checksum_before(file: BinaryIO, offset: int) -> int:
    return zlib.crc32(os.pread(file.fileno(), min(offset, 1024), max(0, offset - 1024)))


def _cache_file_name(transcript: str) -> str:
    path = transcript.encode("utf-8", "replace")
    return f"{zlib.crc32(path):08x}{zlib.adler32(path):08x}.json"


def _prune(folder: str, seconds: int) -> None:
    """Delete the files in a folder that have not changed for this many seconds."""
    oldest = time.time() - seconds
    for entry in list(os.scandir(folder)) if os.path.isdir(folder) else ():
        try:
            if entry.stat().st_mtime < oldest:
                os.unlink(entry.path)
        except FileNotFoundError:
            continue  # another conversation is starting too
