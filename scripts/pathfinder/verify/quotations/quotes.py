"""Find a quotation in a snapshot, and give it back in the source's own characters."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

from pathfinder.documents.blocks import Span
from pathfinder.documents.passages import Passage, heading_at, passages
from pathfinder.documents.positions import block_at, columns_at, introductions, line_at, whole_sentences
from pathfinder.documents.snapshot import Snapshot
from pathfinder.text.normalize import fold
from pathfinder.verify.quotations import spans, variants
from pathfinder.verify.quotations.matching import Phrase, parse_phrase
from pathfinder.verify.quotations.spans import LONGEST_GAP

__all__ = ["LONGEST_GAP", "Match", "find", "nearest", "of_passage"]

_CONTEXT_LENGTH = 300
_MAX_GAPS = 8
_SPANS_COMPARED = 20
_MIN_SIMILARITY = 50  # out of 100

_HEADING_WORD = re.compile(r"\d+(?:\.\d+)*|(?!(?:the|and|for)\b)\b[^\W\d]{3,}|[^\W\x00-\x7f]+")
_GAP = re.compile(r"\[\s*\.{3,}\s*\]|\(\s*\.{3,}\s*\)|\.{3,}|\. \. \.(?: \.)?")


@dataclass(frozen=True)
class Match:
    """A quotation as the source has it, with whatever the quotation's gaps left out."""

    text: str  # always `snapshot.text[start:end]`
    sentence: str  # the whole sentences that hold it
    before: str  # the text before and after those sentences
    after: str
    page: int | None
    line: int | None
    struck: bool  # the source has struck out some of it
    start: int
    end: int
    snapshot: Snapshot = field(repr=False, compare=False)

    @property
    def heading(self) -> str:
        """The two nearest headings above the match and, in a list, the words that introduce the list."""
        context = [heading_at(self.snapshot, self.start), *introductions(self.snapshot, self.start)]
        return " › ".join(filter(None, context))

    @property
    def columns(self) -> tuple[str, ...]:
        """The header's cells, if the match is in a table that has a header."""
        return columns_at(self.snapshot, self.start)

    @property
    def place(self) -> str:
        """Where the match is in a format with its own kind of place, such as "slide 3", or else ""."""
        return block_at(self.snapshot, self.start).place


def find(snapshot: Snapshot, quote: str, passage: int | None = None, *, about: str = "") -> Match | None:
    """Find a quotation in a source, or return None.

    If it occurs more than once, this `passage` wins, and then the one whose heading is most like `about`.
    """
    if match := _find(snapshot, quote, passage, about):
        return match
    rendered = snapshot.format.render_quote(quote)  # it may have been copied from the file, with its markup
    return _find(snapshot, rendered, passage, about) if rendered.strip() != quote.strip() else None


def _find(snapshot: Snapshot, quote: str, passage: int | None, about: str) -> Match | None:
    preferred = _passage_span(snapshot, passage) if passage else None
    for phrases in _interpretations(quote):
        for variant in variants.in_order(snapshot):
            if span := _best_span(snapshot, spans.find_phrases(snapshot, variant, phrases), preferred, about):
                return _match_at(snapshot, span)
    if span := _find_verbatim(snapshot, quote.strip()):
        return _match_at(snapshot, span)
    return None


def of_passage(snapshot: Snapshot, number: int) -> Match | None:
    """Return a whole passage as a match, or None if no passage has this number."""
    span = _passage_span(snapshot, number)
    return _match_at(snapshot, span) if span else None


def nearest(snapshot: Snapshot, quote: str) -> Passage | None:
    """Return the passage most like a quotation, if any is. It is a hint for another try, never evidence."""
    from rapidfuzz import fuzz

    wanted = " ".join(fold(quote[:600]).split())
    if not wanted:
        return None
    # Fuzzy matching is slow, so only the passages that share the most 4-grams get it.
    grams = {wanted[offset : offset + 4] for offset in range(0, max(1, len(wanted) - 3), 2)}
    candidates = sorted(
        _caseless_passages(snapshot), key=lambda candidate: -sum(gram in candidate[0] for gram in grams)
    )
    best, best_score = None, 0.0
    for text, passage in candidates[:20]:
        # Padding keeps a passage of two words from scoring as a perfect part of the quotation.
        score = fuzz.partial_ratio(wanted, text.ljust(len(wanted)))
        if score > best_score:
            best, best_score = passage, score
    return best if best_score >= _MIN_SIMILARITY else None


