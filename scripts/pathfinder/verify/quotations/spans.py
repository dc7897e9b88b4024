"""Which spans of a document a quotation may stand for: the rules for its edges and for its gaps."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice, pairwise

from pathfinder.documents.blocks import OCR_PLACE, TABLE_KINDS, Span
from pathfinder.documents.positions import block_at, block_index, sentence_at
from pathfinder.documents.snapshot import Snapshot
from pathfinder.text import boundaries
from pathfinder.text.normalize import Folded, fold
from pathfinder.verify.quotations import matching
from pathfinder.verify.quotations.matching import Phrase

LONGEST_GAP = 600
# The letters that each side of a gap needs when the gap leaves its sentence. Fewer is a word picked to suit.
_SUBSTANTIAL_LETTERS = 10
_MAX_WINDOWS = 200


def find_phrases(snapshot: Snapshot, variant: Folded, phrases: list[Phrase]) -> Iterator[Span]:
    """Yield each span that holds the phrases in order, with only allowed gaps between them."""
    if len(phrases) == 1:
        yield from find_phrase(snapshot, variant, phrases[0])
        return
    # The longest phrase is likely the rarest, so only the text round it is searched for the others.
    longest = max(phrases, key=lambda phrase: len(phrase.letters))
    reach = sum(len(phrase.letters) + LONGEST_GAP for phrase in phrases)
    searched_to = 0
    for offset in islice(matching.letter_offsets(variant, longest), _MAX_WINDOWS):
        if offset >= searched_to:
            searched_to = offset + reach
            yield from _find_in_window(snapshot, variant, phrases, range(offset - reach, searched_to + reach))


def find_phrase(
    snapshot: Snapshot, variant: Folded, phrase: Phrase, window: range | None = None
) -> Iterator[Span]:
    """Yield each span of a phrase that cuts no word or number and joins no separate columns."""
    for occurrence in matching.occurrences(variant, phrase, window):
        span = start, end = occurrence.start, occurrence.end
        first_block = block_at(snapshot, start)
        # The rules for edges look at the neighbouring characters, which may belong to another block.
        if not occurrence.clean_start and start != first_block.start:
            continue
        if not occurrence.clean_end and end != block_at(snapshot, end - 1).end:
            continue
        lost_spaces = [
            offset for offset in occurrence.added_spaces if offset not in snapshot.element_boundaries
        ]
        if lost_spaces and OCR_PLACE not in first_block.place:  # OCR often runs two words together
            continue
        if first_block.kind == "row" and _runs_into_next_cell(snapshot, span, phrase):
            continue
        if in_one_region(snapshot, span):
            yield span


def in_one_region(snapshot: Snapshot, span: Span) -> bool:
    """Tell whether a span stays within one column of the page's layout."""
    start, end = span
    blocks = snapshot.blocks[block_index(snapshot, start) : block_index(snapshot, end - 1) + 1]
    return len({block.region for block in blocks}) == 1


def _find_in_window(snapshot: Snapshot, variant: Folded, phrases: list[Phrase], window: range) -> list[Span]:
    """Find the first phrase, then extend each of its spans by one more phrase at a time."""
    spans = list(find_phrase(snapshot, variant, phrases[0], window))
    for previous, following in pairwise(phrases):
        if not spans:
            break
        substantial = min(_letter_count(previous), _letter_count(following)) >= _SUBSTANTIAL_LETTERS
        extended = []
        for next_start, next_end in find_phrase(snapshot, variant, following, window):
            ended_before = bisect_right(spans, next_start, key=lambda span: span[1])
            for start, end in reversed(spans[max(0, ended_before - 3) : ended_before]):
                if _is_allowed_gap(snapshot, (end, next_start), substantial):
                    extended.append((start, next_end))
                    break
        spans = extended
    return spans


def _letter_count(phrase: Phrase) -> int:
    """Count a phrase's letters, with a syllable or an ideograph as two."""
    return sum(2 if letter >= "\u3040" else 1 for letter in phrase.letters)


def _runs_into_next_cell(snapshot: Snapshot, span: Span, phrase: Phrase) -> bool:
    """Tell whether a quotation without bars starts in the middle of one cell and goes on into the next."""
    start, end = span
    if any("|" in separator for separator in phrase.separators.values()):
        return False
    before = snapshot.text[max(0, start - 4) : start].rstrip()
    return " | " in snapshot.text[start:end] and not before.endswith(("|", ".", "·"))


def _is_allowed_gap(snapshot: Snapshot, gap: Span, substantial: bool) -> bool:
    """Tell whether a gap is short, stays in its section or row, and omits no negation of a quoted sentence.

    `substantial` says that the phrases on both sides are long enough to come from different sentences.
    """
    start, end = gap
    if end - start > LONGEST_GAP or not in_one_region(snapshot, (start - 1, end + 1)):
        return False
    crossed = snapshot.blocks[block_index(snapshot, start - 1) : block_index(snapshot, end) + 1]
    if len(crossed) > 1 and any(block.kind in TABLE_KINDS for block in crossed):
        return False
    if any(block.kind == "heading" for block in crossed[1:]):
        return False
    left, right = sentence_at(snapshot, start - 1), sentence_at(snapshot, end)
    if left == right:
        return not boundaries.negates(fold(snapshot.text[start:end]))
    omitted = f"{snapshot.text[start : left[1]]} {snapshot.text[right[0] : end]}"
    between_sentences = not any(character.isalnum() for character in omitted)
    return between_sentences or (substantial and not boundaries.negates(fold(omitted)))
