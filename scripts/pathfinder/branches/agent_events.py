"""Turn an agent's hook events into its state, and keep that in one file for each agent process.

A hook imports this, so it uses only the standard library.
"""

from __future__ import annotations

import json
import os
import time

from pathfinder.core import files, lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

# Only a workspace's terminal session has this variable. It names the folder for its agents' records.
FOLDER_VARIABLE = "PATHFINDER_AGENTS"
# These begin a state even if the record has it already, since an interruption or a consent runs no hook.
_BEGINNINGS = ("UserPromptSubmit", "PermissionRequest")


def record_event(folder: str, pid: int, event: Json) -> None:
    """Apply a hook event to the record of the agent `pid`."""
    os.makedirs(folder, 0o700, exist_ok=True)
    path = f"{folder}/{pid}.json"
    with lock.locked(folder):
        before = _read(path)
        after = next_state(before, event)
        if after is None:
            return
        now = time.time()
        goes_on = before.get("state") == after["state"] and event["hook_event_name"] not in _BEGINNINGS
        since = before["since"] if goes_on else now
        record = {"pid": pid, **after, "since": since, "seen": now}
        config = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
        record["status_file"] = f"{config}/sessions/{pid}.json"
        files.replace(path, json.dumps(record) + "\n", private=True)


def next_state(before: Json, event: Json) -> Json | None:
    """Return an agent's state after an event, or None if the event changes nothing.

    Subagents share the agent's process, so only the one that asked the user, the `asker`, can end a wait.
    """
    sender = event.get("agent_id") or ""
    is_waiting = before.get("state") == "waiting"
    match event.get("hook_event_name"):
        case "SessionStart" if event.get("source") != "compact":
            return {"state": "idle"}
        case "UserPromptSubmit":
            is_wake_up = str(event.get("prompt")).startswith("<task-notification>")
            return None if is_waiting and is_wake_up else {"state": "working"}
        case "PermissionRequest":
            return {"state": "waiting", "asker": sender}
        case "Notification" if event.get("notification_type") == "idle_prompt":
            return None if is_waiting or before.get("has_subagents") else {"state": "idle"}
        case "Notification" if not is_waiting:
            return {"state": "waiting", "asker": sender}
        case "PostToolBatch" if not is_waiting or before.get("asker") == sender:
            return {"state": "working"}
        case "Stop":
            # A command in the background, such as a development server, is not the agent's own work.
            subagents = [
                task.get("id") for task in event.get("background_tasks", []) if "command" not in task
            ]
            if is_waiting and before.get("asker") in subagents:
                return None
            return {"state": "working", "has_subagents": True} if subagents else {"state": "idle"}
        case "StopFailure":
            return {"state": "idle"}
        case "SessionEnd" if event.get("reason") not in ("clear", "resume"):
            return {"state": "exited"}
    return None


def _read(path: str) -> Json:
    """Read an agent's record. One that is missing or damaged is begun again."""
    try:
        with open(path, "rb") as file:
            return dict(json.load(file))
    except (OSError, ValueError, TypeError):
        return {}
