"""What code can check of a model's words: numbers, quotations, citations and paragraphs that cite nothing.

The checks compile many patterns, so they are loaded only when there is something to check.
"""

from pathfinder.research.answer.flags import AnswerCheck
from pathfinder.research.ledger.ledger import Ledger, ScoredClaim

# One step asks for the same check many times. A ledger makes new scores whenever a record changes.
_last_check: list[tuple[dict[str, ScoredClaim], str, AnswerCheck]] = []


def check_answer(ledger: Ledger, answer: str) -> AnswerCheck:
    """Check each sentence, cell and heading of an answer against the evidence that it cites."""
    if not answer:
        return AnswerCheck()
    for scores, checked_answer, check in _last_check:
        if scores is ledger.scored_claims() and checked_answer == answer:
            return check
    from pathfinder.research.answer.checker import AnswerChecker

    check = AnswerChecker(ledger, answer).run()
    _last_check[:] = [(ledger.scored_claims(), answer, check)]
    return check


def unquoted_claim_numbers(scored: ScoredClaim) -> list[str]:
    """Return the numbers in a claim that none of its supporting or qualifying evidence has."""
    from pathfinder.research.answer import grounds
    from pathfinder.verify.numbers import unbacked_numbers

    evidence = grounds.evidence_of([scored], with_rebuttals=False)
    return unbacked_numbers(scored.claim.statement, grounds.grounds_of(evidence))
