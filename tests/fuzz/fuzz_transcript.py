"""Fuzz the transcript reader and what follows it: python -m tests.fuzz.fuzz_transcript [RUNS]"""

import io
import json
import sys

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pathfinder.memory.capture.transcript import TranscriptReader
from pathfinder.memory.grouping import observations, signals
from pathfinder.memory.lessons import builder

FRAGMENTS = [
    *"\n\t '\"`|;&<>()\\:=#$@-",
    *[
        "a.go:1:2: ",
        "--- FAIL: ",
        "FAILED ",
        "FAIL",
        "... FAILED",
        "E ",
        "error",
        "Error: ",
        "KeyError:",
        "not ok ",
    ],
    *[
        "cd: ",
        "sh: 1: ",
        "unknown flag",
        "No such file or directory",
        "Traceback (most",
        "[x]",
        "● ",
        "F401",
        "! [",
    ],
    *["go test", "python -m ", "git -C ", "<<EOF", "password", "token=", "\ud800", "\x1b[", "İ", "1:2 error"],
]
TEXT = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=10).map("".join)
ANY = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["text", "command", "a"]), inner)
    ),
    max_leaves=4,
)


@st.composite
def transcripts(draw):
    def usually(value):
        return draw(ANY) if draw(st.integers(0, 14)) == 14 else value

    def line(kind, block):
        record = {
            key: usually(value) for key, value in (("type", kind), ("sessionId", "s"), ("timestamp", "2026"))
        }
        return json.dumps(
            {**record, "isApiErrorMessage": usually(False), "message": usually({"content": usually([block])})}
        )

    use = {
        "type": "tool_use",
        "id": usually("1"),
        "name": usually("Bash"),
        "input": usually({"command": draw(TEXT)}),
    }
    result = {"type": "tool_result", "tool_use_id": usually("1"), "content": usually(draw(TEXT))}
    raw = f"{line('assistant', use)}\n{line('user', {**result, 'is_error': draw(st.booleans())})}\n".encode()
    cut = draw(st.integers(0, len(raw) * 4))
    return raw[:cut] + draw(st.binary(max_size=3)) + raw[cut:]


def distil(lines):
    """Everything downstream of a log must cope with whatever is in it."""
    calls = [call for line in lines if (call := observations.parse(line, "/project", {}))]
    for cluster in signals.find_clusters(calls, ["gotchas", "learned"], 1):
        assert builder.build_draft(cluster, "2026-01-01T00:00:00Z").is_unedited


def check(raw):
    found = [one for batch in TranscriptReader("s").batches(io.BytesIO(raw), finished=True) for one in batch]
    lines = [json.dumps(one, ensure_ascii=False).encode().decode() for one in found]
    assert all(observations.parse(line, "/project", {}) for line in lines)
    distil(lines)


def run(strategy, function):
    runs = int(sys.argv[1]) if sys.argv[1:] else 5000
    rules = settings(max_examples=runs, deadline=None, database=None, suppress_health_check=list(HealthCheck))
    rules(given(strategy)(function))()


if __name__ == "__main__":
    run(transcripts(), check)
