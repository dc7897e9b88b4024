"""Beginning and resuming a session."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pathfinder import store
from pathfinder.core import addresses
from pathfinder.research import steer
from pathfinder.research.cycle import saving, stages, steps
from pathfinder.research.ledger import agenda
from pathfinder.research.ledger.depth import DEPTHS
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.ledger.models import Agenda
from pathfinder.research.reading import unread, user_sources
from pathfinder.research.web_search import outcomes
from pathfinder.sessions import catalog
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json

MAX_ITERATIONS = 1000


@dataclass(frozen=True)
class SessionOptions:
    """What a user may choose when beginning or resuming a session."""

    iterations: int | None = None
    sources: Sequence[str] = ()
    allow: Sequence[str] = ()
    deny: Sequence[str] = ()
    # None means one worker, or three for a session with a depth.
    parallel: int | None = None
    # A key of `DEPTHS`.
    depth: str | None = None


def begin(project: Path, question: str, options: SessionOptions, default_iterations: int) -> Session:
    """Create a session for the question, and record its sources as named by the user."""
    question = catalog.tidy_question(question)
    sources = user_sources.normalize(project, options.sources)
    lists = {
        "sources": sources,
        "allow": steer.normalize_rules(project, options.allow),
        "deny": steer.normalize_rules(project, options.deny),
    }
    if options.depth:
        default_iterations = DEPTHS[options.depth].iterations
    fields: Json = {
        "iteration": 0,
        "budget": options.iterations or default_iterations,
        "cost": 0.0,
        "stop_reason": None,
    }
    if options.depth:
        fields["depth"] = options.depth
    if options.parallel or not options.depth:
        fields["parallel"] = options.parallel or 1
    state = catalog.new_state("web", question, **fields, **lists)
    first_save = store.Save(catalog.sessions_folder(project) / ".new")
    saving.write_ledger(Ledger(Session(project, ""), state, Agenda()), first_save)
    contents = {name: data for name, data in first_save.changes.items() if data is not None}
    session = catalog.create(project, "web", question, contents)
    user_sources.mark_as_named(session, [*sources, *addresses.find_all(question)])
    unread.note_folders(session, sources)
    return session


def resume(session: Session, options: SessionOptions) -> None:
    """Set a session running again with these options, and make it the current one.

    `options.iterations` is the new total. For a session that is finished or past it, it is how many more.
    """
    sources = user_sources.normalize(session.project, options.sources)
    with saving.editing(session) as ledger:
        steer.extend_lists(
            ledger,
            sources=sources,
            allow=steer.normalize_rules(session.project, options.allow),
            deny=steer.normalize_rules(session.project, options.deny),
        )
        if options.iterations:
            _change_iterations(ledger, options.iterations)
        if ledger.status == "completed" and stages.is_unsettled(ledger):
            ledger.audit.mends = 0
            ledger.set(status="running")
        if ledger.status != "completed":
            if options.depth:
                ledger.set(depth=options.depth)
            if options.parallel or not ledger.depth:
                ledger.set(parallel=options.parallel or 1)
            ledger.set(status="running", stop_reason=None)
            agenda.rebalance(ledger, steps.leased_holes(ledger))
    if sources:
        user_sources.mark_as_named(session, sources)
        unread.note_folders(session, sources)
    outcomes.note(session.project, session.id, outcomes.RESUMED)
    catalog.switch(session)


def _change_iterations(ledger: Ledger, iterations: int) -> None:
    if ledger.is_finished or iterations < ledger.agenda.iteration:
        steer.set_budget(ledger, ledger.agenda.iteration + iterations)
    elif iterations != ledger.budget:
        steer.set_budget(ledger, iterations)


def add_cost(session: Session, dollars: float) -> float:
    """Add to the session's cost, and return its total so far."""
    with store.transaction(session.folder) as save:
        state = session.read_locked()
        total = round(float(state.meta.get("cost", 0)) + dollars, 4)
        save.write(catalog.STATE_FILE, state.changed(cost=total).text)
    return total
