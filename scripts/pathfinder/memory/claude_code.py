"""Claude Code's own formats: hook events and replies, transcript lines, and its stock messages.

When Claude Code renames a field or rewords a refusal, this is the module to change. The classes are plain
ones because importing `dataclasses` would slow every hook.
"""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, Literal

    ErrorCause = Literal["failure", "cancellation", "refused by user", "refused by rule"]

OWN_TOOLS = ("mcp__plugin_pathfinder_", "mcp__pathfinder__")
EDIT_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
# The fields of a tool's input that say what it worked on, and those that hold the contents of files.
NAMING_FIELDS = (
    "command", "file_path", "notebook_path", "path", "pattern", "glob", "url", "skill", "subagent_type",
)  # fmt: skip
CONTENT_FIELDS = ("content", "old_string", "new_string", "new_source", "prompt", "plan", "description")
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


class HookEvent:
    """The event that a hook receives on its standard input."""

    def __init__(self, fields: dict[str, object]) -> None:
        self._fields = fields
        self._name = fields.get("hook_event_name")
        self.session = str(fields.get("session_id") or "")
        self.agent = str(fields.get("agent_id") or "")
        self.transcript = _string(fields.get("transcript_path"))
        self.is_session_start = self._name == "SessionStart"
        self.is_session_end = self._name == "SessionEnd"
        self.follows_compaction = fields.get("source") == "compact"
        self.continues_conversation = fields.get("source") in ("resume", "fork")
        self.is_interrupt = bool(fields.get("is_interrupt"))
        self.can_show_message = self._name not in ("SessionEnd", "PreCompact")

    def command(self) -> str | None:
        """Return the shell command that is about to run, if the event has one."""
        tool_input = self._fields.get("tool_input")
        return _string(tool_input.get("command")) if isinstance(tool_input, dict) else None

    def edited_path(self) -> str | None:
        """Return the file that is about to be written, if the event has one."""
        tool_input = self._fields.get("tool_input")
        if not isinstance(tool_input, dict):
            return None
        path = _string(tool_input.get("file_path") or tool_input.get("notebook_path"))
        return os.path.join(_string(self._fields.get("cwd")) or "", path) if path else None

    def finished_calls(self) -> Iterator[tuple[ToolUse, str, bool]]:
        """Yield each call that the event reports, with its output and whether it was reported as failed.

        PostToolUseFailure brings one call with an `error`. The failures that it misses come in PostToolBatch.
        """
        batch = self._fields.get("tool_calls")
        for call in batch if isinstance(batch, list) else [self._fields]:
            response = text_of(call.get("tool_response"))
            is_error = "error" in call or response.startswith("<tool_use_error>")
            tool_use = ToolUse("", call.get("tool_name"), call.get("tool_input"))
            yield tool_use, text_of(call.get("error")) or response, is_error

    def reply(self, *, to_model: str = "", to_user: str = "") -> dict[str, object] | None:
        """Build the hook's reply, or return None when there is nothing to say."""
        reply: dict[str, object] = {}
        if to_user:
            reply["systemMessage"] = to_user
        if to_model:
            reply["hookSpecificOutput"] = {"hookEventName": self._name, "additionalContext": to_model}
        return reply or None


class ToolUse:
    """A call that the model made."""

    def __init__(self, call_id: str, tool: object, tool_input: object) -> None:
        self.id = call_id
        self.tool = _string(tool)
        self.input: dict[str, object] = tool_input if isinstance(tool_input, dict) else {}


class Response:
    """What came back from a tool or from the API, with where and when it did."""

    def __init__(self, record: dict[str, Any], response_id: str, content: object) -> None:
        self._record = record
        self._content = content
        self.id = response_id
        self.timestamp = _string(record.get("timestamp"))
        self.session = _string(record.get("sessionId"))
        self.agent = _string(record.get("agentId"))
        self.cwd = _string(record.get("cwd"))

    def text(self) -> str:
        """Return the output, without what Claude Code or a hook injected into it."""
        return text_of(self._content)


class ApiError(Response):
    """The error with which the API ended a turn, after any retries."""


class ToolResult(Response):
    """The result of a call. Its `id` is the call's."""

    def __init__(self, record: dict[str, Any], block: dict[str, Any]) -> None:
        super().__init__(record, block["tool_use_id"], block.get("content"))
        self.is_error = bool(block.get("is_error"))

    def classify_error(self, output: str) -> ErrorCause:
        """Say why the call did not succeed, given its cleaned output."""
        opening = output.split("\n", 1)[-1] if output.startswith("Exit code ") else output
        if self._record.get("toolCallEnded") or opening.startswith(_CANCELLED):
            return "cancellation"
        if self._record.get("toolDenialByPerson") or output.startswith(_BY_USER):
            return "refused by user"
        if self._record.get("toolDenialKind") or output.startswith(_BY_RULE):
            return "refused by rule"
        return "failure"


def refusal_reason(output: str) -> str:
    """Return what the user typed when refusing a call, or ""."""
    return output.partition(_REASON)[2].strip()


def text_of(content: object) -> str:
    """Return the text of a result's content, without the reminders injected into it."""
    if isinstance(content, list):
        content = "\n".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
    if not isinstance(content, str):
        return ""
    first, *injected = content.split("<system-reminder>")
    return "".join([first, *(part.partition("</system-reminder>")[2] for part in injected)]).strip()


def may_hold_entries(line: bytes) -> bool:
    """Return whether a transcript line is worth parsing. Most are not, and a search is far cheaper."""
    return b'"tool_use' in line or b'"isApiErrorMessage"' in line


def parse_line(line: bytes) -> dict[str, Any] | None:
    """Return the JSON object on a line of a transcript, or None if there is none."""
    try:
        record = json.loads(line.decode("utf-8", "replace").removeprefix("\ufeff"), strict=False)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def entries(record: dict[str, Any], session: str) -> Iterator[ToolUse | ToolResult | ApiError]:
    """Yield the tool calls, the tool results or the API error in one record of a transcript."""
    message = record.get("message")
    if record.get("type") not in ("user", "assistant") or not isinstance(message, dict):
        return
    content = message.get("content")
    if record.get("isApiErrorMessage") is True:
        error_id = record.get("uuid") or f"{session}:{record.get('timestamp')}"
        yield ApiError(record, str(error_id), content)
        return
    if not isinstance(content, list):
        return
    for block in content:
        if not isinstance(block, dict):
            continue
        if block.get("type") == "tool_use" and isinstance(block.get("id"), str):
            yield ToolUse(block["id"], block.get("name"), block.get("input"))
        elif block.get("type") == "tool_result" and isinstance(block.get("tool_use_id"), str):
            yield ToolResult(record, block)


def transcript_files(transcript: str) -> list[str]:
    """Return the files of a conversation that exist: its transcript and those of its subagents."""
    paths = [transcript]
    for folder, _, names in os.walk(os.path.join(transcript.removesuffix(".jsonl"), "subagents")):
        paths += [os.path.join(folder, name) for name in sorted(names) if name.endswith(".jsonl")]
    return [path for path in paths if os.path.isfile(path)]


def _string(value: object) -> str | None:
    return value if isinstance(value, str) else None
