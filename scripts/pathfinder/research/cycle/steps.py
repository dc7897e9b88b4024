"""Handing out steps. A worker holds a lease on its step, so no two explore one hole."""

import json
import math
import os
import time
from dataclasses import asdict, dataclass, field
from enum import StrEnum

from pathfinder import store
from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.research.cycle import entailment, saving, sentence_audit, stages
from pathfinder.research.cycle.stages import Stage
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
    REVIEW = "review"
    VERIFY = "verify"
    WAIT = "wait"
    DONE = "done"


_ACTIONS = {Stage.WRITE: Action.REPORT, Stage.MEND: Action.REPORT, Stage.REVIEW: Action.REVIEW}


@dataclass
class Step:
    """A piece of work, and the lease on it. `wait` and `done` are never leased."""

    action: Action
    id: str = ""
    worker: str = ""
    expires: float = 0
    hole: str = ""
    # The keys of the items that an audit or a verify step covers.
    items: list[str] = field(default_factory=list)
    # Claims from this number on were made after the step began, so its worker never saw them.
    unseen_from: int = 0

    @property
    def held(self) -> bool:
        """Whether the lease is still running."""
        return time.time() < self.expires <= time.time() + LEASE_SECONDS


def take_step(session: Session, worker: str) -> tuple[Ledger, Step]:
    """Return the step that the worker already holds, or lease it the next one that is due."""
    ledger, step = _lease_step(session, worker)
    if step.action is Action.DONE and ledger.status != "completed":
        # Nothing is due, though no step said so: for example, the user mended the last sentence by hand.
        with saving.editing(session) as ledger:
            stages.advance(ledger)
    return ledger, step


def _lease_step(session: Session, worker: str) -> tuple[Ledger, Step]:
    with store.reading(session.folder):
        ledger = load.read_locked(session)
        if ledger.status == "completed":
            return ledger, Step(Action.DONE)
        steps = open_steps(ledger)
        step = next((step for step in steps if step.worker == worker and step.held), None)
        step = step or _next_step(ledger, [step for step in steps if step.held])
        if step.action not in (Action.WAIT, Action.DONE):
            step.id = step.id or f"{step.action}_{os.urandom(4).hex()}"
            step.unseen_from = step.unseen_from or ledger.agenda.next_claim
            step.worker, step.expires = worker, time.time() + LEASE_SECONDS
            # A lapsed lease can still be recorded, until its work is handed to another worker.
            others = [old for old in steps if old.held or (old.action, old.hole) != (step.action, step.hole)]
            write_leases(session, [*(old for old in others if old.id != step.id), step])
        return ledger, step


def release_steps(session: Session, worker: str | None = None) -> None:
    """End one worker's lease, or everyone's. The holes return to the agenda."""
    with store.reading(session.folder):
        steps = read_leases(session)
        for step in steps:
            if worker in (None, step.worker):
                step.expires = 0
        write_leases(session, steps)


def forget_steps(session: Session) -> None:
    """Withdraw every step that was handed out, so that none of them can be recorded any more."""
    with store.reading(session.folder):
        write_leases(session, [])


def open_steps(ledger: Ledger) -> list[Step]:
    """Return the steps that were handed out and can still be recorded."""
    recorded = set(ledger.agenda.recorded)
    pending = {hole.id for hole in ledger.agenda.pending} if ledger.iterations_left else set()
    exploring = agenda.is_exploring(ledger)

    def is_open(step: Step) -> bool:
        if step.action is Action.EXPLORE:
            return step.hole in pending
        if step.action is Action.AUDIT:
            return any(item.key in step.items for item in entailment.unaudited(ledger))
        if step.action is Action.VERIFY:
            waiting = sentence_audit.waiting(ledger)
            return any(sentence_audit.lease_key(sentence) in step.items for sentence in waiting)
        if step.action is not Action.SPAWN and stages.audits_sentences(ledger):
            return _ACTIONS.get(stages.current_stage(ledger)) is step.action
        if step.action is Action.REPORT:
            return not exploring and next(entailment.unaudited(ledger), None) is None
        return exploring

    steps = [] if ledger.status == "completed" else read_leases(ledger.session)
    return [step for step in steps if step.id not in recorded and is_open(step)]


