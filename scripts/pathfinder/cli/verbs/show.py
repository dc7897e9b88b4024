"""`pathfinder show`."""

import click

from pathfinder import store
from pathfinder.cli import output, sessions
from pathfinder.cli.verbs.status import describe
from pathfinder.core.errors import Refusal
from pathfinder.research import status
from pathfinder.research.ledger import load
from pathfinder.sessions.catalog import Session

_FOLDERS = {"claim": "claims", "ev": "evidence"}


@click.command()
@sessions.optional_id_argument
@click.argument("item", required=False)
@output.json_option
def command(wanted: str | None, item: str | None, as_json: bool) -> None:
    """Show all of a session, or one ITEM of it, such as claim_3 or ev_7."""
    if item is None and wanted and wanted.partition("_")[0] in _FOLDERS:
        wanted, item = None, wanted
    session = sessions.find(wanted)
    if item:
        _show_item(session, item, as_json)
    else:
        about = status.session_status(session)
        output.emit(as_json, about, lambda: describe(about, None))


def _show_item(session: Session, item: str, as_json: bool) -> None:

    ledger = load.read_ledger(session)
    if item not in ledger.claims and item not in ledger.evidence:
        raise Refusal(f"{session.id} has no {item}. `pathfinder show {session.id}` lists its claims.")
    document = store.load(session.folder / f"{_FOLDERS[item.partition('_')[0]]}/{item}.md")
    output.emit(
        as_json, {"session": session.id, **document.meta, "body": document.body}, document.body.strip()
    )
