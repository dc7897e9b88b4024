"""Read what the user typed from Claude Code's transcripts, leaving out what the host put in their name."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from pathfinder.core import clock, dates
from pathfinder.core.errors import explain
from pathfinder.core.strings import counted
from pathfinder.memory import claude_code

MAX_FILE_BYTES = 200 * 1024 * 1024
MAX_LINE_BYTES = 8 * 1024 * 1024
_MAX_MESSAGE_LENGTH = 50_000
_NOT_TYPED_FLAGS = ("isMeta", "isCompactSummary", "isSidechain", "isVisibleInTranscriptOnly", "planContent")
_TYPED_ORIGINS = (None, "human", "sdk")
_INTERRUPTION = "[Request interrupted"
_HOST_OPENINGS = (
    _INTERRUPTION,
    "Caveat: The messages below",
    "Implement the following plan:",
    "Operation stopped by hook",
    "Stop hook feedback",
    "This session is being continued",
    "The user wants to clarify",
    "Base directory for this skill",
)
# The host's tags all have a dash or an underscore, as in <system-reminder> and <ide_selection>.
_INJECTED = re.compile(r"<([a-z]+(?:[-_][a-z]+)+)(?: [^<>]*)?>.*?(?:</\1>|\Z)", re.S)
_COMMAND_ARGUMENTS = re.compile(r"<command-args>(.*?)</command-args>", re.S)
_OWN_COMMAND = re.compile(r"(?:\A|<command-name>)/(?:pathfinder:|(?:remember|memory-distill|handoff|dr)\b)")


@dataclass(frozen=True)
class Message:
    """Something that the user typed, with its secrets still in it."""

    text: str
    session: str
    timestamp: str
    # Whether the user stopped the model, or refused a call, to say it.
    interrupts: bool = False


@dataclass
class Messages:
    """The messages of some transcripts, and what could not be read."""

    messages: list[Message] = field(default_factory=list)
    read: int = 0
    gone: int = 0
    problems: list[str] = field(default_factory=list)


def read_messages(transcripts: list[str]) -> Messages:
    """Return the user's messages in these transcripts, oldest first. A fork's copy of one is left out."""
    result = Messages()
    seen: set[str] = set()
    for path in transcripts:
        if not os.path.isfile(path):
            result.gone += 1
            continue
        try:
            with open(path, "rb") as file:
                result.messages += _messages_in(_records(file, path, result.problems), Path(path).stem, seen)
            result.read += 1
        except OSError as error:
            result.problems += explain(error)
    if result.gone:
        result.problems.append(
            f"{counted(result.gone, 'transcript')} gone, so what was said there is not counted. "
            "Claude Code deletes old ones; its `cleanupPeriodDays` setting says when."
        )
    result.messages.sort(key=lambda message: message.timestamp)
    return result


def _records(file: BinaryIO, path: str, problems: list[str]) -> Iterator[dict[str, Any]]:
    """Yield the records that may hold the user's words, and note in `problems` what is passed over."""
    if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
        file.seek(-MAX_FILE_BYTES, os.SEEK_END)
        file.readline(MAX_LINE_BYTES)
        problems.append(f"{path}: only its last {MAX_FILE_BYTES >> 20} MiB were read for instructions.")
    skipped = 0
    has_turns = has_records = False
    while line := file.readline(MAX_LINE_BYTES):
        if not line.rstrip().endswith(b"}"):
            skipped += bool(line.strip())
            while line and not line.endswith(b"\n"):
                line = file.readline(MAX_LINE_BYTES)
            continue
        has_turns = has_turns or b'"message"' in line
        has_records = has_records or b'"role"' in line
        is_result = b'"tool_use_id"' in line and b"the user said:" not in line and b'"text"' not in line
        if is_result or (b'"user"' not in line and b'"enqueue"' not in line):
            continue
        if record := claude_code.parse_line(line):
            yield record
        else:
            skipped += 1
    if skipped:
        problems.append(f"{path}: {counted(skipped, 'line')} torn or too long to read for instructions.")
    if has_turns and not has_records:
        problems.append(f"{path} is in a format that Pathfinder doesn't know, so it gave no instructions.")


def _messages_in(records: Iterator[dict[str, Any]], session: str, seen: set[str]) -> list[Message]:
    """Return one transcript's messages, except for those whose ids are in `seen`, and add their ids to it."""
    messages: list[Message] = []
    # What is typed while the model works is queued, and may or may not be recorded again as a prompt.
    queued: dict[str, Message] = {}
    was_interrupted = False
    for record in records:
        moment = dates.parse(str(record.get("timestamp")))
        for typed, is_refusal in _typed_texts(record):
            text = _without_injected_text(typed)
            if not text:
                was_interrupted = was_interrupted or typed.startswith(_INTERRUPTION)
                continue
            message = Message(
                text=text,
                session=str(record.get("sessionId") or session),
                timestamp=clock.stamp(moment) if moment else "",
                interrupts=is_refusal or was_interrupted,
            )
            was_interrupted = False
            identity = f"{record['uuid']} {text}" if "uuid" in record else repr(message)
            is_new = identity not in seen
            seen.add(identity)
            if record["type"] == "user":
                queued.pop(text, None)
                if is_new:
                    messages.append(message)
            elif is_new:
                queued[text] = message
    return [*messages, *queued.values()]


def _typed_texts(record: dict[str, Any]) -> Iterator[tuple[str, bool]]:
    """Yield each prompt in a record and each reason for refusing a call, with whether it is such a reason."""
    if any(map(record.get, _NOT_TYPED_FLAGS)) or record.get("turnOrigin") not in _TYPED_ORIGINS:
        return
    if record.get("type") == "queue-operation" and record.get("operation") == "enqueue":
        content = record.get("content")
    elif record.get("type") == "user" and isinstance(record.get("message"), dict):
        content = record["message"].get("content")
    else:
        return
    if isinstance(content, str):
        yield content, False
    elif isinstance(content, list):
        yield from ((str(block.get("text")), False) for block in content if _is_text_block(block))
    for entry in claude_code.entries(record, ""):
        if isinstance(entry, claude_code.ToolResult) and entry.is_error:
            output = entry.text()
            if entry.classify_error(output) == "refused by user":
                yield claude_code.refusal_reason(output), True


def _is_text_block(block: object) -> bool:
    return isinstance(block, dict) and block.get("type") == "text"


def _without_injected_text(text: str) -> str:
    """Return the part of a prompt that the user typed: of a slash command, its arguments."""
    text = text[:_MAX_MESSAGE_LENGTH].strip()
    if _OWN_COMMAND.search(text):
        return ""
    if text.startswith("<command-"):
        text = "".join(_COMMAND_ARGUMENTS.findall(text))
    text = _INJECTED.sub("\n", text).strip()
    return "" if text.startswith(_HOST_OPENINGS) else text
