"""Beginning, resuming and pausing a session."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pathfinder import store
from pathfinder.core.strings import web_addresses
from pathfinder.research import steer
from pathfinder.research.cycle import saving, steps
from pathfinder.research.ledger import agenda
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.ledger.models import Agenda
from pathfinder.research.reading import user_sources
from pathfinder.sessions import catalog
from pathfinder.sessions.catalog import Session

MAX_ITERATIONS = 1000


@dataclass(frozen=True)
class SessionOptions:
    iterations: int | None = None
    sources: Sequence[str] = ()
    allow: Sequence[str] = ()
    deny: Sequence[str] = ()
    parallel: int = 1


def begin(project: Path, question: str, options: SessionOptions, default_iterations: int) -> Session:
    question = catalog.tidy_question(question)
    sources = user_sources.tidy(project, options.sources)
    lists = {
        "sources": sources,
        "allow": steer.rules(project, options.allow),
        "deny": steer.rules(project, options.deny),
    }
    fields = {
        "iteration": 0,
        "budget": options.iterations or default_iterations,
        "cost": 0.0,
        "stop_reason": None,
    }
    state = catalog.new_state("web", question, **fields, parallel=options.parallel, **lists)
    opening = store.Save(catalog.home(project) / ".new")
    saving.write(Ledger(Session(project, ""), state, Agenda()), opening)
    contents = {name: data for name, data in opening.changes.items() if data is not None}
    session = catalog.create(project, "web", question, contents)
    user_sources.vouch(session, [*sources, *web_addresses(question)])
    return session


def resume(session: Session, options: SessionOptions) -> None:
    """`iterations` is the total; for a session that is finished, or past it, it means that many more."""
    sources = user_sources.tidy(session.project, options.sources)
    with saving.editing(session) as ledger:
        steer.widen(
            ledger,
            sources=sources,
            allow=steer.rules(session.project, options.allow),
            deny=steer.rules(session.project, options.deny),
        )
        if options.iterations and (
            ledger.status == "completed" or options.iterations < ledger.agenda.iteration
        ):
            steer.renew(ledger, ledger.agenda.iteration + options.iterations)
        elif options.iterations and options.iterations != ledger.budget:
            steer.renew(ledger, options.iterations)
        if ledger.status != "completed":
            ledger.set(status="running", stop_reason=None, parallel=options.parallel)
            agenda.rebalance(ledger, steps.leased_holes(ledger))
    if sources:
        user_sources.vouch(session, sources)
    catalog.switch(session)


def pause(session: Session, reason: str) -> None:
    """Only `session.md` is read, so a session can be paused because another of its files is damaged."""
    with store.transaction(session.folder) as save:
        state = session.read_locked()
        if state.meta["status"] != "completed":
            save.write(catalog.STATE_FILE, state.changed(status="paused", stop_reason=reason).text)


def add_cost(session: Session, dollars: float) -> float:
    """Gives the session's cost so far."""
    with store.transaction(session.folder) as save:
        state = session.read_locked()
        total = round(float(state.meta.get("cost", 0)) + dollars, 4)
        save.write(catalog.STATE_FILE, state.changed(cost=total).text)
    return total
