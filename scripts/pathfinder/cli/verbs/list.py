"""`pathfinder list`."""

import click

from pathfinder.cli import output, sessions
from pathfinder.core.strings import clip
from pathfinder.sessions import index


@click.command()
@output.json_option
def command(as_json: bool) -> None:
    """List the research sessions, latest work first. `*` marks the current one."""
    rows = index.listing(sessions.opened_project())

    def show() -> None:
        if not rows:
            output.say('No sessions yet. Start one: pathfinder run "your question"')
            return
        cells = [
            (
                "*" if row["current"] else "",
                row["id"],
                row["status"],
                f"{row['iteration']}/{row['budget']}" if row["kind"] == "web" else row["kind"],
                row.get("problem") or clip(row["question"], 100),
            )
            for row in rows
        ]
        output.table(("", "session", "status", "iteration", "question"), cells)

    output.emit(as_json, {"sessions": rows}, show)
