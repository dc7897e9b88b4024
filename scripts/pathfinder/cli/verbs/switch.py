"""`pathfinder switch`."""

import click

from pathfinder.cli import output, sessions
from pathfinder.sessions import catalog


@click.command()
@sessions.id_argument
@output.json_option
def command(wanted: str, as_json: bool) -> None:
    """Make a session the current one. Any part of its ID that no other has will do."""
    session = sessions.find(wanted)
    catalog.switch(session)
    output.emit(as_json, {"session": session.id}, f"The current session is {session.id}.")
