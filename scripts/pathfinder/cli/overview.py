"""Bare `pathfinder`: what is going on in this project, and what to do next."""

import shlex
from pathlib import Path

from pathfinder.branches import api as branches
from pathfinder.cli import output, sessions
from pathfinder.core import conflicts
from pathfinder.core.errors import Refusal
from pathfinder.core.project import main_checkout
from pathfinder.core.strings import clip, counted, one_line
from pathfinder.memory.api import capture_status, count_rules, lesson_files
from pathfinder.sessions import catalog, index
from pathfinder.store import Json

_SHOWN = 5


def show(as_json: bool) -> None:
    """Print the project's sessions, memory, worktrees and agents, and the commands worth running next."""
    root = sessions.opened_project()
    rows = [
        row | {"live": catalog.is_live(catalog.sessions_folder(root) / row["id"])}
        for row in index.listing(root)
    ]
    lessons = len(lesson_files(root))
    memory = capture_status(root) | {"lessons": lessons, "rules": count_rules(root) if lessons else 0}
    overview = {"project": str(root), "sessions": rows, "memory": memory, "worktrees": _count_worktrees(root)}
    overview |= _agents(root)
    overview["next"] = _next_steps(overview)
    output.emit(as_json, overview, lambda: _print_overview(overview))


def _count_worktrees(root: Path) -> int:
    return len(list(Path(root, ".git", "worktrees").glob("*/gitdir")))


def _agents(root: Path) -> Json:
    """Return the `agents` of the project's branches, and `problems` if they can't be listed."""
    if not Path(main_checkout(root), ".git", "pathfinder", "branches").is_dir():
        return {"agents": [], "problems": []}
    try:
        return {"agents": branches.local_agents(root), "problems": []}
    except Refusal as refusal:
        return {"agents": [], "problems": refusal.problems}


def _is_in_conflict(root: str, session_id: str) -> bool:
    return conflicts.has_markers(catalog.sessions_folder(Path(root)) / session_id)


def _next_steps(overview: Json) -> list[Json]:
    rows, memory = overview["sessions"], overview["memory"]
    web = [row for row in rows if row["kind"] == "web" and "problem" not in row]
    live = next((row["id"] for row in web if row["live"]), None)
    idle = next((row["id"] for row in web if row["status"] != "completed" and not row["live"]), None)
    done = next((row["id"] for row in web if row["status"] == "completed"), None)
    steps = {}
    if any("problem" in row and _is_in_conflict(overview["project"], row["id"]) for row in rows):
        steps["pathfinder merge"] = "join both sides of a session that git could not merge"
    if memory["drops"] or any("problem" in row for row in rows):
        steps["pathfinder doctor"] = "see what is wrong"
    for row in overview["agents"]:
        if row["agent"] == "waiting":
            steps[f"pathfinder branch attach {shlex.quote(row['branch'])}"] = "its agent is waiting for you"
    if live:
        steps[f"pathfinder status {live}"] = "watch the run"
    if idle:
        steps[f"pathfinder run --resume {idle}"] = "finish it"
    if done:
        steps[f"pathfinder report {done} --format html --open"] = "read the latest report"
        steps[f'pathfinder ask "your question" --session {done}'] = "ask a follow-up question about it"
    if checked := next((row["id"] for row in rows if row["kind"] == "verify"), None):
        steps[f"pathfinder status {checked}"] = "see the latest check of a document"
    if any(row["kind"] == "code" for row in rows):
        steps["pathfinder check"] = "see which code findings still hold"
        steps["pathfinder impact"] = "see which files your uncommitted change has missed"
    if memory["due"]:
        steps["/memory-distill"] = "turn failures into lessons, in Claude Code"
    if overview["worktrees"] or overview["agents"]:
        steps["pathfinder branch list"] = "see the worktrees, their agents and where they overlap"
    if not rows:
        steps['pathfinder run "your question"'] = "research a question; in Claude Code, /dr"
        steps['/deep-research "your task"'] = "research this codebase, in Claude Code"
        steps["pathfinder verify FILE"] = "check a report against its sources; in Claude Code, /verify"
    if memory["enabled"] and not memory["observations"]:
        steps["pathfinder backfill"] = "learn from past conversations"
    if not memory["rules"]:
        steps['pathfinder remember "your rule"'] = "save a rule for later conversations"
    steps["pathfinder --help"] = "see every verb"
    return [{"command": command, "why": why} for command, why in steps.items()]


def _print_overview(overview: Json) -> None:
    rows, memory = overview["sessions"], overview["memory"]
    output.say(f"Pathfinder in {overview['project']}", bold=True)
    output.say(f"\nResearch sessions: {len(rows) or 'none yet'}")
    for row in rows[:_SHOWN]:
        progress = f"{row['iteration']}/{row['budget']}" if row["kind"] == "web" else row["kind"]
        state = "being run" if row["live"] else row["status"]
        output.say(f"  {state:<10} {progress:<7} {clip(one_line(row['question'] or row['id']), 80)}")
    counts = f"{counted(memory['lessons'], 'lesson')}, {counted(memory['observations'], 'observation')}"
    if memory["rules"]:
        counts += f", {counted(memory['rules'], 'rule')} in force"
    output.say(f"Memory: {counts}{'' if memory['enabled'] else ' (capture is off)'}")
    if overview["worktrees"]:
        output.say(f"Linked worktrees: {overview['worktrees']}")
    for row in overview["agents"]:
        output.say(one_line(f"Agent on {row['branch']}: {row['agent']}"))
    for problem in overview["problems"]:
        output.note(f"The agents were not listed: {problem}")
    output.say("\nNext:")
    for step in overview["next"]:
        output.say(f"  {step['command']}  # {step['why']}")
