"""Verifying a session offline: its references, and its quotations against the stored pages."""

import re
from collections.abc import Iterator

from pathfinder.core import conflicts, files
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip, one_line
from pathfinder.documents.snapshot_store import SnapshotStore
from pathfinder.research.answer import citations, standing
from pathfinder.research.ledger import load, sections, serialize
from pathfinder.research.ledger.audit import AUDIT_FILE
from pathfinder.research.ledger.binding import Binding
from pathfinder.research.ledger.ledger import AGENDA_FILE, ANSWER_FILE, Ledger
from pathfinder.research.ledger.models import Evidence
from pathfinder.research.ledger.scoring import CLAIM_EDITED
from pathfinder.research.reading.source_loader import open_snapshot_store
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json
from pathfinder.verify.quotations import quotes


def check_session(session: Session) -> Json:
    """Check a session's references and quotations offline, and list the `problems`.

    A quotation whose stored page isn't here, as after a clone, is counted and is no problem. `warnings` are
    faults that the report already shows.
    """
    result: Json = {"session": session.id, "problems": [], "found": 0, "no_stored_page": 0, "unverified": 0}
    result["warnings"] = []
    try:
        refuse_conflicts(session)
        ledger = load.read_ledger(session)
    except Refusal as refusal:
        return result | {"problems": refusal.problems}
    problems = [*_broken_references(ledger), *misfits(ledger), *_misleading_edits(ledger)]
    snapshots = open_snapshot_store(session)
    for evidence in ledger.evidence.values():
        result["unverified"] += len(evidence.quotes) - len(evidence.checked)
        try:
            _check_quotes(evidence, snapshots, result)
        except Refusal as refusal:
            problems.append(f"evidence/{evidence.id}.md: {refusal}")
    unsettled = [*_edited_claims(ledger), *standing.unsettled_sentences(ledger)]
    changed = list(_changed_sources(ledger))
    advice = f"To have that checked again: pathfinder run --resume {session.id}"
    if unsettled:
        problems += [*unsettled, advice]
    elif changed:
        changed.append(advice)
    warnings = [*standing.failed_sentences(ledger), *standing.follow_up_warnings(ledger), *changed]
    return result | {"problems": problems, "warnings": warnings}


def refuse_conflicts(session: Session) -> None:
    """Refuse a session that has git's conflict markers in any file at its top, reports included."""
    for path in sorted((*session.folder.glob("*.md"), *session.folder.glob("*.json"))):
        conflicts.refuse_markers(files.read_bytes(path).decode(errors="replace"), path)


def misfits(ledger: Ledger) -> Iterator[str]:
    """Name what belongs to another claim than the one with its id, as when a merge kept only one side."""
    advice = "A merge kept only one side: `pathfinder merge` joins both."
    for evidence, link in ledger.foreign_links():
        yield (
            f"evidence/{evidence.id}.md: it was recorded for another {link.claim} than "
            f'"{clip(ledger.claims[link.claim].statement, 80)}", so it does not count. {advice}'
        )
    for claim in ledger.current_claims():
        for name in sorted((claim.listed_evidence or frozenset()) & ledger.evidence.keys()):
            if all(link.claim != claim.id for link in ledger.evidence[name].links):
                yield f"claims/{claim.id}.md: it lists {name}, which is about another claim. {advice}"
    for name, binding in standing.changed_citations(ledger).items():
        if binding is Binding.FOREIGN:
            yield f"{ANSWER_FILE}: it was written for another {name} than the one that is here. {advice}"


def _edited_claims(ledger: Ledger) -> Iterator[str]:
    for name, scored in ledger.scored_claims().items():
        if waiting := [link.evidence.id for link in scored.links if link.discounted == CLAIM_EDITED]:
            yield (
                f"claims/{name}.md: its statement was edited, so {', '.join(waiting)} has no weight "
                "until it is audited again."
            )


def _changed_sources(ledger: Ledger) -> Iterator[str]:
    """Name the evidence that `refresh` no longer found, for as long as no worker has looked into it."""
    awaited = ledger.verify_targets((*ledger.agenda.pending, *ledger.agenda.gaps))
    for name, scored in ledger.scored_claims().items():
        for link in scored.links:
            if name in awaited and link.evidence.is_outdated and not link.discounted:
                yield (
                    f"evidence/{link.evidence.id}.md: {link.evidence.source} has changed, "
                    f"and no longer has the quotation that {name} rests on."
                )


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
        (ANSWER_FILE, name) for name in citations.cited_claims(ledger.answer.body if ledger.answer else "")
    ]
    for follow_up in ledger.audit.follow_ups:
        references += [(AUDIT_FILE, name) for name in citations.cited_claims(follow_up.answer)]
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
