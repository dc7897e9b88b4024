"""A real quotation isn't yet support: a fresh reader sees only the statement and the quotation in context."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pathfinder.core.strings import one_line
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.ledger.models import Claim, seal
from pathfinder.research.ledger.scoring import ScoredLink
from pathfinder.store import Json
from pathfinder.text.truncate import fit, shorten

Item = tuple[Claim, ScoredLink]
_MOST, _ROOM = 20, 21_000
_RELATIONS = {"supports": "supports", "rebuts": "contradicts", "qualifies": "limits"}


def due(ledger: Ledger) -> Iterator[Item]:
    """Every link that counts and has no verdict yet."""
    for one in ledger.scored_claims().values():
        yield from ((one.claim, b) for b in one.links if b.link.holds is None and not b.discounted)


def key(item: Item) -> str:
    """Names the link and its wording, so that a verdict on a claim reworded meanwhile is not taken."""
    claim, bearing = item
    return f"{bearing.evidence.id} {claim.id} {seal(claim.statement, bearing.link.condition)}"


def batch(items: Sequence[Item], most: int) -> list[Item]:
    """One step's worth. Verdicts are given by evidence, so no evidence stands in it twice."""
    distinct: dict[str, Item] = {}
    for item in items:
        distinct.setdefault(item[1].evidence.id, item)
    chosen = list(distinct.values())[: min(most, _MOST)]
    return chosen[: len(fit(map(shown, chosen), _ROOM))]


def covered(ledger: Ledger, keys: Sequence[str]) -> list[Item]:
    return [item for item in due(ledger) if key(item) in keys]


def shown(item: Item) -> Json:
    claim, bearing = item
    quotes = bearing.evidence.checked
    condition = {"condition": shorten(bearing.link.condition, 2000)} if bearing.link.condition else {}
    return {
        "evidence": bearing.evidence.id,
        "statement": shorten(claim.statement, 4000),
        "relation": _RELATIONS[bearing.side],
        **condition,
        "title": shorten(bearing.evidence.title, 200),
        "heading": quotes[0].heading,
        "before": quotes[0].before[-300:],
        "quote": shorten(" […] ".join(quote.whole for quote in quotes), 8000),
        "after": quotes[-1].after[:300],
    }


def apply(
    ledger: Ledger, keys: Sequence[str], verdicts: Sequence[Json | None], problems: list[str]
) -> list[str]:
    """Set the verdicts, and give the evidence that lost its weight. Items left out come up again."""
    asked = {name.split()[0] for name in keys}
    items = {item[1].evidence.id: item for item in covered(ledger, keys)}
    if not verdicts:
        problems.append(f"audits: give a verdict for each of {', '.join(items)}")
    failed = []
    for position, verdict in enumerate(verdicts):
        if verdict and verdict["evidence"] not in asked:
            problems.append(f"audits[{position}].evidence: not in this step, which has {', '.join(items)}")
        elif verdict and verdict["evidence"] in items:
            claim, bearing = items[verdict["evidence"]]
            reason = one_line(verdict.get("reason", ""))
            ledger.relink(
                bearing,
                replace(bearing.link, holds=verdict["holds"], reason=reason, audited=seal(claim.statement)),
            )
            failed += [] if verdict["holds"] else [bearing.evidence.id]
    return failed
