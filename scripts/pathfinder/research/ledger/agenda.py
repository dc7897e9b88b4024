"""The rules of the agenda: when to ask, what to explore first, and when to stop."""

import math
from collections.abc import Callable, Collection

from pathfinder.core.strings import clip
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.ledger.models import Agenda, Hole, id_number
from pathfinder.text.labels import labels

SPAWN_BELOW = 3
# A hole rises one level of interest for each this many iterations that it waits.
AGING_ITERATIONS = 6
# This many iterations in a row with no new evidence end the run.
MAX_FRUITLESS = 8
MAX_RESERVED = 4
_INTEREST = {"high": 2, "medium": 1, "low": 0}


def hole_types_to_spawn(has_claims: bool, workers: int) -> list[str]:
    """Return the types of the holes that a spawn step should write: six for every two workers."""
    types = ["coverage", "coverage", "verify", "verify", "trace", "trace"] if has_claims else ["explore"] * 6
    return types * math.ceil(workers / 2)


def reserved_for_review(ledger: Ledger) -> int:
    """Return how many iterations are kept back for the review's holes: a fifth, from one to four."""
    planned = ledger.budget - ledger.agenda.renewed_at
    # Each worker that the user asked for gets a hole before any iteration is kept back.
    if not ledger.awaits_review or planned <= ledger.state.meta.get("parallel", 1):
        return 0
    return min(MAX_RESERVED, max(1, planned // 5))


def explorable(ledger: Ledger) -> int:
    """Return how many holes may be explored now. A hole that the user raised never waits for the review."""
    raised = sum(hole.raised for hole in ledger.agenda.pending)
    unreserved = ledger.iterations_left - reserved_for_review(ledger)
    return min(ledger.iterations_left, max(raised, unreserved))


def is_exploring(ledger: Ledger) -> bool:
    """Tell whether holes are still to be asked or explored before the answer is next written."""
    return not stop_reason(ledger) and explorable(ledger) > 0


def iterations_for_review(ledger: Ledger) -> int:
    """Return how many of a review's holes would be explored."""
    return 0 if _has_stopped_learning(ledger) else ledger.iterations_left


def unchallenged_claims(ledger: Ledger) -> list[str]:
    """Return the ids of the strong claims that nobody has tried to refute."""
    tried = ledger.verify_targets([*ledger.agenda.explored, *ledger.agenda.dropped])
    strong = (scored for scored in ledger.scored_claims().values() if scored.score.band == "strong")
    return [
        scored.claim.id for scored in strong if scored.claim.id not in tried and not scored.score.rebutting
    ]


def priority_key(ledger: Ledger) -> Callable[[Hole], tuple[int, ...]]:
    """Return a sort key for holes: the user's, the review's, challenges to strong claims, the rest."""
    agenda = ledger.agenda
    # Challenges take turns with other holes, or a run with many strong claims would do nothing else.
    just_challenged = bool(agenda.explored) and agenda.explored[-1].by == "code"
    due = set() if just_challenged else set(unchallenged_claims(ledger))

    def key(hole: Hole) -> tuple[int, ...]:
        level = _INTEREST[hole.interest] + (agenda.iteration - hole.asked) // AGING_ITERATIONS
        challenge = hole.type == "verify" and hole.target_claim in due
        return (not hole.raised, hole.by != "review", not challenge, -level, id_number(hole.id))

    return key


def stop_reason(ledger: Ledger) -> str:
    """Say why there is nothing more to explore, or return an empty string while there is."""
    agenda = ledger.agenda
    if not ledger.iterations_left:
        return f"finished all {ledger.budget} iterations"
    if _has_stopped_learning(ledger):
        return f"ended early: it stopped learning (no new evidence in the last {MAX_FRUITLESS} iterations)"
    if not agenda.pending and agenda.spawned_at == agenda.iteration:
        return "ended early: it stopped learning (no question was left to ask)"
    return ""


def _has_stopped_learning(ledger: Ledger) -> bool:
    agenda = ledger.agenda
    recent = [hole for hole in agenda.explored[-MAX_FRUITLESS:] if hole.iteration > agenda.renewed_at]
    return len(recent) == MAX_FRUITLESS and not any(hole.learned for hole in recent)


def rebalance(ledger: Ledger, leased: Collection[str]) -> None:
    """Open a verify hole for a strong claim if one is due, and cut the agenda to the iterations left.

    The holes that are cut become open gaps. Holes that are `leased` to a worker are the last to go.
    """
    agenda = ledger.agenda
    capacity = 0 if stop_reason(ledger) else ledger.iterations_left
    if capacity > len(leased) and not any(hole.by == "code" for hole in agenda.pending):
        waiting = ledger.verify_targets(agenda.pending)
        if target := next((name for name in unchallenged_claims(ledger) if name not in waiting), None):
            _add_challenge(ledger, target)
    priority = priority_key(ledger)
    ranked = sorted(agenda.pending, key=lambda hole: (hole.id not in leased, priority(hole)))
    capacity = min(max(capacity, len(leased)), ledger.iterations_left)
    agenda.gaps += ranked[capacity:]
    agenda.pending = sorted(ranked[:capacity], key=lambda hole: id_number(hole.id))


def _add_challenge(ledger: Ledger, target: str) -> None:
    agenda = ledger.agenda
    agenda.gaps = [hole for hole in agenda.gaps if (hole.by, hole.target_claim) != ("code", target)]
    question = labels(ledger.language)["verify_question"].format(clip(ledger.claims[target].statement, 600))
    ledger.add_hole("verify", question, target_claim=target, interest="high", by="code")


def open_gaps(agenda: Agenda) -> list[Hole]:
    """Return the holes that no iteration was left for, and those that were explored in vain."""
    fruitless = [hole for hole in agenda.explored if not hole.learned and hole.type != "verify"]
    return sorted(agenda.gaps, key=lambda hole: -_INTEREST[hole.interest]) + fruitless
