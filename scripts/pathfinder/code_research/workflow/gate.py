"""Approval and the exit gate. Complete is not approved, and an approval covers exactly one text."""

from __future__ import annotations

from pathfinder import store
from pathfinder.code_research import check, permits
from pathfinder.code_research.baseline import storage
from pathfinder.code_research.state import DOCUMENT, NOT_APPROVED, CodeSession
from pathfinder.core import clock
from pathfinder.core.errors import Refusal
from pathfinder.core.redact import redact
from pathfinder.store import Json

_ALREADY_APPROVED = (
    "Phase 1 (Research) is already approved and complete. Showing the exit gate again.",
    "Phase 1 (Research)는 이미 승인·완료되었습니다. Exit Gate를 재표시합니다.",
)
_AT_THE_GATE = "Ask the user: proceed, redo or edit, or pause. Send the answer to code_gate."


def result_header(session: CodeSession, action: str) -> Json:
    return {
        "session": session.id,
        "action": action,
        "task": session.task,
        "work_dir": session.relative_path(session.work_dir),
        "document": session.relative_path(session.document),
    }


def require_research_phase(session: CodeSession) -> None:
    phase = session.meta.get("current_phase")
    if not session.is_own and phase != "research":
        raise Refusal(
            f'{session.relative_path(session.state_file)}: current_phase is "{phase}", not '
            '"research". Take the session '
            "back to research in deep-work, or give a task without --session to research it on its own."
        )


def resume(session: CodeSession, options: Json) -> Json | None:
    """Where a finished research goes on; None if it has to be researched (again)."""
    marked = session.is_set("research_approved")
    lacks_proof = marked and not session.meta.get("research_approved_hash")
    if not (marked or session.is_set("research_complete")) or lacks_proof or not session.document.exists():
        return None
    if options != session.mapping("research_options"):
        session.with_unsaved(research_options=options).source_root()
        session = session.update(research_options=options)
    if session.is_approved():
        message = _ALREADY_APPROVED[session.is_korean]
        return result_header(session, "exit_gate") | {
            "message": message,
            "stale": stale(session),
            "next": _AT_THE_GATE,
        }
    session, copy = withdraw_if_edited(session)
    session, drift = storage.check_drift(session, mend=True)
    permits.allow_only(session.work_dir, [DOCUMENT])
    return result_header(session, "review") | {
        "edited_copy": copy,
        "stale": list(filter(check.is_stale, check.rows(session, drift))),
        "next": "Start no worker. Call code_finish, which checks the document as it is, then review it.",
    }


def withdraw_if_edited(session: CodeSession) -> tuple[CodeSession, str | None]:
    """An edit after approval is kept, with a copy, and needs review again. Returns the copy's path."""
    raw, text = session.read_bytes(DOCUMENT), session.read_text(DOCUMENT)
    if not session.is_set("research_approved") or session.is_approved() or raw is None or text is None:
        return session, None
    number = session.next_version_number()
    copy = session.work_dir / f"research.v{number}-edit.md"
    with store.transaction(session.work_dir) as save:
        save.write(copy.name, raw if redact(text) == text else redact(text))
    keys = {
        "iteration_count": number,
        "research_complete": True,
        "review_state": "idle",
        "research_review_round": 0,
    }
    return session.update(**keys, **NOT_APPROVED), session.relative_path(copy)


def stale(session: CodeSession) -> list[Json]:
    return list(filter(check.is_stale, check.rows(*storage.check_drift(session, mend=False))))


def require_checked(session: CodeSession) -> str:
    """The document's fingerprint, if code_finish accepted exactly this text."""
    fingerprint = session.fingerprint()
    if (
        not session.is_set("research_complete")
        or fingerprint is None
        or fingerprint != storage.load_baseline(session).document
    ):
        raise Refusal(
            f"{session.relative_path(session.document)} has not been checked as it is now. Call "
            "code_finish first."
        )
    return fingerprint


def approve(session: CodeSession, *, skip_review: bool) -> Json:
    fingerprint = require_checked(session)
    keys: Json = {}
    if session.meta.get("review_state") not in ("completed", "skipped"):
        if not skip_review:
            raise Refusal(
                "The review is not finished. Close it with code_review, or on the user's word skip_review."
            )
        keys["review_state"] = "skipped"
    if not session.is_approved():
        keys |= {
            "research_approved": True,
            "research_approved_at": clock.now(),
            "research_approved_hash": fingerprint,
        }
    session = session.update(**keys)
    permits.allow_only(session.work_dir, [])
    approval = {key: session.meta[key] for key in NOT_APPROVED if key in session.meta}
    return result_header(session, "exit_gate") | approval | {"stale": stale(session), "next": _AT_THE_GATE}


def redo(session: CodeSession) -> Json:
    session, _ = withdraw_if_edited(session)
    session = session.update(**NOT_APPROVED, review_state="idle", research_review_round=0)
    permits.allow_only(session.work_dir, [DOCUMENT])
    return result_header(session, "review") | {
        "next": "The approval is cleared. Edit the document and call code_finish, "
        "or call code_start with scope, incremental or force_rerun."
    }


def proceed(session: CodeSession) -> Json:
    """The one step that changes deep-work's phase, and only on the user's word."""
    if not session.is_approved():
        raise Refusal("The research is not approved as it stands. Call code_start to see what is left.")
    if session.is_own:
        advice = "The research is ready to plan from. Cite its findings by their RF and RA numbers."
    elif session.is_flat:
        # That version may go through a spec phase first, which only its own orchestrator can tell.
        advice = "Resume the session in deep-work, which moves it to its next phase."
    else:
        session = session.update(current_phase="plan")
        advice = "The session is now in its plan phase. Resume it in deep-work."
    return result_header(session, "done") | {"next": advice}


def pause(session: CodeSession) -> Json:
    return result_header(session, "paused") | {
        "next": f"To come back: /pathfinder:deep-research --session={session.id}"
    }
