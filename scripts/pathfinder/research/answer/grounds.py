"""What an answer's numbers and quotations may rest on: the evidence of some claims, and its sources."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from pathfinder.core.errors import Refusal
from pathfinder.documents.snapshot import Snapshot
from pathfinder.documents.snapshot_store import SnapshotStore
from pathfinder.research.ledger.ledger import Ledger, ScoredClaim
from pathfinder.research.ledger.models import Evidence, Quote
from pathfinder.verify import quoted_words
from pathfinder.verify.numbers import Grounds


def evidence_of(claims: Iterable[ScoredClaim], *, with_rebuttals: bool = True) -> list[Evidence]:
    """Return the evidence of these claims that the user has not struck, each piece once."""
    found = {}
    for scored in claims:
        for link in scored.links:
            if link.discounted != "struck" and (with_rebuttals or link.side != "rebuts"):
                found[link.evidence.id] = link.evidence
    return list(found.values())


def grounds_of(evidence: Sequence[Evidence], *, leave_out: Sequence[str] = ()) -> Grounds:
    """Return the texts of this evidence that a number may stand in.

    `leave_out` has sentences that don't count where they only stand next to a quotation.
    """
    quotations, context, labels = [], [], []
    for item in evidence:
        for quote in item.checked:
            quotations.append(quote.whole)
            context += [quote.heading, " | ".join(("", *quote.columns)), *_beside(quote, leave_out)]
        labels += [item.title, item.source, item.final_address, item.published, item.status, item.site]
        labels += _years_meant(item)
    return Grounds(quotations, _distinct(context), _distinct(labels))


def _years_meant(evidence: Evidence) -> list[str]:
    """Return the years that "next year" and "last year" stand for in the quotations of a dated source."""
    year = evidence.published[:4]
    if not year.isdigit():
        return []
    words = " ".join(quote.whole for quote in evidence.checked).lower()
    offsets = {"next year": 1, "last year": -1}
    return [str(int(year) + offset) for phrase, offset in offsets.items() if phrase in words]


def _beside(quote: Quote, leave_out: Sequence[str]) -> Iterator[str]:
    for text in (quote.before, quote.after):
        for sentence in leave_out:
            text = text.replace(sentence, "\n")
        yield text


def _distinct(texts: Iterable[str]) -> list[str]:
    return [text for text in dict.fromkeys(texts) if text]


class CitedSources:
    """The evidence of some claims, with the stored text of its sources, which is opened only when needed."""

    def __init__(self, ledger: Ledger, claims: Iterable[str]) -> None:
        self._ledger = ledger
        self.evidence = evidence_of(ledger.scored_claims()[name] for name in claims)

    @cached_property
    def _snapshots(self) -> list[Snapshot | None]:
        store = SnapshotStore(self._ledger.session.folder / "sources")
        snapshots = []
        for name in _distinct(item.snapshot for item in self.evidence):
            try:
                snapshots.append(store.version(name))
            except Refusal:  # `check` names a damaged page.
                snapshots.append(None)
        return snapshots

    @property
    def are_stored(self) -> bool:
        """Whether all their text is at hand. Stored pages stay out of git, so in a clone it is not."""
        return None not in self._snapshots

    def have_words(self, words: str) -> bool:
        """Tell whether these words stand in one of the sources or in its title."""
        nearby = [item.title for item in self.evidence]
        for item in self.evidence:
            nearby += [f"{quote.before} {quote.whole} {quote.after}" for quote in item.checked]
        if quoted_words.stands_in(words, nearby):
            return True
        stored = [snapshot for snapshot in self._snapshots if snapshot]
        if quoted_words.stands_in(words, (snapshot.text for snapshot in stored)):
            return True
        from pathfinder.verify.quotations import quotes

        # This search also reads over a source's markup.
        return any(quotes.find(snapshot, words) for snapshot in stored)

    def have_name(self, word: str, number: str) -> bool:
        """Tell whether a name such as `PEP 703` stands anywhere in the stored text of the sources."""
        name = re.compile(rf"(?i)\b{re.escape(word)}\W{{0,3}}0*{re.escape(number)}(?!\d)")
        return any(name.search(snapshot.text) for snapshot in self._snapshots if snapshot)
