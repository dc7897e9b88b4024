"""Telling that web search does not work, and why."""

import os
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from pathfinder.core import claude_settings
from pathfinder.core.strings import clip, one_line
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.reading import unread
from pathfinder.research.web_search import outcomes, transcripts
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json

# What stands for web search in the list of what was not read.
THE_WEB = "the web"
_NOT_SEARCHED = "The web was not searched,"
_PARTLY_SEARCHED = "The web was not searched for part of this research,"
_REMEDIES = {
    outcomes.MISSING: "Allow WebSearch, or use a provider that has it",
    outcomes.DENIED: "Allow WebSearch (see /permissions)",
    outcomes.CAPPED: "Raise CLAUDE_CODE_MAX_WEB_SEARCHES_PER_SESSION, or begin a new conversation",
    outcomes.FAILED: "Wait, or remove the cause of that error",
}


@dataclass(frozen=True)
class Outage:
    """Why a session's latest web search did not work."""

    kind: str
    cause: str
    # Whether it is just one error, after which the next search may well work.
    is_single_error: bool
    # Whether any search has worked since the session was begun or resumed.
    has_worked: bool

    @property
    def is_lasting(self) -> bool:
        """Whether a step that ends now has had to do without search."""
        return not (self.is_single_error and self.has_worked)

    @property
    def is_switched_off(self) -> bool:
        """Whether the user's set-up has no search, so that waiting will not help."""
        return self.kind in (outcomes.MISSING, outcomes.DENIED)

    @property
    def stop_reason(self) -> str:
        """The cause and the way on."""
        way_on = f"{_REMEDIES[self.kind]}, then resume"
        if self.is_switched_off:
            way_on += "; or resume with --sources PATH to research your own files or addresses alone"
        return f"{self.cause}. {way_on}"


def check_search_settings(session: Session, *, in_project: bool) -> None:
    """Note it if Claude Code's settings rule WebSearch out, so that no step is paid for to learn that.

    `in_project` says whether the project's own settings apply, as they do in a conversation.
    """
    root = session.project if in_project else None
    if path := claude_settings.file_with_search_rule("deny", root):
        # The cause goes into files that are shared, where the user's home folder does not belong.
        shown = path.removeprefix(f"{session.project}/").replace(f"{Path.home()}/", "~/", 1)
        outcomes.note(session.project, session.id, outcomes.DENIED, detail=f"a deny rule in {shown}")
    elif claude_settings.uses_bedrock(root) and not outcomes.read(session.project, session.id):
        # Only in a new session: a later Claude Code may have the tool, and a resume will then find it.
        outcomes.note(session.project, session.id, outcomes.MISSING)


def catch_up_on_searches(session: Session, conversation_id: str | None) -> None:
    """Note the searches that no hook has reported, from the log of this step or of this conversation."""
    if events := os.environ.get(transcripts.EVENTS_VARIABLE):
        transcripts.read_search_log(session, Path(events))
    elif conversation_id:
        transcripts.read_conversation(session, conversation_id)


def find_outage(session: Session) -> Outage | None:
    """Return why web search does not work, or None if the latest search since the last resume did."""
    latest_first = reversed(outcomes.read(session.project, session.id))
    recent = list(takewhile(lambda outcome: outcome["kind"] != outcomes.RESUMED, latest_first))
    failures = list(takewhile(lambda outcome: outcome["kind"] != outcomes.WORKED, recent))
    if not failures:
        return None
    # A denied tool is then reported missing too, and the denial is the better explanation.
    told = next((failure for failure in failures if failure["kind"] == outcomes.DENIED), failures[0])
    is_single_error = told["kind"] == outcomes.FAILED and len(failures) == 1
    return Outage(
        told["kind"], _cause(session, told), is_single_error, has_worked=len(recent) > len(failures)
    )


def search_notice(session: Session) -> Json:
    """Return the field `web_search`, which says that the web is not searched; or nothing if it is."""
    outage = find_outage(session)
    if outage is None or not outage.is_switched_off:
        return {}
    return {"web_search": f"Only the named sources are being searched, because {outage.cause}."}


def note_unsearched(session: Session, outage: Outage) -> None:
    """Put the web on the list of what was not read, which the status and the report show."""
    kinds = {outcome["kind"] for outcome in outcomes.read(session.project, session.id)}
    opening = _PARTLY_SEARCHED if outcomes.WORKED in kinds else _NOT_SEARCHED
    unread.note(session, {THE_WEB: f"{opening} because {outage.cause}."})


def note_recovery(ledger: Ledger) -> None:
    """Correct the note that the web was not searched, if a search has worked since."""
    kinds = {outcome["kind"] for outcome in outcomes.read(ledger.session.project, ledger.session.id)}
    if outcomes.WORKED not in kinds:
        return
    for row in unread.list_unread(ledger):
        if row["source"] == THE_WEB:
            unread.note(ledger.session, {THE_WEB: row["reason"].replace(_NOT_SEARCHED, _PARTLY_SEARCHED)})


def _cause(session: Session, failure: dict[str, str]) -> str:
    kind = failure["kind"]
    if kind == outcomes.CAPPED:
        return "web search has reached Claude Code's limit on searches"
    if kind == outcomes.MISSING:
        if claude_settings.uses_bedrock(session.project):
            return "web search is not available (Claude Code has no WebSearch tool on Amazon Bedrock)"
        return "web search is not available (Claude Code gives the workers no WebSearch tool)"
    # The words may be a worker's own, and must not pass for the completion marker.
    detail = clip(one_line(failure["detail"]), 200).replace("<", "‹").rstrip(".")
    return f"web search {'is denied' if kind == outcomes.DENIED else 'is failing'} ({detail})"
