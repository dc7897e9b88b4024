"""`pathfinder status`."""

import click

from pathfinder.cli import output, sessions
from pathfinder.core.strings import clip, counted, one_line
from pathfinder.research import status
from pathfinder.store import Json

_SHOWN = 15


@click.command()
@sessions.optional_id_argument
@output.json_option
def command(wanted: str | None, as_json: bool) -> None:
    """Show where a session stands (default: the current one)."""
    about = status.session_status(sessions.find(wanted))
    output.emit(as_json, about, lambda: describe(about, _SHOWN))


def describe(about: Json, most: int | None) -> None:
    output.say(one_line(about["question"]), bold=True)
    reason = f": {about['stop_reason']}" if about["stop_reason"] else ""
    output.say(f"{about['session']} is {about['status']}{reason}")
    if about["kind"] != "web":
        output.say("This is codebase research. `pathfinder check` tells which findings still hold.")
        return
    counts = (
        f"{counted(len(about['claims']), 'claim')}, {counted(about['evidence'], 'piece')} of evidence, "
        f"{about['pending']} pending"
    )
    output.say(f"Iteration {about['iteration']} of {about['budget']}: {counts}, ${about['cost']:.2f}")
    for key in ("sources", "allow", "deny", "struck"):
        if about[key]:
            output.say(one_line(f"{key.capitalize()}: {', '.join(about[key])}"))
    columns = {
        "claims": ("id", "strength", "band", "standing", "statement"),
        "holes": ("id", "type", "interest", "question"),
        "gaps": ("id", "type", "interest", "question"),
    }
    for key, names in columns.items():
        if rows := about[key][:most]:
            output.say()
            cells = [[clip(str(row[name]), 200) if most else row[name] for name in names] for row in rows]
            output.table(
                [{"holes": "pending", "gaps": "open gap", "claims": "claim"}[key], *names[1:]], cells
            )
        if len(about[key]) > len(rows):
            output.say(f"...and {len(about[key]) - len(rows)} more: pathfinder show {about['session']}")
    if about["status"] == "completed":
        output.say(f"\nReport: {about['report']}")
    elif not about["live"]:
        output.say(f"\nTo go on: pathfinder run --resume {about['session']}")
