"""Changing a ledger: read under the lock, change in memory, then save every affected file at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from pathfinder import store
from pathfinder.core import clock, files
from pathfinder.research.ledger import load, serialize
from pathfinder.research.ledger.ledger import AGENDA_FILE, ANSWER_FILE, Ledger
from pathfinder.research.report import formats, summary
from pathfinder.sessions.catalog import STATE_FILE, Session
from pathfinder.store import Document, Save

_SUMMARY_FILE = "summary.md"


@contextmanager
def editing(session: Session, *, only_adds: bool = False) -> Iterator[Ledger]:
    """An exception inside the block saves nothing. Never fetch or call a model inside it.

    A caller that `only_adds` evidence can overwrite no one's edit of it, so those files get only a glance.
    """
    with store.transaction(session.folder) as save:
        ledger = load.read_locked(session, glance=only_adds)
        yield ledger
        ledger.set(updated_at=clock.now())
        write(ledger, save)


def write(ledger: Ledger, save: Save) -> None:
    """Put the changed records into `save`, with everything that is derived from them."""
    ledger.set(iteration=ledger.agenda.iteration)
    _write_claims(ledger, save)
    for name in ledger.touched & ledger.evidence.keys():
        path = f"evidence/{name}.md"
        save.write(path, serialize.evidence_text(_old(save, path, "evidence"), ledger.evidence[name]))
    save.write(STATE_FILE, ledger.state.text)
    save.write(AGENDA_FILE, serialize.agenda_text(ledger.agenda, ledger.question))
    if ledger.answer:
        save.write(ANSWER_FILE, ledger.answer.text)
    earlier = save.folder / _SUMMARY_FILE
    save.write(_SUMMARY_FILE, summary.text(ledger, files.read_text(earlier) if earlier.exists() else ""))
    if ledger.status == "completed":
        for name, text in formats.rendered(ledger, "md", "html").items():
            save.write(name, text)


def _write_claims(ledger: Ledger, save: Save) -> None:
    weighed = ledger.scored_claims()
    korean = ledger.korean
    for name, claim in ledger.claims.items():
        one = weighed.get(name)
        stale = one and (claim.strength, claim.standing) != (one.score.strength, one.score.standing)
        if not stale and name not in ledger.touched:
            continue
        path = f"claims/{name}.md"
        old = _old(save, path, "claim")
        if one:
            weight = one.score
            claim = replace(claim, strength=weight.strength, band=weight.band, standing=weight.standing)
        text = serialize.claim_text(
            old, claim, one.links if one else (), one.conditions if one else (), korean
        )
        if not old or text != old.text:
            save.write(path, text)


def _old(save: Save, path: str, schema: str) -> Document | None:
    file = Path(save.folder, path)
    return store.load(file, schema) if file.exists() else None
