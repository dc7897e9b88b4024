"""With no model: the passages that share most words with the question, as checked, unjudged quotations."""

from collections.abc import Callable

from pathfinder.core.errors import Refusal
from pathfinder.research.cycle import saving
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
    session: Session, on_progress: Callable[[int, int], object] | None = None
) -> tuple[int, list[str]]:
    """Save the passages that best match the question as evidence that no claim is linked to yet.

    Returns how many passages were chosen, and a problem for each source that couldn't be read.
    """
    ledger = load.read_without_records(session)
    loader = SourceLoader(ledger)
    results = loader.search(ledger.question, 3 * _PASSAGES, on_progress)
    if results["unread"] and len(results["unread"]) >= len(ledger.state_list("sources")):
        raise Refusal(*results["unread"])
    hits = sorted(results["passages"], key=lambda hit: len(hit["text"].encode()) < _SHORTEST_BYTES)
    pages = [(loader.open(hit["source"]), hit["n"]) for hit in hits[:_PASSAGES]]
    loader.store_opened()
    with saving.editing(session) as ledger:
        known = {quote.text for evidence in ledger.evidence.values() for quote in evidence.checked}
        for snapshot, n in pages:
            match = quotes.of_passage(snapshot, n)
            if match and match.text not in known:
                draft = Evidence(
                    ledger.agenda.new_id("ev"), snapshot.address, iteration=ledger.agenda.iteration
                )
                ledger.put(with_quotes(draft, snapshot, [match]))
    return len(pages), results["unread"]
