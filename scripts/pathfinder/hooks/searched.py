"""After a WebSearch: note its query, and the addresses and texts that it gave or the reason it failed."""

from __future__ import annotations

import os

from pathfinder.core import conversation, project
from pathfinder.research.web_search import outcomes


def handle(event: dict[str, object]) -> None:
    """Add a web search to the history of the conversation's session."""
    state = conversation.load(str(event.get("session_id") or ""))
    session = os.environ.get("PATHFINDER_SESSION") or state.get("pinned") or state.get("session")
    if not session:
        return
    response, call_id = event.get("tool_response"), str(event.get("tool_use_id") or "")
    if isinstance(response, dict):
        outcomes.note_response(project.root(), str(session), call_id, response)
    elif event.get("error") and not event.get("is_interrupt"):
        outcomes.note_error(project.root(), str(session), call_id, str(event["error"]))
