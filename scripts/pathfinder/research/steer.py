"""A user's changes to a session, during a run or after it."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip, counted, one_line, web_addresses
from pathfinder.documents.snapshot import stored_address
from pathfinder.research.cycle import saving, steps
from pathfinder.research.ledger import agenda
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.ledger.models import Hole
from pathfinder.research.reading import user_sources
from pathfinder.sessions import catalog
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json

MAX_HOLE = 2000


@dataclass(frozen=True)
class Steer:
    add: Sequence[str] = ()
    drop: Sequence[str] = ()
    first: Sequence[str] = ()
    strike: Sequence[str] = ()
    allow: Sequence[str] = ()
    deny: Sequence[str] = ()
    restore: Sequence[str] = ()
    sources: Sequence[str] = ()
    extend: int = 0


def steer(session: Session, wish: Steer) -> Json:
    """Make all the changes or none. Gives a line for each, and the claims whose weight moved."""
    if not any(vars(wish).values()):
        raise Refusal(
            "Nothing to change was given. Add, drop or raise a question, strike a source, or extend."
        )
    sources = user_sources.tidy(session.project, wish.sources)
    with saving.editing(session) as ledger:
        before = {name: scored.score for name, scored in ledger.scored_claims().items()}
        problems: list[str] = []
        changes = _steer_sources(ledger, wish, sources, problems)
        if wish.extend:
            start = ledger.agenda.iteration if agenda.stop_reason(ledger) else ledger.budget
            renew(ledger, start + wish.extend)
            changes.append(f"The session now has {counted(ledger.budget, 'iteration')}")
        changes += _steer_holes(ledger, wish, problems)
        if problems:
            raise Refusal(*problems, "Nothing was changed.")
        make_room(ledger)
    if given := [*sources, *web_addresses(" ".join(wish.add))]:
        user_sources.vouch(session, given)
    moved = [
        {
            "id": name,
            "was": before[name].strength,
            "strength": scored.score.strength,
            "standing": scored.score.standing,
        }
        for name, scored in ledger.scored_claims().items()
        if name in before and before[name] != scored.score
    ]
    waiting = ledger.status != "completed" and not catalog.is_live(session.folder)
    return {
        "session": session.id,
        "status": ledger.status,
        "changes": changes,
        "claims": moved,
        "resume": waiting,
    }


def rules(project: Path, given: Iterable[str]) -> list[str]:
    """Domains, addresses and paths as they are kept in the allow, deny and struck lists."""
    tidied = [stored_address(one_line(rule)) for rule in given]
    if not all(tidied):
        raise Refusal("A domain or address is empty. Give one, such as example.org.")
    paths = (project / os.path.expanduser(rule) for rule in tidied)
    return [
        user_sources.address_of(project, path) if os.path.exists(path) else rule
        for rule, path in zip(tidied, paths, strict=True)
    ]


def widen(ledger: Ledger, **lists: Sequence[str]) -> None:
    ledger.set(
        **{key: list(dict.fromkeys([*ledger.state_list(key), *more])) for key, more in lists.items() if more}
    )


def renew(ledger: Ledger, budget: int) -> None:
    """Give the session a new number of iterations, and another chance to learn."""
    plan = ledger.agenda
    ledger.set(budget=budget)
    if ledger.status == "completed":
        ledger.set(status="paused", stop_reason="reopened, and waiting to be resumed")
    plan.renewed_at, plan.spawned_at = plan.iteration, -1
    plan.pending, plan.gaps = plan.pending + plan.gaps, []
    for hole in plan.pending:
        hole.asked = max(hole.asked, plan.iteration - agenda.AGING_ITERATIONS + 1)


def make_room(ledger: Ledger) -> None:
    """See that every raised hole gets an iteration, even if the session was over."""
    leased = steps.leased_holes(ledger)
    due = sum(hole.raised or hole.id in leased for hole in ledger.agenda.pending)
    over = ledger.status == "completed" or agenda.stop_reason(ledger)
    if any(hole.raised for hole in ledger.agenda.pending) and (over or due > ledger.iterations_left):
        renew(ledger, ledger.agenda.iteration + due)
    if ledger.status != "completed":
        agenda.rebalance(ledger, leased)


def _steer_sources(ledger: Ledger, wish: Steer, sources: list[str], problems: list[str]) -> list[str]:
    def spelled(given: Sequence[str]) -> list[str]:
        addresses = (ledger.evidence[name].source if name in ledger.evidence else name for name in given)
        return rules(ledger.session.project, addresses)

    struck = spelled(wish.strike)
    problems += [f"There is no evidence {rule}." for rule in struck if re.fullmatch(r"ev_\d+", rule)]
    widen(ledger, struck=struck, allow=spelled(wish.allow), deny=spelled(wish.deny), sources=sources)
    for rule in spelled(wish.restore):
        holding = [key for key in ("struck", "allow", "deny") if rule in ledger.state_list(key)]
        ledger.set(**{key: [kept for kept in ledger.state_list(key) if kept != rule] for key in holding})
        problems += (
            [] if holding else [f"{rule} is not struck, allowed or denied. `pathfinder show` lists them."]
        )
    verbs = {
        "Struck": struck,
        "Allowed": wish.allow,
        "Denied": wish.deny,
        "Restored": wish.restore,
        "Added": sources,
    }
    changes = [f"{verb} {name}" for verb, names in verbs.items() for name in names]
    if struck:
        count = sum(map(ledger.is_struck, ledger.evidence.values()))
        changes.append(f"Pieces of evidence from struck sources: {count}")
    return changes


def _steer_holes(ledger: Ledger, wish: Steer, problems: list[str]) -> list[str]:
    plan = ledger.agenda
    changes = []
    for name in wish.drop:
        if hole := _take(ledger, name, problems):
            plan.dropped.append(hole)
            plan.spawned_at = -1
            changes.append(f"Dropped {hole.id}")
    for name in wish.first:
        if hole := _take(ledger, name, problems):
            hole.raised = True
            plan.pending.append(hole)
            changes.append(f"Raised {hole.id}: it is explored next")
    for question in wish.add:
        if 0 < len(one_line(question)) <= MAX_HOLE:
            hole = ledger.add_hole("explore", question, interest="high", by="user", raised=True)
            changes.append(f"Added {hole.id}: it is explored next")
        else:
            problems.append(f"A question to add has 1 to {MAX_HOLE:,} characters.")
    return changes


def _take(ledger: Ledger, name: str, problems: list[str]) -> Hole | None:
    for holes in (ledger.agenda.pending, ledger.agenda.gaps):
        for hole in holes:
            if name in (hole.id, hole.id.removeprefix("hole_")):
                holes.remove(hole)
                return hole
    problems.append(
        f'"{clip(name, 60)}" is not a pending hole or an open gap. `pathfinder status` lists them.'
    )
    return None
