"""One function for each tool of code research: it opens the session and runs that step.

`start` and `finish` are imported on use. They load the survey and the ranking, which `search` and `check`
would otherwise pay for whenever they import the api.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path, PurePath
from typing import Literal

from pathfinder.code_research import lookup
from pathfinder.code_research.workflow import assemble, cross_review, gate, review
from pathfinder.code_research.workflow.start_request import StartRequest
from pathfinder.core import conversation
from pathfinder.core.errors import Refusal
from pathfinder.store import Json

# Given the project, the task, and the files and libraries that bear on it, returns lines for the workers.
RelatedKnowledge = Callable[[Path, str, list[str], list[str]], list[str]]


def start_research(
    project: Path, request: StartRequest, conversation_id: str | None, find_related: RelatedKnowledge
) -> Json:
    """Start or resume a research, brief its workers, and make it this conversation's session."""
    from pathfinder.code_research.workflow import start
    from pathfinder.code_research.workflow.initial_context import try_step

    started = start.start(project, request, conversation.load(conversation_id).get("code_session"))
    if briefing := started.briefing:
        context = briefing.context
        remembered = try_step(
            "Searching earlier lessons and claims",
            lambda: find_related(project, briefing.session.task, list(context.files), context.libraries),
            context.warnings,
        )
        briefing.publish(remembered or [])
        started.result["remembered"] = remembered or []
    conversation.update(conversation_id, code_session=started.result["session"])
    return started.result


def verify_document(project: Path, session_id: str, path: str) -> Json:
    """Verify one worker's file without saving anything. A false citation is refused."""
    name = PurePath(path).name
    warnings = assemble.verify_file(lookup.find(project, session_id), name)
    return {"document": name, "holds": True, "warnings": warnings}


def list_usages(project: Path, session_id: str, name: str, limit: int) -> Json:
    """Find a name's definitions and references in the source that a session works on."""
    from pathfinder.codebase.usages.search import find_usages

    return find_usages(lookup.find(project, session_id).source_root(), name).as_json(limit)


def finish_research(project: Path, session_id: str) -> Json:
    """Merge, verify and save what the workers wrote."""
    from pathfinder.code_research.workflow import finish

    return finish.finish(lookup.find(project, session_id))


def review_research(
    project: Path, session_id: str, reviews: Sequence[Json] | None, judgments: Sequence[Json] | None
) -> Json:
    """Record a round of `reviews`, or close the review with `judgments`. A pass with no issue closes it."""
    session = lookup.find(project, session_id)
    if (reviews is None) == (judgments is None):
        raise Refusal("Send either `reviews`, to record a round, or `judgments`, to close the review.")
    if judgments is not None:
        return review.close(session, judgments)
    session, result = review.record_round(session, reviews or [])
    if "reverted" in result:
        finish_research(project, session.id)
    if not result["issues"] and result["verdict"] == "pass":
        return result | review.close(lookup.find(project, session.id), [])
    if result["verdict"] == "unscored" and not result["issues"]:
        result["next"] = "Tell the user that no reviewer scored the research, and send empty `judgments`."
    else:
        result["next"] = (
            "Let the user choose what to fix. After any edit call code_finish; then send `judgments`."
        )
    return result


def run_cross_reviews(project: Path, session_id: str, programs: Sequence[str]) -> Json:
    """Have other vendors' command-line programs review the verified document."""
    session = lookup.find(project, session_id)
    gate.require_checked(session)
    return {"reviews": cross_review.review(session, programs, review.checklist(session))}


def record_decision(
    project: Path,
    session_id: str,
    decision: Literal["approve", "proceed", "redo", "pause"],
    *,
    skip_review: bool,
) -> Json:
    """Carry out what the user decided at the approval or at the exit gate."""
    session = lookup.find(project, session_id)
    gate.require_research_phase(session)
    if decision == "approve":
        return gate.approve(session, skip_review=skip_review)
    if decision == "proceed":
        return gate.proceed(session)
    if decision == "redo":
        return gate.redo(session)
    return gate.pause(session)
