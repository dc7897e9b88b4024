"""Handing out steps. A worker holds a lease on its step, so no two explore one hole."""

import json
import math
import os
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from enum import StrEnum

from pathfinder import store
from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.research.cycle import entailment
from pathfinder.research.ledger import agenda, load
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.sessions import catalog
from pathfinder.sessions.catalog import Session

LEASE_SECONDS = 25 * 60
_FILE = "steps.json"


class Action(StrEnum):
    """What a step asks of its worker."""

    SPAWN = "spawn"
    EXPLORE = "explore"
    AUDIT = "audit"
    REPORT = "report"
    WAIT = "wait"
    DONE = "done"


@dataclass
class Step:
    # spawn, explore, audit or report; or wait or done, which are never leased
    action: str
    id: str = ""
    worker: str = ""
    expires: float = 0
    hole: str = ""
    # What an audit covers, as `audits.key` spells it.
    items: list[str] = field(default_factory=list)
    # Claims from this number on were made after the step began, so its worker never saw them.
    unseen_from: int = 0

    @property
    def held(self) -> bool:
        return time.time() < self.expires <= time.time() + LEASE_SECONDS


def take_step(session: Session, worker: str) -> tuple[Ledger, Step]:
    """The worker's step: the one that it holds until it is recorded, else the next that is due."""
    with store.reading(session.folder):
        ledger = load.read_locked(session)
        if ledger.status == "completed":
            return ledger, Step("done")
        steps = open_steps(ledger)
        step = next((step for step in steps if step.worker == worker and step.held), None)
        step = step or _due(ledger, [step for step in steps if step.held])
        if step.action != "wait":
            step.id = step.id or f"{step.action}_{os.urandom(4).hex()}"
            step.unseen_from = step.unseen_from or ledger.agenda.next_claim
            step.worker, step.expires = worker, time.time() + LEASE_SECONDS
            # A lapsed lease can still be recorded, until its work is handed to another worker.
            others = [old for old in steps if old.held or (old.action, old.hole) != (step.action, step.hole)]
            _write(session, [*(old for old in others if old.id != step.id), step])
        return ledger, step


def release_steps(session: Session, worker: str | None = None) -> None:
    """End one worker's lease, or everyone's. The holes return to the agenda."""
    with store.reading(session.folder):
        steps = _read(session)
        for step in steps:
            step.expires = 0 if worker in (None, step.worker) else step.expires
        _write(session, steps)


def open_steps(ledger: Ledger) -> list[Step]:
    """The steps handed out that are neither recorded nor overtaken by steering."""
    recorded = set(ledger.agenda.recorded)
    pending = {hole.id for hole in ledger.agenda.pending} if ledger.left else set()
    exploring = not agenda.stop_reason(ledger)

    def stands(step: Step) -> bool:
        if step.action == "explore":
            return step.hole in pending
        if step.action == "audit":
            return any(entailment.key(item) in step.items for item in entailment.due(ledger))
        if step.action == "report":
            return not exploring and next(entailment.due(ledger), None) is None
        return exploring

    steps = [] if ledger.status == "completed" else _read(ledger.session)
    return [step for step in steps if step.id not in recorded and stands(step)]


def holes_in_hand(ledger: Ledger) -> set[str]:
    return {step.hole for step in open_steps(ledger) if step.hole and step.held}


def workers(ledger: Ledger) -> int:
    return int(ledger.state.meta.get("parallel", 1))


def _due(ledger: Ledger, held: list[Step]) -> Step:
    return next(
        _finishing(ledger, held) if agenda.stop_reason(ledger) else _exploring(ledger, held), Step("wait")
    )


def _exploring(ledger: Ledger, held: list[Step]) -> Iterator[Step]:
    in_hand = {step.hole for step in held if step.hole}
    free = sorted(
        (hole for hole in ledger.agenda.pending if hole.id not in in_hand), key=agenda.priority(ledger)
    )
    free = free[: max(0, ledger.left - len(in_hand))]
    if free and free[0].raised:
        yield Step("explore", hole=free[0].id)
    short = len(free) < max(agenda.SPAWN_BELOW, workers(ledger)) and len(ledger.agenda.pending) < ledger.left
    # One spawn an iteration: if it gave too few holes, asking again at once would give no more.
    asked = ledger.agenda.spawned_at == ledger.agenda.iteration or any(
        step.action == "spawn" for step in held
    )
    if short and not asked:
        yield Step("spawn")
    if free:
        yield Step("explore", hole=free[0].id)


def _finishing(ledger: Ledger, held: list[Step]) -> Iterator[Step]:
    if any(step.action != "audit" for step in held):
        return
    in_hand = {key for step in held for key in step.items}
    if waiting := [item for item in entailment.due(ledger) if entailment.key(item) not in in_hand]:
        share = math.ceil(len(waiting) / max(1, workers(ledger) - len(held)))
        yield Step("audit", items=[entailment.key(item) for item in entailment.batch(waiting, share)])
    elif not held:
        yield Step("report")


def _read(session: Session) -> list[Step]:
    try:
        steps = [Step(**row) for row in json.loads(files.read_bytes(session.folder / "live" / _FILE))]
        return [step for step in steps if step.expires >= 0 and isinstance(step.items, list)]
    except (OSError, Refusal, ValueError, TypeError):
        return []  # losing the leases costs only the steps in progress


def _write(session: Session, steps: list[Step]) -> None:
    files.replace(catalog.local_folder(session) / _FILE, json.dumps([asdict(step) for step in steps]))
