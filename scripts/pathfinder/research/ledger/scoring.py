"""Strength, band and standing, worked out from all of a claim's evidence at once."""

from collections.abc import Iterable
from typing import NamedTuple

from pathfinder.research.ledger.models import SUPPORTING, Evidence, Link

LEAST_AUTHORITY = 0.3
BANDS = ("strong", "uncertain", "weak")
STANDINGS = ("supported", "contested", "refuted", "unverified")
_PRIMARY, _SECONDARY, _REBUTTAL = 3, 1, 3


class ScoredLink(NamedTuple):
    """One piece of evidence as it bears on one claim."""

    evidence: Evidence
    link: Link
    # Equal for all evidence from one work, however it was reached.
    work: int
    # `supports`, `rebuts` or `qualifies`. A rebuttal that a condition answers only qualifies.
    side: str
    # Why it has no weight; empty when it counts.
    discounted: str


def score_link(evidence: Evidence, link: Link, work: int, struck: bool = False) -> ScoredLink:
    rebuts = link.verdict == "REBUTS" and not link.condition
    side = "supports" if link.verdict in SUPPORTING else "rebuts" if rebuts else "qualifies"
    return ScoredLink(evidence, link, work, side, "struck" if struck else _discount(evidence, link))


def _discount(evidence: Evidence, link: Link) -> str:
    for quote in evidence.quotes:
        if quote.seal and not quote.struck_out:
            if link.holds is False:
                return "failed_audit"
            return "low_authority" if evidence.authority < LEAST_AUTHORITY else ""
    return "struck_out" if evidence.checked else "unchecked"


class ClaimScore(NamedTuple):
    tenths: int
    supporting: int
    rebutting: int

    @property
    def strength(self) -> float:
        return self.tenths / 10

    @property
    def band(self) -> str:
        return "strong" if self.tenths > 8 else "uncertain" if self.tenths > 4 else "weak"

    def fields(self) -> dict[str, object]:
        return {"strength": self.strength, "band": self.band, "standing": self.standing}

    @property
    def standing(self) -> str:
        if not self.rebutting:
            return "supported" if self.supporting else "unverified"
        return "refuted" if self.rebutting >= 2 * self.supporting else "contested"


def is_primary(evidence: Evidence) -> bool:
    return evidence.source_type in ("paper", "official_doc") and evidence.authority >= 0.8


def score_claim(bearings: Iterable[ScoredLink]) -> ClaimScore:
    """Whole tenths, clamped once, each work once a side: the order of the evidence cannot matter."""
    supporting: dict[int, int] = {}
    rebutting: set[int] = set()
    for bearing in bearings:
        if bearing.discounted:
            continue
        if bearing.side == "supports":
            points = _PRIMARY if is_primary(bearing.evidence) else _SECONDARY
            supporting[bearing.work] = max(points, supporting.get(bearing.work, 0))
        elif bearing.side == "rebuts":
            rebutting.add(bearing.work)
    total = sum(supporting.values()) - _REBUTTAL * len(rebutting)
    return ClaimScore(max(0, min(10, total)), len(supporting), len(rebutting))
