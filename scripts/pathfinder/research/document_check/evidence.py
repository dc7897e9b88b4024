"""What code finds for a statement: the best passages, false quotations, and hints for whoever judges it."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest

from pathfinder.documents.passages import Passage
from pathfinder.documents.snapshot import Snapshot
from pathfinder.research.reading.passage_index import IndexedSource, PassageIndex
from pathfinder.research.reading.replies import passage_json
from pathfinder.store import Json
from pathfinder.text.terms import term_set
from pathfinder.verify import numbers, quoted_words
from pathfinder.verify.citing.models import Citation
from pathfinder.verify.statements import Statement

# How many characters of passages a statement gets: from its first source, for each further one, and at most.
_FIRST_SOURCE_LENGTH = 2400
_FURTHER_SOURCE_LENGTH = 800
_MAX_LENGTH = 6000
_UNCITED_LENGTH = 1500
_MAX_PASSAGES = 12
_CANDIDATES = 30
# A word of the statement that a chosen passage has is worth this much in the next.
_REPEATED_WORD = 0.4
# Fewer words than this in quotation marks, with no speaker, are often a term or an example.
_MIN_UNATTRIBUTED_WORDS = 7
_NAME = re.compile(r"(?<=[a-z,;] )[A-Z][a-z]{2,}\b")

Found = tuple[IndexedSource, Passage]


class PassageFinder:
    """Picks passages for statements from the index of a check's sources."""

    def __init__(self, index: PassageIndex) -> None:
        self._index = index

    def for_cited(self, statement: Statement, citations: Sequence[Citation]) -> list[Json]:
        """Return the best passages of each cited source, beginning with any that a citation points at."""
        addresses = {citation.address for citation in citations}
        streams = []
        for source in [source for source in self._index.sources if source.address in addresses]:
            source = self._index.read_in_full(source) if source.skimmed else source
            pointed = [self._pointed_at(source, each) for each in citations if each.address == source.address]
            best = self._best(statement, {source.address})
            # A short page is better read whole, and one in another language shares no words.
            opening = ((source, each) for each in self._index.passages(source, 1, 2))
            streams.append(chain(*pointed, best, opening))
        length = _FIRST_SOURCE_LENGTH + _FURTHER_SOURCE_LENGTH * (len(streams) - 1)
        return _take_in_turns(streams, min(length, _MAX_LENGTH))

    def for_uncited(self, statement: Statement, named: set[str], nearby: set[str]) -> list[Json]:
        """Return the best passages of the named sources, and of those among them that are cited nearby."""
        streams = [self._best(statement, addresses) for addresses in (named, nearby) if addresses]
        return _take_in_turns(streams, _UNCITED_LENGTH)

    def _pointed_at(self, source: IndexedSource, citation: Citation) -> Iterator[Found]:
        if not citation.lines and not citation.fragment:
            return
        every = self._index.passages(source)
        found = [
            passage
            for first, last in citation.lines
            for passage in every
            if passage.line and passage.line <= last and passage.line + passage.text.count("\n") >= first
        ]
        if wanted := term_set(citation.fragment):
            closest = max(every, key=lambda passage: len(wanted & term_set(passage.text)))
            found += [closest] if 2 * len(wanted & term_set(closest.text)) > len(wanted) else []
        yield from ((source, passage) for passage in found[:3])

    def _best(self, statement: Statement, addresses: set[str]) -> Iterator[Found]:
        """Yield passages by their score, preferring those with words of the statement that none had yet."""
        query = " ".join([statement.text, statement.row, statement.column, statement.lead_in])
        wanted = term_set(query)
        candidates = []
        for match in islice(self._index.matches(query, addresses), _CANDIDATES):
            (passage,) = self._index.passages(match.source, match.n, match.n)
            candidates.append((match, passage, wanted & term_set(passage.text)))
        seen: set[str] = set()

        def worth(position: int) -> float:
            match, _, shared = candidates[position]
            new_share = len(shared - seen) / max(1, len(shared))
            return match.score * (_REPEATED_WORD + (1 - _REPEATED_WORD) * new_share)

        while candidates:
            match, passage, shared = candidates.pop(max(range(len(candidates)), key=worth))
            seen |= shared
            yield match.source, passage


def _take_in_turns(streams: Sequence[Iterator[Found]], length: int) -> list[Json]:
    """Take passages from each stream in turn, until they come to `length` characters."""
    taken: dict[tuple[str, int], Json] = {}
    for source, passage in filter(None, chain.from_iterable(zip_longest(*streams))):
        if (source.address, passage.n) not in taken:
            taken[source.address, passage.n] = {"source": source.address} | passage_json(passage)
            length -= len(passage.text)
        if length <= 0 or len(taken) == _MAX_PASSAGES:
            break
    return list(taken.values())


def missing_quotations(statement: Statement, snapshots: Sequence[Snapshot]) -> list[quoted_words.QuotedWords]:
    """Return the words that the statement gives as a quotation, and that none of these sources has."""
    quoted = quoted_words.find_quoted_words(statement.text)
    is_introduced = statement.in_block_quote and statement.lead_in
    if not quoted and is_introduced and not quoted_words.is_callout(statement.text):
        quoted = [quoted_words.QuotedWords(statement.text, 0, len(statement.text), is_attributed=False)]
    texts = [text for snapshot in snapshots for text in (snapshot.text, snapshot.title)]
    return [words for words in quoted if not quoted_words.stands_in(words.text, texts)]


def is_surely_a_quotation(words: quoted_words.QuotedWords) -> bool:
    """Tell whether words in quotation marks are given as someone's own, so that their absence is a fault."""
    count = len(words.text.split())
    is_unspaced = count == 1 and not words.text.isascii()
    return (words.is_attributed and count > 1) or is_unspaced or count >= _MIN_UNATTRIBUTED_WORDS


def hints(statement: Statement, passages: Sequence[Json], snapshots: Sequence[Snapshot]) -> list[str]:
    """Name the numbers that the passages lack, the names that the sources lack, and any wrong sum."""
    labels = [text for snapshot in snapshots for text in (snapshot.title, snapshot.published)]
    headings = [passage.get("heading", "") for passage in passages]
    grounds = numbers.Grounds([passage["text"] for passage in passages], headings, labels)
    checked = numbers.check_numbers(statement.text, grounds)
    found = []
    if unbacked := dict.fromkeys(numbers.describe(quantity, grounds) for quantity in checked.unbacked):
        found.append(f"Not in the best passages: {'; '.join(unbacked)}.")
    texts = [*labels, *(snapshot.text for snapshot in snapshots)]
    names = dict.fromkeys(_NAME.findall(statement.text))
    if absent := [name for name in names if not any(name in text or name.lower() in text for text in texts)]:
        found.append(f"Not in the source: {', '.join(absent)}.")
    if checked.wrong_calculations:
        found.append("Its arithmetic does not seem to come out.")
    return found
