"""Read a transcript from a byte offset, whole lines only, and pair tool calls with their results."""

from __future__ import annotations

from pathfinder.memory import claude_code
from pathfinder.memory.capture import observe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import BinaryIO

    from pathfinder.memory.models import LogRecord, PendingCall

BATCH = 2000
_MAX_WAITING = 500
_UNKNOWN_CALL: PendingCall = {"tool": "unknown", "input": {}}


class TranscriptReader:
    """Turns a transcript's lines into log records. A later reader resumes from `offset` and `waiting`."""

    def __init__(self, session: str, offset: int = 0, waiting: dict[str, PendingCall] | None = None) -> None:
        self.session = session
        self.offset = offset
        self.waiting = waiting or {}
        self.skipped = 0
        self.torn = False
        self.ended = False

    def batches(self, file: BinaryIO, finished: bool = False) -> Iterator[list[LogRecord]]:
        """Yield lists of log records from `offset` on.

        A last line with no line break may still be being written, so it is read only in a `finished` file.
        """
        file.seek(self.offset)
        batch: list[LogRecord] = []
        for line in file:
            if not line.endswith(b"\n") and not (finished and claude_code.parse_line(line)):
                self.torn = bool(line.strip())
                break
            self.offset += len(line)
            batch += self._records(line)
            if len(batch) >= BATCH:
                yield batch
                batch = []
        self.ended = True
        yield batch

    def _records(self, line: bytes) -> Iterator[LogRecord]:
        """Yield a log record for each result on a line, and keep its calls until their results come."""
        if not claude_code.may_hold_entries(line):
            content = line.strip().removeprefix(b"\xef\xbb\xbf")
            if content and not (content.startswith(b"{") and content.endswith(b"}")):
                self.skipped += 1
            return
        parsed = claude_code.parse_line(line)
        if parsed is None:
            self.skipped += 1
            return
        for entry in claude_code.entries(parsed, self.session):
            if isinstance(entry, claude_code.ToolUse):
                self.waiting[entry.id] = observe.pending_call(entry)
                if len(self.waiting) > _MAX_WAITING:
                    del self.waiting[next(iter(self.waiting))]
            elif isinstance(entry, claude_code.ToolResult):
                call = self.waiting.pop(entry.id, _UNKNOWN_CALL)
                if not call["tool"].startswith(claude_code.OWN_TOOLS):
                    yield observe.tool_record(call, entry, self.session)
            else:
                yield observe.api_error_record(entry, self.session)
