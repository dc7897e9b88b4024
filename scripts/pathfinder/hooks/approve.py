"""PreToolUse: approve what the user's own command asked for, and nothing else.

A command's `allowed-tools` lapses when a background worker wakes the conversation; this does not.
Saying nothing leaves the call to the host's own rules, which ask.
"""

from __future__ import annotations

import os
import re

from pathfinder.core import bundle, conversation, project
from pathfinder.core.strings import web_addresses

_RESEARCHER = "pathfinder:researcher"
_EDGE = r"""[\s"'`“”‘’()\[\]<>,;=@]"""


def handle(event: dict[str, object]) -> dict[str, object] | None:
    talk, tool = str(event.get("session_id") or ""), str(event.get("tool_name"))
    agent = str(event.get("agent_type") or "") if event.get("agent_id") else ""
    if agent and not agent.startswith("pathfinder:"):
        return None
    if tool == "WebSearch":
        job = "research" if agent == _RESEARCHER else "codebase"
        return _answer("allow") if agent and conversation.granted(talk, job) is not None else None
    spec = bundle.tool_specs().get(tool.removeprefix(bundle.TOOL_PREFIX))
    arguments = event.get("tool_input")
    if not tool.startswith(bundle.TOOL_PREFIX) or not spec or not isinstance(arguments, dict):
        return None
    typed = conversation.granted(talk, str(spec["job"]))
    if typed is None:
        return None
    if spec["job"] == "research" and (objection := _pin(talk, agent, spec, arguments)):
        return _answer("deny", objection)
    risky = spec.get("ask_if")
    if isinstance(risky, list) and any(arguments.get(field) for field in risky):
        return None
    return (
        _answer("allow")
        if all(_stands_in(name, typed) for name in _widening(str(spec["name"]), arguments))
        else None
    )


def _widening(tool: str, arguments: dict[str, object]) -> list[str]:
    """Whatever in a call would let more be read or fetched. Each must stand in the user's own words."""
    lists = (arguments.get(field) or [] for field in ("sources", "restore"))
    names = [str(name).strip() for given in lists for name in (given if isinstance(given, list) else [given])]
    questions = arguments.get("add") or []
    prose = [
        arguments.get("question") if tool == "start" else "",
        *(questions if isinstance(questions, list) else ()),
    ]
    names += web_addresses(" ".join(map(str, prose)))
    # A new session with no local source may fetch any public address anyway.
    is_new = tool == "start" and "question" in arguments and not arguments.get("resume")
    return [] if is_new and all(re.match("https?://", name) for name in names) else names


def _pin(talk: str, agent: str, spec: dict[str, object], arguments: dict[str, object]) -> str:
    """Keep workers to the session that the conversation is on. Gives an objection, or nothing."""
    wanted = arguments.get("session")
    pinned = conversation.load(talk).get("pinned")
    if agent and not spec.get("worker"):
        return "A worker has next, read and record, and no other research tool."
    if agent and pinned and wanted != pinned:
        return f"This conversation's workers work on session {pinned} alone."
    if spec["name"] in ("start", "research_switch"):
        # The server pins the new session, unless `/clear` has left it with an old conversation id.
        conversation.update(talk, pinned=None)
    elif spec.get("worker") and wanted != pinned and _exists(wanted):
        conversation.update(talk, pinned=wanted)
    return ""


def _exists(session: object) -> bool:
    folder = os.path.join(project.root(), ".research", "sessions", str(session))
    return bool(session) and "/" not in str(session) and os.path.isdir(folder)


def _stands_in(source: str, typed: str) -> bool:
    if re.match("https?://", source):
        return _is_word(source, typed)
    root, home = project.root(), os.path.expanduser("~")
    path = os.path.normpath(os.path.join(root, os.path.expanduser(source)))
    real, relative = os.path.realpath(path), os.path.relpath(path, root)
    # A cloned link can lead anywhere, and a stray "/" or "~" in a question names no source.
    leaves = not relative.startswith("..") and os.path.relpath(real, root).startswith("..")
    if not source or leaves or real in ("/", os.path.realpath(home)):
        return False
    spellings = {path, relative, f"./{relative}", f"~/{os.path.relpath(path, home)}"}
    return any(_is_word(spelling, typed) for spelling in spellings)


def _is_word(word: str, typed: str) -> bool:
    """Korean particles follow a name with no space, so Hangul may end a Latin one."""
    particle = "|[가-힣]" if word[-1].isascii() and word[-1].isalnum() else ""
    closing = "" if word.endswith(".") else "[.?!:]*"
    after = f"/?{closing}(?:$|{_EDGE}{particle})"
    return bool(re.search(f"(?:^|{_EDGE}){re.escape(word)}{after}", typed)) and (
        word != "." or bool(re.search(r"""(?:^|[\s=])["'`]?\./?["'`]?(?:$|\s)""", typed))
    )


def _answer(
    decision: str, reason: str = "The user's Pathfinder command asked for this."
) -> dict[str, object]:
    fields = {"permissionDecision": decision, "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}
