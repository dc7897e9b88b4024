"""Whether each of a session's web searches worked. A hook writes here too, so: standard library only."""

from __future__ import annotations

from pathfinder.core.project import StrPath
from pathfinder.research.reading import history

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

WORKED = "worked"
# The kinds of failure. Only `FAILED` may be over by the next search.
MISSING, DENIED, CAPPED, FAILED = "missing", "denied", "capped", "failed"
# Not a search: the session was resumed, so earlier failures no longer hold it up.
RESUMED = "resumed"

_ERROR_PREFIX = "Web search error: "
# The query was at fault, and the search engine was not.
_QUERY_ERRORS = ("InputValidationError", "invalid_tool_input", "invalid_input", "query_too_long")
_KINDS_BY_WORDING = {
    "no such tool": MISSING,
    "web search is not available": MISSING,
    "permission": DENIED,
    "not enabled": DENIED,
    "hook error": DENIED,
    "doesn't want to proceed": DENIED,
    "search budget is used up": CAPPED,
    "web search was not performed": CAPPED,
}


def note(root: StrPath, session: str, kind: str, call_id: str = "", detail: str = "") -> None:
    """Add one outcome. `call_id` keeps a search that is reported twice from counting twice."""
    history.add(root, session, outcomes=[{"id": call_id, "kind": kind, "detail": detail[:300]}])


def note_error(root: StrPath, session: str, call_id: str, message: str) -> None:
    """Add a failed search, of the kind that Claude Code's message shows."""
    if any(error in message for error in _QUERY_ERRORS):
        return
    kinds = (kind for wording, kind in _KINDS_BY_WORDING.items() if wording in message.lower())
    note(root, session, next(kinds, FAILED), call_id, message)


def note_response(root: StrPath, session: str, call_id: str, response: dict[str, Any]) -> None:
    """Add what WebSearch returned: its query, its addresses and texts, and whether it worked.

    Claude Code returns a used-up budget or an error of the search engine as if it were a summary.
    """
    results = response.get("results", ())
    # The summary among the results is a model's text, so addresses in it don't count.
    groups = [result["content"] for result in results if isinstance(result, dict)]
    if not groups:
        for text in results:
            if text.startswith((_ERROR_PREFIX, "Web search was not performed", "Web search is not")):
                note_error(root, session, call_id, text)
                return
    hits = [hit for group in groups for hit in group if "url" in hit]
    addresses = [str(hit["url"]) for hit in hits]
    history.add(root, session, queries=[str(response.get("query", ""))], results=addresses)
    note(root, session, WORKED, call_id)
    texts = {
        str(hit["url"]): [str(hit.get("title", "")), str(hit["snippet"])]
        for hit in hits
        if hit.get("snippet")
    }
    if texts:
        history.add_hits(root, session, texts)


def read(root: StrPath, session: str) -> list[dict[str, str]]:
    """Return the outcomes, oldest first, each with its `id`, `kind` and `detail`."""
    by_id: dict[str | int, dict[str, str]] = {}
    for position, outcome in enumerate(history.read(root, session)["outcomes"]):
        by_id.setdefault(outcome["id"] or position, outcome)
    return list(by_id.values())
