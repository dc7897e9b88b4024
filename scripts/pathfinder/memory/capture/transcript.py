"""Read a transcript from a byte offset, whole lines only, and pair tool calls with their results."""

from __future__ import annotations

import json

from pathfinder.memory.capture import observe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, BinaryIO

    Record = dict[str, Any]

BATCH = 2000
_MOST_WAITING = 500


class TranscriptReader:
    """Turns lines into observations. `offset` and `waiting` are all that the next reader needs."""

    def __init__(self, session: str, offset: int = 0, waiting: dict[str, Record] | None = None) -> None:
        self.session = session
        self.offset = offset
        self.waiting = waiting or {}
        self.skipped = 0
        self.torn = False
        self.ended = False

    def batches(self, file: BinaryIO, finished: bool = False) -> Iterator[list[Record]]:
        """Observations from `offset` on. A last line with no line break is read only in a `finished` file."""
        file.seek(self.offset)
        batch: list[Record] = []
        for line in file:
            if not line.endswith(b"\n") and not (finished and _parse(line)):
                self.torn = bool(line.strip())
                break
            self.offset += len(line)
            batch += self._observations(line)
            if len(batch) >= BATCH:
                yield batch
                batch = []
        self.ended = True
        yield batch

    def _observations(self, line: bytes) -> Iterator[Record]:
        # Most of a transcript is bookkeeping, and looking for a word is far cheaper than parsing.
        if b'"tool_use' not in line and b'"isApiErrorMessage"' not in line:
            whole = line.strip().removeprefix(b"\xef\xbb\xbf")
            self.skipped += bool(whole) and not (whole.startswith(b"{") and whole.endswith(b"}"))
            return
        record = _parse(line)
        if record is None:
            self.skipped += 1
            return
        message = record.get("message")
        if record.get("type") not in ("user", "assistant") or not isinstance(message, dict):
            return
        content = message.get("content")
        if record.get("isApiErrorMessage") is True:
            yield observe.api_error(record, content, self.session)
            return
        for block in content if isinstance(content, list) else ():
            if not isinstance(block, dict):
                continue
            if block.get("type") == "tool_use" and isinstance(block.get("id"), str):
                self.waiting[block["id"]] = observe.call(block)
                if len(self.waiting) > _MOST_WAITING:
                    del self.waiting[next(iter(self.waiting))]
            elif block.get("type") == "tool_result" and isinstance(block.get("tool_use_id"), str):
                call = self.waiting.pop(block["tool_use_id"], None) or observe.call({})
                if not call["tool"].startswith(observe.OWN_TOOLS):
                    yield observe.result(record, block, call, self.session)


def _parse(line: bytes) -> Record | None:
    try:
        record = json.loads(line.decode("utf-8", "replace").removeprefix("\ufeff"), strict=False)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None
