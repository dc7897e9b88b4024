"""pathfinder backfill"""

from dataclasses import asdict
from pathlib import Path

import click

from pathfinder.cli import output
from pathfinder.core.strings import counted


@click.command()
@click.option(
    "--from",
    "source",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Read every *.jsonl under this folder, instead of this project's own transcripts.",
)
@output.json_option
def command(source: Path | None, as_json: bool) -> None:
    """Capture this project's past conversations into memory.

    Calls that are already recorded are passed over, so it is safe to run again.
    """
    from pathfinder.memory.capture import status
    from pathfinder.memory.capture.backfill import backfill
    from pathfinder.memory.storage import paths

    root = output.project_root()
    with output.progress("Reading transcripts") as advance:
        done = backfill(root, source, advance)
    for problem in done.problems:
        output.note(problem)
    folder = status.summary(root)["folder"]
    lines = [
        f"Read {counted(done.transcripts, 'transcript')}: "
        f"{counted(done.observations, 'new observation')} in {folder}/."
    ]
    if done.already_recorded or done.skipped_lines:
        lines.append(
            f"{done.already_recorded:,} already recorded; "
            f"{counted(done.skipped_lines, 'unreadable line')} skipped."
        )
    if done.observations:
        lines.append(f"Next: pathfinder distill, or /memory-distill in Claude Code. {paths.HOW_TO_STOP}")
    elif not done.transcripts:
        lines = ["No transcripts were found. --from DIR names a folder that holds some."]
    output.emit(as_json, {**asdict(done), "folder": folder}, "\n".join(lines))
