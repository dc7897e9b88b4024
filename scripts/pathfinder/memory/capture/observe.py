"""Make a log record of a tool result: classify it, remove its secrets, and only then shorten it."""

from __future__ import annotations

import json
import time

from pathfinder.core.redact import MARK, names_a_secret, redact
from pathfinder.memory import claude_code
from pathfinder.memory.parsing import errorline, shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathfinder.memory.models import LogRecord, PendingCall

FORMAT = 1
HEAD, TAIL, LONGEST_COMMAND, LONGEST_FIELD = 600, 600, 1000, 300
# Output beyond this, from either end, is dropped unread. Claude Code itself cuts at 30,000 characters.
WINDOW = 200_000
_MAX_FIELDS = 12


def pending_call(tool_use: claude_code.ToolUse) -> PendingCall:
    """Return what is kept of a call until its result arrives: short fields, with no secrets or contents."""
    fields: dict[str, str | int | float] = {}
    for key, value in list(tool_use.input.items())[:_MAX_FIELDS]:
        if key in claude_code.CONTENT_FIELDS or not isinstance(value, str | int | float):
            continue
        if names_a_secret(key):
            value = MARK
        elif key == "command":
            value = _cut(scrub(shell.without_heredocs(str(value))), LONGEST_COMMAND - 200, 200)
        elif isinstance(value, str):
            # A name such as `token` shows that its value is a secret, so the two are scrubbed together.
            value = _cut(scrub(f'{key}="{value}"').partition('="')[2].removesuffix('"'), LONGEST_FIELD, 0)
        fields[scrub(key)[:60]] = value
    tool = "unknown" if tool_use.tool is None else _valid(tool_use.tool)[:200]
    return {"tool": tool, "input": fields}


def shell_command(call: PendingCall) -> str:
    """Return the command line of a shell call, or "" for any other tool."""
    return str(call["input"].get("command", "")) if call["tool"] == "Bash" else ""


def tool_record(call: PendingCall, result: claude_code.ToolResult, session: str) -> LogRecord:
    """Build the log record of a call and its result. Of a success, the output is not kept."""
    record = _new_record(result, session, call["tool"])
    fields = call["input"]
    command = shell_command(call)
    if result.is_error:
        output = scrub(result.text())
        _add_error_cause(record, result, output)
    elif command and (line := hidden_failure(command, result.text())):
        output = scrub(result.text())
        record.update({"kind": "failure", "hidden": True, "error": line})
    else:
        kept = {key: fields[key] for key in claude_code.NAMING_FIELDS if key in fields}
        record.update({"event": "tool_success", "input": json.dumps(kept, ensure_ascii=False)})
        return record
    if result.cwd is not None:
        record["cwd"] = scrub(result.cwd)[:LONGEST_FIELD]
    record["input"] = json.dumps(fields, ensure_ascii=False)
    record["output"] = _cut(output, HEAD, TAIL, record.get("error", ""))
    return record


def api_error_record(error: claude_code.ApiError, session: str) -> LogRecord:
    """Build the log record of a turn that the API ended."""
    output = scrub(error.text())
    record = _new_record(error, session, tool="")
    record["event"] = "turn_error"
    record["output"] = _cut(output, HEAD, TAIL)
    record["kind"] = "failure"
    record["error"] = errorline.error_line(output, "")
    return record


def hidden_failure(command: str, output: str) -> str:
    """Return the error line of a command that failed behind a pipe or `|| true`, or ""."""
    if not any(mark in command for mark in "|;\n"):
        return ""
    if not shell.hides_status(command):
        # A read-only program shows other programs' errors, but it opens its own with its name.
        first = output[: errorline.MAX_LINE_LENGTH].partition("\n")[0]
        program = "git" if first.startswith("fatal: ") else first.partition(": ")[0]
        is_own = ": " in first and any(words[0] == program for words in shell.commands(command))
        return errorline.hidden_error(scrub(output).partition("\n")[0]) if is_own else ""
    # Nearly all such commands did succeed, so the slow scrubbing waits until an error has been seen.
    if not errorline.hidden_error(errorline.clean(_window(output))):
        return ""
    return errorline.hidden_error(scrub(output))


def scrub(text: str) -> str:
    """Return text that is safe to keep: valid Unicode, with no colour codes and no secrets."""
    return redact(errorline.clean(_valid(_window(text))))


def _window(text: str) -> str:
    """Drop the middle of a very long text, keeping `WINDOW` characters from each end."""
    if len(text) <= 2 * WINDOW:
        return text
    # Cut between words, so that no half of a secret is left to pass for something harmless.
    head, tail = text[:WINDOW].rsplit(None, 1), text[-WINDOW:].split(None, 1)
    return f"{head[0] if head[1:] else ''}\n[…]\n{tail[1] if tail[1:] else ''}"


def _valid(text: str) -> str:
    """Replace lone surrogates, which UTF-8 can't store."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def _cut(text: str, head: int, tail: int, line: str = "") -> str:
    """Keep the first `head` and last `tail` characters of a text, and `line` if it stands between them."""
    if len(text) <= head + tail + 10:
        return text
    start, end = text[:head], text[len(text) - tail :]
    middle = [line] if line and line not in start and line not in end else []
    return "\n[…]\n".join([start, *middle, end]).rstrip()


def _new_record(response: claude_code.Response, session: str, tool: str) -> LogRecord:
    """Return a record with the fields that every observation has."""
    timestamp = response.timestamp
    if timestamp is None:
        timestamp = time.strftime("%FT%TZ", time.gmtime())
    if response.session is not None:
        session = response.session
    record: LogRecord = {
        "timestamp": _valid(timestamp)[:40],
        "event": "tool_error",
        "tool": tool,
        "input": "{}",
        "output": "",
        "session": _valid(session)[:100],
        "tool_use_id": _valid(response.id)[:200],
        "format": FORMAT,
    }
    if response.agent is not None:
        record["agent"] = _valid(response.agent)[:100]
    return record


def _add_error_cause(record: LogRecord, result: claude_code.ToolResult, output: str) -> None:
    """Note in the record whether the call failed, was cancelled or was refused, and by whom and why."""
    cause = result.classify_error(output)
    if cause == "failure":
        record.update({"kind": "failure", "error": errorline.error_line(output, record["tool"])})
    elif cause == "cancellation":
        record["kind"] = "cancellation"
    elif cause == "refused by rule":
        record.update({"kind": "refusal", "by": "rule"})
    else:
        record.update({"kind": "refusal", "by": "user"})
        if reason := claude_code.refusal_reason(output):
            record["reason"] = _cut(reason, HEAD, 0)