@lru_cache(maxsize=8)
def _caseless_passages(snapshot: Snapshot) -> list[tuple[str, Passage]]:
    """Pair each passage's text, without case and with single spaces, with the passage."""
    return [(" ".join(passage.text.casefold().split()), passage) for passage in passages(snapshot)]


def _passage_span(snapshot: Snapshot, number: int) -> Span | None:
    numbered = passages(snapshot)
    if not 1 <= number <= len(numbered):
        return None
    return numbered[number - 1].start, numbered[number - 1].end


def _interpretations(quote: str) -> Iterator[list[Phrase]]:
    """Yield the quotation as one phrase, since any dots may be the source's own, and then split at gaps."""
    folded = fold(quote)
    yield [parse_phrase(folded)]
    pieces = _GAP.split(folded)
    if len(pieces) > 1:
        phrases = [phrase for phrase in map(parse_phrase, pieces) if phrase.letters]
        if 0 < len(phrases) <= _MAX_GAPS + 1:
            yield phrases


def _find_verbatim(snapshot: Snapshot, quote: str) -> Span | None:
    """Find a sentence, match or passage that we gave out, even if it has no letter or ends inside markup."""
    if not quote:
        return None
    for occurrence in islice(re.finditer(re.escape(quote), snapshot.text), 50):
        span = start, end = occurrence.span()
        if spans.in_one_region(snapshot, span) and whole_sentences(snapshot, span) == span:
            return span
        blanked = variants.blanked_text(snapshot)[start:end]
        if blanked != quote:
            phrase = parse_phrase(fold(blanked))
            if span in spans.find_phrase(snapshot, variants.without_markup(snapshot), phrase):
                return span
    for passage in passages(snapshot):
        if passage.text.strip() == quote:
            return passage.start, passage.end
    return None


def _best_span(
    snapshot: Snapshot, candidates: Iterator[Span], preferred: Span | None, about: str
) -> Span | None:
    """Choose the first span that is a whole sentence of running text, or else the least flawed one."""
    ranked = []
    for span in islice(candidates, _SPANS_COMPARED):
        start, end = span
        block = block_at(snapshot, start)
        sentence_start, sentence_end = whole_sentences(snapshot, span)
        rest_of_sentence = snapshot.text[sentence_start:start] + snapshot.text[end:sentence_end]
        flaws = (  # the worst comes first
            preferred is not None and not preferred[0] <= start < preferred[1],
            _is_struck(snapshot, span),
            block.boilerplate,
            block.kind == "heading",
            any(map(str.isalnum, rest_of_sentence)),
        )
        if not any(flaws) and not about:
            return span
        ranked.append((flaws, span))
    if about and len(ranked) > 1:
        ranked.sort(key=lambda each: (each[0], -_shared_words(heading_at(snapshot, each[1][0]), about)))
        return ranked[0][1]
    return min(ranked)[1] if ranked else None


def _shared_words(first: str, second: str) -> int:
    """Count the words and version numbers that two texts share. The shortest words don't count."""
    first_words, second_words = (set(_HEADING_WORD.findall(text.casefold())) for text in (first, second))
    return len(first_words & second_words)


def _is_struck(snapshot: Snapshot, span: Span) -> bool:
    start, end = span
    return any(first < end and start < last for first, last in snapshot.struck)


def _match_at(snapshot: Snapshot, span: Span) -> Match:
    text = snapshot.text
    start, end = span
    sentence_start, sentence_end = whole_sentences(snapshot, span)
    before = text[max(0, sentence_start - _CONTEXT_LENGTH) : sentence_start]
    after = text[sentence_end : sentence_end + _CONTEXT_LENGTH]
    # Where the context was cut short, drop the word that the cut went through.
    if sentence_start > _CONTEXT_LENGTH:
        before = re.sub(r"\A\S{0,30}\s+", "", before)
    if sentence_end + _CONTEXT_LENGTH < len(text):
        after = re.sub(r"\s\S{0,30}\Z", "", after)
    return Match(
        text=text[start:end],
        sentence=text[sentence_start:sentence_end],
        before=before,
        after=after,
        page=block_at(snapshot, start).page,
        line=line_at(snapshot, start),
        struck=_is_struck(snapshot, span),
        start=start,
        end=end,
        snapshot=snapshot,
    )
