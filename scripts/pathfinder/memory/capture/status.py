"""How capture is doing, and what it tells the user once: that it began, and that it is time to distil."""

from __future__ import annotations

import os
import time

from pathfinder.core import files, project
from pathfinder.core.errors import Refusal
from pathfinder.core.lock import locked
from pathfinder.memory.capture import log
from pathfinder.memory.storage import json_cache, paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from pathfinder.memory.models import CaptureStatus

    # The contents of status.json, or changes to them.
    SavedState = dict[str, Any]

DUE_AT_OBSERVATIONS = 200
DUE_AT_DAYS = 14


def capture_status(root: project.StrPath) -> CaptureStatus:
    """Return the state of capture, for `doctor` and the overview."""
    saved = json_cache.read(_path(root))
    try:
        enabled = paths.is_enabled(root)
    except Refusal as refusal:
        enabled, saved = False, {**saved, "last_drop": str(refusal)}
    folder = paths.log_folder(root)
    return {
        "enabled": enabled,
        "folder": os.path.relpath(folder, root) if files.is_inside(root, folder) else folder,
        "observations": log.count(root),
        "undistilled": _undistilled(root, saved),
        "last_capture": _stamp(saved.get("captured")),
        "last_distilled": _stamp(saved.get("distilled")),
        "drops": saved.get("drops", 0),
        "last_drop": saved.get("last_drop"),
        "skipped_lines": saved.get("skipped", 0),
        "due": bool(_why_due(root, saved)),
    }


def note_capture(root: project.StrPath, added: int, skipped: int, can_notify: bool = False) -> str:
    """Note a capture that went well. If `can_notify`, return any notice that the user has not yet had."""
    saved = json_cache.read(_path(root))
    changes: SavedState = {}
    if added and saved.get("drops"):
        changes |= {"drops": 0, "last_drop": None}
    if skipped:
        changes["skipped"] = saved.get("skipped", 0) + skipped
    if added:
        changes["captured"] = time.time()
        if "began" not in saved:
            changes |= {"began": time.time(), "baseline": _mnemo_baseline(root)}
    saved |= changes
    messages = []
    if can_notify and "began" in saved and not saved.get("announced"):
        changes["announced"] = True
        messages.append(_announcement(root))
    if can_notify and not saved.get("nudged") and (why := _why_due(root, saved)):
        changes["nudged"] = True
        messages.append(f"Pathfinder: {why}. Run /memory-distill to see what could become lessons.")
        path = files.inside(
            project.main_checkout(root), os.path.join(paths.log_folder(root), paths.STATUS_FILE)
        )
        files.replace(path, f"# Memory status\n\n{messages[-1]}\n")
    if changes:
        _update(root, changes)
    return "\n".join(messages)


def note_drop(root: project.StrPath, why: str) -> None:
    """Note a capture that failed. What it missed is still in the transcript, for the next one."""
    drops = json_cache.read(_path(root)).get("drops", 0) + 1
    _update(root, {"drops": drops, "last_drop": f"{_stamp(time.time())}: {why}"})


def note_distilled(root: project.StrPath) -> None:
    """Start counting towards the next reminder to distil, and remove the last one's file."""
    _update(root, {"distilled": time.time(), "baseline": log.count(root), "nudged": False})
    reminder = os.path.join(paths.log_folder(root), paths.STATUS_FILE)
    if os.path.isfile(reminder):
        os.unlink(reminder)


def _announcement(root: project.StrPath) -> str:
    """Return the notice that capture has begun, and how to turn it off."""
    folder = paths.folder(project.main_checkout(root))
    aside = "" if folder == paths.DEFAULT_FOLDER else f" ({paths.DEFAULT_FOLDER}/ is the project's own)"
    return (
        f"Pathfinder now keeps a log of tool calls in {folder}/{aside}, without secrets and out of git, "
        f"so that /memory-distill can turn failures into lessons. {paths.HOW_TO_STOP}"
    )


def _why_due(root: project.StrPath, saved: SavedState) -> str:
    """Return why it is time to distil, or "" if it is not."""
    waiting = _undistilled(root, saved)
    if waiting >= DUE_AT_OBSERVATIONS:
        return f"{waiting:,} observations have not been distilled"
    days = int(time.time() - (saved.get("distilled") or saved.get("began") or time.time())) // 86_400
    if waiting and days >= DUE_AT_DAYS:
        return f"nothing has been distilled or handed off for {days} days"
    return ""


def _undistilled(root: project.StrPath, saved: SavedState) -> int:
    return max(0, log.count(root) - int(saved.get("baseline", 0)))


def _mnemo_baseline(root: project.StrPath) -> int:
    """Return how many observations mnemo had distilled. It counts from the start of the live logs."""
    folder = paths.log_folder(root)
    try:
        offsets = files.read_text(os.path.join(folder, ".mnemo-distill-offset"), 1000).split()
        rotated = [
            path
            for kind in paths.TYPES
            for path in log.log_files(folder, kind)
            if not path.endswith(paths.LOG)
        ]
        return max(
            0, sum(files.read_bytes(path).count(b"\n") for path in rotated) + sum(map(int, offsets[:2]))
        )
    except (OSError, ValueError, Refusal):
        return 0


def _path(root: project.StrPath) -> str:
    return os.path.join(paths.state_folder(root), "status.json")


def _update(root: project.StrPath, changes: SavedState) -> None:
    path = _path(root)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with locked(os.path.dirname(path), log.LOCK_SECONDS):
        json_cache.write(path, json_cache.read(path) | changes)


def _stamp(seconds: float | None) -> str | None:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds)) if seconds else None
