"""The work that the step loop can run: a research, or the check of a document."""

from typing import Protocol

from pathfinder.core.strings import clip, counted
from pathfinder.research import api as research
from pathfinder.research.api import Action, Step
from pathfinder.sessions.catalog import Session

_PROGRESS_LINES = {
    "spawn": "Asking questions",
    "audit": "Auditing quotations",
    "report": "Writing the answer",
    "review": "Reviewing the draft",
    "verify": "Auditing sentences",
}


class Job(Protocol):
    """Where the loop gets its steps, and learns what became of them."""

    def take_step(self, worker: str) -> tuple[Step, str]:
        """Lease the worker its next step. Return it with a line that announces it."""

    def outcome(self, step: Step) -> tuple[bool, str]:
        """Return whether the step was saved, and a line of progress if there is one to show."""


class ResearchJob:
    """The steps of a research. A run that begins with a follow-up question answers that alone."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._is_for_follow_up = research.read_ledger(session).audit.open_follow_up is not None

    def take_step(self, worker: str) -> tuple[Step, str]:
        ledger, step = research.take_step(self._session, worker)
        if self._is_for_follow_up and not ledger.audit.open_follow_up:
            research.release_steps(self._session, worker)
            return Step(Action.DONE), ""
        subject = clip(research.step_subject(ledger, step), 200)
        return step, _PROGRESS_LINES.get(step.action) or f"Exploring: {subject}"

    def outcome(self, step: Step) -> tuple[bool, str]:
        ledger = research.read_ledger(self._session)
        saved = step.id in ledger.agenda.recorded
        if saved and (ledger.depth or step.action == "explore"):
            return saved, research.progress_after_step(ledger, step)
        return saved, ""


class DocumentJob:
    """The steps of a document's check."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def take_step(self, worker: str) -> tuple[Step, str]:
        _, step = research.take_check_step(self._session, worker)
        return step, f"Judging {counted(len(step.items), 'statement')}"

    def outcome(self, step: Step) -> tuple[bool, str]:
        check = research.read_check(self._session)
        return step.id in check.recorded, research.progress_line(check)
