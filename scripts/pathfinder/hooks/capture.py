"""Stop records a turn's calls. SessionStart, PreCompact and SessionEnd catch up when it didn't fire."""

from __future__ import annotations

from pathfinder.core import project
from pathfinder.core.errors import explain
from pathfinder.memory.capture import follow, status
from pathfinder.memory.storage import paths


def handle(event: dict[str, object]) -> dict[str, object] | None:
    root = project.root()
    if not paths.is_on(root):
        return None
    answer: dict[str, object] = {}
    try:
        if said := _capture(root, event):
            answer["systemMessage"] = said
    except Exception as error:  # whatever it was, `doctor` must be able to say so
        status.note_drop(root, " ".join(explain(error)))
    if event.get("hook_event_name") == "SessionStart" and (context := _lessons(root, event)):
        answer["hookSpecificOutput"] = {"hookEventName": "SessionStart", "additionalContext": context}
    return answer or None


def _capture(root: str, event: dict[str, object]) -> str:
    name, transcript = event.get("hook_event_name"), event.get("transcript_path")
    if not isinstance(transcript, str) or not transcript:
        return ""
    unfinished = follow.opened(root, transcript) if name == "SessionStart" else []
    added, skipped = map(
        sum, zip(*(follow.conversation(root, one) for one in [transcript, *unfinished]), strict=True)
    )
    if name == "SessionEnd":
        follow.closed(root, transcript)
    return status.note_capture(root, added, skipped, speak=name not in ("SessionEnd", "PreCompact"))


def _lessons(root: str, event: dict[str, object]) -> str:
    from pathfinder.memory import recall
    from pathfinder.memory.lessons import recall_index

    if event.get("source") == "compact":
        recall.forget(str(event.get("session_id")))
    lessons = recall_index.active(root)
    # A conversation that goes on still has the list from its first start.
    return "" if event.get("source") in ("resume", "fork") else recall.at_start(lessons)
