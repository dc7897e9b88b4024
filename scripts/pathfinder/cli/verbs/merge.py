"""`pathfinder merge`."""

import click

from pathfinder.cli import output
from pathfinder.core.strings import counted
from pathfinder.knowledge.merge import merge_research
from pathfinder.store import Json


@click.command()
@output.json_option
def command(as_json: bool) -> None:
    """Resolve git's conflicts under .research/ by joining both sides, and stage the result.

    Run it when a merge, pull, rebase or cherry-pick stops. It commits nothing.
    """
    result = merge_research(output.project_root())
    output.emit(as_json, result, lambda: _show(result))


def _show(result: Json) -> None:
    for row in result["sessions"]:
        output.say(f"Joined {row['session']}", bold=True)
        for old, new in row["renumbered"].items():
            output.say(f"  Their {old} is now {new}")
        if row["resume"]:
            output.say(f"  After you commit, go on with: pathfinder run --resume {row['session']}")
    if result["staged"]:
        output.say(f"Staged {counted(len(result['staged']), 'file')}.")
    else:
        output.say("There is nothing to merge under .research/.")
    if result["unmerged"]:
        output.say(f"Still in conflict, for you to resolve: {', '.join(result['unmerged'])}", colour="yellow")
    elif result["staged"]:
        output.say("Now commit, or continue the rebase.")
