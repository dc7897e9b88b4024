"""Before a command runs, show the model the lesson that it triggers. The command is never blocked."""

from __future__ import annotations

from pathfinder.core import project
from pathfinder.memory import recall
from pathfinder.memory.lessons import recall_index
from pathfinder.memory.storage import paths


def handle(event: dict[str, object]) -> dict[str, object] | None:
    root, given = project.root(), event.get("tool_input")
    command = given.get("command") if isinstance(given, dict) else None
    lessons = recall_index.active(root)
    if not isinstance(command, str) or not paths.is_on(root):
        return None
    return recall.answer(event, recall.for_command(lessons, command), "command")
