"""The first step of a session with a depth: outline the answer, and ask what the outline needs."""

from pathfinder.research.ledger import agenda
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.reading.listing import overview
from pathfinder.search.index import Progress
from pathfinder.store import Json

# A longer run asks the rest later, when it knows more.
_MAX_PLANNED_HOLES = 16


def is_due(ledger: Ledger) -> bool:
    """Tell whether the spawn step in hand is the one that plans the research."""
    return ledger.depth is not None and not ledger.agenda.explored and not ledger.agenda.outline


def sources_overview(ledger: Ledger, on_progress: Progress | None) -> Json:
    """Return an `overview` of the sources that the user named, if any. This indexes them."""
    return {"overview": overview(ledger, on_progress)} if ledger.state_list("sources") else {}


def instructions(ledger: Ledger) -> Json:
    """Return what the planner is asked for."""
    count = min(_MAX_PLANNED_HOLES, max(1, agenda.explorable(ledger) - len(ledger.agenda.pending)))
    return {
        "do": "`record` a `title`, a complete answer's `outline`, and `holes`, one for each of `wanted`.",
        "wanted": ["explore"] * count,
    }
