"""pathfinder remember"""

import click

from pathfinder.cli import output


@click.command()
@click.argument("rule", nargs=-1, required=True)
@click.option(
    "--command", "triggers", multiple=True, metavar="WORDS", help='Show it at a command, such as "git push".'
)
@click.option("--path", "paths", multiple=True, metavar="GLOB", help="Show it at an edit of such a path.")
@click.option("--general", is_flag=True, help="Show it at the start of every conversation.")
@click.option("--supersedes", multiple=True, metavar="LESSON", help="A lesson that this rule replaces.")
@output.json_option
def command(
    rule: tuple[str, ...],
    triggers: tuple[str, ...],
    paths: tuple[str, ...],
    general: bool,
    supersedes: tuple[str, ...],
    as_json: bool,
) -> None:
    """Save a rule as a lesson, such as "Use pnpm, not npm".

    Without --command, --path or --general, the commands that it forbids and the paths that it names say when
    it is shown. A rule with neither is general.
    """
    from pathfinder.memory import api as memory

    request = {
        "rule": " ".join(rule),
        "triggers": list(triggers),
        "paths": list(paths),
        "general": general,
        "supersedes": list(supersedes),
    }
    answer = memory.remember(output.project_root(), request)
    output.emit(as_json, answer, answer["report"])
