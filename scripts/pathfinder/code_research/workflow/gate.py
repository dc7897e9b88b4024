"""Approval and the exit gate. Complete is not approved, and an approval covers exactly one text."""

from __future__ import annotations

from pathfinder import store
from pathfinder.code_research import check, permits
from pathfinder.code_research.baseline import storage
from pathfinder.code_research.state import DOCUMENT, NOT_APPROVED, Study
from pathfinder.core import clock
from pathfinder.core.errors import Refusal
from pathfinder.core.redact import redact
from pathfinder.store import Json

_ALREADY_APPROVED = (
    "Phase 1 (Research) is already approved and complete. Showing the exit gate again.",
    "Phase 1 (Research)는 이미 승인·완료되었습니다. Exit Gate를 재표시합니다.",
)
_AT_THE_GATE = "Ask the user: proceed, redo or edit, or pause. Send the answer to code_gate."


def heading(study: Study, action: str) -> Json:
    return {
        "session": study.id,
        "action": action,
        "task": study.task,
        "work_dir": study.shown(study.work_dir),
        "document": study.shown(study.document),
    }


def require_research_phase(study: Study) -> None:
    phase = study.meta.get("current_phase")
    if not study.is_own and phase != "research":
        raise Refusal(
            f'{study.shown(study.state_file)}: current_phase is "{phase}", not "research". Take the session '
            "back to research in deep-work, or give a task without --session to research it on its own."
        )


def resume(study: Study, options: Json) -> Json | None:
    """Where a finished research goes on; None if it has to be researched (again)."""
    marked = study.is_set("research_approved")
    lacks_proof = marked and not study.meta.get("research_approved_hash")
    if not (marked or study.is_set("research_complete")) or lacks_proof or not study.document.exists():
        return None
    if options != study.mapping("research_options"):
        study.assuming(research_options=options).source_root()
        study = study.update(research_options=options)
    if study.is_approved():
        message = _ALREADY_APPROVED[study.is_korean]
        return heading(study, "exit_gate") | {"message": message, "stale": stale(study), "next": _AT_THE_GATE}
    study, copy = withdraw_if_edited(study)
    study, drift = storage.audit(study, mend=True)
    permits.open_only(study.work_dir, [DOCUMENT])
    return heading(study, "review") | {
        "edited_copy": copy,
        "stale": list(filter(check.is_stale, check.rows(study, drift))),
        "next": "Start no worker. Call code_finish, which checks the document as it is, then review it.",
    }


def withdraw_if_edited(study: Study) -> tuple[Study, str | None]:
    """An edit after approval is kept, with a copy, and needs review again. Returns the copy's path."""
    raw, text = study.raw(DOCUMENT), study.text(DOCUMENT)
    if not study.is_set("research_approved") or study.is_approved() or raw is None or text is None:
        return study, None
    number = study.free_version()
    copy = study.work_dir / f"research.v{number}-edit.md"
    with store.transaction(study.work_dir) as save:
        save.write(copy.name, raw if redact(text) == text else redact(text))
    keys = {
        "iteration_count": number,
        "research_complete": True,
        "review_state": "idle",
        "research_review_round": 0,
    }
    return study.update(**keys, **NOT_APPROVED), study.shown(copy)


def stale(study: Study) -> list[Json]:
    return list(filter(check.is_stale, check.rows(*storage.audit(study, mend=False))))


def require_checked(study: Study) -> str:
    """The document's fingerprint, if code_finish accepted exactly this text."""
    fingerprint = study.fingerprint()
    if (
        not study.is_set("research_complete")
        or fingerprint is None
        or fingerprint != storage.stored(study).document
    ):
        raise Refusal(
            f"{study.shown(study.document)} has not been checked as it is now. Call code_finish first."
        )
    return fingerprint


def approve(study: Study, *, skip_review: bool) -> Json:
    fingerprint = require_checked(study)
    keys: Json = {}
    if study.meta.get("review_state") not in ("completed", "skipped"):
        if not skip_review:
            raise Refusal(
                "The review is not finished. Close it with code_review, or on the user's word skip_review."
            )
        keys["review_state"] = "skipped"
    if not study.is_approved():
        keys |= {
            "research_approved": True,
            "research_approved_at": clock.now(),
            "research_approved_hash": fingerprint,
        }
    study = study.update(**keys)
    permits.open_only(study.work_dir, [])
    approval = {key: study.meta[key] for key in NOT_APPROVED if key in study.meta}
    return heading(study, "exit_gate") | approval | {"stale": stale(study), "next": _AT_THE_GATE}


def redo(study: Study) -> Json:
    study, _ = withdraw_if_edited(study)
    study = study.update(**NOT_APPROVED, review_state="idle", research_review_round=0)
    permits.open_only(study.work_dir, [DOCUMENT])
    return heading(study, "review") | {
        "next": "The approval is cleared. Edit the document and call code_finish, "
        "or call code_start with scope, incremental or force_rerun."
    }


def proceed(study: Study) -> Json:
    """The one step that changes deep-work's phase, and only on the user's word."""
    if not study.is_approved():
        raise Refusal("The research is not approved as it stands. Call code_start to see what is left.")
    if study.is_own:
        advice = "The research is ready to plan from. Cite its findings by their RF and RA numbers."
    elif study.is_flat:
        # That version may go through a spec phase first, which only its own orchestrator can tell.
        advice = "Resume the session in deep-work, which moves it to its next phase."
    else:
        study = study.update(current_phase="plan")
        advice = "The session is now in its plan phase. Resume it in deep-work."
    return heading(study, "done") | {"next": advice}


def pause(study: Study) -> Json:
    return heading(study, "paused") | {
        "next": f"To come back: /pathfinder:deep-research --session={study.id}"
    }
