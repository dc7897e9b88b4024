"""`pathfinder logs`: follow a detached run, and bring its result home."""

import click

from pathfinder.branches.runs import run as runs
from pathfinder.cli import output
from pathfinder.core import strings
from pathfinder.core.errors import Refusal


@click.command()
@click.argument("wanted", metavar="[RUN]", required=False)
@click.option(
    "-f",
    "--follow/--no-follow",
    default=None,
    help="Go on until the run ends, or print what there is. Default: follow, except with --json alone.",
)
@click.option("--fetch", is_flag=True, help="When it has ended, copy its research into this project.")
@click.option("--host", metavar="HOST", help="Consider only runs on this ssh host.")
@click.option("--list", "as_list", is_flag=True, help="List the detached runs instead.")
@output.json_option
def command(
    wanted: str | None, follow: bool | None, fetch: bool, host: str | None, as_list: bool, as_json: bool
) -> None:
    """Follow a detached run's log. RUN is a run id, research id or branch; default: the latest.

    Ctrl-C stops the following, not the run. After following, the exit status is 1 if the run failed.
    """
    project = output.project_root()
    if as_list:
        _list(runs.known(project), as_json)
        return
    run = runs.find(project, wanted, host and host.partition(":")[0])
    following = (fetch or not as_json) if follow is None else follow
    if following:
        runs.follow(run, (lambda piece: None) if as_json else _echo)
    elif not as_json:
        output.say(run.text().rstrip("\n"))
    report = run.report()
    if fetch:
        report["fetched"] = runs.fetch(project, run)
    if as_json:
        output.emit(True, {**report, "text": run.text()}, "")
        return
    folder = run.whereabouts()
    if fetch:
        output.note(f"The research is here as {report['fetched']}. Read it with `pathfinder report`.")
    elif report["state"] == "finished" and folder and (run.host or folder != str(project)):
        output.note(
            f"It is in {folder}{run.machine.where}. `pathfinder logs {run.id} --fetch` copies it here."
        )
    if following and report["state"] != "finished":
        ending = "was killed" if report["exit"] is None else f"ended with status {report['exit']}"
        resume = (
            f"To go on, run `pathfinder run --resume {report['session']}` in {folder}{run.machine.where}."
        )
        raise Refusal(f"The run {ending}. " + (resume if folder else "It left no research: start it again."))


def _echo(piece: str) -> None:
    click.echo(strings.printable(piece), nl=False)


def _list(known: list[runs.Run], as_json: bool) -> None:
    rows = runs.overview(known)
    headings = ["run", "state", "branch", "host", "session"]
    cells = ([row[heading] or "" for heading in headings] for row in rows)
    output.emit(as_json, {"runs": rows}, lambda: output.table(headings, cells))
