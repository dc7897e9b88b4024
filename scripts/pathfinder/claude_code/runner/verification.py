"""An unattended check of a document, from fetching its sources to writing its reports."""

from dataclasses import replace

from pathfinder.claude_code.runner.jobs import DocumentJob
from pathfinder.claude_code.runner.loop import StepLoop
from pathfinder.claude_code.runner.step import StepRunner
from pathfinder.claude_code.runner.workflow import RunListener, RunSettings
from pathfinder.core import claude_program
from pathfinder.research import api as research
from pathfinder.research.api import OpenedDocument
from pathfinder.sessions import catalog
from pathfinder.sessions.catalog import Session

_NO_MODEL = "no model: the statements are not judged"


def check_document(
    session: Session, document: OpenedDocument, settings: RunSettings, listener: RunListener, refetch: bool
) -> bool:
    """Run the check until it is completed or paused. Return False if it was cut short.

    Without a model that can be used, it ends with what code has found.
    """
    with catalog.live(session):
        with listener.progress_bar("Reading the sources") as advance:
            check = research.prepare(session, document, refetch, advance)
        if not check.waiting:
            return True
        fallback = "Going on as with --no-model."
        if program := settings.program():
            listener.on_progress(f"{research.progress_line(check)} Ctrl-C pauses.")
            limits = replace(settings.limits, workers=check.state.meta["parallel"])
            runner = StepRunner(program, session, settings.model)
            loop = StepLoop(runner, limits, listener.on_progress, DocumentJob(session))
            loop.run()
            if not loop.logged_out:
                return not research.read_check(session).waiting
            listener.on_warning(f"{loop.pause_reason}. {fallback}")
        elif not settings.no_model:
            listener.on_warning(f"{claude_program.MISSING} {fallback}")
        research.pause(session, _NO_MODEL)
        return True
