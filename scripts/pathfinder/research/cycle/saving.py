"""Changing a ledger: read under the lock, change in memory, then save every affected file at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from pathfinder import store
from pathfinder.core import clock, files
from pathfinder.research.ledger import load, serialize
from pathfinder.research.ledger.audit import AUDIT_FILE, Audit, audit_text
from pathfinder.research.ledger.ledger import AGENDA_FILE, ANSWER_FILE, Ledger
from pathfinder.research.report import formats, summary
from pathfinder.sessions.catalog import STATE_FILE, Session
from pathfinder.store import Document, Save

_SUMMARY_FILE = "summary.md"


@contextmanager
def editing(session: Session, *, only_adds_evidence: bool = False) -> Iterator[Ledger]:
    """Lock the session and yield its ledger, then save every change at once.

    An exception inside the block saves nothing. Never fetch or call a model inside it.
    A caller that `only_adds_evidence` cannot overwrite a hand edit of an evidence file, so the time
    to look for such edits is saved.
    """
    with store.transaction(session.folder) as save:
        ledger = load.read_locked(session, skip_edit_check=only_adds_evidence)
        yield ledger
        ledger.set(updated_at=clock.now())
        write_ledger(ledger, save)


def pause(session: Session, reason: str) -> None:
    """Mark an unfinished session as paused. This works even if a file other than `session.md` is damaged."""
    with store.transaction(session.folder) as save:
        state = session.read_locked()
        if state.meta["status"] != "completed":
            save.write(STATE_FILE, state.changed(status="paused", stop_reason=reason).text)


def write_ledger(ledger: Ledger, save: Save) -> None:
    """Put the changed records into `save`, with everything that is derived from them."""
    ledger.set(iteration=ledger.agenda.iteration)
    _write_claims(ledger, save)
    for name in ledger.changed_ids & ledger.evidence.keys():
        path = f"evidence/{name}.md"
        save.write(path, serialize.evidence_text(_existing(save, path, "evidence"), ledger.evidence[name]))
    save.write(STATE_FILE, ledger.state.text)
    save.write(AGENDA_FILE, serialize.agenda_text(ledger.agenda, ledger.question))
    if ledger.answer:
        save.write(ANSWER_FILE, ledger.answer.text)
    if ledger.audit != Audit() or (save.folder / AUDIT_FILE).exists():
        save.write(AUDIT_FILE, audit_text(ledger.audit))
    earlier = save.folder / _SUMMARY_FILE
    save.write(_SUMMARY_FILE, summary.text(ledger, files.read_text(earlier) if earlier.exists() else ""))
    if kinds := formats.due(ledger):
        for name, text in formats.rendered(ledger, *kinds).items():
            save.write(name, text)


def _write_claims(ledger: Ledger, save: Save) -> None:
    """Write each claim that was changed, or whose score is no longer the one in its file."""
    scored_claims = ledger.scored_claims()
    language = ledger.language
    for name, claim in ledger.claims.items():
        scored = scored_claims.get(name)
        stale = scored and (claim.strength, claim.standing) != (scored.score.strength, scored.score.standing)
        if not stale and name not in ledger.changed_ids:
            continue
        path = f"claims/{name}.md"
        old = _existing(save, path, "claim")
        if scored:
            score = scored.score
            claim = replace(claim, strength=score.strength, band=score.band, standing=score.standing)
            text = serialize.claim_text(old, claim, scored.links, scored.conditions, language)
        else:
            text = serialize.claim_text(old, claim, (), (), language)
        if not old or text != old.text:
            save.write(path, text)


def _existing(save: Save, path: str, schema: str) -> Document | None:
    file = Path(save.folder, path)
    return store.load(file, schema) if file.exists() else None
