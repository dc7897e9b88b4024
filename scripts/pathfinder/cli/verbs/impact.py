"""`pathfinder impact`."""

import click

from pathfinder.cli import output
from pathfinder.code_research import api
from pathfinder.codebase.impact.report import Impact, Missing
from pathfinder.core.strings import counted, one_line

_LIMIT = 20
_JSON_LIMIT = 200


@click.command()
@click.option("--base", metavar="REF", help="Look at everything since this branch left REF, such as main.")
@click.option("--session", metavar="ID", help="Hold the change against this research's Key Files.")
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    help=f"List at most this many files: {_LIMIT} by default, or {_JSON_LIMIT} with --json.",
)
@output.json_option
def command(base: str | None, session: str | None, limit: int | None, as_json: bool) -> None:
    """List what probably has to change along with the uncommitted change, each with why.

    It looks for users of a changed signature, tests, files that history changes together, and the Key Files
    of a research that are still untouched. It lists nothing when it has no good reason.
    """
    with output.progress("Reading files") as advance:
        impact = api.assess_impact(output.project_root(), base, session, advance)
    output.emit(as_json, impact.as_json(limit or _JSON_LIMIT), lambda: _show(impact, limit or _LIMIT))


def _show(impact: Impact, limit: int) -> None:
    shown = impact.missing[:limit]
    if impact.changed:
        verdict = "" if shown else " Nothing else seems to need a change."
        output.say(f"{counted(len(impact.changed), 'file')} changed.{verdict}")
    elif impact.base:
        output.say("Nothing has changed. To look at a branch's commits, add --base and where it began.")
    _show_files("Probably has to change too", [each for each in shown if each.likely])
    _show_files("Worth a look", [each for each in shown if not each.likely])
    if len(impact.missing) > limit:
        output.say(f"\n{len(impact.missing) - limit:,} more are not listed. Raise --limit to see them.")
    for sentence in impact.left_out:
        output.say(sentence, colour="yellow")


def _show_files(heading: str, files: list[Missing]) -> None:
    if files:
        output.say(f"\n{heading}", bold=True)
    for each in files:
        output.say(f"  {one_line(each.path)}\n    {one_line(each.why)}")
