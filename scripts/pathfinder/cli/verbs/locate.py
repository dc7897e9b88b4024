"""`pathfinder locate`."""

import sys

import click

from pathfinder.cli import output
from pathfinder.codebase.locate.ranking import Ranking, rank_files
from pathfinder.core.errors import Refusal
from pathfinder.core.project import git_top


@click.command()
@click.argument("task", nargs=-1, required=True)
@click.option(
    "--limit", "-n", type=click.IntRange(min=1), default=10, show_default=True, help="How many files."
)
@output.json_option
def command(task: tuple[str, ...], limit: int, as_json: bool) -> None:
    """List the files that matter for TASK, best first, each with why.

    TASK is a request or a whole bug report; `-` reads it from stdin. Its first line counts most. The first
    call indexes the project and its history, and later calls read only what changed.
    """
    text = sys.stdin.read() if task == ("-",) else " ".join(task)
    if not text.strip():
        raise Refusal(
            'The task is empty. Say what you want to do: pathfinder locate "add coupons to checkout"'
        )
    with output.progress("Indexing files") as advance:
        ranking = rank_files(output.project_root(), text, limit, advance)
    data: dict[str, object] = {"files": [file._asdict() for file in ranking.files]}
    if ranking.files and ranking.left_out:
        data["left_out"] = ranking.left_out
    output.emit(as_json, data, lambda: _show(ranking))


def _show(ranking: Ranking) -> None:
    if ranking.files:
        output.table(["File", "Why"], ranking.files)
        # A script that runs in a folder without git needn't hear of that on every call.
        if sys.stderr.isatty() or git_top(output.project_root()):
            for sentence in ranking.left_out:
                output.note(sentence)
    else:
        output.say("This project has no source files yet.")
