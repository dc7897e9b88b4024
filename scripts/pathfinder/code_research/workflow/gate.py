"""Approval and the exit gate. Complete is not approved, and an approval covers exactly one text."""

from __future__ import annotations

from pathfinder import store
from pathfinder.code_research import check, permits
from pathfinder.code_research.baseline import storage
from pathfinder.code_research.session import DOCUMENT, CodeSession
from pathfinder.code_research.state import NOT_APPROVED, NOT_REVIEWED, StateChanges
from pathfinder.code_research.workflow.plan import plan_material
from pathfinder.core import clock
from pathfinder.core.errors import Refusal
from pathfinder.core.redact import redact
from pathfinder.store import Json
from pathfinder.text.labels import labels

_AT_THE_GATE = "Ask the user: proceed, redo or edit, or pause. Send the answer to code_gate."
_OFFER_A_PLAN = (
    "Offer a plan in your reply: numbered steps, each with its files and the findings that it rests on, "
    "cited as [RF-001]. Give every one of `plan_from.files` a step, or say why it needs none. Then ask "
    "whether to carry it out, and change nothing before the user agrees. Before calling that work done, "
    "call code_impact with this session. The user can run the same check as `pathfinder impact`."
)


def result_header(session: CodeSession, action: str) -> Json:
    """Return the fields that open a tool's result. `action` names the step that comes next."""
    return {
        "session": session.id,
        "action": action,
        "task": session.task,
        "work_dir": session.relative_path(session.work_dir),
        "document": session.relative_path(session.document),
    }


def require_research_phase(session: CodeSession) -> None:
    """Refuse a deep-work session that is in another phase than research."""
    phase = session.phase
    if not session.is_own and phase != "research":
        raise Refusal(
            f'{session.relative_path(session.state_file)}: current_phase is "{phase}", not '
            '"research". Take the session '
            "back to research in deep-work, or give a task without --session to research it on its own."
        )


def resume(session: CodeSession, options: Json) -> Json | None:
    """Send a finished research on to its review or exit gate. Return None if it has to be researched."""
    lacks_hash = session.is_marked_approved and not session.approved_hash
    if not session.is_marked_finished or lacks_hash or not session.document.exists():
        return None
    if options != session.options:
        session.with_unsaved(research_options=options).source_root()
        session = session.update(research_options=options)
    if session.is_approved():
        message = labels(session.language)["code_already_approved"]
        return result_header(session, "exit_gate") | {
            "message": message,
            "stale": stale(session),
            "next": _AT_THE_GATE,
        }
    session, copy = withdraw_if_edited(session)
    session, drift = storage.check_drift(session, fix=True)
    permits.allow_only(session.work_dir, [DOCUMENT])
    return result_header(session, "review") | {
        "edited_copy": copy,
        "stale": check.stale_findings(session, drift),
        "next": "Start no worker. Call code_finish, which checks the document as it is, then review it.",
    }


def withdraw_if_edited(session: CodeSession) -> tuple[CodeSession, str | None]:
    """Withdraw the approval of a document that was edited since, and return the path of its backup."""
    raw, text = session.read_bytes(DOCUMENT), session.read_text(DOCUMENT)
    if not session.is_marked_approved or session.is_approved() or raw is None or text is None:
        return session, None
    number = session.next_version_number()
    copy = session.work_dir / f"research.v{number}-edit.md"
    with store.transaction(session.work_dir) as save:
        save.write(copy.name, raw if redact(text) == text else redact(text))
    changes = StateChanges(iteration_count=number, research_complete=True) | NOT_REVIEWED | NOT_APPROVED
    return session.update(**changes), session.relative_path(copy)


def stale(session: CodeSession) -> list[check.FindingStatus]:
    """Return the findings whose code has changed or is gone, without saving anything."""
    _, drift = storage.check_drift(session, fix=False)
    return check.stale_findings(session, drift)


def require_checked(session: CodeSession) -> str:
    """Return the document's fingerprint. Refuse unless code_finish accepted exactly this text."""
    fingerprint = session.fingerprint()
    if (
        not session.is_complete
        or fingerprint is None
        or fingerprint != storage.load_baseline(session).document
    ):
        raise Refusal(
            f"{session.relative_path(session.document)} has not been checked as it is now. Call "
            "code_finish first."
        )
    return fingerprint


def approve(session: CodeSession, *, skip_review: bool) -> Json:
    """Record the user's approval of the document as it is. The review must be closed or skipped."""
    fingerprint = require_checked(session)
    changes = StateChanges()
    if not session.is_review_closed:
        if not skip_review:
            raise Refusal(
                "The review is not finished. Close it with code_review, or on the user's word skip_review."
            )
        changes["review_state"] = "skipped"
    if not session.is_approved():
        changes |= {
            "research_approved": True,
            "research_approved_at": clock.now(),
            "research_approved_hash": fingerprint,
        }
    session = session.update(**changes)
    permits.allow_only(session.work_dir, [])
    approval = {key: session.meta[key] for key in NOT_APPROVED if key in session.meta}
    return result_header(session, "exit_gate") | approval | {"stale": stale(session), "next": _AT_THE_GATE}


def redo(session: CodeSession) -> Json:
    """Clear the approval and the review, so that the document can be edited or researched again."""
    session, _ = withdraw_if_edited(session)
    session = session.update(**(NOT_APPROVED | NOT_REVIEWED))
    permits.allow_only(session.work_dir, [DOCUMENT])
    return result_header(session, "review") | {
        "next": "The approval is cleared. Edit the document and call code_finish, "
        "or call code_start with scope, incremental or force_rerun."
    }


def proceed(session: CodeSession) -> Json:
    """Leave the exit gate of an approved research. This is the only step that changes deep-work's phase."""
    if not session.is_approved():
        raise Refusal("The research is not approved as it stands. Call code_start to see what is left.")
    if session.is_own:
        material = {"plan_from": plan_material(session), "stale": stale(session), "next": _OFFER_A_PLAN}
        return result_header(session, "done") | material
    if session.is_flat:
        # That version may go through a spec phase first, which only its own orchestrator can tell.
        advice = "Resume the session in deep-work, which moves it to its next phase."
    else:
        session = session.update(current_phase="plan")
        advice = "The session is now in its plan phase. Resume it in deep-work."
    return result_header(session, "done") | {"next": advice}


def pause(session: CodeSession) -> Json:
    """Say how to come back to the research later. Nothing is changed."""
    return result_header(session, "paused") | {
        "next": f"To come back: /pathfinder:deep-research --session={session.id}"
    }
