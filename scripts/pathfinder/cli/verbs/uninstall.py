"""`pathfinder uninstall`: undo `install`."""

import click

from pathfinder.cli import output


@click.command()
@output.json_option
def command(as_json: bool) -> None:
    """Remove the plugin and all that `install` added. Your research, memory and settings stay."""
    from pathfinder.claude_code.installation import steps

    outcome = steps.uninstall()
    changes = outcome.changes or ["Pathfinder is not installed. Nothing was changed."]
    report = {"changes": outcome.changes, "notes": outcome.notes}
    output.emit(as_json, report, "\n".join([*changes, *outcome.notes]))
