"""Whether each lesson helps: how often its trouble occurred before it existed, and after."""

from collections import defaultdict
from datetime import datetime, timedelta
from pathlib import Path

from pathfinder.core import clock
from pathfinder.memory.grouping import observations, signals
from pathfinder.memory.grouping.cluster import Episode
from pathfinder.memory.lessons import lesson_store
from pathfinder.memory.lessons.lesson import Lesson
from pathfinder.memory.parsing import shell
from pathfinder.memory.storage import paths
from pathfinder.store import Json

IDLE_DAYS = 60


def recurrences(root: Path, now: datetime) -> tuple[list[Json], list[str]]:
    """Count how often each lesson's error or sequence occurred before and after it was written.

    Returns a row for each lesson, and the problems met in reading lessons and logs.
    """
    lessons = lesson_store.load(root)
    logs = observations.read(root) if lessons.lessons else observations.Logs()
    occurrences: dict[object, list[Episode]] = defaultdict(list)
    for cluster in signals.find_clusters(logs.observations, paths.TYPES, 1):
        if cluster.signal == "error":
            for subject in {"", cluster.subject}:
                occurrences[cluster.template, subject] += cluster.episodes
        else:
            occurrences[cluster.id] = cluster.episodes
    recently = clock.stamp(now - timedelta(days=IDLE_DAYS))
    by_program: dict[str, list[list[str]]] = defaultdict(list)
    for command in {call.raw_command for call in logs.observations if call.timestamp >= recently}:
        for words in shell.stages_of(command):
            for program in shell.program_names(words):
                by_program[program].append(words)
    rows = []
    for lesson in lessons.lessons:
        signatures = [(error["template"], error.get("subject", "")) for error in lesson.recall["errors"]]
        keys = [*signatures, *lesson.list_field("clusters"), *lesson.list_field("variants")]
        times = list(
            {episode[0].id: episode[0].timestamp for key in keys for episode in occurrences[key]}.values()
        )
        triggers = lesson.recall["commands"]
        is_needed = any(time >= recently for time in times) or any(
            shell.matches_trigger(trigger, by_program[trigger.split()[0].rpartition("/")[2]])
            for trigger in triggers
        )
        created = _created_at(lesson)
        # With no signature or trigger there is nothing to count, so silence says nothing about such a lesson.
        is_idle = lesson.is_current and bool(keys or triggers) and "" < created < recently and not is_needed
        before = sum(time[:19] <= created[:19] for time in times)
        rows.append(
            {
                "id": lesson.id,
                "path": lessons.path(lesson),
                "title": lesson.title,
                "status": lesson.status,
                "before": before,
                "after": len(times) - before,
                "last_seen": max(times, default="")[:10] or None,
                "idle": is_idle,
            }
        )
    return rows, [*lessons.unreadable, *logs.problems]


def _created_at(lesson: Lesson) -> str:
    """Return when a lesson was written. With only a date to go by, that is the end of that day."""
    return lesson.date_field("created") or (
        f"{lesson.date_field('date')}T23:59:59Z" if lesson.date_field("date") else ""
    )
