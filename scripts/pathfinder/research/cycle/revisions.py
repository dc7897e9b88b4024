"""Rewording, merging and splitting claims, and answering a rebuttal with a condition.

An old id keeps its file and points at what replaced it. A changed statement voids the audits of it.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from pathfinder.core.errors import Refusal
from pathfinder.core.strings import one_line
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.ledger.models import Claim, Link
from pathfinder.store import Json


def apply(ledger: Ledger, action: str, revisions: Sequence[Json | None], problems: list[str]) -> list[str]:
    """Make the revisions in order, and give a line for each."""
    done = []
    for position, revision in enumerate(revisions):
        if revision is None:
            continue
        change, needs = _CHANGES[revision["change"]]
        try:
            if missing := [name for name in needs if not one_line(str(revision.get(name, "")))]:
                raise Refusal(f"{revision['change']} needs {' and '.join(missing)}")
            claim = ledger.claims[ledger.one_claim(revision["claim"])]
            _require_in_time(ledger, action, claim, revision["change"])
            done.append(change(ledger, claim, revision | {"step": action}))
        except Refusal as refusal:
            problems.append(f"revisions[{position}]: {refusal}")
    return done


def _require_in_time(ledger: Ledger, action: str, claim: Claim, change: str) -> None:
    """Every change is audited again. So the audit allows one for each claim, and the report none."""
    if action == "report":
        raise Refusal("the audit is over, so claims can't change now. Say it in the answer")
    again = any(
        (entry.get("step"), entry.get("iteration")) == ("audit", ledger.agenda.iteration)
        for entry in claim.history
    )
    if action == "audit" and (change != "reword" or again):
        raise Refusal(f"in the audit {claim.id} can only be reworded, and only once. Leave this out")


def _reword(ledger: Ledger, claim: Claim, revision: Json) -> str:
    ledger.put(
        replace(_noted(ledger, claim, revision, claim.statement), statement=one_line(revision["statement"]))
    )
    return f"{claim.id} was reworded"


def _merge(ledger: Ledger, claim: Claim, revision: Json) -> str:
    target = ledger.claims[ledger.one_claim(revision["into"])]
    if target.id == claim.id:
        raise Refusal(f"{revision['claim']} and {revision['into']} are already one claim")
    ledger.put(replace(_noted(ledger, claim, revision, claim.statement), replaced_by=(target.id,)))
    target = _noted(ledger, target, revision, f"{claim.id}: {claim.statement}")
    ledger.put(replace(target, conditions=tuple(dict.fromkeys(target.conditions + claim.conditions))))
    _relink(ledger, claim.id, lambda evidence: [target.id])
    if revision.get("statement", "").strip():
        _reword(ledger, ledger.claims[target.id], revision | {"change": "reword"})
    return f"{claim.id} was merged into {target.id}"


def _split(ledger: Ledger, claim: Claim, revision: Json) -> str:
    own = [bearing.evidence.id for bearing in ledger.scored_claims()[claim.id].links]
    shares = [part.get("evidence", own) for part in revision["parts"]]
    given = {name for share in shares for name in share}
    if given != set(own):
        raise Refusal(
            f"between them the parts must have exactly the evidence of {claim.id}: {', '.join(own)}"
        )
    if not all(one_line(part["statement"]) for part in revision["parts"]):
        raise Refusal("each part needs a statement")
    parts = {}
    for part, share in zip(revision["parts"], shares, strict=True):
        made = Claim(
            ledger.agenda.new_id("claim"),
            one_line(part["statement"]),
            ledger.agenda.iteration,
            claim.conditions,
        )
        ledger.put(_noted(ledger, made, revision, f"{claim.id}: {claim.statement}"))
        parts[made.id] = share
    ledger.put(replace(_noted(ledger, claim, revision, claim.statement), replaced_by=tuple(parts)))
    _relink(ledger, claim.id, lambda evidence: [name for name, share in parts.items() if evidence in share])
    return f"{claim.id} was split into {', '.join(parts)}"


def _answer(ledger: Ledger, claim: Claim, revision: Json) -> str:
    rebuttals = {
        b.evidence.id: b for b in ledger.scored_claims()[claim.id].links if b.link.verdict == "REBUTS"
    }
    if revision["evidence"] not in rebuttals:
        raise Refusal(f"the rebuttals of {claim.id} are: {', '.join(rebuttals) or 'none'}")
    bearing = rebuttals[revision["evidence"]]
    ledger.relink(bearing, Link(claim.id, "REBUTS", one_line(revision["condition"])))
    ledger.put(_noted(ledger, claim, revision, f"rebutted by {bearing.evidence.id}"))
    return f"{bearing.evidence.id} is now a condition of {claim.id}"


def _noted(ledger: Ledger, claim: Claim, revision: Json, was: str) -> Claim:
    entry = {
        "iteration": ledger.agenda.iteration,
        "step": revision["step"],
        "change": revision["change"],
        "was": was,
    }
    entry |= {"reason": one_line(revision["reason"])} if revision.get("reason") else {}
    return replace(claim, history=(*claim.history, entry))


def _relink(ledger: Ledger, name: str, heirs: Callable[[str], list[str]]) -> None:
    """Point the evidence of a claim at its heirs, to be audited afresh."""
    for evidence in list(ledger.evidence.values()):
        if moved := [link for link in evidence.links if link.claim == name]:
            fresh = [
                Link(heir, link.verdict, link.condition) for link in moved for heir in heirs(evidence.id)
            ]
            kept = [link for link in evidence.links if link.claim != name]
            ledger.put(replace(evidence, links=tuple(dict.fromkeys([*kept, *fresh]))))


_CHANGES: dict[str, tuple[Callable[[Ledger, Claim, Json], str], tuple[str, ...]]] = {
    "reword": (_reword, ("statement",)),
    "merge": (_merge, ("into",)),
    "split": (_split, ("parts",)),
    "answer": (_answer, ("evidence", "condition")),
}
