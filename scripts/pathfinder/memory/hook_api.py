"""What memory does at each hook. It needs no libraries, unlike `api`.

Each function imports what it uses, because a hook pays for every module that it loads.
"""

from __future__ import annotations

import os

from pathfinder.core import project
from pathfinder.memory.claude_code import HookEvent, ToolUse
from pathfinder.memory.storage import paths

__all__ = ["HookEvent", "capture", "recall_for_command", "recall_for_edit", "recall_for_failure"]


def capture(event: HookEvent) -> dict[str, object] | None:
    """Record a conversation's new calls. At its start, also list the project's lessons for the model."""
    from pathfinder.core.errors import explain
    from pathfinder.memory.capture import status

    root = project.root()
    if not paths.is_enabled(root):
        return None
    notice = ""
    try:
        notice = _record_new_calls(root, event)
    except Exception as error:  # whatever it was, `doctor` must be able to say so
        status.note_drop(root, " ".join(explain(error)))
    lessons = _lessons_at_start(root, event) if event.is_session_start else ""
    return event.reply(to_model=lessons, to_user=notice)


def recall_for_failure(event: HookEvent) -> dict[str, object] | None:
    """Show the model the lessons that have the signature of a call that has just failed."""
    from pathfinder.memory import recall
    from pathfinder.memory.lessons import recall_index

    root = project.root()
    lessons = recall_index.active_lessons(root)
    if not lessons or event.is_interrupt or not paths.is_enabled(root):
        return None
    matching = []
    for tool_use, output, is_error in event.finished_calls():
        for template, subject in _failure_signatures(tool_use, output, is_error):
            matching += [one for one in recall.for_failure(lessons, template, subject) if one not in matching]
    return event.reply(to_model=recall.show_once(matching, "failure", _conversation_id(event)))


def recall_for_command(event: HookEvent) -> dict[str, object] | None:
    """Show the model the lessons that a command triggers, before it runs."""
    from pathfinder.memory import recall
    from pathfinder.memory.lessons import recall_index

    root = project.root()
    lessons = recall_index.active_lessons(root)
    command = event.command()
    if command is None or not paths.is_enabled(root):
        return None
    matching = recall.for_command(lessons, command)
    return event.reply(to_model=recall.show_once(matching, "command", _conversation_id(event)))


def recall_for_edit(event: HookEvent) -> dict[str, object] | None:
    """Show the model the lessons that name a file which it is about to write."""
    from pathfinder.memory import recall
    from pathfinder.memory.lessons import recall_index

    root = project.root()
    lessons = recall_index.active_lessons(root)
    edited = event.edited_path()
    if not lessons or edited is None or not paths.is_enabled(root):
        return None
    path = os.path.relpath(os.path.realpath(os.path.join(root, edited)), os.path.realpath(root))
    matching = [] if path.startswith("../") else recall.for_edit(lessons, path)
    return event.reply(to_model=recall.show_once(matching, "edit", _conversation_id(event)))


def _record_new_calls(root: str, event: HookEvent) -> str:
    """Capture this conversation, and at its start those that never ended. Returns a notice for the user."""
    from pathfinder.memory.capture import follow, status

    if not event.transcript:
        return ""
    transcripts = [event.transcript]
    if event.is_session_start:
        transcripts += follow.mark_open(root, event.transcript)
    total_added = total_skipped = 0
    for transcript in transcripts:
        added, skipped = follow.capture_new_lines(root, transcript)
        total_added += added
        total_skipped += skipped
    if event.is_session_end:
        follow.mark_closed(root, event.transcript)
    return status.note_capture(root, total_added, total_skipped, can_notify=event.can_show_message)


def _lessons_at_start(root: str, event: HookEvent) -> str:
    """Bring the recall index up to date, and return the list of lessons unless the conversation has it."""
    from pathfinder.memory import recall
    from pathfinder.memory.lessons import recall_index

    if event.follows_compaction:
        recall.forget_shown(event.session)
    lessons = recall_index.active_lessons(root)
    return "" if event.continues_conversation else recall.list_at_start(lessons)


def _failure_signatures(tool_use: ToolUse, output: str, is_error: bool) -> list[tuple[str, str]]:
    """Return the templates and subjects that a lesson about this call may have; "" for a success."""
    from pathfinder.memory.capture import observe
    from pathfinder.memory.parsing import errorline
    from pathfinder.memory.parsing.signature import signature, wording_signature

    call = observe.pending_call(tool_use)
    command = observe.shell_command(call)
    if is_error:
        line = errorline.error_line(observe.scrub(output), call["tool"])
    else:
        line = observe.hidden_failure(command, output)
    return [signature(call["tool"], line, command), wording_signature(call["tool"], line, command)]


def _conversation_id(event: HookEvent) -> str | None:
    """Name the context that a lesson goes to. A subagent has its own, so it is shown lessons separately."""
    return "-".join(filter(None, [event.session, event.agent])) or None
