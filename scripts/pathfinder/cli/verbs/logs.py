"""`pathfinder logs`: follow a detached run, and bring its result home."""

import click

from pathfinder.branches import api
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
@click.option("--host", "remote", metavar="HOST", help="Consider only runs on this ssh host.")
@click.option("--list", "as_list", is_flag=True, help="List the detached runs instead.")
@output.json_option
def command(
    wanted: str | None, follow: bool | None, fetch: bool, remote: str | None, as_list: bool, as_json: bool
) -> None:
    """Follow a detached run's log. RUN is a run id, research id or branch; default: the latest.

    Ctrl-C stops the following, not the run. After following, the exit status is 1 if the run failed.
    """
    project = output.project_root()
    if as_list:
        _list(api.known_runs(project), as_json)
        return
    run = api.find_run(project, wanted, remote and remote.partition(":")[0])
    following = (fetch or not as_json) if follow is None else follow
    if following:
        api.follow_run(run, (lambda piece: None) if as_json else _echo)
    elif not as_json:
        output.say(run.log_text().rstrip("\n"))
    details = run.to_json()
    fetched = {"fetched": api.fetch_research(project, run)} if fetch else {}
    if as_json:
        output.emit(True, {**details, **fetched, "text": run.log_text()}, "")
        return
    folder = run.research_location()
    if fetch:
        output.note(f"The research is here as {fetched['fetched']}. Read it with `pathfinder report`.")
    elif details["state"] == "finished" and folder and (run.remote or folder != str(project)):
        output.note(
            f"It is in {folder}{run.machine.on_remote}. `pathfinder logs {run.id} --fetch` copies it here."
        )
    if following and details["state"] != "finished":
        ending = "was killed" if details["exit"] is None else f"ended with status {details['exit']}"
        if not folder:
            raise Refusal(f"The run {ending}. It left no research: start it again.")
        resume = f"pathfinder run --resume {details['session']}"
        raise Refusal(f"The run {ending}. To go on, run `{resume}` in {folder}{run.machine.on_remote}.")


def _echo(piece: str) -> None:
    click.echo(strings.printable(piece), nl=False)


def _list(known: list[api.DetachedRun], as_json: bool) -> None:
    rows = api.summarize_runs(known)
    headings = ["run", "state", "branch", "host", "session"]
    cells = (
        [row["run"], row["state"], row["branch"] or "", row["host"] or "", row["session"] or ""]
        for row in rows
    )
    output.emit(as_json, {"runs": rows}, lambda: output.table(headings, cells))
