"""`pathfinder status`."""

import click

from pathfinder.cli import output, sessions
from pathfinder.core.strings import clip, counted, one_line
from pathfinder.research import api as research
from pathfinder.store import Json

_SHOWN = 15


@click.command()
@sessions.optional_id_argument
@output.json_option
def command(wanted: str | None, as_json: bool) -> None:
    """Show where a session stands (default: the current one)."""
    status = research.session_status(sessions.find(wanted))
    output.emit(as_json, status, lambda: describe(status, _SHOWN))


def describe(status: Json, max_rows: int | None) -> None:
    """Print a session's status, with at most `max_rows` rows in each table, or all of them for None."""
    output.say(one_line(status["question"]), bold=True)
    reason = f": {status['stop_reason']}" if status["stop_reason"] else ""
    output.say(f"{status['session']} is {status['status']}{reason}")
    if status["kind"] == "verify":
        output.say(status["status_block"])
        output.say(f"Report: {status['report_html']}")
        if status["status"] != "completed" and not status["live"]:
            output.say(f"To go on: {status['resume']}")
        return
    if status["kind"] != "web":
        output.say("This is codebase research. `pathfinder check` tells which findings still hold.")
        return
    counts = (
        f"{counted(len(status['claims']), 'claim')}, {counted(status['evidence'], 'piece')} of evidence, "
        f"{status['pending']} pending"
    )
    output.say(f"Iteration {status['iteration']} of {status['budget']}: {counts}, ${status['cost']:.2f}")
    for key in ("sources", "allow", "deny", "struck"):
        if status[key]:
            output.say(one_line(f"{key.capitalize()}: {', '.join(status[key])}"))
    columns = {
        "claims": ("id", "strength", "band", "standing", "statement"),
        "holes": ("id", "type", "interest", "question"),
        "gaps": ("id", "type", "interest", "question"),
        "unread": ("source", "reason"),
    }
    headings = {"holes": "pending", "gaps": "open gap", "claims": "claim", "unread": "not read"}
    for key, names in columns.items():
        if rows := status[key][:max_rows]:
            output.say()
            cells = [[clip(str(row[name]), 200) if max_rows else row[name] for name in names] for row in rows]
            output.table([headings[key], *names[1:]], cells)
        if len(status[key]) > len(rows):
            output.say(f"...and {len(status[key]) - len(rows)} more: pathfinder show {status['session']}")
    if status["status"] == "completed":
        output.say(f"\nReport: {status['report']}")
    elif not status["live"]:
        output.say(f"\nTo go on: pathfinder run --resume {status['session']}")
