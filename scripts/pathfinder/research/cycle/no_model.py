"""With no model: the passages that share most words with the question, as checked, unjudged quotations."""

import re
from collections.abc import Callable
from itertools import islice

from pathfinder.core.errors import Refusal
from pathfinder.research.cycle import saving
from pathfinder.research.cycle.findings import with_quotes
from pathfinder.research.ledger import load
from pathfinder.research.ledger.models import Evidence
from pathfinder.research.reading.corpus import Corpus, describe_unread
from pathfinder.research.reading.hits import Hit, HitPicker, spread
from pathfinder.research.reading.passage_index import Match, PassageIndex
from pathfinder.research.reading.source_loader import SourceLoader
from pathfinder.sessions.catalog import Session
from pathfinder.text.terms import terms
from pathfinder.verify.quotations import quotes

_PASSAGES = 10
# A heading or a menu entry can match every word and still say nothing.
_SHORTEST_BYTES = 60
_SENTENCE_END = re.compile(r"[.!?](?:\s|$)|[。！？।]")
_TABLE_OR_INDENTED = re.compile(r"^(?:\||    )", re.M)


def gather_passages(
    session: Session, on_progress: Callable[[int, int], object] | None = None
) -> tuple[int, list[str]]:
    """Save the passages that best match the question as evidence that no claim is linked to yet.

    Returns how many passages were chosen, and a problem for each source that couldn't be read.
    """
    ledger = load.read_without_records(session)
    loader = SourceLoader(ledger)
    corpus = Corpus(loader, on_progress=on_progress)
    chosen = corpus.search(lambda index: _best_hits(index, ledger.question))
    unread = [describe_unread(row) for row in corpus.left_out()]
    if unread and not corpus.search(lambda index: any(not source.problem for source in index.sources)):
        raise Refusal(*unread)
    pages = [(loader.open(hit.source.address), hit.passage.n) for hit in chosen]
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
    return len(pages), unread


def _best_hits(index: PassageIndex, question: str) -> list[Hit]:
    candidates = islice(HitPicker(index).pick(index.matches(question)), 10 * _PASSAGES)
    rated = [Match(hit.source, hit.passage.n, _promise(hit, question)) for hit in candidates]
    rated.sort(key=lambda match: -match.score)
    return list(islice(HitPicker(index).pick(spread(rated)), _PASSAGES))


def _promise(hit: Hit, question: str) -> float:
    """Rate a hit as an answer for a person to read: prose with much of the question, in a document on it."""
    text = hit.passage.text
    if len(text.encode()) < _SHORTEST_BYTES:
        return 0
    language = hit.source.language
    asked = set(terms(question, language))
    title = set(terms(hit.source.title, language))
    on_topic = len(title & asked) / max(len(title), 1)
    covered = len(set(terms(text, language)) & asked) / max(len(asked), 1)
    is_prose = _SENTENCE_END.search(text) and not _TABLE_OR_INDENTED.search(text.partition("\n\n")[0])
    if hit.passage.n == 1:
        on_topic *= 2  # such a document usually opens with its answer
    return hit.score * (1 + on_topic) * (1 + covered) * (1 if is_prose else 0.5)
