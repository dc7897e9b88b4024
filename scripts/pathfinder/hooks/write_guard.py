"""Before a write: a research worker may write its own document and nothing else, and never a secret."""

from __future__ import annotations

import os

from pathfinder.code_research import permits
from pathfinder.core import conversation

_WRITERS = ("pathfinder:research-codebase-worker", "pathfinder:research-zerobase-worker")
_ONLY_YOUR_OWN = "Research changes no source file. Write only the `output` that your prompt names."


def handle(event: dict[str, object]) -> dict[str, object] | None:
    """Decide on a research's write. For any other, show the lessons that name the file.

    One hook does both, since a second would start another shell at every edit.
    """
    if decision := _guard(event):
        return decision
    from pathfinder.memory import hook_api

    return hook_api.recall_for_edit(hook_api.HookEvent(event))


def _guard(event: dict[str, object]) -> dict[str, object] | None:
    """Allow or deny a Write or Edit, or return None to leave it to Claude Code's own prompt."""
    given = event.get("tool_input")
    tool_input = given if isinstance(given, dict) else {}
    agent = str(event.get("agent_type") or "")
    if agent.startswith("pathfinder:"):
        # An error here would let the write through, so any doubt is a denial.
        try:
            path = _permitted_path(event, tool_input) if agent in _WRITERS else None
            if path and _is_own_output(event, path):
                return _allow(tool_input)
        except Exception as error:
            return _decision("deny", permissionDecisionReason=f"The write could not be checked ({error}).")
        return _decision("deny", permissionDecisionReason=_ONLY_YOUR_OWN)
    # The conversation itself applies the fixes of a review, in a research that its user asked for.
    asked = conversation.granted(str(event.get("session_id") or ""), "codebase") is not None
    return _allow(tool_input) if asked and not agent and _permitted_path(event, tool_input) else None


def _permitted_path(event: dict[str, object], tool_input: dict[str, object]) -> str | None:
    """Return the real path that is to be written, if a running research has opened that file."""
    named = tool_input.get("file_path")
    if event.get("tool_name") not in ("Write", "Edit") or not isinstance(named, str):
        return None
    path = os.path.realpath(os.path.join(str(event.get("cwd") or ""), named))
    return path if permits.allows(path) else None


def _is_own_output(event: dict[str, object], path: str) -> bool:
    """Tell whether a file is this worker's own: the one that its prompt names, or else its first write."""
    agent, conversation_id = str(event.get("agent_id") or ""), str(event.get("session_id") or "")
    assigned = _assigned_output(str(event.get("transcript_path") or ""), agent)
    if assigned and assigned != os.path.basename(path):
        return False
    if not agent:
        return True
    claimed = conversation.load(conversation_id).get(f"writer:{agent}")
    if claimed is None:
        conversation.update(conversation_id, **{f"writer:{agent}": path})
    return claimed in (None, path)


def _assigned_output(transcript: str, agent: str) -> str | None:
    """Read the name of a worker's output file from its prompt, the first line of its transcript.

    No hook event gives both a worker's id and its prompt: the Agent call has no id yet, and SubagentStart
    has no prompt. So the transcript is the only link between the two.
    """
    import re

    try:
        with open(
            os.path.join(transcript.removesuffix(".jsonl"), "subagents", f"agent-{agent}.jsonl"), "rb"
        ) as file:
            prompt = file.readline(100_000).decode(errors="replace")
    except OSError:
        return None
    named = re.search(r"\boutput=.*?(research[\w-]*\.md)(?=[;\s\"\\]|$)", prompt)
    return named[1] if named else None


def _allow(tool_input: dict[str, object]) -> dict[str, object]:
    """Allow the write, with any secret taken out of its text."""
    from pathfinder.core.redact import redact

    written = {key: text for key in ("content", "new_string") if isinstance(text := tool_input.get(key), str)}
    cleaned = {key: redact(text) for key, text in written.items()}
    return _decision("allow") if cleaned == written else _decision("allow", updatedInput=tool_input | cleaned)


def _decision(decision: str, **fields: object) -> dict[str, object]:
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": decision, **fields}}
