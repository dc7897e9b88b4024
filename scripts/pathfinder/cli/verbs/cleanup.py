"""`pathfinder cleanup`."""

import click

from pathfinder.cli import output, sessions
from pathfinder.core.strings import clip, one_line
from pathfinder.research import api as research
from pathfinder.sessions import catalog, index
from pathfinder.sessions.catalog import Session


@click.command()
@click.option("--dry-run", is_flag=True, help="Only show what would be removed.")
@click.option("--yes", "-y", is_flag=True, help="Don't ask.")
@output.json_option
def command(dry_run: bool, yes: bool, as_json: bool) -> None:
    """Remove sessions that found nothing, after asking. One with claims or evidence is never taken."""
    project = sessions.opened_project()
    rows = [row for row in index.listing(project) if research.is_empty_session(Session(project, row["id"]))]
    show = output.note if as_json else output.say
    for row in rows:
        show(f"{row['id']}: {clip(one_line(row['question']), 80)}")
    deleted = []
    if rows and not dry_run:
        output.confirm(f"Remove these {len(rows)} empty sessions?", yes)
        # A session may have found something while the question was on the screen.
        for session in filter(research.is_empty_session, (Session(project, row["id"]) for row in rows)):
            catalog.delete(session)
            deleted.append(session.id)
    outcome = f"Would remove {len(rows)}." if dry_run else f"Removed {len(deleted)}."
    result = {"empty": [row["id"] for row in rows], "deleted": deleted}
    output.emit(as_json, result, outcome if rows else "There is no empty session to remove.")
