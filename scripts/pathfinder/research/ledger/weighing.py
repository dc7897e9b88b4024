"""Strength, band and standing, worked out from all of a claim's evidence at once."""

from collections.abc import Iterable
from dataclasses import dataclass

from pathfinder.research.ledger.records import SUPPORTING, Evidence, Link

LEAST_AUTHORITY = 0.3
BANDS = ("strong", "uncertain", "weak")
STANDINGS = ("supported", "contested", "refuted", "unverified")
_PRIMARY, _SECONDARY, _REBUTTAL = 3, 1, 3


@dataclass(frozen=True, slots=True)
class Bearing:
    """One piece of evidence as it bears on one claim."""

    evidence: Evidence
    link: Link
    # Equal for all evidence from one work, however it was reached.
    work: int
    struck: bool = False

    @property
    def discounted(self) -> str:
        """Why it has no weight; empty when it counts."""
        if self.struck:
            return "struck"
        checked = self.evidence.checked
        if not checked:
            return "unchecked"
        if all(quote.struck_out for quote in checked):
            return "struck_out"
        if self.link.holds is False:
            return "failed_audit"
        return "low_authority" if self.evidence.authority < LEAST_AUTHORITY else ""

    @property
    def side(self) -> str:
        """`supports`, `rebuts` or `qualifies`. A rebuttal that a condition answers only qualifies."""
        if self.link.verdict in SUPPORTING:
            return "supports"
        return "rebuts" if self.link.verdict == "REBUTS" and not self.link.condition else "qualifies"


@dataclass(frozen=True, slots=True)
class Weight:
    tenths: int
    supporting: int
    rebutting: int

    @property
    def strength(self) -> float:
        return self.tenths / 10

    @property
    def band(self) -> str:
        return "strong" if self.tenths > 8 else "uncertain" if self.tenths > 4 else "weak"

    @property
    def standing(self) -> str:
        if not self.rebutting:
            return "supported" if self.supporting else "unverified"
        return "refuted" if self.rebutting >= 2 * self.supporting else "contested"


def is_primary(evidence: Evidence) -> bool:
    return evidence.source_type in ("paper", "official_doc") and evidence.authority >= 0.8


def weigh(bearings: Iterable[Bearing]) -> Weight:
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
    return Weight(max(0, min(10, total)), len(supporting), len(rebutting))
