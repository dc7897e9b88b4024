"""Rewording, merging and splitting claims, and answering a rebuttal with a condition.

An old id keeps its file and points at what replaced it. A changed statement voids the audits of it.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace

from pathfinder.core.errors import Problem, Refusal
from pathfinder.core.strings import one_line
from pathfinder.research.cycle.steps import Action
from pathfinder.research.cycle.submission import RevisionSubmission, problems_at
from pathfinder.research.ledger.binding import Binding, binding_of
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.ledger.models import Claim


def apply(
    ledger: Ledger, action: Action, revisions: Mapping[int, RevisionSubmission], problems: list[Problem]
) -> list[str]:
    """Make the revisions in order, and return a line that describes each."""
    descriptions = []
    for position, revision in revisions.items():
        change, required = _CHANGES[revision.change]
        try:
            if missing := [name for name in required if not one_line(str(getattr(revision, name) or ""))]:
                raise Refusal(Problem("required", (), f"{revision.change} needs {' and '.join(missing)}"))
            claim = ledger.claims[ledger.resolve_one(revision.claim)]
            _require_allowed(ledger, action, claim, revision.change)
            descriptions.append(change(ledger, claim, revision, action))
        except Refusal as refusal:
            problems += problems_at(("revisions", position), refusal.details)
    return descriptions


def _require_allowed(ledger: Ledger, action: Action, claim: Claim, change: str) -> None:
    """Refuse a revision that is too late to be audited: any in the report, or a second in the audit."""
    if action is Action.VERIFY:
        raise Refusal("an auditor changes no claim. Give the sentence a verdict and a reason")
    if action is Action.REPORT and ledger.depth is None:
        raise Refusal("the audit is over, so claims can't change now. Say it in the answer")
    revised_in_audit = any(
        (entry.get("step"), entry.get("iteration")) == (Action.AUDIT, ledger.agenda.iteration)
        for entry in claim.history
    )
    if action is Action.AUDIT and (change != "reword" or revised_in_audit):
        raise Refusal(f"in the audit {claim.id} can only be reworded, and only once. Leave this out")


def _reword(ledger: Ledger, claim: Claim, revision: RevisionSubmission, action: Action) -> str:
    ledger.put(
        replace(
            _with_history(ledger, claim, revision, action, claim.statement),
            statement=one_line(revision.statement),
        )
    )
    return f"{claim.id} was reworded"


def _merge(ledger: Ledger, claim: Claim, revision: RevisionSubmission, action: Action) -> str:
    target = ledger.claims[ledger.resolve_one(revision.into)]
    if target.id == claim.id:
        raise Refusal(f"{revision.claim} and {revision.into} are already one claim")
    ledger.put(
        replace(_with_history(ledger, claim, revision, action, claim.statement), replaced_by=(target.id,))
    )
    target = _with_history(ledger, target, revision, action, f"{claim.id}: {claim.statement}")
    ledger.put(replace(target, conditions=tuple(dict.fromkeys(target.conditions + claim.conditions))))
    move_links(ledger, claim.id, lambda evidence: [target.id])
    if revision.statement.strip():
        _reword(ledger, ledger.claims[target.id], replace(revision, change="reword"), action)
    return f"{claim.id} was merged into {target.id}"


def _split(ledger: Ledger, claim: Claim, revision: RevisionSubmission, action: Action) -> str:
    own = [scored_link.evidence.id for scored_link in ledger.scored_claims()[claim.id].links]
    shares = [part.get("evidence", own) for part in revision.parts]
    given = {name for share in shares for name in share}
    if given != set(own):
        raise Refusal(
            f"between them the parts must have exactly the evidence of {claim.id}: {', '.join(own)}"
        )
    if not all(one_line(part["statement"]) for part in revision.parts):
        raise Refusal("each part needs a statement")
    parts = {}
    for part, share in zip(revision.parts, shares, strict=True):
        new_claim = Claim(
            ledger.agenda.new_id("claim"),
            one_line(part["statement"]),
            ledger.agenda.iteration,
            claim.conditions,
        )
        ledger.put(_with_history(ledger, new_claim, revision, action, f"{claim.id}: {claim.statement}"))
        parts[new_claim.id] = share
    ledger.put(
        replace(_with_history(ledger, claim, revision, action, claim.statement), replaced_by=tuple(parts))
    )
    move_links(
        ledger, claim.id, lambda evidence: [name for name, share in parts.items() if evidence in share]
    )
    return f"{claim.id} was split into {', '.join(parts)}"


def _answer_rebuttal(ledger: Ledger, claim: Claim, revision: RevisionSubmission, action: Action) -> str:
    """Turn a rebuttal into a condition of the claim, so that it no longer counts against it."""
    rebuttals = {
        item.evidence.id: item
        for item in ledger.scored_claims()[claim.id].links
        if item.link.verdict == "REBUTS"
    }
    if revision.evidence not in rebuttals:
        raise Refusal(f"the rebuttals of {claim.id} are: {', '.join(rebuttals) or 'none'}")
    scored_link = rebuttals[revision.evidence]
    ledger.replace_link(scored_link, claim.link("REBUTS", one_line(revision.condition)))
    ledger.put(_with_history(ledger, claim, revision, action, f"rebutted by {scored_link.evidence.id}"))
    return f"{scored_link.evidence.id} is now a condition of {claim.id}"


def _with_history(
    ledger: Ledger, claim: Claim, revision: RevisionSubmission, action: Action, was: str
) -> Claim:
    """Return the claim with an entry in its history for this revision."""
    entry = {
        "iteration": ledger.agenda.iteration,
        "step": action.value,
        "change": revision.change,
        "was": was,
    }
    if revision.reason:
        entry["reason"] = one_line(revision.reason)
    return replace(claim, history=(*claim.history, entry))


def move_links(ledger: Ledger, name: str, successors: Callable[[str], list[str]]) -> None:
    """Point the evidence of a claim at its successors, to be audited afresh."""
    claim = ledger.claims[name]
    for evidence in list(ledger.evidence.values()):
        named = (link for link in evidence.links if link.claim == name)
        if moved := [link for link in named if binding_of(evidence.id, link, claim) is not Binding.FOREIGN]:
            new_links = [
                ledger.claims[successor].link(link.verdict, link.condition)
                for link in moved
                for successor in successors(evidence.id)
            ]
            kept = [link for link in evidence.links if link not in moved]
            ledger.put(replace(evidence, links=tuple(dict.fromkeys([*kept, *new_links]))))


_CHANGES: dict[str, tuple[Callable[[Ledger, Claim, RevisionSubmission, Action], str], tuple[str, ...]]] = {
    "reword": (_reword, ("statement",)),
    "merge": (_merge, ("into",)),
    "split": (_split, ("parts",)),
    "answer": (_answer_rebuttal, ("evidence", "condition")),
}
