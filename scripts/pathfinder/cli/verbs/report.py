"""`pathfinder report`."""

from pathlib import Path

import click

from pathfinder.cli import output, sessions
from pathfinder.core.errors import Refusal
from pathfinder.research import api as research
from pathfinder.sessions import index
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json

_CHECK_REPORTS = {"md": "report", "html": "report_html", "json": "report_json"}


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
    session = index.find_web(sessions.opened_project(), wanted)
    if session.read().meta["kind"] == "verify":
        result = _write_check(session, kind, target)
    else:
        result = research.write_report(session, kind, target)
    output.emit(as_json, result, result["path"])
    if launch:
        click.launch(str(session.project / result["path"]))


def _write_check(session: Session, kind: str, target: Path | None) -> Json:
    """Write the reports of a checked document, and return the path of the one that was asked for."""
    if kind not in _CHECK_REPORTS:
        raise Refusal(f"The check of a document has no {kind} report. Choose {', '.join(_CHECK_REPORTS)}.")
    if target:
        raise Refusal("To write the check of a document elsewhere, give --output to `pathfinder verify`.")
    result = research.full_result(research.write_reports(session))
    return {"session": session.id, "path": result[_CHECK_REPORTS[kind]]}
