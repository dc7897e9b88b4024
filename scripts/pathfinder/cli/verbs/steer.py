"""`pathfinder steer`."""

from typing import Any

import click

from pathfinder.cli import output, sessions
from pathfinder.research import api as research


@click.command()
@sessions.optional_id_argument
@click.option("--add", multiple=True, metavar="QUESTION", help="Explore this next.")
@click.option("--drop", multiple=True, metavar="HOLE", help="Drop a pending hole or an open gap.")
@click.option("--raise", "raise_holes", multiple=True, metavar="HOLE", help="Explore this hole or gap next.")
@click.option(
    "--correct", multiple=True, nargs=2, metavar="CLAIM STATEMENT", help="Give a claim the right statement."
)
@click.option("--strike", multiple=True, metavar="SOURCE", help="Take all weight from a domain, URL or path.")
@click.option("--allow", multiple=True, metavar="DOMAIN", help="From now on, use only these domains.")
@click.option("--deny", multiple=True, metavar="DOMAIN", help="From now on, never use this domain.")
@click.option("--restore", multiple=True, metavar="SOURCE", help="Undo a --strike, --allow or --deny.")
@click.option("--sources", multiple=True, metavar="PATH", help="Add a file, folder or URL.")
@click.option(
    "--extend", type=click.IntRange(1, research.MAX_ITERATIONS), help="Give it so many more iterations."
)
@output.json_option
def command(wanted: str | None, sources: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Change a session, during a run or after it. Every option but --extend is repeatable."""
    session = sessions.find_web(wanted)
    options |= {name: sessions.rules_from_here(options[name]) for name in ("strike", "deny", "restore")}
    result = research.steer_session(
        session, research.SteerRequest(sources=sessions.from_here(sources), **options)
    )
    lines = [
        *result["changes"],
        *("{id}: {was} -> {strength}, {standing}".format(**c) for c in result["claims"]),
    ]
    if result["resume"]:
        lines.append(f"To go on: {sessions.resume_command(session)}")
    output.emit(as_json, result, "\n".join(lines))
