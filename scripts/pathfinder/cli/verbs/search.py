"""`pathfinder search`."""

import click

from pathfinder.cli import output, sessions
from pathfinder.core.strings import clip, one_line
from pathfinder.knowledge.search import search_project, unsearched_sessions


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1, 1000), default=20, help="How many hits (default 20).")
@output.json_option
def command(text: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Find claims, follow-ups, checked statements, code findings, lessons and rules, in any language."""
    project = sessions.opened_project()
    with output.progress("Indexing sessions") as advance:
        results = search_project(project, " ".join(text), limit, advance)
    skipped = unsearched_sessions(project)

    def show() -> None:
        for hit in results:
            output.say(clip(one_line(hit["text"]), 300), bold=True)
            places = dict.fromkeys(filter(None, (hit["source"], hit["path"])))
            kind = "rule" if hit.get("rule") else hit["kind"].replace("_", "-")
            output.say(one_line(f"{kind} {hit['id']}, {hit['standing']}: {' in '.join(places)}") + "\n")
        if not results:
            output.say("No claim, finding or lesson has these words.")
        for problem in skipped:
            output.note(f"Not searched: {problem}")

    output.emit(as_json, {"results": results, "not_searched": skipped}, show)
