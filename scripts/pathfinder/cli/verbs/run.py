"""`pathfinder run`: research a question unattended."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import click

from pathfinder.claude_code.runner.loop import Limits, Run
from pathfinder.claude_code.runner.step import Host
from pathfinder.cli import output, sessions
from pathfinder.core import claude_program
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip, counted, one_line
from pathfinder.research import lifecycle, status
from pathfinder.research.cycle import no_model as gathering
from pathfinder.research.report import write
from pathfinder.sessions import catalog
from pathfinder.sessions.catalog import Session

ITERATIONS = 50
_COUNT = click.IntRange(1, lifecycle.MAX_ITERATIONS)
_NOT_JUDGED = "no model: passages were gathered, and are not judged"
_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600}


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
    help="Holes to explore in all (default 50); for a finished session, how many more.",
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
@click.option("--parallel", type=click.IntRange(1, 16), default=1, help="Workers at once.")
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
def command(question: str | None, count: int | None, resume: str | None, as_json: bool, **given: Any) -> int:
    """Research QUESTION unattended, for N iterations, and write a report.

    Exits 1 when the run is paused: by Ctrl-C, a limit, an API error, or three steps that saved nothing.
    """
    if question is None and resume is None:
        raise click.UsageError(
            'Give a question, as in: pathfinder run "Is SQLite safe on NFS?"; or --resume.'
        )
    if question is not None and resume is not None:
        raise click.UsageError("Give a question or --resume, not both: a session keeps its own question.")
    given |= {"iterations": given["iterations"] or count, "sources": sessions.from_here(given["sources"])}
    if given["branch"] is not None or given["remote"] is not None:
        words = ["--resume", resume] if question is None else ["--", catalog.tidy_question(question)]
        return _detach([*_flags(given, _SESSION_FLAGS | _RUN_FLAGS), *filter(None, words)], given, as_json)
    options = lifecycle.SessionOptions(
        given["iterations"],
        given["sources"],
        given["allow"],
        sessions.rules_from_here(given["deny"]),
        given["parallel"],
    )
    program = None if given["no_model"] else claude_program.program()
    session = _session(question, resume, options, program, given["no_model"])
    if given["detach"]:
        return _detach_session(session, given, as_json)
    tell = output.note if as_json else output.say
    with catalog.live(session):
        gathered = _work(session, program, given, tell)
    return _finish(session, gathered, as_json)


def _session(
    question: str | None,
    resume: str | None,
    options: lifecycle.SessionOptions,
    program: str | None,
    no_model: bool,
) -> Session:
    session = None if question is not None else sessions.find_web(resume or None)
    meta = session.read().meta if session else {"question": catalog.tidy_question(question or "")}
    finished = meta.get("status") == "completed" and not options.iterations
    if not (program or options.sources or meta.get("sources") or finished):
        alone = "With --sources PATH, Pathfinder can gather quotations from your own files without a model."
        raise Refusal("--no-model needs sources to read." if no_model else claude_program.MISSING, alone)
    if session is None:
        return lifecycle.begin(sessions.opened_project(), meta["question"], options, ITERATIONS)
    if catalog.is_live(session.folder):
        raise Refusal(f"{session.id} is already being run. Change it with `pathfinder steer`.")
    lifecycle.resume(session, options)
    return session


def _work(
    session: Session, program: str | None, given: dict[str, Any], tell: Callable[[str], object]
) -> bool:
    """Run the session. Gives whether passages were gathered in place of a model's work."""
    meta = session.read().meta
    if meta["status"] == "completed":
        return False
    tell(f"{session.id}: {clip(one_line(meta['question']), 200)}")
    why = "" if given["no_model"] else claude_program.MISSING
    if program:
        tell(f"At iteration {meta['iteration']} of {meta['budget']}. Ctrl-C pauses.")
        run = Run(
            Host(program, session, given["model"]),
            Limits(given["parallel"], given["max_cost"], given["max_time"]),
            tell,
        )
        run.go()
        if not (run.logged_out and meta.get("sources")) or session.read().meta["iteration"]:
            return False
        why = f"{run.pause_reason}."
    if why:
        tell(f"{why} Falling back to --no-model: gathering passages from the sources.")
    reason = "no model, and no passages could be gathered"
    try:
        with output.progress("Indexing the sources") as advance:
            found, unread = gathering.gather_passages(session, advance)
        reason = _NOT_JUDGED
    finally:
        lifecycle.pause(session, reason)
    for problem in unread:
        output.note(f"Not read: {problem}")
    tell(f"Gathered {counted(found, 'passage')}, checked but not judged: no model has read the sources.")
    return True


def _finish(session: Session, gathered: bool, as_json: bool) -> int:
    about = status.session_status(session)
    done = about["status"] == "completed"
    result = {key: about[key] for key in ("session", "status", "stop_reason", "iteration", "budget", "cost")}
    lines = [f"{about['status'].capitalize()}: {about['stop_reason']}"]
    with suppress(OSError):  # a full disk may be why the run was paused
        result["report"] = write.write_report(session, "md")["path"]
        result["report_html"] = write.write_report(session, "html")["path"]
        lines += [f"Report: {result['report']}", f"        {result['report_html']}"]
    if done:
        result["marker"] = about["marker"]
        lines.append(about["marker"])
    else:
        result["resume"] = sessions.resume_command(session)
        lines.append(f"To go on{' with a model' if gathered else ''}: {result['resume']}")
    (output.note if as_json else output.say)("\n".join(lines))
    output.emit(as_json, result, lambda: None)
    return 0 if done or gathered else 1


_SESSION_FLAGS = frozenset({"iterations", "sources", "allow", "deny"})
_RUN_FLAGS = frozenset({"parallel", "model", "no_model", "max_cost", "max_time"})


def _flags(given: dict[str, Any], names: frozenset[str]) -> list[str]:
    """These options again, as words for another `pathfinder run`."""
    words = []
    for name in sorted(names):
        values = given[name] if isinstance(given[name], list | tuple) else [given[name]]
        for value in filter(None, values):
            words += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
    return words


def _detach_session(session: Session, given: dict[str, Any], as_json: bool) -> int:
    try:
        return _detach(["--resume", session.id, *_flags(given, _RUN_FLAGS)], given, as_json)
    except Refusal as refusal:
        lifecycle.pause(session, "it could not be detached")
        raise Refusal(*refusal.problems, f"To run it here: {sessions.resume_command(session)}") from None


def _detach(words: list[str], given: dict[str, Any], as_json: bool) -> int:
    from pathfinder.branches.api import start_run

    started = start_run(
        output.project_root(), words, branch=given["branch"], host=given["remote"], mux=given["mux"]
    )
    follow = started.get("follow", "pathfinder logs")
    result = {"session": None, "status": "running", "stop_reason": None, **started}
    output.emit(
        as_json, result, f"Running in {started['terminal']}, at {started['path']}.\nFollow it: {follow}"
    )
    return 0
