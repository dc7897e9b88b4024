"""Verifying a session offline: its references, and its quotations against the stored pages."""

import re
from collections.abc import Iterator

from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip, one_line
from pathfinder.documents.snapshot_store import SnapshotStore
from pathfinder.research.answer import checks
from pathfinder.research.ledger import load, sections, serialize
from pathfinder.research.ledger.ledger import AGENDA_FILE, ANSWER_FILE, Ledger
from pathfinder.research.ledger.models import Evidence
from pathfinder.research.reading.source_loader import open_snapshot_store
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json
from pathfinder.verify.quotations import quotes


def check_session(session: Session) -> Json:
    """Check a session's references and quotations offline, and list the `problems`.

    A quotation whose stored page isn't here, as after a clone, is counted and is no problem.
    """
    result: Json = {"session": session.id, "problems": [], "found": 0, "no_stored_page": 0, "unverified": 0}
    try:
        ledger = load.read_ledger(session)
    except Refusal as refusal:
        return result | {"problems": refusal.problems}
    problems = [*_broken_references(ledger), *_misleading_edits(ledger)]
    snapshots = open_snapshot_store(session)
    for evidence in ledger.evidence.values():
        result["unverified"] += len(evidence.quotes) - len(evidence.checked)
        try:
            _check_quotes(evidence, snapshots, result)
        except Refusal as refusal:
            problems.append(f"evidence/{evidence.id}.md: {refusal}")
    return result | {"problems": problems}


def _check_quotes(evidence: Evidence, snapshots: SnapshotStore, counts: Json) -> None:
    if evidence.note == serialize.EDITED:
        raise Refusal(f"{evidence.note}, so it has no weight. Undo it, or run `pathfinder refresh`.")
    snapshot = snapshots.version(evidence.snapshot) if evidence.checked else None
    if snapshot is None:
        counts["no_stored_page"] += len(evidence.checked)
        return
    if snapshot.address != evidence.source:
        raise Refusal(f"its stored page is {snapshot.address}, not {evidence.source}. Undo the edit.")
    for quote in evidence.checked:
        if not quotes.find(snapshot, quote.whole):
            raise Refusal(f'"{clip(one_line(quote.whole), 80)}" is not in the stored page. Undo the edit.')
        counts["found"] += 1


def _broken_references(ledger: Ledger) -> Iterator[str]:
    plan = ledger.agenda
    references = [
        (f"evidence/{evidence.id}.md", link.claim)
        for evidence in ledger.evidence.values()
        for link in evidence.links
    ]
    references += [
        (f"claims/{claim.id}.md", successor)
        for claim in ledger.claims.values()
        for successor in claim.replaced_by
    ]
    references += [
        (AGENDA_FILE, hole.target_claim) for hole in (*plan.pending, *plan.explored) if hole.target_claim
    ]
    references += [
        (ANSWER_FILE, name) for name in checks.cited_claims(ledger.answer.body if ledger.answer else "")
    ]
    for where, name in dict.fromkeys(references):
        if name not in ledger.claims:
            yield f"{where}: it refers to {name}, which does not exist. Restore that file."


def _misleading_edits(ledger: Ledger) -> Iterator[str]:
    """Find hand edits to the body of a file that look as if they count, though only its header does."""
    folder = ledger.session.folder
    for name in ledger.claims:
        body = files.read_text(folder / "claims" / f"{name}.md")
        for cited in re.findall(r"(?m)^- (ev_\d+)\b", body):
            if cited not in ledger.evidence:
                yield f"claims/{name}.md: it lists {cited}, which does not exist. Restore that file."
    for name, evidence in ledger.evidence.items():
        body = files.read_text(folder / "evidence" / f"{name}.md")
        header = {f"{link.claim}: {link.verdict}" for link in evidence.links}
        header |= {
            f"URL: {one_line(evidence.source)}",
            f"Type: {evidence.source_type}",
            f"Authority: {evidence.authority}",
        }
        for shown in re.findall(r"(?m)^- ((?:claim_\d+: [A-Z]+$)|(?:URL|Type|Authority): .*)", body):
            if sections.plain(shown) not in header:
                yield f'evidence/{name}.md: "{clip(shown, 80)}" differs from the header, which counts.'