def due_count(ledger: Ledger) -> int:
    """Return how many more workers would get a step now, up to the session's number of workers."""
    if ledger.status == "completed":
        return 0
    held = [step for step in open_steps(ledger) if step.held]
    busy = len(held)
    while len(held) < ledger.worker_count:
        step = _next_step(ledger, held)
        if step.action is Action.WAIT or (step.action is Action.DONE and held):
            break
        held.append(step)
    return len(held) - busy


def action_of(session: Session, step_id: str) -> Action | None:
    """Return the action of the step that was handed out under this id, or None if there is none."""
    return next((step.action for step in read_leases(session) if step.id == step_id), None)


def leased_holes(ledger: Ledger) -> set[str]:
    """Return the ids of the holes that workers are exploring now."""
    return {step.hole for step in open_steps(ledger) if step.hole and step.held}


def _next_step(ledger: Ledger, held: list[Step]) -> Step:
    """Choose the step that is due, given those that other workers hold."""
    if stages.audits_sentences(ledger):
        return _next_staged_step(ledger, held)
    if agenda.stop_reason(ledger):
        return _next_finishing_step(ledger, held)
    return _next_exploring_step(ledger, held)


def _next_staged_step(ledger: Ledger, held: list[Step]) -> Step:
    """Choose the next step of a session with a depth, or of a follow-up question."""
    stage = stages.current_stage(ledger)
    if stage is Stage.EXPLORE:
        return _next_exploring_step(ledger, held)
    if stage is Stage.AUDIT_EVIDENCE:
        return _next_finishing_step(ledger, held)
    if stage is Stage.AUDIT and all(step.action is Action.VERIFY for step in held):
        leased = {key for step in held for key in step.items}
        if batch := sentence_audit.take_batch(ledger, leased, max(1, ledger.worker_count - len(held))):
            return Step(Action.VERIFY, items=batch)
    if held:
        return Step(Action.WAIT)
    return Step(_ACTIONS.get(stage, Action.DONE))


def _next_exploring_step(ledger: Ledger, held: list[Step]) -> Step:
    leased = {step.hole for step in held if step.hole}
    free = [hole for hole in ledger.agenda.pending if hole.id not in leased]
    free.sort(key=agenda.priority_key(ledger))
    free = free[: max(0, agenda.explorable(ledger) - len(leased))]
    if free and (free[0].raised or free[0].by == "review"):
        return Step(Action.EXPLORE, hole=free[0].id)
    if _should_spawn(ledger, held, len(free)):
        return Step(Action.SPAWN)
    if free:
        return Step(Action.EXPLORE, hole=free[0].id)
    return Step(Action.WAIT)


def _should_spawn(ledger: Ledger, held: list[Step], free_holes: int) -> bool:
    # One spawn an iteration: if it gave too few holes, asking again at once would give no more.
    if ledger.agenda.spawned_at == ledger.agenda.iteration:
        return False
    if any(step.action is Action.SPAWN for step in held):
        return False
    if len(ledger.agenda.pending) >= agenda.explorable(ledger):
        return False
    return free_holes < max(agenda.SPAWN_BELOW, ledger.worker_count)


def _next_finishing_step(ledger: Ledger, held: list[Step]) -> Step:
    if any(step.action is not Action.AUDIT for step in held):
        return Step(Action.WAIT)
    leased = {key for step in held for key in step.items}
    waiting = [item for item in entailment.unaudited(ledger) if item.key not in leased]
    if waiting:
        idle_workers = max(1, ledger.worker_count - len(held))
        batch = entailment.take_batch(waiting, math.ceil(len(waiting) / idle_workers))
        return Step(Action.AUDIT, items=[item.key for item in batch])
    if held:
        return Step(Action.WAIT)
    return Step(Action.REPORT)


def read_leases(session: Session) -> list[Step]:
    """Return the steps that were handed out. The caller holds the session's lock if it will change them."""
    try:
        steps = [Step(**row) for row in json.loads(files.read_bytes(session.folder / "live" / _FILE))]
        for step in steps:
            step.action = Action(step.action)
        return [step for step in steps if step.expires >= 0 and isinstance(step.items, list)]
    except (OSError, Refusal, ValueError, TypeError):
        return []  # losing the leases costs only the steps in progress


def write_leases(session: Session, steps: list[Step]) -> None:
    """Replace the steps that were handed out."""
    files.replace(catalog.local_folder(session) / _FILE, json.dumps([asdict(step) for step in steps]))
