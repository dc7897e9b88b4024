"""`pathfinder report`."""

from pathlib import Path

import click

from pathfinder.cli import output, sessions
from pathfinder.research import api as research


@click.command()
@sessions.optional_id_argument
@click.option(
    "--format", "kind", type=click.Choice(list(research.REPORT_FORMATS)), default="md", help="Default: md."
)
@click.option("--output", "-o", "target", type=click.Path(path_type=Path), help="Write it here instead.")
@click.option("--open", "launch", is_flag=True, help="Open it afterwards.")
@output.json_option
def command(wanted: str | None, kind: str, target: Path | None, launch: bool, as_json: bool) -> None:
    """Write a session's report from its ledger as it stands. No model is used."""
    session = sessions.find_web(wanted)
    result = research.write_report(session, kind, target)
    output.emit(as_json, result, result["path"])
    if launch:
        click.launch(str(session.project / result["path"]))
