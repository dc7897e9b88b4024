"""What `next` tells a worker: all that its step needs, and never more than fits."""

from collections.abc import Iterable, Sequence

from pathfinder.core import addresses, clock
from pathfinder.core.strings import clip
from pathfinder.research.answer import checks
from pathfinder.research.cycle import (
    allowance,
    entailment,
    evidence_view,
    outline,
    planning,
    review,
    sentence_audit,
    stages,
    writing,
)
from pathfinder.research.cycle.completion import completion
from pathfinder.research.cycle.pages import MAX_BYTES
from pathfinder.research.cycle.steps import Action, Step, open_steps
from pathfinder.research.ledger import agenda
from pathfinder.research.ledger.ledger import Ledger, ScoredClaim
from pathfinder.research.ledger.models import Hole
from pathfinder.research.ledger.scoring import ScoredLink
from pathfinder.research.reading import history
from pathfinder.research.reading.access import SourceAccess
from pathfinder.research.reading.replies import NOTICE
from pathfinder.research.reading.source_loader import open_snapshot_store
from pathfinder.search.index import Progress
from pathfinder.search.ranking import rank
from pathfinder.store import Json
from pathfinder.text.truncate import fit, shorten, size

# An explorer needs only the claims near its hole. With a depth, the writer is the one who sees them all.
_RELATED_CLAIM_BYTES = 1500
_ANGLES = "definition, scope, comparison, cases, limits and application"
_SEARCH_ADVICE = {
    "explore": "Search widely, with two or three different queries.",
    "coverage": "This area has no claims yet. Search it widely, with two or three different queries.",
    "verify": "Try to refute the target claim: search for its failures, limits and critics.",
    "trace": "Find the origin of the target claim: the paper, the specification or the data itself.",
}


def brief(
    ledger: Ledger, step: Step, extra: Json, page: int = 1, on_progress: Progress | None = None
) -> Json:
    """Build the reply to `next`: the step's instructions, its background, and as many claims as fit.

    `extra` holds fields from other parts of Pathfinder. Each is added if there is space for it.
    What the writer and the reviewer of a session with a depth must see can take more than one `page`.
    """
    reply: Json = {"action": step.action.value, "session": ledger.session.id}
    if step.action is Action.DONE:
        if ledger.status != "completed":
            return reply | {"do": "The follow-up question is answered. Stop here."}
        return reply | completion(ledger)
    if step.action is Action.WAIT:
        return reply | {"do": "Other workers hold all the work that is due. Stop here, and say so."}
    reply |= {"step": step.id, "notice": NOTICE}
    if ledger.depth:
        reply["allowance"] = allowance.for_step(ledger.depth, step.action)
    if step.action is Action.AUDIT:
        reply["do"] = "Judge each item from its own words alone, then `record` `audits`."
        reply["items"] = [item.to_json() for item in entailment.items_with_keys(ledger, step.items)]
        return reply
    if step.action is Action.VERIFY:
        reply["do"] = "Judge each item against its evidence, then `record` `verdicts`."
        reply["items"] = sentence_audit.items_with_keys(ledger, step.items)
        return reply
    opening = {
        "question": shorten(ledger.question, 6000),
        "today": clock.now()[:10],
        "iteration": ledger.agenda.iteration,
        "budget": ledger.budget,
    }
    if step.action is Action.REVIEW:
        return review.reviewer_pages(ledger, reply, opening).page(page)
    if step.action is Action.REPORT and stages.audits_sentences(ledger):
        return writing.writer_pages(ledger, reply, opening).page(page)
    reply |= opening | _INSTRUCTIONS[step.action](ledger, step)
    if step.action is Action.SPAWN and planning.is_due(ledger):
        reply |= planning.sources_overview(ledger, on_progress)
    if step.action is not Action.REPORT:
        extra = extra | _background(ledger)
    for key, value in extra.items():
        # The claims come last, and keep at least a quarter of the space.
        if value and size(reply) + size(value) < MAX_BYTES * 3 // 4:
            reply[key] = value
    max_claim_bytes = MAX_BYTES - size(reply) - 100
    if step.action is Action.EXPLORE and ledger.depth:
        max_claim_bytes = min(max_claim_bytes, _RELATED_CLAIM_BYTES)
    return reply | _claims(ledger, step, max_claim_bytes)


