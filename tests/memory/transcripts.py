"""Transcripts in the host's shape, for tests, fuzzing and benchmarks."""

import itertools
import json
from datetime import UTC, datetime, timedelta

_numbers = itertools.count(1)
_START = datetime(2026, 3, 1, tzinfo=UTC)


def exchange(tool, given, output="", *, error=False, session="one", when=None, **extra):
    """The two lines of one tool call. Each is a second later than the last."""
    number = next(_numbers)
    identity = f"toolu_{number:024}"
    stamp = when or f"{_START + timedelta(seconds=number):%Y-%m-%dT%H:%M:%S}.000Z"
    common = {"sessionId": session, "timestamp": stamp}
    use = {"type": "tool_use", "id": identity, "name": tool, "input": given}
    result = {"type": "tool_result", "tool_use_id": identity, "content": output, "is_error": error}
    records = [
        {"type": "assistant", **common, "message": {"role": "assistant", "content": [use]}},
        {"type": "user", **common, **extra, "message": {"role": "user", "content": [result]}},
    ]
    return "".join(f"{json.dumps(record)}\n" for record in records).encode()


def said(text, *, session="one", when=None, **extra):
    """The line of one prompt."""
    number = next(_numbers)
    stamp = when or f"{_START + timedelta(seconds=number):%Y-%m-%dT%H:%M:%S}.000Z"
    record = {"type": "user", "uuid": f"u{number}", "sessionId": session, "timestamp": stamp, **extra}
    return f"{json.dumps({**record, 'message': {'role': 'user', 'content': text}})}\n".encode()


def ran(command, output="", **options):
    return exchange("Bash", {"command": command}, output, **options)


def failed(command, output, **options):
    return ran(command, f"Exit code 1\n{output}", error=True, **options)


def recorded(folder, kind):
    """Every observation of one type, read strictly: a torn line raises."""
    paths = [*sorted(folder.glob(f"{kind}/archive/*.jsonl")), *folder.glob(f"{kind}/observations.jsonl")]
    return [json.loads(line) for path in paths for line in path.read_text(encoding="utf-8").splitlines()]


def tree(folder):
    """Every file's bytes, outside .git."""
    paths = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
