"""The logs: each observation is appended once and whole, even if a writer is killed or another is writing."""

from __future__ import annotations

import json
import os
import time

from pathfinder.core import files, project
from pathfinder.core.lock import locked
from pathfinder.memory.capture.id_index import IdIndex
from pathfinder.memory.storage import json_cache, paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathfinder.memory.models import LogRecord

ROTATE_AT = 10 * 1024 * 1024
LOCK_SECONDS = 10
# The ignore file lists itself, so that capturing alone never shows in `git status`.
_IGNORED = ("/.gitignore", f"/*/{paths.LOG}", "/*/archive/", "/.mnemo-*")


def log_files(folder: str, kind: str) -> list[str]:
    """Return the paths of one type's logs, the archived ones first."""
    archive, live = os.path.join(folder, kind, "archive"), os.path.join(folder, kind, paths.LOG)
    names = sorted(os.listdir(archive)) if os.path.isdir(archive) else []
    rotated = [os.path.join(archive, name) for name in names if name.endswith(".jsonl")]
    return [path for path in [*rotated, live] if os.path.isfile(path)]


def append(root: project.StrPath, records: list[LogRecord]) -> int:
    """Append the records that no log holds yet, and return how many those were."""
    if not records:
        return 0
    folder, cache = paths.log_folder(root), paths.state_folder(root)
    main = project.main_checkout(root)
    files.inside(main, folder)
    os.makedirs(folder, exist_ok=True)
    with locked(folder, LOCK_SECONDS):
        _undo_torn_append(cache)
        index = IdIndex(cache)
        index.catch_up(_all_log_files(folder))
        new_records = index.unseen(records)
        if new_records:
            keep_out_of_git(folder)
        for kind in paths.TYPES:
            of_type = [record for record in new_records if _log_for_outcome(record) == kind]
            if of_type:
                _write(files.inside(main, os.path.join(folder, kind, paths.LOG)), of_type, cache, main)
        index.catch_up(_all_log_files(folder))
    return len(new_records)


def keep_out_of_git(folder: str) -> None:
    """Make git ignore the logs in a memory folder."""
    files.ignore_in_git(folder, *_IGNORED)


def count(root: project.StrPath) -> int:
    """Return how many observations the logs held at the last capture."""
    return IdIndex(paths.state_folder(root)).count()


def _all_log_files(folder: str) -> list[str]:
    return [path for kind in paths.TYPES for path in log_files(folder, kind)]


def _log_for_outcome(record: LogRecord) -> str:
    """Return the log that a tool call belongs in: `learned` if it succeeded, and otherwise `gotchas`."""
    return "learned" if record["event"] == "tool_success" else "gotchas"


def _write(path: str, records: list[LogRecord], cache: str, main: str) -> None:
    """Append observations to one log, leaving a marker by which a torn write can be undone."""
    os.makedirs(os.path.dirname(path), exist_ok=True)
    if os.path.exists(path) and os.path.getsize(path) >= ROTATE_AT:
        _rotate(path, main)
    lines = "".join(f"{_json_line(record)}\n" for record in records)
    marker = os.path.join(cache, "appending.json")
    with open(os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600), "ab", buffering=0) as file:
        size = os.fstat(file.fileno()).st_size
        # Another tool's last line may lack its line break, and must not swallow our first.
        if size and os.pread(file.fileno(), 1, size - 1) != b"\n":
            lines = f"\n{lines}"
        data = files.encode(lines)
        json_cache.write(marker, {"path": path, "size": size})
        try:
            while data:
                data = data[file.write(data) :]
        except OSError:
            file.truncate(size)
            raise
    os.unlink(marker)


def _json_line(record: LogRecord) -> str:
    text = json.dumps(record, ensure_ascii=False, separators=(",", ":"))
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
