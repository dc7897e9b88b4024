"""The review step: a fresh worker holds the draft against the question and the claims that it leaves out."""

from collections.abc import Iterable

from pathfinder.core.strings import clip
from pathfinder.research.answer import citations
from pathfinder.research.cycle import outline
from pathfinder.research.cycle.pages import Pages
from pathfinder.research.ledger import agenda
from pathfinder.research.ledger.ledger import Ledger, ScoredClaim
from pathfinder.research.reading.unquoted import unquoted_sources
from pathfinder.store import Json
from pathfinder.text.truncate import fit

_MAX_UNUSED_BYTES = 18_000


def reviewer_pages(ledger: Ledger, header: Json, opening: Json) -> Pages:
    """Return all that the reviewer is shown."""
    iterations = agenda.iterations_for_review(ledger)
    do = f"Review the draft, then `record` `notes` and up to {iterations} `holes`. Both may be empty."
    opening = opening | {"do": do, "iterations_left": iterations}
    # These are explored next, unless the review's own holes take their iterations.
    opening["pending"] = fit((clip(hole.question, 200) for hole in ledger.agenda.pending), 1200)
    pages = outline.opening_pages(ledger, header, opening | {"unused_claims": []})
    pages.add_text("draft", ledger.answer_text)
    unused = unused_claims(ledger)
    lines = claim_lines(unused)
    for line in lines:
        pages.append("unused_claims", line)
    if left_out := len(unused) - len(lines):
        pages.add_text(
            "claims_not_shown", f"{left_out}. `next` with `find`, ids or words, shows any of them."
        )
    add_unquoted_sources(ledger, pages)
    return pages


def add_unquoted_sources(ledger: Ledger, pages: Pages) -> None:
    """Show which of the named sources, if there are any, are most worth a first look."""
    if ledger.state_list("sources"):
        for line in unquoted_sources(ledger):
            pages.append("unquoted_sources", line)


def unused_claims(ledger: Ledger) -> list[ScoredClaim]:
    """Return the claims that the answer does not cite."""
    used = {
        current for name in citations.cited_claims(ledger.answer_text) for current in ledger.resolve(name)
    }
    return [scored for name, scored in ledger.scored_claims().items() if name not in used]


def claim_lines(claims: Iterable[ScoredClaim]) -> list[str]:
    """Return one line for each of the first claims, without its quotations."""
    return fit(map(_claim_line, claims), _MAX_UNUSED_BYTES)


def _claim_line(scored: ScoredClaim) -> str:
    doubt = "" if scored.score.standing == "supported" else f"[{scored.score.standing}] "
    return f"{scored.claim.id} {doubt}{clip(scored.full_statement, 260)}"
