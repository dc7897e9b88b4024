"""`pathfinder check`."""

from collections import Counter

import click

from pathfinder.cli import output, sessions
from pathfinder.core.text import one_line
from pathfinder.knowledge import checking
from pathfinder.store import Json


@click.command()
@sessions.optional_id_argument
@click.option("--no-mend", is_flag=True, help="Report moved citations without rewriting them.")
@output.json_option
def command(wanted: str | None, no_mend: bool, as_json: bool) -> int:
    """Check quotations, code findings and lessons, offline; or those of one session.

    Exits 1 when a quotation or reference is broken, or a finding has changed or gone.
    """
    result = checking.check(sessions.opened_project(), wanted, mend=not no_mend)
    output.emit(as_json, result, lambda: _show(result))
    return 0 if result["ok"] else 1


def _show(result: Json) -> None:
    if result["sessions"]:
        counts = {
            key: sum(row[key] for row in result["sessions"])
            for key in ("found", "unverified", "no_stored_page")
        }
        output.say(
            f"Quotations: {counts['found']} found in their stored pages, {counts['unverified']} unverified."
        )
        if counts["no_stored_page"]:
            output.say(
                f"Not checked: {counts['no_stored_page']} with no stored page. Run `pathfinder refresh`."
            )
    if findings := result["findings"]:
        rows = [
            (
                row["session"],
                row["id"],
                row["state"],
                ":".join(str(part) for part in (row["path"], row["line"]) if part),
                row["detail"],
            )
            for row in findings
        ]
        output.table(("session", "finding", "state", "place", "detail"), rows)
        states = Counter(row["state"] for row in findings)
        output.say("Code findings: " + ", ".join(f"{count} {state}" for state, count in states.items()) + ".")
    for problem in result["problems"]:
        output.say(one_line(problem), colour="red")
    if result["stale"]:
        output.say("To redo the stale findings: /pathfinder:deep-research --incremental", colour="red")
    if result["ok"]:
        output.say("No problem found.", colour="green")
