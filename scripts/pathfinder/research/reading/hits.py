"""Choosing the passages that a search shows: no repeats, and no source crowding out the others."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from pathfinder.documents.passages import Passage
from pathfinder.research.reading.passage_index import IndexedSource, Match, PassageIndex
from pathfinder.text.negation import negations
from pathfinder.text.terms import similarity

# Each hit from a source makes its next one worth this much less.
_DISCOUNT = 0.95
# After this many, a source waits until every other source has had its turn.
_FIRST_ROUND = 4
_BEST_PASSAGES = 3
_NEAR_DUPLICATE = 0.8
_NUMBER = re.compile(r"\d+")


@dataclass
class Hit:
    """A passage to show. `also_in` lists the other sources that say the same in nearly the same words."""

    source: IndexedSource
    passage: Passage
    score: float
    also_in: list[str] = field(default_factory=list)


def spread(matches: Iterable[Match]) -> Iterator[Match]:
    """Reorder matches, given best first, so that one source's many don't bury another's best."""
    taken: Counter[int] = Counter()
    queue = []
    for position, match in enumerate(matches):
        earlier = taken[match.source.id]
        taken[match.source.id] += 1
        queue.append((earlier >= _FIRST_ROUND, -match.score * _DISCOUNT**earlier, position, match))
    heapq.heapify(queue)
    while queue:
        yield heapq.heappop(queue)[-1]


def matches_by_source(matches: Iterable[Match]) -> dict[str, list[Match]]:
    """Group matches by the address of their source, and keep their order."""
    grouped = defaultdict(list)
    for match in matches:
        grouped[match.source.address].append(match)
    return dict(grouped)


def closeness(matches: Sequence[Match]) -> float:
    """Score one source by the sum of its few best matches, which are given best first."""
    return sum(match.score for match in matches[:_BEST_PASSAGES])


class HitPicker:
    """Turns matches into hits, leaving out whatever repeats a hit that it has already given."""

    def __init__(self, index: PassageIndex) -> None:
        self._index = index
        self._given: list[Hit] = []

    def pick(self, matches: Iterable[Match], *, literal: bool = False) -> Iterator[Hit]:
        """Yield a hit for each new match. For a `literal` search, only the very same words are a repeat."""
        for match in matches:
            (passage,) = self._index.passages(match.source, match.n, match.n)
            hit = Hit(match.source, passage, match.score)
            first = next((given for given in self._given if _repeats(hit, given, literal)), None)
            if first is None:
                self._given.append(hit)
                yield hit
            elif hit.source.address not in (first.source.address, *first.also_in):
                first.also_in.append(hit.source.address)


def _lead_in(passage: Passage) -> str:
    """Return the header of a passage's table, or the words that introduce its list."""
    return passage.heading.removeprefix(passage.section)


def _repeats(hit: Hit, earlier: Hit, literal: bool) -> bool:
    """Tell whether a hit says what an earlier one did. A changed figure or negation makes it news."""
    if _lead_in(hit.passage) != _lead_in(earlier.passage):
        return False
    text, earlier_text = hit.passage.text, earlier.passage.text
    if text.split() == earlier_text.split():
        return True
    return (
        not literal
        and similarity(text, earlier_text) >= _NEAR_DUPLICATE
        and _NUMBER.findall(text) == _NUMBER.findall(earlier_text)
        and negations(text) == negations(earlier_text)
    )
