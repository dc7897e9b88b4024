"""With no model: the passages that share most words with the question, as checked, unjudged quotations."""

from collections.abc import Callable

from pathfinder.core.errors import Refusal
from pathfinder.research import saving
from pathfinder.research.cycle.findings import with_quotes
from pathfinder.research.ledger import load
from pathfinder.research.ledger.models import Evidence
from pathfinder.research.reading.source_loader import SourceLoader
from pathfinder.sessions.catalog import Session
from pathfinder.verify.quotations import quotes

_PASSAGES = 10
# A heading or a menu entry can match every word and still say nothing.
_SHORTEST_BYTES = 60


def gather_passages(
    session: Session, tell: Callable[[int, int], object] | None = None
) -> tuple[int, list[str]]:
    """Gives how many passages the session now has, and the problems of sources that couldn't be read."""
    ledger = load.read_plan(session)
    library = SourceLoader(ledger)
    found = library.search(ledger.question, 3 * _PASSAGES, tell)
    if found["unread"] and len(found["unread"]) >= len(ledger.state_list("sources")):
        raise Refusal(*found["unread"])
    hits = sorted(found["passages"], key=lambda hit: len(hit["text"].encode()) < _SHORTEST_BYTES)
    pages = [(library.open(hit["source"]), hit["n"]) for hit in hits[:_PASSAGES]]
    library.keep()
    with saving.editing(session) as ledger:
        known = {quote.text for evidence in ledger.evidence.values() for quote in evidence.checked}
        for snapshot, n in pages:
            match = quotes.of_passage(snapshot, n)
            if match and match.text not in known:
                draft = Evidence(
                    ledger.agenda.new_id("ev"), snapshot.address, iteration=ledger.agenda.iteration
                )
                ledger.put(with_quotes(draft, snapshot, [match]))
    return len(pages), found["unread"]
