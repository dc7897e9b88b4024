"""The rules of the agenda: when to ask, what to explore first, and when to stop."""

import math
from collections.abc import Callable, Collection

from pathfinder.core.strings import clip
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.ledger.models import Agenda, Hole, id_number
from pathfinder.text.labels import words

SPAWN_BELOW = 3
# A hole rises one level of interest for each this many iterations that it waits.
PATIENCE = 6
# This many iterations in a row with no new evidence end the run.
BARREN = 8
_INTEREST = {"high": 2, "medium": 1, "low": 0}


def wanted(has_claims: bool, workers: int) -> list[str]:
    """The hole types to write: one set of six for every two workers."""
    types = ["coverage", "coverage", "verify", "verify", "trace", "trace"] if has_claims else ["explore"] * 6
    return types * math.ceil(workers / 2)


def unchallenged(ledger: Ledger) -> list[str]:
    """The strong claims that nobody has tried to refute."""
    tried = ledger.verified([*ledger.agenda.explored, *ledger.agenda.dropped])
    strong = (one for one in ledger.scored_claims().values() if one.score.band == "strong")
    return [one.claim.id for one in strong if one.claim.id not in tried and not one.score.rebutting]


def priority(ledger: Ledger) -> Callable[[Hole], tuple[int, ...]]:
    """A sort key, first hole first: the user's, then a strong claim's first challenge, then by interest."""
    agenda = ledger.agenda
    # Challenges take turns with other holes, or a run with many strong claims would do nothing else.
    resting = bool(agenda.explored) and agenda.explored[-1].by == "code"
    due = set() if resting else set(unchallenged(ledger))

    def key(hole: Hole) -> tuple[int, ...]:
        level = _INTEREST[hole.interest] + (agenda.iteration - hole.asked) // PATIENCE
        challenge = hole.type == "verify" and hole.target_claim in due
        return (not hole.raised, not challenge, -level, id_number(hole.id))

    return key


def stop_reason(ledger: Ledger) -> str:
    """Why there is nothing more to explore; empty while there is."""
    agenda = ledger.agenda
    if not ledger.left:
        return f"finished all {ledger.budget} iterations"
    recent = [hole for hole in agenda.explored[-BARREN:] if hole.iteration > agenda.renewed_at]
    if len(recent) == BARREN and not any(hole.learned for hole in recent):
        return f"ended early: it stopped learning (no new evidence in the last {BARREN} iterations)"
    if not agenda.pending and agenda.spawned_at == agenda.iteration:
        return "ended early: it stopped learning (no question was left to ask)"
    return ""


def settle(ledger: Ledger, in_hand: Collection[str]) -> None:
    """Challenge a strong claim, then keep no more holes than iterations. Holes `in_hand` stay."""
    agenda = ledger.agenda
    room = 0 if stop_reason(ledger) else ledger.left
    if room > len(in_hand) and not any(hole.by == "code" for hole in agenda.pending):
        waiting = ledger.verified(agenda.pending)
        if target := next((name for name in unchallenged(ledger) if name not in waiting), None):
            _challenge(ledger, target)
    first = priority(ledger)
    kept = sorted(agenda.pending, key=lambda hole: (hole.id not in in_hand, first(hole)))
    room = min(max(room, len(in_hand)), ledger.left)
    agenda.gaps += kept[room:]
    agenda.pending = sorted(kept[:room], key=lambda hole: id_number(hole.id))


def _challenge(ledger: Ledger, target: str) -> None:
    agenda = ledger.agenda
    agenda.gaps = [hole for hole in agenda.gaps if (hole.by, hole.target_claim) != ("code", target)]
    question = words(ledger.korean)["verify_question"].format(clip(ledger.claims[target].statement, 600))
    ledger.ask("verify", question, target_claim=target, interest="high", by="code")


def open_gaps(agenda: Agenda) -> list[Hole]:
    """Questions that no iteration was left for, and those that were explored in vain."""
    barren = [hole for hole in agenda.explored if not hole.learned and hole.type != "verify"]
    return sorted(agenda.gaps, key=lambda hole: -_INTEREST[hole.interest]) + barren
