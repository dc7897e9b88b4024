"""Hooks and tools read a lesson's status alike."""

import pytest

from pathfinder.hooks import warn
from pathfinder.memory.lessons import lesson_store


def write_lesson(project, fields, body="# Forced pushes\n", encoding="utf-8", newline="\n"):
    path = project / "memory" / "gotchas" / "001-push.md"
    path.parent.mkdir(parents=True)
    text = f'---\nrecall: {{"commands": ["git push --force"]}}\n{fields}\n---\n{body}'
    path.write_text(text, encoding=encoding, newline=newline)


def is_recalled():
    event = {"hook_event_name": "PreToolUse", "tool_input": {"command": "git push --force"}}
    return warn.handle(event) is not None


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
@pytest.mark.parametrize(
    ("fields", "body", "status"),
    [
        ("superseded_by: l_1", "# Push\n", "superseded"),
        ("superseded_by:\n  - l_1", "# Push\n", "superseded"),
        ("superseded_by:\n- l_1", "# Push\n", "superseded"),
        ('status: active\nsuperseded_by: "l_1"  # newer', "# Push\n", "superseded"),
        ("status: retired\nsuperseded_by: l_1", "# Push\n", "retired"),
        ("status:\n  retired", "# Push\n", "retired"),
        ("status: Draft", "# Push\n", "draft"),
        ("", "# Push\n`superseded-by: 002`\n", "superseded"),
        ("", "# SUPERSEDED: push\n", "superseded"),
        ("status: active", "# SUPERSEDED: push\n", "active"),
        ("superseded_by: null", "# Push\n", "active"),
        ("superseded_by:\nid: l_2", "# Push\n", "active"),
        ("", "# Push\nWrite `superseded-by: N` in an old lesson.\n", "active"),
    ],
)
def test_only_an_active_lesson_is_recalled(project, fields, body, status, encoding, newline):
    write_lesson(project, fields, body, encoding, newline)
    (lesson,) = lesson_store.load_lessons(project).lessons
    assert lesson.status == status
    assert is_recalled() == (status == "active")


def test_accepting_a_superseded_lesson_brings_it_back(project, cli):
    write_lesson(project, "status: superseded\nsuperseded_by: l_1")
    assert not is_recalled()
    cli("lessons", "accept", "001-push")
    assert is_recalled()
    assert lesson_store.lesson_problems(project) == []
