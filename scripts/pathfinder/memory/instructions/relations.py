"""Find the instructions that may give one rule in other words: about one practice, or with its rare words.

Unlike the sayings of one instruction, related ones are only likely to agree. So they raise an instruction's
rank and are shown with it, but a lesson counts only those that the model names.
"""

import math
from collections import defaultdict
from collections.abc import Iterator

from pathfinder.memory.instructions import cues
from pathfinder.memory.instructions.sayings import Instruction

_TYPICAL_WEIGHT = 2.0
_REQUEST_WEIGHT = 1.0
# A term is rare if at most this many instructions have it, which also keeps the work linear.
_MAX_RARE = 12
# Among fewer instructions than this, a term that was said three times would look like a common one.
_MIN_SAMPLE = 500
_MIN_LIKENESS = 0.45


def find_families(merits: dict[Instruction, float]) -> list[list[Instruction]]:
    """Divide instructions into families of related ones, each led by the one that best speaks for it."""
    best_first = sorted(merits, key=merits.__getitem__, reverse=True)
    by_practice = defaultdict(list)
    for instruction in best_first:
        by_practice[instruction.best.practice].append(instruction)
    others = by_practice.pop("", [])
    families = [_typical_first(family, merits) for family in by_practice.values()]
    return [*families, *_by_rare_words(others, best_first)]


def _typical_first(family: list[Instruction], merits: dict[Instruction, float]) -> list[Instruction]:
    """Sort by merit, by being a request, and by having the words that other conversations used too."""
    sessions: dict[str, set[str]] = defaultdict(set)
    for instruction in family:
        for term in instruction.best.stance.terms:
            sessions[term] |= instruction.session_ids
    all_sessions = len(set().union(*sessions.values()))

    def fitness(instruction: Instruction) -> float:
        best = instruction.best
        shared = sum(len(sessions[term]) - 1 for term in best.stance.terms) / all_sessions
        return merits[instruction] + _TYPICAL_WEIGHT * shared + _REQUEST_WEIGHT * cues.is_request(best.text)

    return sorted(family, key=fitness, reverse=True)


def _by_rare_words(
    best_first: list[Instruction], everything: list[Instruction]
) -> Iterator[list[Instruction]]:
    """Yield each instruction with the later ones that are like it in their rare words. This needs no cues."""
    by_term = defaultdict(list)
    for instruction in everything:
        for term in instruction.best.stance.terms:
            by_term[term].append(instruction)
    size = max(len(everything), _MIN_SAMPLE)
    weights = {term: math.log(size / len(having) + 1) ** 2 for term, having in by_term.items()}
    free = set(best_first)
    for lead in best_first:
        if lead not in free:
            continue
        free.remove(lead)
        rare = sorted(term for term in lead.best.stance.terms if len(by_term[term]) <= _MAX_RARE)
        near = dict.fromkeys(other for term in rare for other in by_term[term] if other in free)
        related = [other for other in near if _likeness(lead, other, weights) >= _MIN_LIKENESS]
        free.difference_update(related)
        yield [lead, *related]


def _likeness(one: Instruction, other: Instruction, weights: dict[str, float]) -> float:
    """Return the cosine of two instructions' terms, given the square of each term's weight."""
    terms, other_terms = one.best.stance.terms, other.best.stance.terms
    shared, own, others = (
        math.fsum(map(weights.__getitem__, part)) for part in (terms & other_terms, terms, other_terms)
    )
    return shared / math.sqrt(own * others)
