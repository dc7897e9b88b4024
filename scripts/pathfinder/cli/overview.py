"""Bare `pathfinder`: what is going on in this project, and what to do next."""

from pathlib import Path

from pathfinder.cli import output, sessions
from pathfinder.core.strings import clip, counted, one_line
from pathfinder.memory.api import capture_status, lesson_files
from pathfinder.sessions import catalog, index
from pathfinder.store import Json

_SHOWN = 5


def show(as_json: bool) -> None:
    root = sessions.opened_project()
    rows = [row | {"live": catalog.is_live(catalog.home(root) / row["id"])} for row in index.listing(root)]
    lessons = len(lesson_files(root))
    memory = capture_status(root) | {"lessons": lessons}
    about = {"project": str(root), "sessions": rows, "memory": memory, "worktrees": _worktrees(root)}
    about["next"] = _next_steps(about)
    output.emit(as_json, about, lambda: _describe(about))


def _worktrees(root: Path) -> int:
    return len(list(Path(root, ".git", "worktrees").glob("*/gitdir")))


def _next_steps(about: Json) -> list[Json]:
    rows, memory = about["sessions"], about["memory"]
    web = [row for row in rows if row["kind"] == "web" and "problem" not in row]
    live = next((row["id"] for row in web if row["live"]), None)
    idle = next((row["id"] for row in web if row["status"] != "completed" and not row["live"]), None)
    done = next((row["id"] for row in web if row["status"] == "completed"), None)
    options = (
        (any("problem" in row for row in rows) or memory["drops"], "pathfinder doctor", "see what is wrong"),
        (live, f"pathfinder status {live}", "watch the run"),
        (idle, f"pathfinder run --resume {idle}", "finish it"),
        (done, f"pathfinder report {done} --format html --open", "read the latest report"),
        (
            any(row["kind"] == "code" for row in rows),
            "pathfinder check",
            "see which code findings still hold",
        ),
        (memory["due"], "/memory-distill", "turn failures into lessons, in Claude Code"),
        (about["worktrees"], "pathfinder branch list", "see the worktrees and their terminals"),
        (not rows, 'pathfinder run "your question"', "research a question; in Claude Code, /dr"),
        (not rows, '/deep-research "your task"', "research this codebase, in Claude Code"),
        (
            memory["enabled"] and not memory["observations"],
            "pathfinder backfill",
            "learn from past conversations",
        ),
        (True, "pathfinder --help", "see every verb"),
    )
    return [{"command": command, "why": why} for applies, command, why in options if applies]


def _describe(about: Json) -> None:
    rows, memory = about["sessions"], about["memory"]
    output.say(f"Pathfinder in {about['project']}", bold=True)
    output.say(f"\nResearch sessions: {len(rows) or 'none yet'}")
    for row in rows[:_SHOWN]:
        progress = f"{row['iteration']}/{row['budget']}" if row["kind"] == "web" else row["kind"]
        state = "being run" if row["live"] else row["status"]
        output.say(f"  {state:<10} {progress:<7} {clip(one_line(row['question'] or row['id']), 80)}")
    counts = f"{counted(memory['lessons'], 'lesson')}, {counted(memory['observations'], 'observation')}"
    output.say(f"Memory: {counts}{'' if memory['enabled'] else ' (capture is off)'}")
    if about["worktrees"]:
        output.say(f"Linked worktrees: {about['worktrees']}")
    output.say("\nNext:")
    for step in about["next"]:
        output.say(f"  {step['command']}  # {step['why']}")
