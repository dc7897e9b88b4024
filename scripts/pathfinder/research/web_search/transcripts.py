"""Learning of the workers' searches from Claude Code's own logs.

No hook fires for a tool that is missing or denied, and none at all where hooks are off, as they are in an
unattended step. A conversation's logs are its workers' transcripts; a step's log is its stream of events.
"""

import glob
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pathfinder.core import bundle, claude_program
from pathfinder.research.web_search import outcomes
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json

# In an unattended step that may search, this variable names the file of its events.
EVENTS_VARIABLE = "PATHFINDER_EVENTS"
_LINKS_PREFIX = "Links: "
_MARKERS = (b'"WebSearch"', b'"tool_result"', b'"tools"')
# The size that each log had when it was last read for a session, in this process.
_sizes_read: dict[tuple[str, Path], int] = {}


def read_conversation(session: Session, conversation_id: str) -> None:
    """Note the searches of those workers of a conversation that were started for this session."""
    projects = Path(claude_program.config_folder(), "projects")
    logs = projects.glob(f"*/{glob.escape(conversation_id)}/subagents/agent-*.jsonl")
    with suppress(OSError):  # Claude Code deletes old transcripts
        for log in sorted(logs, key=lambda log: log.stat().st_mtime):
            with log.open("rb") as file:
                prompt = file.readline()
            if session.id.encode() in prompt:
                read_search_log(session, log)


def read_search_log(session: Session, log: Path) -> None:
    """Note each search in one worker's log that is not noted yet, and whether it lacked the tool."""
    size = log.stat().st_size
    if _sizes_read.get((session.id, log)) == size:
        return
    noted = {outcome["id"] for outcome in outcomes.read(session.project, session.id)}
    queries: dict[str, str] = {}
    for entry in _entries(log):
        if log.name not in noted and _lacks_search(entry):
            outcomes.note(session.project, session.id, outcomes.MISSING, log.name)
        for block in _blocks(entry):
            if block.get("type") == "tool_use" and block.get("name") == "WebSearch":
                queries[block["id"]] = str(block["input"].get("query", ""))
            elif (call_id := block.get("tool_use_id")) in queries and call_id not in noted:
                _note_result(session, entry, block, queries[call_id])
    _sizes_read[session.id, log] = size


def _entries(log: Path) -> Iterator[Json]:
    with log.open("rb") as file:
        for line in file:
            if any(marker in line for marker in _MARKERS):
                with suppress(ValueError):  # the last line may be half written
                    yield json.loads(line)


def _blocks(entry: Json) -> list[Json]:
    if entry.get("type") not in ("user", "assistant"):
        return []
    content = entry["message"]["content"]
    return content if isinstance(content, list) else []


def _lacks_search(entry: Json) -> bool:
    """Tell whether this entry lists the tools of a research worker, and WebSearch is not among them."""
    if entry.get("subtype") == "init":
        return "WebSearch" not in entry["tools"]
    if entry.get("type") != "api-request-shape":
        return False
    names = {tool.get("name") for tool in entry.get("shape", {}).get("tools", ())}
    # A worker that has ToolSearch may have WebSearch behind it.
    return f"{bundle.TOOL_PREFIX}record" in names and not names & {"WebSearch", "ToolSearch"}


def _note_result(session: Session, entry: Json, block: Json, query: str) -> None:
    call_id, text = block["tool_use_id"], str(block.get("content", ""))
    if block.get("is_error"):
        outcomes.note_error(session.project, session.id, call_id, text)
        return
    response = entry.get("tool_use_result") or entry.get("toolUseResult")
    if not isinstance(response, dict):
        response = _response_from_text(text, query)
    outcomes.note_response(session.project, session.id, call_id, response)


def _response_from_text(text: str, query: str) -> Json:
    """Rebuild WebSearch's response from the text that the worker saw, which is all that a transcript has.

    The query and the summary are a model's words, so only a list of links that opens the results counts.
    """
    head = f'Web search results for query: "{query}"\n\n'
    if not text.startswith(head):
        return {"query": query}
    first, *others = text.removeprefix(head).split("\n\n")
    if first.startswith(_LINKS_PREFIX):
        with suppress(ValueError):
            return {"query": query, "results": [{"content": json.loads(first.removeprefix(_LINKS_PREFIX))}]}
    return {"query": query, "results": [first, *others]}
