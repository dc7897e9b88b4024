"""`pathfinder check`."""

from collections import Counter
from itertools import groupby

import click

from pathfinder.cli import output, sessions
from pathfinder.code_research.api import FindingStatus, is_stale
from pathfinder.core.strings import one_line
from pathfinder.knowledge.check import check_project
from pathfinder.store import Json


@click.command()
@sessions.optional_id_argument
@click.option("--no-mend", is_flag=True, help="Report moved citations without rewriting them.")
@output.json_option
def command(wanted: str | None, no_mend: bool, as_json: bool) -> int:
    """Check quotations, answers, checked documents, code findings, lessons and rules, offline.

    With ID, only that session is checked.

    Exits 1 when a quotation or reference is broken, an answer must be audited again, or a finding has
    changed or gone.
    """
    result = check_project(sessions.opened_project(), wanted, fix=not no_mend)
    output.emit(as_json, result, lambda: _show(result))
    return 0 if result["ok"] else 1


def _show(result: Json) -> None:
    if not (result["sessions"] or result["documents"] or result["findings"]):
        output.say("There are no quotations, checked documents or code findings to check.")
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
    if documents := result["documents"]:
        sound = sum(not (row["problems"] or row["warnings"]) for row in documents)
        output.say(f"Checked documents: {sound} in order, {len(documents) - sound} to look at.")
    for session, findings in groupby(result["findings"], key=lambda row: row["session"]):
        _show_findings(session, list(findings))
    for warning in result["warnings"]:
        output.say(one_line(warning), colour="yellow")
    for problem in result["problems"]:
        output.say(one_line(problem), colour="red")
    for session in dict.fromkeys(row["session"] for row in result["findings"] if is_stale(row)):
        command = f"/pathfinder:deep-research --incremental --session={session}"
        output.say(f"To redo the stale findings: {command}", colour="red")
    if result["ok"]:
        output.say("No other problem found." if result["warnings"] else "No problem found.", colour="green")


def _show_findings(session: str, findings: list[FindingStatus]) -> None:
    """Count the findings, and list those that are not fully checked, have moved or, last, are stale."""
    states = Counter("not fully checked" if _is_unchecked(row) else row["state"] for row in findings)
    output.say(f"{session}: " + ", ".join(f"{count} {state}" for state, count in states.items()), bold=True)
    for row in filter(_is_unchecked, findings):
        output.say(one_line(f"{row['id']}: not checked: {'; '.join(row['unchecked'])}"), colour="yellow")
    rows = [
        (
            row["id"],
            row["state"],
            ":".join(str(part) for part in (row["path"], row["line"]) if part),
            row["detail"],
        )
        for row in sorted(findings, key=is_stale)
        if row["state"] != "holds"
    ]
    if rows:
        output.table(("finding", "state", "place", "detail"), rows)


def _is_unchecked(row: FindingStatus) -> bool:
    return row["state"] == "holds" and "unchecked" in row
