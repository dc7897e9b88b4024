"""An unattended research from start to end: open the session, work on it, and write its reports."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NotRequired, TypedDict

from pathfinder.claude_code.runner.loop import RunLimits, StepLoop
from pathfinder.claude_code.runner.step import StepRunner
from pathfinder.core import claude_program
from pathfinder.core.errors import Refusal
from pathfinder.core.settings import find_ignored_keys
from pathfinder.core.strings import clip, counted, one_line
from pathfinder.research import api as research
from pathfinder.sessions import catalog
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json

DEFAULT_ITERATIONS = 50


@dataclass(frozen=True)
class RunSettings:
    """How this run does its work. Unlike a session's options, none of it is stored."""

    limits: RunLimits
    model: str | None = None
    no_model: bool = False

    def program(self) -> str | None:
        """Return the path of Claude Code, or None if it is missing or not wanted."""
        if self.no_model:
            return None
        return claude_program.program()


@dataclass(frozen=True)
class RunListener:
    """The callbacks through which a run reports. The runner itself prints nothing."""

    on_progress: Callable[[str], object]
    on_warning: Callable[[str], object]
    # Takes a label, and gives a context in which `advance(done, total)` may be called.
    progress_bar: Callable[[str], AbstractContextManager[Callable[[int, int], None]]]


class RunSummary(TypedDict):
    """Where a session stands after a run. This is the JSON of `pathfinder run`."""

    session: str
    status: str
    stop_reason: str
    iteration: int
    budget: int
    cost: float
    unread: list[dict[str, str]]
    report: NotRequired[str]
    report_html: NotRequired[str]
    marker: NotRequired[str]
    resume: NotRequired[str]


def begin(project: Path, question: str, options: research.SessionOptions, settings: RunSettings) -> Session:
    """Create a session for the question, unless the run would have neither a model nor sources."""
    question = catalog.tidy_question(question)
    if not options.sources:
        _require_model(settings)
    if options.depth is None:
        iterations = options.iterations or DEFAULT_ITERATIONS
        options = replace(options, depth=research.DEFAULT_DEPTH, iterations=iterations)
    return research.begin(project, question, options, DEFAULT_ITERATIONS)


def resume(session: Session, options: research.SessionOptions, settings: RunSettings) -> None:
    """Make a session ready to go on with these options, unless another process is running it."""
    state = session.read().meta
    finished = state.get("status") == "completed" and not options.iterations
    if not (options.sources or state.get("sources") or finished):
        _require_model(settings)
    if catalog.is_live(session.folder):
        raise Refusal(f"{session.id} is already being run. Change it with `pathfinder steer`.")
    research.resume(session, options)


def work(session: Session, settings: RunSettings, listener: RunListener) -> bool:
    """Run the session until it is completed or paused.

    Without a model that can be used, the best passages of its sources are gathered instead.
    Returns True if that is what happened.
    """
    with catalog.live(session):
        state = session.read().meta
        if state["status"] == "completed":
            return False
        listener.on_progress(f"{session.id}: {clip(one_line(state['question']), 200)}")
        for warning in find_ignored_keys(session.project):
            listener.on_warning(warning)
        fallback = "Falling back to --no-model: gathering passages from the sources."
        if program := settings.program():
            listener.on_progress(f"At iteration {state['iteration']} of {state['budget']}. Ctrl-C pauses.")
            research.check_search_settings(session, in_project=False)
            runner = StepRunner(program, session, settings.model)
            limits = replace(settings.limits, workers=research.read_ledger(session).worker_count)
            loop = StepLoop(runner, limits, listener.on_progress)
            loop.run()
            has_explored = session.read().meta["iteration"] > 0
            if not loop.logged_out or not state.get("sources") or has_explored:
                return False
            listener.on_progress(f"{loop.pause_reason}. {fallback}")
        elif not settings.no_model:
            listener.on_progress(f"{claude_program.MISSING} {fallback}")
        _gather_passages(session, listener)
        return True


def ask(session: Session, question: str, settings: RunSettings, listener: RunListener) -> Json:
    """Answer a follow-up question from a session, and return the session's status afterwards."""
    program = settings.program()
    if program is None:
        raise Refusal(claude_program.MISSING, "`pathfinder search` finds claims without a model.")
    research.ask(session, question)
    with catalog.live(session):
        StepLoop(StepRunner(program, session, settings.model), settings.limits, listener.on_progress).run()
    return research.session_status(session)


def finish(session: Session) -> RunSummary:
    """Write the session's Markdown and HTML reports, and return where it stands."""
    status = research.session_status(session)
    summary = RunSummary(
        session=status["session"],
        status=status["status"],
        stop_reason=status["stop_reason"],
        iteration=status["iteration"],
        budget=status["budget"],
        cost=status["cost"],
        unread=status["unread"],
    )
    with suppress(OSError):  # a full disk may be why the run was paused
        summary["report"] = research.write_report(session, "md")["path"]
        summary["report_html"] = research.write_report(session, "html")["path"]
    if status["status"] == "completed":
        summary["marker"] = status["marker"]
    return summary


def _require_model(settings: RunSettings) -> None:
    if settings.program():
        return
    hint = "With --sources PATH, Pathfinder can gather quotations from your own files without a model."
    if settings.no_model:
        raise Refusal("--no-model needs sources to read.", hint)
    raise Refusal(claude_program.MISSING, hint)


def _gather_passages(session: Session, listener: RunListener) -> None:
    """Record the sources' best passages without judging them, and pause the session."""
    reason = "no model, and no passages could be gathered"
    try:
        with listener.progress_bar("Indexing the sources") as advance:
            count, unread = research.gather_passages(session, advance)
        reason = "no model: passages were gathered, and are not judged"
    finally:
        research.pause(session, reason)
    for problem in unread:
        listener.on_warning(f"Not read: {problem}")
    listener.on_progress(
        f"Gathered {counted(count, 'passage')}, checked but not judged: no model has read the sources."
    )
