"""Reading a session's sources again, to see which quotations still stand."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip
from pathfinder.documents.errors import Gone, NotRendered
from pathfinder.documents.head.statuses import is_retracted
from pathfinder.documents.snapshot import Snapshot
from pathfinder.research import steer
from pathfinder.research.cycle import saving
from pathfinder.research.cycle.findings import with_quotes
from pathfinder.research.ledger import load
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.ledger.models import Evidence, Quote
from pathfinder.research.reading.source_loader import SourceLoader
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json
from pathfinder.text.labels import labels
from pathfinder.verify.quotations import as_written, quotes
from pathfinder.verify.quotations.quotes import Match

# Worst first. `verified` and `not_found` are for a quotation that had never been checked.
STATES = ("vanished", "changed", "unreachable", "not_found", "verified", "unchanged")
_PARALLEL_FETCHES = 4


def refresh_session(session: Session, on_progress: Callable[[int, int], object]) -> Json:
    """Read every source again, update its evidence, and open a verify hole for each claim affected."""
    ledger = load.read_ledger(session)
    loader = SourceLoader(ledger)
    addresses = list(dict.fromkeys(e.source for e in ledger.evidence.values() if not ledger.is_struck(e)))
    pages: dict[str, Snapshot | Refusal] = {}
    with ThreadPoolExecutor(_PARALLEL_FETCHES) as pool:
        for address, page in zip(addresses, pool.map(lambda a: _read(loader, a), addresses), strict=True):
            pages[address] = page
            on_progress(len(pages), len(addresses))
    with saving.editing(session) as ledger:
        states = {
            name: _update_evidence(ledger, evidence, pages[evidence.source])
            for name, evidence in list(ledger.evidence.items())
            if evidence.source in pages
        }
        claims = [_claim_result(ledger, name, states) for name in ledger.scored_claims()]
        steer.schedule_raised_holes(ledger)
        for page in pages.values():
            if isinstance(page, Snapshot):
                loader.snapshots.put(page)
    sources = [_source_result(ledger, address, page, states) for address, page in pages.items()]
    return {"session": session.id, "status": ledger.status, "sources": sources, "claims": claims}


def _read(loader: SourceLoader, address: str) -> Snapshot | Refusal:
    try:
        return loader.read_afresh(address)
    except Refusal as refusal:
        return refusal


def _update_evidence(ledger: Ledger, evidence: Evidence, page: Snapshot | Refusal) -> str:
    """Bring one piece of evidence up to date with the page, and return its state, one of `STATES`."""
    if isinstance(page, NotRendered) and _quotes_the_markup(evidence, page):
        return "unchanged"
    if isinstance(page, Refusal):
        # A page that is down, walled or ruled out says nothing about the quotation.
        # Nor does a dead one, if it was already dead when a copy of it was quoted.
        if not isinstance(page, Gone) or evidence.via:
            return "unreachable"
        return "vanished" if evidence.checked else "not_found"
    # A retraction counts even where the page has lost the quotation, and a failed lookup doesn't undo one.
    if page.status and page.status != evidence.status and not is_retracted(evidence.status):
        evidence = replace(evidence, status=page.status)
        ledger.put(evidence)
    if page.sha256 == evidence.sha256 and evidence.checked == evidence.quotes:
        ledger.put(replace(evidence, fetched_at=page.fetched_at, note=""))
        return "unchanged"
    matches = [_find_again(page, quote) for quote in evidence.quotes]
    lost = [quote for quote, match in zip(evidence.quotes, matches, strict=True) if match is None]
    if lost and all(_stands_as_written(page, quote) for quote in lost):
        return "unchanged"  # it keeps its stored page, which has the same words
    if any(quote.seal for quote in lost):
        # It keeps its stored page and its weight: the source did say this. A verify hole takes it from here.
        return "changed"
    if len(lost) == len(matches):
        if evidence.quotes:
            ledger.put(replace(evidence, note="the quotation was not found in the source"))
        return "not_found"
    fresh = with_quotes(evidence, page, [match for match in matches if match])
    fresh = replace(fresh, quotes=(*fresh.quotes, *lost))
    if is_retracted(evidence.status):
        fresh = replace(fresh, status=evidence.status)
    if len(fresh.checked) > len(evidence.checked):
        ledger.put(replace(fresh, links=tuple(link.without_audit() for link in fresh.links)))
        return "verified"
    ledger.put(fresh)
    return "unchanged"


def _find_again(page: Snapshot, quote: Quote) -> Match | None:
    """Find a quotation in the new page. Its whole sentence must be unchanged, as a "not" may be added."""
    around = quotes.find(page, quote.whole, about=quote.heading)
    if around is None or not quote.seal:
        return around
    if around.struck and not quote.struck_out:
        return None
    same = quotes.find(page, quote.text, about=quote.heading)
    if same and same.sentence == around.sentence and len(around.sentence) <= len(around.text) + 2:
        return same
    return around if len(around.sentence) <= len(around.text) + 2 else None


def _stands_as_written(page: Snapshot, quote: Quote) -> bool:
    if quote.rendered or not quote.seal:
        return False
    around = quotes.find(page, quote.whole)
    if around and around.struck and not quote.struck_out:
        return False
    return as_written.still_stands(page, quote.whole, quote.before, quote.after)


def _quotes_the_markup(evidence: Evidence, refused: NotRendered) -> bool:
    """Tell whether all its quotations were taken from a file as it is written, and still stand there."""
    return bool(evidence.quotes) and all(
        quote.seal
        and not quote.rendered
        and as_written.stands_in_file(refused, quote.whole, quote.before, quote.after)
        for quote in evidence.quotes
    )


def _worst(states: list[str]) -> str:
    return min(states, key=STATES.index, default="unchanged")


def _claim_result(ledger: Ledger, name: str, states: dict[str, str]) -> Json:
    scored = ledger.scored_claims()[name]
    evidence = [
        {"id": item.evidence.id, "source": item.evidence.source, "state": states[item.evidence.id]}
        for item in scored.links
        if item.evidence.id in states
    ]
    state = _worst([item["state"] for item in evidence])
    row: Json = {"id": name, "statement": scored.claim.statement, "state": state, "evidence": evidence}
    if state in ("vanished", "changed"):
        row["hole"] = _open_verify_hole(
            ledger, name, [item["id"] for item in evidence if item["state"] in STATES[:2]]
        )
    return row | {"strength": scored.score.strength, "standing": scored.score.standing}


def _open_verify_hole(ledger: Ledger, name: str, stale: list[str]) -> str:
    """Open the hole for this change, once however often the session is refreshed, and return its id."""
    statement = clip(ledger.claims[name].statement, 600)
    question = f"{labels(ledger.language)['recheck_question'].format(statement)} ({', '.join(stale[:20])})"
    plan = ledger.agenda
    asked = (hole for hole in (*plan.pending, *plan.explored, *plan.dropped) if hole.question == question)
    hole = next(asked, None) or ledger.add_hole(
        "verify", question, target_claim=name, interest="high", raised=True
    )
    for evidence in map(ledger.evidence.__getitem__, stale):
        ledger.put(replace(evidence, note=labels(ledger.language)["source_changed"]))
    return hole.id


def _source_result(ledger: Ledger, address: str, page: Snapshot | Refusal, states: dict[str, str]) -> Json:
    state = _worst([state for name, state in states.items() if ledger.evidence[name].source == address])
    row = {"address": address, "state": state}
    if isinstance(page, Refusal):
        row["problem"] = str(page)
    return row
