"""Make an observation of a tool result: say what kind it is, remove secrets, and only then cut it."""

from __future__ import annotations

import json
import time

from pathfinder.core.redact import MARK, names_a_secret, redact
from pathfinder.memory.parsing import errorline, shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Record = dict[str, Any]

FORMAT = 1
OWN_TOOLS = ("mcp__plugin_pathfinder_", "mcp__pathfinder__")
HEAD, TAIL, LONGEST_COMMAND, LONGEST_FIELD = 600, 600, 1000, 300
# Output beyond this, from either end, is dropped unread. The host itself cuts at 30,000 characters.
WINDOW = 200_000

_NAMING_FIELDS = (
    "command",
    "file_path",
    "notebook_path",
    "path",
    "pattern",
    "glob",
    "url",
    "skill",
    "subagent_type",
)
_CONTENT_FIELDS = ("content", "old_string", "new_string", "new_source", "prompt", "plan", "description")
_REASON = "the user said:"
_BY_USER = ("The user doesn't want to", "The user rejected", "User rejected", "The user declined")
_BY_RULE = (
    "Permission to use ",
    "Permission for this ",
    "Permission denied by",
    "Claude requested permissions",
    "This command requires approval",
    "This Bash command contains multiple operations",
    "PreToolUse:",
    "Hook PreToolUse",
)
_CANCELLED = (
    "[Request interrupted",
    "[Request cancelled",
    "Sibling tool call errored",
    "Cancelled",
    "Interrupted by",
)


def call(block: Record) -> Record:
    """What is kept of a call until its result arrives. It may be saved, so it is free of secrets."""
    name, given = block.get("name"), block.get("input")
    fields: Record = {}
    for key, value in list(given.items() if isinstance(given, dict) else ())[:12]:
        if key in _CONTENT_FIELDS or not isinstance(value, str | int | float):
            continue
        if names_a_secret(key):
            value = MARK
        elif key == "command":
            value = _cut(scrub(shell.without_heredocs(str(value))), LONGEST_COMMAND - 200, 200)
        elif isinstance(value, str):
            # A name such as `token` tells on its value, so the two are read together.
            value = _cut(scrub(f'{key}="{value}"').partition('="')[2].removesuffix('"'), LONGEST_FIELD, 0)
        fields[scrub(key)[:60]] = value
    return {"tool": _valid(name)[:200] if isinstance(name, str) else "unknown", "input": fields}


def result(record: Record, block: Record, made: Record, session: str) -> Record:
    """The observation for a `tool_result` block, given what `call` kept of the call that was `made`."""
    tool, fields = made["tool"], made["input"]
    observation = _stamp(record, session, block["tool_use_id"], tool)
    command = fields.get("command", "") if tool == "Bash" else ""
    if block.get("is_error"):
        output = scrub(text_of(block.get("content")))
        details = _verdict(record, output)
        if details["kind"] == "failure":
            details["error"] = errorline.error_line(output, tool)
    elif line := hidden_failure(command, block.get("content")):
        output = scrub(text_of(block.get("content")))
        details = {"kind": "failure", "hidden": True, "error": line}
    else:
        kept = {key: fields[key] for key in _NAMING_FIELDS if key in fields}
        return {**observation, "event": "tool_success", "input": json.dumps(kept, ensure_ascii=False)}
    if isinstance(record.get("cwd"), str):
        details["cwd"] = scrub(record["cwd"])[:LONGEST_FIELD]
    shown = _cut(output, HEAD, TAIL, details.get("error", ""))
    return {**observation, "input": json.dumps(fields, ensure_ascii=False), "output": shown, **details}


def hidden_failure(command: str, content: object) -> str:
    """The error line of a command that failed behind a pipe or `|| true`, or ""."""
    if not any(mark in command for mark in "|;\n"):
        return ""
    output = text_of(content)
    if not shell.hides_status(command):
        # A program that only looks shows other people's errors, but it opens its own with its name.
        first = output[: errorline.MAX_LINE_LENGTH].partition("\n")[0]
        speaker = "git" if first.startswith("fatal: ") else first.partition(": ")[0]
        is_own = ": " in first and any(words[0] == speaker for words in shell.commands(command))
        return errorline.hidden_error(scrub(output).partition("\n")[0]) if is_own else ""
    # Nearly all such commands did succeed, and their output is never kept, so it is scrubbed only on a find.
    return errorline.hidden_error(errorline.clean(_window(output))) and errorline.hidden_error(scrub(output))


def api_error(record: Record, content: object, session: str) -> Record:
    """The observation for a turn that the API ended, after whatever retries the host made."""
    output = scrub(text_of(content))
    identity = record.get("uuid") or f"{session}:{record.get('timestamp')}"
    return {
        **_stamp(record, session, str(identity), ""),
        "event": "turn_error",
        "output": _cut(output, HEAD, TAIL),
        "kind": "failure",
        "error": errorline.error_line(output, ""),
    }


def text_of(content: object) -> str:
    """The text of a result, without what the host or a hook injected into it."""
    if isinstance(content, list):
        content = "\n".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
    if not isinstance(content, str):
        return ""
    first, *injected = content.split("<system-reminder>")
    return "".join([first, *(part.partition("</system-reminder>")[2] for part in injected)]).strip()


def scrub(text: str) -> str:
    """Text that is safe to keep: valid Unicode, with no colour codes and no secrets."""
    return redact(errorline.clean(_valid(_window(text))))


def _window(text: str) -> str:
    if len(text) <= 2 * WINDOW:
        return text
    # Cut between words, so that no half of a secret is left to pass for something harmless.
    head, tail = text[:WINDOW].rsplit(None, 1), text[-WINDOW:].split(None, 1)
    return f"{head[0] if head[1:] else ''}\n[…]\n{tail[1] if tail[1:] else ''}"


def _valid(text: str) -> str:
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def _cut(text: str, head: int, tail: int, line: str = "") -> str:
    if len(text) <= head + tail + 10:
        return text
    start, end = text[:head], text[len(text) - tail :]
    middle = [line] if line and line not in start and line not in end else []
    return "\n[…]\n".join([start, *middle, end]).rstrip()


def _stamp(record: Record, session: str, identity: str, tool: str) -> Record:
    when, owner, agent = record.get("timestamp"), record.get("sessionId"), record.get("agentId")
    return {
        "timestamp": _valid(when)[:40] if isinstance(when, str) else time.strftime("%FT%TZ", time.gmtime()),
        "event": "tool_error",
        "tool": tool,
        "input": "{}",
        "output": "",
        "session": _valid(owner if isinstance(owner, str) else session)[:100],
        "tool_use_id": _valid(identity)[:200],
        "format": FORMAT,
        **({"agent": _valid(agent)[:100]} if isinstance(agent, str) else {}),
    }


def _verdict(record: Record, output: str) -> Record:
    """Whether an error result is a failure, a refusal (and by whom, and why) or a cancellation."""
    opening = output.split("\n", 1)[-1] if output.startswith("Exit code ") else output
    if record.get("toolCallEnded") or opening.startswith(_CANCELLED):
        return {"kind": "cancellation"}
    if record.get("toolDenialByPerson") or output.startswith(_BY_USER):
        reason = output.partition(_REASON)[2].strip()
        return {"kind": "refusal", "by": "user", **({"reason": _cut(reason, HEAD, 0)} if reason else {})}
    if record.get("toolDenialKind") or output.startswith(_BY_RULE):
        return {"kind": "refusal", "by": "rule"}
    return {"kind": "failure"}
