"""Whether each lesson helps: how often its trouble occurred before it existed, and after."""

from collections import defaultdict
from datetime import datetime, timedelta
from pathlib import Path

from pathfinder.core import clock
from pathfinder.memory.distillation import offers
from pathfinder.memory.grouping import observations, signals
from pathfinder.memory.grouping.cluster import Episode
from pathfinder.memory.instructions import cues
from pathfinder.memory.lessons import lesson_store, rules
from pathfinder.memory.lessons.lesson import Lesson
from pathfinder.memory.models import LessonUsage
from pathfinder.memory.parsing import shell
from pathfinder.memory.storage import paths

IDLE_DAYS = 60


def lesson_usage(root: Path, now: datetime) -> tuple[list[LessonUsage], list[str]]:
    """Count how often each lesson's error or sequence occurred before and after it was written.

    Returns a row for each lesson, and the problems met in reading lessons and logs.
    """
    stored = lesson_store.load_whole(root)
    logs = observations.read(root) if stored.lessons else observations.Logs()
    idle_since = clock.stamp(now - timedelta(days=IDLE_DAYS))
    episodes = _episodes_by_key(logs)
    recent_commands = _commands_by_program(logs, idle_since)
    rows: list[LessonUsage] = []
    said = offers.read_said(root) if any(lesson.is_rule for lesson in stored.lessons) else offers.Said()
    for lesson in stored.lessons:
        if lesson.is_rule:
            rows.append(_rule_usage(lesson, stored.path(lesson), said))
            continue
        keys = _episode_keys(lesson)
        time_by_id = {episode[0].id: episode[0].timestamp for key in keys for episode in episodes[key]}
        times = list(time_by_id.values())
        triggers = lesson.recall["commands"]
        has_recurred = any(time >= idle_since for time in times)
        was_triggered = any(
            shell.matches_trigger(trigger, recent_commands[trigger.split()[0].rpartition("/")[2]])
            for trigger in triggers
        )
        created = _created_at(lesson)
        # With no signature or trigger there is nothing to count, so such a lesson is never called idle.
        can_be_idle = lesson.is_current and bool(keys or triggers) and bool(created) and created < idle_since
        before = sum(time[:19] <= created[:19] for time in times)
        rows.append(
            {
                "id": lesson.id,
                "path": stored.path(lesson),
                "title": lesson.title,
                "status": lesson.status,
                "before": before,
                "after": len(times) - before,
                "last_seen": max(times, default="")[:10] or None,
                "idle": can_be_idle and not has_recurred and not was_triggered,
            }
        )
    return rows, [*stored.unreadable, *logs.problems, *said.problems]


def _rule_usage(rule: Lesson, path: str, said: offers.Said) -> LessonUsage:
    """Count how often the user gave a rule before it was written, and how often they had to since."""
    created = _created_at(rule)
    times = [saying.timestamp for saying in rules.repetitions(rule, said.sayings)]
    again = sum(time > created for time in times)
    later = [one for one in said.sayings if one.timestamp > created and one.score >= cues.STRONG]
    return {
        "id": rule.id,
        "path": path,
        "title": rule.title,
        "status": rule.status,
        # The transcripts that it was made from may be gone, or a teammate's.
        "before": max(rule.count, len(times) - again),
        "after": again,
        "last_seen": max(times, default="")[:10] or None,
        "idle": False,
        "said_again": again,
        "contradicted": rule.status == "active" and any(rules.is_contrary(rule, one.stance) for one in later),
    }


def _episodes_by_key(logs: observations.Logs) -> dict[object, list[Episode]]:
    """Index the episodes of errors by template and subject, and all others by their cluster's id."""
    episodes: dict[object, list[Episode]] = defaultdict(list)
    for cluster in signals.find_clusters(logs.observations, paths.TYPES, 1):
        if cluster.signal == "error":
            for subject in {"", cluster.subject}:
                episodes[cluster.template, subject] += cluster.episodes
        else:
            episodes[cluster.id] = cluster.episodes
    return episodes


def _episode_keys(lesson: Lesson) -> list[object]:
    signatures = [
        (error["template"], "" if subject == "*" else subject)
        for error in lesson.recall["errors"]
        for subject in error.get("subjects") or [error.get("subject", "")]
    ]
    return [*signatures, *lesson.list_field("clusters"), *lesson.list_field("variants")]


def _commands_by_program(logs: observations.Logs, since: str) -> dict[str, list[list[str]]]:
    """Index the words of the commands run since a timestamp by the names of their programs."""
    by_program: dict[str, list[list[str]]] = defaultdict(list)
    for command in {call.raw_command for call in logs.observations if call.timestamp >= since}:
        for words in shell.stages_of(command):
            for program in shell.program_names(words):
                by_program[program].append(words)
    return by_program


def _created_at(lesson: Lesson) -> str:
    """Return when a lesson was written. With only a date to go by, that is the end of that day."""
    return lesson.date_field("created") or (
        f"{lesson.date_field('date')}T23:59:59Z" if lesson.date_field("date") else ""
    )
