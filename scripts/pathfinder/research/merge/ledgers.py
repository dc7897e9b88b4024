"""Joining ledgers whose ids already agree."""

from dataclasses import replace
from typing import Any

from pathfinder.research.cycle import revisions, stages
from pathfinder.research.ledger.agenda import stop_reason
from pathfinder.research.ledger.audit import Audit
from pathfinder.research.ledger.binding import EDIT, wordings
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.ledger.models import Agenda, Claim, Evidence, Hole, Link, checksum, id_number
from pathfinder.research.merge.renumbering import by_id
from pathfinder.store import Document
from pathfinder.store.merging import Sides, merge_documents
from pathfinder.store.three_way import merge_lists, merge_values, pick

# When the sides moved one hole to different lists, the first of these wins.
_HOLE_LISTS = ("explored", "dropped", "pending", "gaps")


def join(sides: Sides[Ledger]) -> Ledger:
    """Return a ledger with all that either side added or changed."""
    base, ours, theirs = sides
    claims = [_claim(*(side.claims.get(name) for side in sides)) for name in ours.claims | theirs.claims]
    evidence = [
        _evidence(*(side.evidence.get(name) for side in sides)) for name in ours.evidence | theirs.evidence
    ]
    ledger = Ledger(
        ours.session,
        merge_documents(base.state, ours.state, theirs.state),
        Agenda(),
        by_id(claims),
        by_id([item for item in evidence if item]),
        _answer(sides),
        _audit(base.audit, ours.audit, theirs.audit),
    )
    ledger.agenda = _agenda(Sides(base.agenda, ours.agenda, theirs.agenda), ledger)
    _follow_revisions(ledger)
    _set_state(ledger, sides)
    ledger.changed_ids.update(ledger.claims, ledger.evidence)
    return ledger


def _merge_fields(base: Any, ours: Any, theirs: Any) -> Any:
    """Merge three versions of a record field by field."""
    versions = (
        {name: getattr(side, name) for name in ours.__dataclass_fields__} if side else {}
        for side in (base, ours, theirs)
    )
    return type(ours)(**merge_values(*versions))


def _claim(base: Claim | None, ours: Claim | None, theirs: Claim | None) -> Claim:
    """Join a claim's versions. If both sides reworded it, ours stands and theirs goes into its history."""
    if not ours or not theirs:
        only = ours or theirs
        assert only
        return only
    claim: Claim = _merge_fields(base, ours, theirs)
    if not base and checksum(ours.statement) in wordings(theirs):
        claim = replace(claim, statement=theirs.statement)
    if checksum(theirs.statement) not in wordings(claim):
        entry = {"change": EDIT, "was": theirs.statement, "reason": "the other side of a merge said this"}
        claim = replace(claim, history=(*claim.history, entry))
    listed = frozenset(ours.listed_evidence or ()) | frozenset(theirs.listed_evidence or ())
    return replace(claim, listed_evidence=listed)


def _evidence(base: Evidence | None, ours: Evidence | None, theirs: Evidence | None) -> Evidence | None:
    """Join versions of evidence. It is gone only if one side deleted it and the other left it as it was."""
    if not ours or not theirs:
        return None if base in (ours, theirs) and base else ours or theirs
    links: dict[tuple[str, str, str], Link] = {}
    for link in merge_lists(base.links if base else (), ours.links, theirs.links):
        side = "SUPPORTS" if link.verdict == "NEW" else link.verdict
        rival = links.get((link.claim, side, link.condition))
        # Of two audits of one link, the one that failed it stands.
        if rival is None or link.holds is False or rival.holds is None:
            links[link.claim, side, link.condition] = link
    # A quotation belongs with its stored page, so all but the links come from one side.
    chosen = pick(*(replace(side, links=()) if side else None for side in (base, ours, theirs)))
    return replace(chosen or ours, links=tuple(links.values()))


def _follow_revisions(ledger: Ledger) -> None:
    """Move evidence that one side gave to a claim which the other side merged or split."""
    for name, claim in ledger.claims.items():
        if claim.replaced_by and not ledger.resolve(name):  # each side merged one claim into the other
            ledger.put(replace(claim, replaced_by=()))
    for name, claim in list(ledger.claims.items()):
        if claim.replaced_by:
            successors = ledger.resolve(name)
            revisions.move_links(ledger, name, dict.fromkeys(ledger.evidence, successors).__getitem__)


def _agenda(sides: Sides[Agenda], ledger: Ledger) -> Agenda:
    base, ours, theirs = sides
    emptied = (replace(side, pending=[], explored=[], gaps=[], dropped=[]) for side in sides)
    agenda: Agenda = _merge_fields(*emptied)
    old, our_holes, their_holes = map(_placed_holes, sides)
    numbers = map(id_number, (*our_holes, *their_holes, *ledger.evidence))
    agenda.next_id = max(ours.next_id, theirs.next_id, max(numbers, default=0) + 1)
    agenda.next_claim = max(
        ours.next_claim, theirs.next_claim, max(map(id_number, ledger.claims), default=0) + 1
    )
    agenda.iteration = ours.iteration + max(0, theirs.iteration - base.iteration)
    agenda.renewed_at = max(ours.renewed_at, theirs.renewed_at)
    for name in our_holes | their_holes:
        versions = [side[name] for side in (our_holes, their_holes) if name in side]
        changed = [version for version in versions if version != old.get(name)] or versions
        changed.sort(key=lambda version: _HOLE_LISTS.index(version[0]))
        place, hole = changed[0]
        getattr(agenda, place).append(hole)
        was_open = name not in old or old[name][0] != "explored"
        if was_open and len(changed) == 2 and changed[1][0] == "explored" and changed[1][1] != hole:
            # Both explored it, and each has its own queries and outcome.
            agenda.explored.append(replace(changed[1][1], id=agenda.new_id("hole")))
    agenda.explored.sort(key=lambda hole: hole.iteration)
    return agenda


def _placed_holes(agenda: Agenda) -> dict[str, tuple[str, Hole]]:
    return {hole.id: (place, hole) for place in _HOLE_LISTS for hole in getattr(agenda, place)}


def _answer(sides: Sides[Ledger]) -> Document | None:
    """Join the answers paragraph by paragraph, so that nothing that either side wrote is lost."""
    base, ours, theirs = (side.answer for side in sides)
    if not ours or not theirs:
        return ours or theirs
    return merge_documents(base, ours, theirs)


def _audit(base: Audit, ours: Audit, theirs: Audit) -> Audit:
    audit: Audit = _merge_fields(base, ours, theirs)
    audit.unseen_from = min(ours.unseen_from, theirs.unseen_from)
    return audit


def _set_state(ledger: Ledger, sides: Sides[Ledger]) -> None:
    """Add up the costs, and call the session completed only if each side that worked on it finished."""
    base, ours, theirs = (side.state.meta for side in sides)
    cost = ours.get("cost", 0) + max(0, theirs.get("cost", 0) - base.get("cost", 0))
    ledger.set(
        cost=round(cost, 4), budget=max(sides.ours.budget, sides.theirs.budget, ledger.agenda.iteration)
    )
    worked = [side for side in sides[1:] if side.agenda.recorded != sides.base.agenda.recorded]
    if any(side.status != "completed" for side in worked) and ledger.status == "completed":
        ledger.set(status="paused", stop_reason="merged with a side that was not finished")
    if ledger.status == "completed":
        stages.complete(ledger, stop_reason(ledger) or ledger.state.meta.get("stop_reason", ""))
