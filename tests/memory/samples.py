"""Failures and lesson files that several of memory's tests start from."""

from pathfinder.memory.lessons import lesson_store
from tests.memory.transcripts import failed

WORDS = {"title": "T", "problem": "P.", "fix": "F.", "lesson": "L.", "tags": ["a", "b", "c"]}


def twice(stop, output, command="run"):
    stop(failed(command, output, session="a"), failed(command, output, session="b"))


def older(project, name, *, fix="chcp 65001을 먼저 실행", day="2026-01-01", count=2, trap="한글이 깨진다"):
    path = project / "memory" / "gotchas" / f"{name}.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = ["# 인코딩", "`tags: bat, utf8, 한글`", f"`date: {day}`", f"`observations: {count}`", ""]
    path.write_text("\n".join([*lines, f"**함정**: {trap}", "", f"**해결**: {fix}", ""]), encoding="utf-8")
    return path


def lessons(project):
    return {lesson.stem: lesson for lesson in lesson_store.load_lessons(project).lessons}
