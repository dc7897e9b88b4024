"""`pathfinder show`."""

import click

from pathfinder.cli import output, sessions
from pathfinder.cli.verbs.status import describe
from pathfinder.research import api as research
from pathfinder.sessions.catalog import Session

_ITEM_PREFIXES = ("claim", "ev")


@click.command()
@sessions.optional_id_argument
@click.argument("item", required=False)
@output.json_option
def command(wanted: str | None, item: str | None, as_json: bool) -> None:
    """Show all of a session, or one ITEM of it, such as claim_3 or ev_7."""
    if item is None and wanted and wanted.partition("_")[0] in _ITEM_PREFIXES:
        wanted, item = None, wanted
    session = sessions.find(wanted)
    if item:
        _show_item(session, item, as_json)
    else:
        status = research.session_status(session)
        output.emit(as_json, status, lambda: describe(status, None))


def _show_item(session: Session, item: str, as_json: bool) -> None:
    document = research.read_record(session, item)
    output.emit(
        as_json, {"session": session.id, **document.meta, "body": document.body}, document.body.strip()
    )
