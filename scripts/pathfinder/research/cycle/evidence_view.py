"""Claims and quotations as the writer, the reviewer and the auditor are shown them."""

from pathfinder.core.strings import clip
from pathfinder.research.ledger.ledger import ScoredClaim
from pathfinder.research.ledger.models import Evidence
from pathfinder.research.ledger.scoring import ScoredLink
from pathfinder.store import Json
from pathfinder.text.truncate import fit, shorten

_MAX_CONTEXT = 250
_MAX_CLAIM_BYTES = 6000


def source_line(evidence: Evidence) -> str:
    """Describe a source in one line: its address, title, date and status."""
    facts = [clip(evidence.source, 300), clip(evidence.title, 120), evidence.published or "undated"]
    if evidence.status:
        facts.append(evidence.status)
    if evidence.via:
        facts.append(f"read from: {evidence.via}")
    if evidence.abstract_only:
        facts.append("abstract only")
    return " | ".join(fact for fact in facts if fact)


def quotation(link: ScoredLink, *, in_context: bool = False) -> Json:
    """Return a link's quotation with its source, and with what a reader must know before relying on it."""
    evidence = link.evidence
    quotes = evidence.checked or evidence.quotes
    shown: Json = {"source": source_line(evidence)}
    if quotes and quotes[0].heading:
        shown["under"] = clip(quotes[0].heading, 300)
    if quotes and quotes[0].columns:
        shown["columns"] = clip(" | ".join(quotes[0].columns), 600)
    if in_context and quotes and quotes[0].before:
        shown["before"] = quotes[0].before[-_MAX_CONTEXT:]
    shown["quote"] = shorten(" […] ".join(quote.whole for quote in quotes), 4000)
    if in_context and quotes and quotes[-1].after:
        shown["after"] = quotes[-1].after[:_MAX_CONTEXT]
    if link.side != "supports":
        shown["side"] = link.side
    if link.discounted:
        shown["no_weight"] = link.discounted
    if evidence.note:
        shown["note"] = clip(evidence.note, 200)
    return shown


def quotations(scored: ScoredClaim, *, in_context: bool = False) -> list[Json]:
    """Return as many of a claim's quotations as fit: one from each side first, and those that count."""
    rank_on_side: dict[str, int] = {}
    ranked: list[tuple[bool, int, int, ScoredLink]] = []
    for link in sorted(scored.links, key=lambda link: bool(link.discounted)):
        rank_on_side[link.side] = rank_on_side.get(link.side, 0) + 1
        ranked.append((bool(link.discounted), rank_on_side[link.side], len(ranked), link))
    shown = [quotation(link, in_context=in_context) for *_, link in sorted(ranked)]
    return fit(shown, _MAX_CLAIM_BYTES) or shown[:1]


def shorten_repeated_sources(claims: list[Json]) -> None:
    """Where a quotation has the same source as the one before it, say just that."""
    last_source = None
    for claim in claims:
        for evidence in claim["evidence"]:
            if evidence["source"] == last_source:
                evidence["source"] = "the same"
            else:
                last_source = evidence["source"]


def claim_with_quotations(scored: ScoredClaim) -> Json:
    """Return a claim as the writer sees it. Its standing is given only if it is not `supported`."""
    shown: Json = {"id": scored.claim.id, "statement": shorten(scored.full_statement, 3000)}
    if scored.score.standing != "supported":
        shown["standing"] = scored.score.standing
    if len(scored.links) > 1:
        shown["independent_works"] = scored.score.supporting
    return shown | {"evidence": quotations(scored)}
