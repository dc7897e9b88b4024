"""`pathfinder ask`: answer a follow-up question from a research."""

import shlex

import click

from pathfinder.claude_code.runner import workflow
from pathfinder.claude_code.runner.loop import RunLimits
from pathfinder.claude_code.runner.workflow import RunListener, RunSettings
from pathfinder.cli import output, sessions
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip, one_line
from pathfinder.store import Json


@click.command()
@click.argument("question")
@click.option(
    "--session", "wanted", metavar="ID", shell_complete=sessions.complete_id, help="Default: the current one."
)
@click.option("--model", metavar="NAME", help="The model for each step.")
@click.option(
    "--max-cost", type=click.FloatRange(0, min_open=True), metavar="USD", help="Pause at this cost."
)
@output.json_option
def command(
    question: str, wanted: str | None, model: str | None, max_cost: float | None, as_json: bool
) -> None:
    """Answer QUESTION from a research's ledger and stored sources, with every sentence audited."""
    session = sessions.find_web(wanted)
    output.note(f"Asking {session.id}: {clip(one_line(session.read().meta['question']), 200)}")
    settings = RunSettings(RunLimits(dollars=max_cost), model)
    status = workflow.ask(session, question, settings, RunListener(output.note, output.note, output.progress))
    follow_up = status["follow_up"]
    if "answer" not in follow_up:
        raise Refusal(f"Paused: {status['stop_reason']}", "Ask the same question again to go on from here.")
    output.emit(as_json, {"session": session.id, **follow_up}, _text(session.id, follow_up))


def _text(session_id: str, follow_up: Json) -> str:
    lines = [follow_up["answer"], ""]
    for source in follow_up["cited_sources"]:
        claims = [name for side in ("supports", "qualifies", "rebuts") for name in source.get(side, ())]
        lines.append(f"{', '.join(dict.fromkeys(claims))}: {source['title']} ({source['address']})")
    if follow_up["missing"]:
        steer = shlex.join(["pathfinder", "steer", session_id, "--add", follow_up["question"]])
        lines += ["", f"Not in the sources: {follow_up['missing']}", f"To research it: {steer}"]
    return "\n".join(lines).rstrip()
