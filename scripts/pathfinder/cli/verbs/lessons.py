"""pathfinder lessons"""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Literal

import click

from pathfinder.cli import groups, output
from pathfinder.core.strings import clip, counted

if TYPE_CHECKING:
    from pathfinder.memory.api import LessonUsage


@click.group(cls=groups.Group, invoke_without_command=True)
@output.json_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """List the lessons, with their recurrences before and after each existed."""
    if context.invoked_subcommand:
        return
    from pathfinder.memory import api as memory

    rows, problems = memory.lesson_usage(output.project_root(), datetime.now(UTC))
    for problem in problems:
        output.note(problem)
    output.emit(as_json, {"lessons": rows, "problems": problems}, lambda: _show(rows, memory.IDLE_DAYS))


def _show(rows: "list[LessonUsage]", idle_days: int) -> None:
    if not rows:
        output.say("There are no lessons yet. `pathfinder distill` shows what could become one.")
        return
    output.table(
        ("Id", "Status", "Before", "After", "Lesson"),
        [(row["id"], row["status"], row["before"], row["after"], clip(row["title"], 80)) for row in rows],
    )
    output.say("\nBefore, After: how often its error or sequence occurred here before the lesson, and since.")
    output.say("A trap's After should stay low; a pattern's should grow.")
    if any("said_again" in row for row in rows):
        output.say("For a rule, they count how often you said it.")
    for row in rows:
        if row.get("said_again") and row["status"] == "active":
            output.say(f"You had to say {row['id']} again. If it came too late, remember it with --general.")
        if row.get("contradicted"):
            output.say(f"You have since said the opposite of {row['id']}. /memory-distill can supersede it.")
    if idle := [row["id"] for row in rows if row["idle"]]:
        import shlex

        output.say(f"\nNot needed here for {idle_days} days. To retire them:")
        output.say(f"  {shlex.join(['pathfinder', 'lessons', 'retire', *idle])}")


@command.command()
@click.argument("lessons", nargs=-1)
@click.option("--all", "every_draft", is_flag=True, help="Accept every draft.")
@output.json_option
def accept(lessons: tuple[str, ...], every_draft: bool, as_json: bool) -> None:
    """Let drafts or retired lessons be recalled. Name each by its id or its file."""
    if bool(lessons) == every_draft:
        raise click.UsageError("Name the lessons to accept, or pass --all.")
    _set_status(lessons or None, "active", as_json)


@command.command()
@click.argument("lessons", nargs=-1, required=True)
@output.json_option
def retire(lessons: tuple[str, ...], as_json: bool) -> None:
    """Stop recalling lessons. Their files stay."""
    _set_status(lessons, "retired", as_json)


def _set_status(names: tuple[str, ...] | None, status: Literal["active", "retired"], as_json: bool) -> None:
    from pathfinder.memory import api as memory

    paths = memory.set_status(output.project_root(), names, status)
    output.emit(
        as_json, {"changed": paths, "status": status}, f"Now {status}: {counted(len(paths), 'lesson')}."
    )