def matching_claims(ledger: Ledger, worker: str, words: str) -> Json:
    """Build the reply to `next` with `find`: the claims with these ids or words, and their quotations.

    It leases nothing, as a worker that forgets to give its name would hold up a second step.
    """
    held = next((step for step in open_steps(ledger) if step.worker == worker and step.held), None)
    about = {"action": held.action.value, "step": held.id} if held else {}
    claims = map(evidence_view.claim_with_quotations, writing.related_claims(ledger, words, 8))
    return about | {"claims": fit(claims, MAX_BYTES - 200)}


def step_subject(ledger: Ledger, step: Step) -> str:
    """Return the question that the step is about: its hole's, or else the session's."""
    hole = _hole(ledger, step)
    return hole.question if hole else ledger.question


def _hole(ledger: Ledger, step: Step) -> Hole | None:
    return next((hole for hole in ledger.agenda.pending if hole.id == step.hole), None)


def _spawn_instructions(ledger: Ledger, step: Step) -> Json:
    if planning.is_due(ledger):
        return planning.instructions(ledger)
    do = "`record` `holes`: one concrete question for each entry of `wanted`."
    if not ledger.scored_claims():
        do += f" Between them, cover {_ANGLES}."
    wanted = agenda.hole_types_to_spawn(bool(ledger.scored_claims()), ledger.worker_count)
    if (capacity := agenda.explorable(ledger) - len(ledger.agenda.pending)) < len(wanted):
        do += f" Only {capacity} more can be explored: the rest become open gaps, so leave out any filler."
    unknowns = outline.outline_and_unknowns(ledger) if ledger.depth else {}
    return unknowns | {
        "do": do,
        "wanted": wanted,
        "verify_first": agenda.unchallenged_claims(ledger)[:20],
        "open_gaps": _hole_lines(agenda.open_gaps(ledger.agenda), 1500),
    }


def _explore_instructions(ledger: Ledger, step: Step) -> Json:
    hole = _hole(ledger, step)
    assert hole is not None  # `take_step` hands out pending holes only
    about = {
        "id": hole.id,
        "type": hole.type,
        "question": shorten(hole.question, 3000),
        "interest": hole.interest,
    }
    shown: Json = {"do": f"{_SEARCH_ADVICE[hole.type]} Then `record` `findings`.", "hole": about}
    if targets := ledger.resolve(hole.target_claim):
        scored = ledger.scored_claims()[targets[0]]
        shown["hole"]["target_claim"] = scored.claim.id
        evidence = fit(
            map(_evidence_json, sorted(scored.links, key=lambda item: item.side == "supports")), 6000
        )
        shown["target"] = {
            "id": scored.claim.id,
            **scored.score.fields(),
            "statement": shorten(scored.full_statement, 3000),
            "evidence": evidence,
        }
    return shown


def _report_instructions(ledger: Ledger, step: Step) -> Json:
    do = "Write the answer from these claims, citing them as [claim_3], and `record` it as `report`."
    if not ledger.scored_claims():
        do = "There are no claims. `record` a `report` that says that nothing was found, and add no facts."
    gaps = _hole_lines(agenda.open_gaps(ledger.agenda), 1500)
    return {"do": do, "stop_reason": agenda.stop_reason(ledger), "open_gaps": gaps}


_INSTRUCTIONS = {
    Action.SPAWN: _spawn_instructions,
    Action.EXPLORE: _explore_instructions,
    Action.REPORT: _report_instructions,
}


