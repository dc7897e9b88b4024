"""The layout of the report's two charts. Both are drawn in a box of 100 by 100."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Literal

from pathfinder.research.answer.citations import cited_claims
from pathfinder.research.report.models import (
    ClaimRow,
    GrowthRow,
    Report,
)
from pathfinder.store import Json

# With more rows than this, the lines between them are hard to follow.
MAX_ROWS = 30


def support(report: Report) -> Json:
    """Lay out the chart that joins works on one side to the claims that they are linked to on the other.

    Every claim that the answer cites or that is in doubt is drawn, with all its works. Others fill up.
    """
    cited = {now for name in cited_claims(report["answer"]) for now in report["replaced"].get(name, [name])}
    linked = [claim for claim in report["claims"] if claim["evidence"]]
    needed = {claim["id"] for claim in linked if claim["id"] in cited or claim["standing"] != "supported"}
    claims = sorted(linked, key=lambda claim: claim["id"] not in needed)[: max(MAX_ROWS, len(needed))]
    lines = _lines(report, claims)
    reached = defaultdict(list)
    for work, row, _ in lines:
        reached[work].append(row)
    needed_works = {work for work, row, _ in lines if claims[row]["id"] in needed}
    ranked = sorted(reached, key=lambda work: (work not in needed_works, -len(reached[work]), work))
    kept = ranked[: max(MAX_ROWS, len(needed_works))]
    # Each work sits level with its claims, so that few lines cross.
    works = sorted(kept, key=lambda work: (fmean(reached[work]), work))
    # And each claim level with its works.
    level_of = {work: level for level, work in enumerate(works)}
    levels: dict[int, list[int]] = defaultdict(list)
    for work, row, _ in lines:
        if work in level_of:
            levels[row].append(level_of[work])
    rows = sorted(levels, key=lambda row: (fmean(levels[row]), row))
    return {
        "claims": [claims[row] for row in rows],
        "works": works,
        "lines": [
            {
                "work": work,
                "claim": claims[row]["id"],
                "kind": kind,
                "path": _curve(_middle(level_of[work], len(works)), _middle(rows.index(row), len(rows))),
            }
            for work, row, kind in lines
            if work in level_of
        ],
        "partial": len(rows) < len(linked) or len(works) < len(reached),
    }


def _lines(report: Report, claims: Sequence[ClaimRow]) -> list[tuple[int, int, str]]:
    work_of_source = {source["n"]: source["work"] for source in report["sources"]}
    work_of = {item["id"]: work_of_source[item["source"]] for item in report["evidence"]}
    lines = (
        (work_of[scored_link["id"]], row, "no_weight" if scored_link["discounted"] else scored_link["side"])
        for row, claim in enumerate(claims)
        for scored_link in claim["evidence"]
    )
    # Later lines are drawn over earlier ones, and a rebuttal must never be hidden.
    order = ("no_weight", "qualifies", "supports", "rebuts")
    return sorted(dict.fromkeys(lines), key=lambda line: order.index(line[2]))


def _middle(row: int, rows: int) -> float:
    return round(100 * (row + 0.5) / rows, 2)


def _curve(left: float, right: float) -> str:
    return f"M0 {left:g}C50 {left:g} 50 {right:g} 100 {right:g}"


def growth(rows: Sequence[GrowthRow]) -> Json | None:
    """Lay out the chart of claims and evidence by iteration, or return None if there is nothing to draw."""
    most = max((max(row["claims"], row["evidence"]) for row in rows), default=0)
    if len(rows) < 2 or not most:
        return None
    last = len(rows) - 1
    # An even top keeps the middle of the scale a whole number.
    top = most + most % 2

    def points(key: Literal["claims", "evidence"]) -> str:
        return " ".join(
            f"{100 * n / last:.4g},{100 - 100 * row[key] / top:.4g}" for n, row in enumerate(rows)
        )

    return {"top": top, "claims": points("claims"), "evidence": points("evidence")}
