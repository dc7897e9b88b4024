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
    from pathfinder.memory import api as memory

    root = output.project_root()
    with output.progress("Reading transcripts") as advance:
        result = memory.backfill(root, source, advance)
    for problem in result.problems:
        output.note(problem)
    folder = memory.capture_status(root)["folder"]
    lines = [
        f"Read {counted(result.transcripts, 'transcript')}: "
        f"{counted(result.observations, 'new observation')} in {folder}/."
    ]
    if result.already_recorded or result.skipped_lines:
        lines.append(
            f"{result.already_recorded:,} already recorded; "
            f"{counted(result.skipped_lines, 'unreadable line')} skipped."
        )
    if result.observations:
        lines.append(f"Next: pathfinder distill, or /memory-distill in Claude Code. {memory.HOW_TO_STOP}")
    elif not result.transcripts:
        lines = ["No transcripts were found. --from DIR names a folder that holds some."]
    output.emit(as_json, {**asdict(result), "folder": folder}, "\n".join(lines))
