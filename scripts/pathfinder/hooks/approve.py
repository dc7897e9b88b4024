"""PreToolUse: approve what the user's own command asked for, and nothing else.

A command's `allowed-tools` lapses when a background worker wakes the conversation; this does not.
Saying nothing leaves the call to the host's own rules, which ask.
"""

from __future__ import annotations

import os
import re

from pathfinder.core import addresses, bundle, conversation, layout, project

_RESEARCHER = "pathfinder:researcher"
_EDGE = r"""[\s"'`“”‘’()\[\]<>,;=@]"""


def handle(event: dict[str, object]) -> dict[str, object] | None:
    """Allow or deny a tool call, or return None to leave it to Claude Code's own rules."""
    conversation_id, tool = str(event.get("session_id") or ""), str(event.get("tool_name"))
    agent = str(event.get("agent_type") or "") if event.get("agent_id") else ""
    if agent and not agent.startswith("pathfinder:"):
        return None
    if tool == "WebSearch":
        job = "research" if agent == _RESEARCHER else "codebase"
        return (
            _decision("allow") if agent and conversation.granted(conversation_id, job) is not None else None
        )
    spec = bundle.tool_specs().get(tool.removeprefix(bundle.TOOL_PREFIX))
    arguments = event.get("tool_input")
    if not tool.startswith(bundle.TOOL_PREFIX) or not spec or not isinstance(arguments, dict):
        return None
    typed = conversation.granted(conversation_id, str(spec["job"]))
    if typed is None and spec.get("worker") and _checks_a_document(arguments.get("session")):
        typed = conversation.granted(conversation_id, "verify")
    if typed is None:
        return None
    if spec["job"] in ("research", "verify") and (
        objection := _enforce_pinned_session(conversation_id, agent, spec, arguments)
    ):
        return _decision("deny", objection)
    risky = spec.get("ask_if")
    if isinstance(risky, list) and any(arguments.get(field) for field in risky):
        return None
    if spec["name"] == "memory_remember" and str(arguments.get("rule")) not in typed:
        return None
    sources = _sources_to_approve(str(spec["name"]), arguments)
    if all(_was_typed(source, typed) for source in sources):
        return _decision("allow")
    return None


def _sources_to_approve(tool: str, arguments: dict[str, object]) -> list[str]:
    """List whatever in a call would let more be read or fetched. The user must have typed each."""
    # The `document` of code_verify is a worker's own file, and opens nothing new.
    fields = ("sources", "document") if tool == "verify_start" else ("sources", "restore")
    lists = (arguments.get(field) or [] for field in fields)
    names = [str(name).strip() for given in lists for name in (given if isinstance(given, list) else [given])]
    questions = arguments.get("add") or []
    prose = [
        arguments.get("question") if tool == "start" else "",
        *(questions if isinstance(questions, list) else ()),
    ]
    names += addresses.find_all(" ".join(map(str, prose)))
    # A new session with no local source may fetch any public address anyway.
    is_new = tool == "start" and "question" in arguments and not arguments.get("resume")
    return [] if is_new and all(addresses.is_web(name) for name in names) else names


def _enforce_pinned_session(
    conversation_id: str, agent: str, spec: dict[str, object], arguments: dict[str, object]
) -> str:
    """Keep workers to the conversation's session. Return the reason to deny the call, if there is one."""
    wanted = arguments.get("session")
    pinned = conversation.load(conversation_id).get("pinned")
    if agent and not spec.get("worker"):
        return "A worker has next, read and record, and no other research tool."
    if agent and pinned and wanted != pinned:
        return f"This conversation's workers work on session {pinned} alone."
    if spec["name"] in ("start", "research_switch", "verify_start", "verify_research"):
        # The server pins the new session, unless `/clear` has left it with an old conversation id.
        conversation.update(conversation_id, pinned=None)
    elif spec.get("worker") and wanted != pinned and _session_exists(wanted):
        conversation.update(conversation_id, pinned=wanted)
    return ""


def _session_exists(session: object) -> bool:
    folder = os.path.join(project.root(), layout.SESSIONS_FOLDER, str(session))
    return bool(session) and "/" not in str(session) and os.path.isdir(folder)


def _checks_a_document(session: object) -> bool:
    """Tell whether this is a session of `/verify`, in which a worker can fetch nothing."""
    from pathfinder.core import files, frontmatter

    state = os.path.join(project.root(), layout.SESSIONS_FOLDER, str(session), "session.md")
    if not _session_exists(session) or not os.path.isfile(state):
        return False
    header, _ = frontmatter.split(files.read_text(state))
    return frontmatter.plain_value(header or "", "kind") == "verify"


def _was_typed(source: str, typed: str) -> bool:
    """Tell whether the user's command names this address, or this path in any of its spellings."""
    if addresses.is_web(source):
        return _has_word(source, typed)
    root, home = project.root(), os.path.expanduser("~")
    path = os.path.normpath(os.path.join(root, os.path.expanduser(source)))
    real, relative = os.path.realpath(path), os.path.relpath(path, root)
    # A cloned link can lead anywhere, and a stray "/" or "~" in a question names no source.
    escapes_project = not relative.startswith("..") and os.path.relpath(real, root).startswith("..")
    if not source or escapes_project or real in ("/", os.path.realpath(home)):
        return False
    spellings = {path, relative, f"./{relative}", f"~/{os.path.relpath(path, home)}"}
    return any(_has_word(spelling, typed) for spelling in spellings)


def _has_word(word: str, typed: str) -> bool:
    """Tell whether `word` stands whole in the text. A Korean particle may follow it with no space."""
    particle = "|[가-힣]" if word[-1].isascii() and word[-1].isalnum() else ""
    closing = "" if word.endswith(".") else "[.?!:]*"
    after = f"/?{closing}(?:$|{_EDGE}{particle})"
    return bool(re.search(f"(?:^|{_EDGE}){re.escape(word)}{after}", typed)) and (
        word != "." or bool(re.search(r"""(?:^|[\s=])["'`]?\./?["'`]?(?:$|\s)""", typed))
    )


def _decision(
    decision: str, reason: str = "The user's Pathfinder command asked for this."
) -> dict[str, object]:
    fields = {"permissionDecision": decision, "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}
