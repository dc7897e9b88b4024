"""`pathfinder install`: register the plugin with Claude Code."""

import click

from pathfinder.cli import output
from pathfinder.cli.aliases import ALIASES
from pathfinder.core import bundle


@click.command()
@click.option("--no-alias", is_flag=True, help="Leave bare /deep-research and /verify to Claude Code.")
@click.option("--no-links", is_flag=True, help="From a clone, put no command in ~/.local/bin.")
@output.json_option
def command(no_alias: bool, no_links: bool, as_json: bool) -> None:
    """Install or upgrade the plugin in Claude Code, and say what changed.

    It never overwrites a file of yours, and is safe to run again.
    """
    from pathfinder.claude_code.installation import plugin_copy, steps

    outcome = steps.install(not no_alias, () if no_links else (plugin_copy.LAUNCHER, *ALIASES))
    if outcome.changes:
        closing = 'Start or restart Claude Code, then try: /dr "your question"'
    else:
        closing = f"Pathfinder {bundle.version()} is already installed. Nothing was changed."
    report = {"version": bundle.version(), "changes": outcome.changes, "notes": outcome.notes}
    output.emit(as_json, report, "\n".join([*outcome.changes, *outcome.notes, closing]))
