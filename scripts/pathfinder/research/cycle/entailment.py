"""The audit step: whether a quotation, read in context by a fresh worker, does what its link says."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from pathfinder.core.errors import Problem
from pathfinder.core.strings import one_line
from pathfinder.research.cycle.submission import AuditSubmission
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.ledger.models import Claim, checksum
from pathfinder.research.ledger.scoring import CLAIM_EDITED, ScoredLink
from pathfinder.store import Json
from pathfinder.text.truncate import fit, shorten

_MAX_ITEMS = 20
_MAX_BYTES = 21_000
_RELATIONS = {"supports": "supports", "rebuts": "contradicts", "qualifies": "limits"}


class AuditItem(NamedTuple):
    """A claim and one of its links, to be judged together."""

    claim: Claim
    scored_link: ScoredLink

    @property
    def evidence_id(self) -> str:
        return self.scored_link.evidence.id

    @property
    def key(self) -> str:
        """Names the link and its wording, so that a verdict on a claim reworded meanwhile is not taken."""
        wording = checksum(self.claim.statement, self.scored_link.link.condition)
        return f"{self.evidence_id} {self.claim.id} {wording}"

    def to_json(self) -> Json:
        """Return all that the auditor sees: the statement, and the quotation in its context."""
        evidence, link = self.scored_link.evidence, self.scored_link.link
        item = {
            "evidence": evidence.id,
            "claim": self.claim.id,
            "statement": shorten(self.claim.statement, 4000),
            "relation": _RELATIONS[self.scored_link.side],
        }
        if link.condition:
            item["condition"] = shorten(link.condition, 2000)
        quotes = evidence.checked
        return item | {
            "title": shorten(evidence.title, 200),
            "published": evidence.published,
            "heading": quotes[0].heading,
            "before": quotes[0].before[-300:],
            "quote": shorten(" […] ".join(quote.whole for quote in quotes), 8000),
            "after": quotes[-1].after[:300],
        }


def unaudited(ledger: Ledger) -> Iterator[AuditItem]:
    """Yield every link that awaits an audit.

    Those of a claim that a person has changed always do. So, in a session with no depth, does each that
    counts and has had none. With a depth, the answer's sentences are audited in their place.
    """
    for scored in ledger.scored_claims().values():
        for scored_link in scored.links:
            if scored_link.discounted == CLAIM_EDITED or _lacks_audit(ledger, scored_link):
                yield AuditItem(scored.claim, scored_link)


def _lacks_audit(ledger: Ledger, scored_link: ScoredLink) -> bool:
    if scored_link.link.holds is not None or scored_link.discounted:
        return False
    stored = (link for link in scored_link.evidence.links if link.claim == scored_link.link.claim)
    failed_before_rewording = any(link.holds is False for link in stored)
    return ledger.depth is None or failed_before_rewording


def take_batch(items: Sequence[AuditItem], max_items: int) -> list[AuditItem]:
    """Choose the items of one step. Verdicts are given by evidence id, so no evidence is in it twice."""
    distinct: dict[str, AuditItem] = {}
    for item in items:
        distinct.setdefault(item.evidence_id, item)
    chosen = list(distinct.values())[: min(max_items, _MAX_ITEMS)]
    fitting = fit((item.to_json() for item in chosen), _MAX_BYTES)
    return chosen[: len(fitting)]


def items_with_keys(ledger: Ledger, keys: Sequence[str]) -> list[AuditItem]:
    """Return those of a step's items that still await an audit in the same wording."""
    return [item for item in unaudited(ledger) if item.key in keys]


def no_verdicts_problem(ledger: Ledger, keys: Sequence[str]) -> Problem:
    """Return the problem of an audit step that was sent with no verdict at all."""
    ids = ", ".join(item.evidence_id for item in items_with_keys(ledger, keys))
    return Problem("empty", ("audits",), f"give a verdict for each of {ids}")


def apply(
    ledger: Ledger, keys: Sequence[str], audits: Mapping[int, AuditSubmission], problems: list[Problem]
) -> list[str]:
    """Store the audits, and return the ids of the evidence that failed. Items left out come up again."""
    handed_out = {key.split()[0] for key in keys}
    items = {item.evidence_id: item for item in items_with_keys(ledger, keys)}
    failed = []
    for position, audit in audits.items():
        if audit.evidence not in handed_out:
            message = f"not in this step, which has {', '.join(items)}"
            problems.append(Problem("unknown_item", ("audits", position, "evidence"), message))
        elif audit.evidence in items:
            claim, scored_link = items[audit.evidence]
            wording = checksum(claim.statement)
            link = replace(
                scored_link.link,
                holds=audit.holds,
                reason=one_line(audit.reason),
                audited=wording,
                wording=wording,
            )
            ledger.replace_link(scored_link, link)
            if not audit.holds:
                failed.append(audit.evidence)
    return failed
