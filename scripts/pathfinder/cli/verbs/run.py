"""`pathfinder run`: research a question unattended."""

import re
from typing import Any

import click

from pathfinder.claude_code.runner import workflow
from pathfinder.claude_code.runner.loop import RunLimits
from pathfinder.claude_code.runner.workflow import RunListener, RunSettings, RunSummary
from pathfinder.cli import output, sessions
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import counted
from pathfinder.research import api as research
from pathfinder.sessions import catalog
from pathfinder.sessions.catalog import Session

_COUNT = click.IntRange(1, research.MAX_ITERATIONS)
_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600}
# The options that a detached run is given again: those that a session stores, and those that it doesn't.
_SESSION_FLAGS = frozenset({"iterations", "depth", "sources", "allow", "deny"})
_RUN_FLAGS = frozenset({"parallel", "model", "no_model", "max_cost", "max_time"})


def _duration(context: click.Context, parameter: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    if not (match := re.fullmatch(r"(\d+(?:\.\d+)?) ?([smh]?)", text)) or not float(match[1]):
        raise click.BadParameter("give seconds, or a time such as 90s, 30m or 2h")
    return float(match[1]) * _UNITS[match[2]]


@click.command()
@click.argument("question", required=False)
@click.argument("count", metavar="[N]", type=_COUNT, required=False)
@click.option(
    "--iterations",
    "--max",
    "-n",
    type=_COUNT,
    help="Holes to explore in all (default 50, or the depth's); for a finished session, how many more.",
)
@click.option(
    "--depth",
    type=click.Choice(["quick", "standard", "thorough"]),
    help="4, 12 or 25 iterations. Quick skips the review; every depth audits the answer.",
)
@click.option("--sources", multiple=True, metavar="PATH", help="A file, folder or URL to read. Repeatable.")
@click.option(
    "--resume",
    is_flag=False,
    flag_value="",
    metavar="[ID]",
    shell_complete=sessions.complete_id,
    help="Continue a session (default: the current one).",
)
@click.option("--allow", multiple=True, metavar="DOMAIN", help="Use only these domains. Repeatable.")
@click.option("--deny", multiple=True, metavar="DOMAIN", help="Never use these domains. Repeatable.")
@click.option("--parallel", type=click.IntRange(1, 16), help="Workers at once (default 3).")
@click.option("--model", metavar="NAME", help="The model for each step.")
@click.option("--no-model", is_flag=True, help="Only gather the best passages of the sources.")
@click.option(
    "--max-cost",
    type=click.FloatRange(0, min_open=True),
    metavar="USD",
    help="Pause once this run has cost so much.",
)
@click.option("--max-time", callback=_duration, metavar="TIME", help="Pause after this long: 90s, 30m, 2h.")
@click.option("--detach", is_flag=True, help="Run in a terminal session that outlives this one.")
@click.option("--branch", metavar="NAME", help="Run detached, in this branch's worktree.")
@click.option("--host", "remote", metavar="HOST", help="Run detached, on this ssh host.")
@click.option("--mux", type=click.Choice(["tmux", "zellij"]), help="The multiplexer for a detached run.")
@output.json_option
def command(question: str | None, count: int | None, resume: str | None, as_json: bool, **flags: Any) -> int:
    """Research QUESTION unattended, for N iterations, and write a report.

    Exits 1 when the run is paused: by Ctrl-C, a limit, an API error, a web search that does not work, or
    three steps that saved nothing.
    """
    if question is None and resume is None:
        raise click.UsageError(
            'Give a question, as in: pathfinder run "Is SQLite safe on NFS?"; or --resume.'
        )
    if question is not None and resume is not None:
        raise click.UsageError("Give a question or --resume, not both: a session keeps its own question.")
    flags["iterations"] = flags["iterations"] or count
    flags["sources"] = sessions.from_here(flags["sources"])
    if flags["branch"] is not None or flags["remote"] is not None:
        return _detach_elsewhere(question, resume, flags, as_json)

    options = research.SessionOptions(
        flags["iterations"],
        flags["sources"],
        flags["allow"],
        sessions.rules_from_here(flags["deny"]),
        flags["parallel"],
        flags["depth"],
    )
    limits = RunLimits(dollars=flags["max_cost"], seconds=flags["max_time"])
    settings = RunSettings(limits, flags["model"], flags["no_model"])
    if question is None:
        session = sessions.find_web(resume or None)
        workflow.resume(session, options, settings)
    else:
        session = workflow.begin(sessions.opened_project(), question, options, settings)
    if flags["detach"]:
        return _detach_session(session, flags, as_json)

    show = output.note if as_json else output.say
    gathered = workflow.work(session, settings, RunListener(show, output.note, output.progress))
    summary = workflow.finish(session)
    completed = summary["status"] == "completed"
    if not completed:
        summary["resume"] = sessions.resume_command(session)
    show(_closing_text(summary, gathered))
    if as_json:
        output.print_json(summary)
    return 0 if completed or gathered else 1


def _closing_text(summary: RunSummary, gathered: bool) -> str:
    lines = [f"{summary['status'].capitalize()}: {summary['stop_reason']}"]
    unsearched = [row["reason"] for row in summary["unread"] if row["source"] == research.THE_WEB]
    lines += unsearched
    if unread_count := len(summary["unread"]) - len(unsearched):
        count = counted(unread_count, "source")
        lines.append(f"Not read, or read in part: {count}. `pathfinder status` and the report name them.")
    if "report_html" in summary:
        lines += [f"Report: {summary['report']}", f"        {summary['report_html']}"]
    if "marker" in summary:
        lines.append(summary["marker"])
    elif gathered:
        lines.append(f"To go on with a model: {summary['resume']}")
    else:
        lines.append(f"To go on: {summary['resume']}")
    return "\n".join(lines)


def _as_arguments(flags: dict[str, Any], names: frozenset[str]) -> list[str]:
    """Spell out the named options as arguments for another `pathfinder run`."""
    arguments = []
    for name in sorted(names):
        values = flags[name]
        if not isinstance(values, list | tuple):
            values = [values]
        for value in filter(None, values):
            arguments.append(f"--{name.replace('_', '-')}")
            if value is not True:
                arguments.append(str(value))
    return arguments


def _detach_elsewhere(question: str | None, resume: str | None, flags: dict[str, Any], as_json: bool) -> int:
    """Hand the whole command to another worktree or machine, where the session will live."""
    arguments = _as_arguments(flags, _SESSION_FLAGS | _RUN_FLAGS)
    if question is not None:
        arguments += ["--", catalog.tidy_question(question)]
    elif resume:
        arguments += ["--resume", resume]
    else:
        arguments.append("--resume")
    return _detach(arguments, flags, as_json)


def _detach_session(session: Session, flags: dict[str, Any], as_json: bool) -> int:
    """Run a session of this project in a terminal of its own, or pause it if that fails."""
    try:
        return _detach(["--resume", session.id, *_as_arguments(flags, _RUN_FLAGS)], flags, as_json)
    except Refusal as refusal:
        research.pause(session, "it could not be detached")
        raise Refusal(*refusal.problems, f"To run it here: {sessions.resume_command(session)}") from None


def _detach(arguments: list[str], flags: dict[str, Any], as_json: bool) -> int:
    from pathfinder.branches.api import start_run

    started = start_run(
        output.project_root(), arguments, branch=flags["branch"], remote=flags["remote"], mux=flags["mux"]
    )
    follow = started["follow"]
    result = {"session": None, "status": "running", "stop_reason": None, **started}
    output.emit(
        as_json, result, f"Running in {started['terminal']}, at {started['path']}.\nFollow it: {follow}"
    )
    return 0
