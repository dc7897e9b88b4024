"""Find a quotation in a snapshot, and give it back in the source's own characters."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, pairwise

from pathfinder.documents import sentences
from pathfinder.documents.formats import markup
from pathfinder.documents.passages import Passage, heading_at, line_at, passages
from pathfinder.documents.snapshot import Snapshot
from pathfinder.text import boundaries
from pathfinder.text.normalize import Folded, fold
from pathfinder.verify.quotations import matching

CONTEXT = 300
LONGEST_GAP = 600
MOST_GAPS = 8
# Letters that each side of a gap needs when the gap leaves its sentence. Less is a word picked to suit.
_SUBSTANTIAL = 10
_MOST_ANCHORS = 200

_GAP = re.compile(r"\[\s*\.{3,}\s*\]|\(\s*\.{3,}\s*\)|\.{3,}|\. \. \.(?: \.)?")

Span = tuple[int, int]


@dataclass(frozen=True)
class Match:
    """A quotation as the source has it. `text` includes whatever the quotation's gaps left out."""

    text: str
    sentence: str
    before: str
    after: str
    page: int | None
    line: int | None
    struck: bool
    start: int
    end: int
    heading: str


def find(snapshot: Snapshot, quote: str, passage: int | None = None) -> Match | None:
    """The quotation's place in the source, or None. Of several, one in this `passage` wins."""
    named = [(part.start, part.end) for part in passages(snapshot) if part.n == passage] if passage else []
    folded = fold(quote)
    parts = [part for part in map(matching.phrase, _GAP.split(folded)) if part.letters]
    # The dots may be the source's own, so they are first read as they stand.
    attempts = [[matching.phrase(folded)]]
    if _GAP.search(folded) and 0 < len(parts) <= MOST_GAPS + 1:
        attempts.append(parts)
    for phrases in attempts:
        for reading in _readings(snapshot):
            if best := _best(snapshot, _spans(snapshot, reading, phrases), named):
                return _match(snapshot, best)
    span = _verbatim(snapshot, quote.strip())
    return _match(snapshot, span) if span else None


def of_passage(snapshot: Snapshot, n: int) -> Match | None:
    """Passage `n` as a quotation, or None if there is no such passage."""
    found = passages(snapshot)
    return _match(snapshot, (found[n - 1].start, found[n - 1].end)) if 1 <= n <= len(found) else None


def nearest(snapshot: Snapshot, quote: str) -> Passage | None:
    """The passage most like the quotation. It is a hint for another try, and never evidence."""
    from rapidfuzz import fuzz

    wanted = " ".join(fold(quote[:600]).split())
    pieces = {wanted[at : at + 4] for at in range(0, max(1, len(wanted) - 3), 2)}
    texts = [(" ".join(passage.text.casefold().split()), passage) for passage in passages(snapshot)]
    texts.sort(key=lambda entry: -sum(piece in entry[0] for piece in pieces))
    # Padding keeps a passage of two words from scoring as a perfect part of the quotation.
    scored = [(fuzz.partial_ratio(wanted, text.ljust(len(wanted))), passage) for text, passage in texts[:20]]
    score, best = max(scored, key=lambda entry: entry[0], default=(0, None))
    return best if wanted and score >= 50 else None


def _readings(snapshot: Snapshot) -> Iterator[Folded]:
    yield _as_written(snapshot)
    if _unmarked_text(snapshot) != snapshot.text:
        yield _without_markup(snapshot)
    if levelled := _levelled(snapshot):
        yield levelled


@lru_cache(maxsize=256)
def _as_written(snapshot: Snapshot) -> Folded:
    return Folded(snapshot.text)


@lru_cache(maxsize=256)
def _without_markup(snapshot: Snapshot) -> Folded:
    return Folded(_unmarked_text(snapshot))


@lru_cache(maxsize=256)
def _levelled(snapshot: Snapshot) -> Folded | None:
    text = markup.flatten_superscripts(snapshot.text)
    return None if text == snapshot.text else Folded(text)


@lru_cache(maxsize=256)
def _unmarked_text(snapshot: Snapshot) -> str:
    return snapshot.format.markup.blank_out(snapshot.text)


def _verbatim(snapshot: Snapshot, quote: str) -> Span | None:
    """What this module gave out can be sent back, even if it has no letter or ends inside some markup."""
    for found in islice(re.finditer(re.escape(quote), snapshot.text) if quote else (), 50):
        span = found.span()
        if _in_one_region(snapshot, span) and _sentence(snapshot, span) == span:
            return span
        words = _unmarked_text(snapshot)[span[0] : span[1]]
        if words != quote and span in _whole(
            snapshot, _without_markup(snapshot), matching.phrase(fold(words))
        ):
            return span
    return next(((each.start, each.end) for each in passages(snapshot) if each.text.strip() == quote), None)


def _spans(snapshot: Snapshot, reading: Folded, phrases: list[matching.Phrase]) -> Iterator[Span]:
    """Every stretch that holds the phrases in order, with fair gaps between them."""
    if len(phrases) == 1:
        yield from _whole(snapshot, reading, phrases[0])
        return
    reach = sum(len(phrase.letters) + LONGEST_GAP for phrase in phrases)
    longest = max(phrases, key=lambda phrase: len(phrase.letters))
    searched = 0
    for at in islice(matching.occurrences(reading, longest), _MOST_ANCHORS):
        if at >= searched:
            searched = at + reach
            yield from _chains(snapshot, reading, phrases, range(at - reach, searched + reach))


