"""After a call fails, show the model the lesson that has the failure's signature."""

from __future__ import annotations

from pathfinder.core import project
from pathfinder.memory import recall
from pathfinder.memory.capture import observe
from pathfinder.memory.lessons import recall_index
from pathfinder.memory.parsing import errorline
from pathfinder.memory.parsing.signature import signature
from pathfinder.memory.storage import paths


def handle(event: dict[str, object]) -> dict[str, object] | None:
    root = project.root()
    lessons = recall_index.active(root)
    if not lessons or event.get("is_interrupt") or not paths.is_on(root):
        return None
    calls = event.get("tool_calls")
    found: list[recall_index.Card] = []
    for call in calls if isinstance(calls, list) else [event]:
        found += [card for card in recall.for_failure(lessons, *_signature(call)) if card not in found]
    return recall.answer(event, found, "failure")


def _signature(call: dict[str, object]) -> tuple[str, str]:
    """PostToolUseFailure brings an `error`. The failures that it misses come with PostToolBatch."""
    made = observe.call({"name": call.get("tool_name"), "input": call.get("tool_input")})
    tool, command = made["tool"], made["input"].get("command", "")
    response = observe.text_of(call.get("tool_response"))
    if "error" in call or response.startswith("<tool_use_error>"):
        line = errorline.error_line(observe.scrub(observe.text_of(call.get("error")) or response), tool)
    else:
        line = observe.hidden_failure(command, response) if tool == "Bash" else ""
    return signature(tool, line, command)