def _background(ledger: Ledger) -> Json:
    """Gather what a worker needs to avoid repeating work: the sources, the rules and what was tried."""
    access = SourceAccess(ledger, open_snapshot_store(ledger.session))
    tried = history.read(ledger.session.project, ledger.session.id)
    explored = ledger.agenda.explored
    cited = [evidence.source for evidence in ledger.evidence.values()]
    skipped = [skip["source"] for hole in explored for skip in hole.skipped]
    queries = [*(query for hole in explored for query in hole.queries), *tried["queries"]]
    unjudged = (evidence for evidence in ledger.evidence.values() if not evidence.links)
    if ledger.depth:
        # A planned hole says where to look, so a glance at the rest is enough.
        cited, skipped = [], list(filter(addresses.is_web, skipped))
        tried["opened"] = list(filter(addresses.is_web, tried["opened"]))
        queries = queries[-8:]
    return {
        "named_sources": fit(ledger.state_list("sources"), 1000),
        "allowed_only": fit((rule for rules in access.allow_lists for rule in rules), 600),
        "denied": fit([*access.denied, *ledger.state_list("struck")], 600),
        "tried": {
            "addresses": _latest_distinct([*cited, *skipped, *tried["opened"]], 2000),
            "queries": _latest_distinct(queries, 1200),
        },
        "pending": _hole_lines(ledger.agenda.pending, 1200),
        "explored": _hole_lines(explored[::-1], 1500),
        "unjudged": fit(({"source": e.source, "quote": q.whole} for e in unjudged for q in e.checked), 3500),
    }


def _latest_distinct(items: Sequence[str], max_bytes: int) -> list[str]:
    return fit((clip(item, 200) for item in dict.fromkeys(filter(None, reversed(items)))), max_bytes)


def _hole_lines(holes: Iterable[Hole], max_bytes: int) -> list[str]:
    return fit((f"{hole.id} [{hole.type}] {clip(hole.question, 110)}" for hole in holes), max_bytes)


def _evidence_json(scored_link: ScoredLink) -> Json:
    evidence = scored_link.evidence
    return {
        "id": evidence.id,
        "verdict": scored_link.link.verdict,
        "source": clip(evidence.source, 300),
        "source_type": evidence.source_type,
        "quote": clip(" […] ".join(quote.whole for quote in evidence.quotes), 500),
        "summary": clip(evidence.summary, 200),
        **({"no_weight": scored_link.discounted} if scored_link.discounted else {}),
    }


def _claims(ledger: Ledger, step: Step, max_bytes: int) -> Json:
    """List every claim if all fit; otherwise those most related to the step, then the strongest."""
    claims = list(ledger.scored_claims().values())
    line = _report_line if step.action is Action.REPORT else _claim_line
    lines = fit(map(line, claims), max_bytes)
    if len(lines) < len(claims):
        related = rank(step_subject(ledger, step), [scored.claim.statement for scored in claims], len(lines))
        # The answer must weigh the whole ledger, so it gets the strongest as well as the related.
        first = related if step.action is Action.EXPLORE else related[: len(lines) // 2]
        lines = fit(
            (line(claims[position]) for position in dict.fromkeys([*first, *range(len(claims))])), max_bytes
        )
    if len(lines) < len(claims):
        return {"claims": lines, "claims_not_shown": len(claims) - len(lines)}
    return {"claims": lines}


def _claim_line(scored: ScoredClaim, longest: int = 400) -> str:
    score = scored.score
    text = clip(scored.full_statement, longest)
    return f"{scored.claim.id} [{score.strength} {score.band}, {score.standing}] {text}"


def _report_line(scored: ScoredClaim) -> str:
    line = _claim_line(scored, 1200)
    against = (item.evidence for item in scored.links if item.side == "rebuts" and not item.discounted)
    if rebuttal := next(against, None):
        line += f' | against: "{clip(rebuttal.checked[0].whole, 300)}"'
    if unquoted := checks.unquoted_claim_numbers(scored):
        line += f" | not in its quotations: {', '.join(unquoted[:8])}"
    return line
