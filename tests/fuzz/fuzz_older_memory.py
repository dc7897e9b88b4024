"""Fuzz the readers of older logs and of lessons: python -m tests.fuzz.fuzz_older_memory [RUNS]"""

import json
import os
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from hypothesis import strategies as st

from pathfinder.core.errors import Refusal
from pathfinder.memory.distillation import apply, scan, usefulness
from pathfinder.memory.distillation.decisions import Decisions
from pathfinder.memory.lessons import lesson_store, recall_index
from tests.fuzz.fuzz_transcript import ANY, TEXT, distil, run
from tests.memory.transcripts import tree

CUT_JSON = st.builds(
    lambda key, text, at: json.dumps({key: text})[:at],
    st.sampled_from(["command", "stdout"]),
    TEXT,
    st.integers(0, 90),
)
RECORD = st.fixed_dictionaries(
    {"event": st.sampled_from(["tool_error", "tool_success", "turn_error"]), "tool": st.just("Bash") | ANY},
    optional=dict.fromkeys(
        ("timestamp", "input", "output", "session", "kind", "error", "tool_use_id"), CUT_JSON | ANY
    ),
).map(json.dumps)
KEYS = [
    "id",
    "status",
    "tags",
    "date",
    "observations",
    "confidence",
    "last_seen",
    "created",
    "clusters",
    "recall",
]
VALUES = (
    st.sampled_from(["a", "b", "3", "2026-01-02", "draft", "[a, b]", '{"commands": ["a"]}', "{a: 1}", ""])
    | TEXT
)
FIELDS = st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=4)
BODY = st.lists(
    st.sampled_from(["# A", "**Trap**: x", "**Fix**: y", "**Fix**: z", "[[002-a]]", "[[007-b]]"]) | TEXT,
    max_size=4,
)


@st.composite
def lesson(draw):
    fields, body = draw(FIELDS), "\n".join(draw(BODY))
    if draw(st.booleans()):
        return "".join(f"`{key}: {value}`\n" for key, value in fields.items()) + body
    return "---\n" + "".join(f"{key}: {value}\n" for key, value in fields.items()) + f"---\n{body}"


def check(case):
    lines, lessons = case
    distil(lines)
    with tempfile.TemporaryDirectory() as name:
        os.environ["PATHFINDER_CACHE"] = f"{name}/cache"
        root = Path(name, "project")
        (root / "memory" / "gotchas").mkdir(parents=True)
        for stem, text in lessons.items():
            (root / "memory" / "gotchas" / f"{stem}.md").write_bytes(text.encode(errors="replace"))
        recall_index.active_lessons(str(root))
        lesson_store.lesson_problems(root)
        lesson_store.list_lessons(root)
        usefulness.lesson_usage(root, datetime.now(UTC))
        trees = [tree(root)]
        for _ in range(2):
            try:
                apply.apply_decisions(
                    scan.scan(root, scan.Selection()), Decisions(), rebuilding=True, drafts=True
                )
            except Refusal:
                assert tree(root) == trees[0]
                return
            trees.append(tree(root))
        assert trees[1] == trees[2], "a second rebuild changed something"
        assert set(trees[0].values()) <= set(trees[1].values()), "a lesson was not archived"


if __name__ == "__main__":
    names = st.sampled_from(["002-a", "002-b", "005-a", "007-b", "note"])
    run(st.tuples(st.lists(RECORD | TEXT, max_size=3), st.dictionaries(names, lesson(), max_size=4)), check)
