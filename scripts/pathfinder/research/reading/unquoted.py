"""The sources that nobody has quoted, though they are on the subject of those that were.

The question alone is a poor guide to them, since its everyday words match any long document. The words that
the quotations share name the subject as the sources themselves do.
"""

from collections import Counter

from pathfinder.core.strings import clip, one_line
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.reading.corpus import Corpus
from pathfinder.research.reading.hits import closeness, matches_by_source
from pathfinder.research.reading.passage_index import Match, PassageIndex
from pathfinder.research.reading.replies import source_json
from pathfinder.research.reading.source_loader import SourceLoader
from pathfinder.text.terms import term_set
from pathfinder.text.truncate import fit

_MAX_BYTES = 6000
_SUBJECT_TERMS = 20
_EXCERPT_LENGTH = 160


def unquoted_sources(ledger: Ledger) -> list[str]:
    """Describe the closest of them in a line each, with the opening of its best passage."""
    quoted = {evidence.source for evidence in ledger.evidence.values()}
    subject = " ".join(_shared_terms(ledger)) or ledger.question

    def describe(index: PassageIndex) -> list[str]:
        unquoted = {source.address for source in index.sources} - quoted
        by_source = matches_by_source(index.matches(subject, unquoted))
        closest = sorted(by_source.values(), key=closeness, reverse=True)
        return fit((_line(index, matches[0]) for matches in closest), _MAX_BYTES)

    return Corpus(SourceLoader(ledger)).search(describe)


def _shared_terms(ledger: Ledger) -> list[str]:
    """Return the search terms that stand in the most quotations."""
    counts: Counter[str] = Counter()
    for evidence in ledger.evidence.values():
        for quote in evidence.checked:
            counts.update(sorted(term_set(quote.whole)))
    return [term for term, _ in counts.most_common(_SUBJECT_TERMS)]


def _line(index: PassageIndex, best: Match) -> str:
    (passage,) = index.passages(best.source, best.n, best.n)
    return " | ".join([*source_json(best.source).values(), clip(one_line(passage.text), _EXCERPT_LENGTH)])
