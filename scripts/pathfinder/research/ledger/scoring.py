"""Strength, band and standing, worked out from all of a claim's evidence at once."""

from collections.abc import Iterable
from typing import NamedTuple

from pathfinder.documents.head.statuses import is_superseded
from pathfinder.research.ledger.models import SUPPORTING, Evidence, Link

MIN_AUTHORITY = 0.3
BANDS = ("strong", "uncertain", "weak")
STANDINGS = ("supported", "contested", "refuted", "unverified")
# Why a link has no weight between a person's change to its claim and its next audit.
CLAIM_EDITED = "claim_edited"
_PRIMARY, _SECONDARY, _REBUTTAL = 3, 1, 3


class ScoredLink(NamedTuple):
    """One piece of evidence as it counts for or against one claim."""

    evidence: Evidence
    link: Link
    # Equal for all evidence from one work, however it was reached.
    work: int
    # `supports`, `rebuts` or `qualifies`. A rebuttal that a condition answers only qualifies.
    side: str
    # Why it has no weight; empty when it counts.
    discounted: str


def score_link(evidence: Evidence, link: Link, work: int, ruled_out: str = "") -> ScoredLink:
    """Work out which side of its claim a link is on, and whether it counts.

    `ruled_out` is `struck` or `retracted` if the whole work has no weight.
    """
    if link.verdict in SUPPORTING:
        side = "supports"
    elif link.verdict == "REBUTS" and not link.condition:
        side = "rebuts"
    else:
        side = "qualifies"
    discounted = ruled_out or _discount_reason(evidence, link)
    return ScoredLink(evidence, link, work, side, discounted)


def discount_superseded(links: list[ScoredLink]) -> list[ScoredLink]:
    """Take the weight from a superseded document where a current one is on the same side of the claim.

    A successor repeats its forerunner, so the two are not independent. Where only superseded documents are
    on a side, the weightiest of them counts.
    """
    old = [link for link in links if link.evidence.status and is_superseded(link.evidence.status)]
    if not old:
        return links
    counted_work: dict[str, int] = {}
    for link in sorted(links, key=lambda link: (link in old, not is_primary(link.evidence))):
        if not link.discounted:
            counted_work.setdefault(link.side, link.work)
    result = []
    for link in links:
        adds_a_work = (
            link.side != "qualifies" and not link.discounted and link.work != counted_work[link.side]
        )
        result.append(link._replace(discounted="superseded") if adds_a_work and link in old else link)
    return result


def _discount_reason(evidence: Evidence, link: Link) -> str:
    """Name the reason why a link has no weight, or return an empty string if it counts."""
    for quote in evidence.quotes:
        if quote.seal and not quote.struck_out:
            if link.holds is False:
                return "failed_audit"
            return "low_authority" if evidence.authority < MIN_AUTHORITY else ""
    return "struck_out" if evidence.checked else "unchecked"


class ClaimScore(NamedTuple):
    """A claim's strength in tenths, and how many works support and rebut it."""

    tenths: int
    supporting: int
    rebutting: int

    @property
    def strength(self) -> float:
        return self.tenths / 10

    @property
    def band(self) -> str:
        if self.tenths > 8:
            return "strong"
        if self.tenths > 4:
            return "uncertain"
        return "weak"

    def fields(self) -> dict[str, object]:
        """Return the score as the fields that tools and reports show."""
        return {"strength": self.strength, "band": self.band, "standing": self.standing}

    @property
    def standing(self) -> str:
        if not self.rebutting:
            return "supported" if self.supporting else "unverified"
        return "refuted" if self.rebutting >= 2 * self.supporting else "contested"


def is_primary(evidence: Evidence) -> bool:
    """Tell whether the evidence is from a paper or official document of high authority."""
    return evidence.source_type in ("paper", "official_doc") and evidence.authority >= 0.8


def score_claim(links: Iterable[ScoredLink]) -> ClaimScore:
    """Add up a claim's links, counting each work once on each side.

    The sum is in whole tenths and is clamped once, so the order of the evidence cannot matter.
    """
    supporting: dict[int, int] = {}
    rebutting: set[int] = set()
    for scored_link in links:
        if scored_link.discounted:
            continue
        if scored_link.side == "supports":
            points = _PRIMARY if is_primary(scored_link.evidence) else _SECONDARY
            supporting[scored_link.work] = max(points, supporting.get(scored_link.work, 0))
        elif scored_link.side == "rebuts":
            rebutting.add(scored_link.work)
    total = sum(supporting.values()) - _REBUTTAL * len(rebutting)
    return ClaimScore(max(0, min(10, total)), len(supporting), len(rebutting))