def _chains(snapshot: Snapshot, reading: Folded, phrases: list[matching.Phrase], window: range) -> list[Span]:
    """Each chain runs from the first phrase to the latest one placed, and they are sorted by their ends."""
    chains = list(_whole(snapshot, reading, phrases[0], window))
    for previous, following in pairwise(phrases):
        substantial = min(_weight(previous), _weight(following)) >= _SUBSTANTIAL
        longer = []
        for first, last in _whole(snapshot, reading, following, window) if chains else ():
            reached = bisect_right(chains, first, key=lambda chain: chain[1])
            for start, end in reversed(chains[max(0, reached - 3) : reached]):
                if _fair_gap(snapshot, (end, first), substantial):
                    longer.append((start, last))
                    break
        chains = longer
    return chains


def _weight(phrase: matching.Phrase) -> int:
    """Letters, with a syllable or an ideograph counted as two."""
    return sum(2 if letter >= "\u3040" else 1 for letter in phrase.letters)


def _whole(
    snapshot: Snapshot, reading: Folded, phrase: matching.Phrase, window: range | None = None
) -> Iterator[Span]:
    """The phrase's places that cut nothing in two and join nothing that stands apart."""
    for place in matching.places(reading, phrase, window):
        span = place.start, place.end
        first, last = (snapshot.blocks[sentences.block_index(snapshot, at)] for at in (span[0], span[1] - 1))
        # The rules for edges look at the characters next door, which may belong to another block.
        edges = (place.clean_start or span[0] == first.start) and (place.clean_end or span[1] == last.end)
        if not edges or any(split not in snapshot.element_boundaries for split in place.splits):
            continue
        barred = any("|" in separator for separator in phrase.separators.values())
        if _in_one_region(snapshot, span) and (
            barred or first.kind != "row" or _reads_along_row(snapshot, span)
        ):
            yield span


def _reads_along_row(snapshot: Snapshot, span: Span) -> bool:
    """The cells of a row belong together, but the tail of one doesn't run on into the next."""
    before = snapshot.text[max(0, span[0] - 4) : span[0]].rstrip()
    return " | " not in snapshot.text[span[0] : span[1]] or before.endswith(("|", ".", "·"))


def _in_one_region(snapshot: Snapshot, span: Span) -> bool:
    first, last = (sentences.block_index(snapshot, at) for at in (span[0], span[1] - 1))
    return len({block.region for block in snapshot.blocks[first : last + 1]}) == 1


def _fair_gap(snapshot: Snapshot, gap: Span, substantial: bool) -> bool:
    """A gap is short, stays in its section or table row, and takes no negation out of a quoted sentence."""
    start, end = gap
    if end - start > LONGEST_GAP or not _in_one_region(snapshot, (start - 1, end + 1)):
        return False
    first, last = sentences.block_index(snapshot, start - 1), sentences.block_index(snapshot, end)
    crossed = snapshot.blocks[first : last + 1]
    if first != last and any(block.kind in ("row", "head") for block in crossed):
        return False
    if any(block.kind == "heading" for block in crossed[1:]):
        return False
    left, right = sentences.around(snapshot, start - 1), sentences.around(snapshot, end)
    if left == right:
        return not boundaries.negates(fold(snapshot.text[start:end]))
    omitted = f"{snapshot.text[start : left[1]]} {snapshot.text[right[0] : end]}"
    between_sentences = not any(character.isalnum() for character in omitted)
    return between_sentences or (substantial and not boundaries.negates(fold(omitted)))


def _is_struck(snapshot: Snapshot, span: Span) -> bool:
    return any(start < span[1] and span[0] < end for start, end in snapshot.struck)


def _best(snapshot: Snapshot, spans: Iterator[Span], named: list[Span]) -> Span | None:
    """The first that is a whole sentence of running text, or else the least marginal of the first few."""
    marginal = []
    for span in islice(spans, 20):
        block = snapshot.blocks[sentences.block_index(snapshot, span[0])]
        start, end = _sentence(snapshot, span)
        demerits = (
            any(not first <= span[0] < last for first, last in named),
            _is_struck(snapshot, span),
            block.boilerplate,
            block.kind == "heading",
            any(map(str.isalnum, snapshot.text[start : span[0]] + snapshot.text[span[1] : end])),
        )
        if not any(demerits):
            return span
        marginal.append((demerits, span))
    return min(marginal)[1] if marginal else None


def _sentence(snapshot: Snapshot, span: Span) -> Span:
    start, end = span
    return min(start, sentences.around(snapshot, start)[0]), max(end, sentences.around(snapshot, end - 1)[1])


def _match(snapshot: Snapshot, span: Span) -> Match:
    text = snapshot.text
    start, end = _sentence(snapshot, span)
    before, after = text[max(0, start - CONTEXT) : start], text[end : end + CONTEXT]
    return Match(
        text=text[span[0] : span[1]],
        sentence=text[start:end],
        before=re.sub(r"\A\S{0,30}\s+", "", before) if start > CONTEXT else before,
        after=re.sub(r"\s\S{0,30}\Z", "", after) if end + CONTEXT < len(text) else after,
        page=snapshot.blocks[sentences.block_index(snapshot, span[0])].page,
        line=line_at(snapshot, span[0]),
        struck=_is_struck(snapshot, span),
        start=span[0],
        end=span[1],
        heading=heading_at(snapshot, span[0]),
    )
