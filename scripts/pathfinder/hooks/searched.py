"""PostToolUse on WebSearch: note the query, and the addresses and texts that the search engine gave."""

from __future__ import annotations

import os

from pathfinder.core import conversation, project
from pathfinder.research.reading import history


def handle(event: dict[str, object]) -> None:
    """Add a web search's query and result addresses to the history of the conversation's session."""
    state = conversation.load(str(event.get("session_id") or ""))
    session = os.environ.get("PATHFINDER_SESSION") or state.get("pinned") or state.get("session")
    response = event.get("tool_response")
    if not session or not isinstance(response, dict):
        return
    # The summary among the results is a model's text, so addresses in it don't count.
    groups = [result["content"] for result in response.get("results", ()) if isinstance(result, dict)]
    hits = [hit for group in groups for hit in group if "url" in hit]
    results = [str(hit["url"]) for hit in hits]
    root = project.root()
    history.add(root, str(session), queries=[str(response.get("query", ""))], results=results)
    texts = {
        str(hit["url"]): [str(hit.get("title", "")), str(hit["snippet"])]
        for hit in hits
        if hit.get("snippet")
    }
    if texts:
        history.add_hits(root, str(session), texts)
