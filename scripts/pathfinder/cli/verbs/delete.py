"""`pathfinder delete`."""

import click

from pathfinder.cli import output, sessions
from pathfinder.core.strings import counted
from pathfinder.sessions import catalog


@click.command()
@sessions.id_argument
@click.option("--yes", "-y", is_flag=True, help="Don't ask.")
@output.json_option
def command(wanted: str, yes: bool, as_json: bool) -> None:
    """Delete a session for good, after asking."""
    session = sessions.find(wanted)
    claims = len(list(session.folder.glob("claims/claim_*.md")))
    output.confirm(f"Delete {session.id} and its {counted(claims, 'claim')} for good?", yes)
    catalog.delete(session)
    output.emit(as_json, {"deleted": [session.id]}, f"Deleted {session.id}.")
