"""What `next` tells a worker: all that its step needs, and never more than fits."""

from collections.abc import Iterable, Sequence

from pathfinder.core import clock
from pathfinder.core.strings import clip
from pathfinder.research.cycle import entailment, steps
from pathfinder.research.cycle.steps import Step
from pathfinder.research.ledger import agenda
from pathfinder.research.ledger.ledger import Ledger, ScoredClaim
from pathfinder.research.ledger.models import Hole
from pathfinder.research.ledger.scoring import ScoredLink
from pathfinder.research.reading import history
from pathfinder.research.reading.access import SourceAccess
from pathfinder.research.reading.read_tool import NOTICE
from pathfinder.research.reading.source_loader import open_snapshot_store
from pathfinder.research.report import checks, formats
from pathfinder.search.ranking import rank
from pathfinder.store import Json
from pathfinder.text.truncate import fit, shorten, size

ROOM = 23_500
DONE = "<complete>DONE</complete>"
_ANGLES = "definition, scope, comparison, cases, limits and application"
_SEARCH = {
    "explore": "Search widely, with two or three different queries.",
    "coverage": "This area has no claims yet. Search it widely, with two or three different queries.",
    "verify": "Try to refute the target claim: search for its failures, limits and critics.",
    "trace": "Find the origin of the target claim: the paper, the specification or the data itself.",
}


def brief(ledger: Ledger, step: Step, extra: Json) -> Json:
    """`extra` is what other parts of Pathfinder add. The claims get the room that is left."""
    shown: Json = {"action": step.action, "session": ledger.session.id}
    if step.action == "done":
        return shown | done(ledger)
    if step.action == "wait":
        return shown | {"do": "Other workers hold all the work that is due. Stop here, and say so."}
    shown |= {"step": step.id, "notice": NOTICE}
    if step.action == "audit":
        do = "Judge each item from its own words alone, then `record` `audits`."
        return shown | {
            "do": do,
            "items": [entailment.shown(item) for item in entailment.covered(ledger, step.items)],
        }
    shown |= {
        "question": shorten(ledger.question, 6000),
        "today": clock.now()[:10],
        "iteration": ledger.agenda.iteration,
        "budget": ledger.budget,
    }
    shown |= {"spawn": _spawn, "explore": _explore, "report": _report}[step.action](ledger, step)
    for key, value in (extra | ({} if step.action == "report" else _background(ledger))).items():
        # The claims come last, and keep at least a quarter of the room.
        if value and size(shown) + size(value) < ROOM * 3 // 4:
            shown[key] = value
    return shown | _claims(ledger, step, ROOM - size(shown) - 100)


def step_subject(ledger: Ledger, step: Step) -> str:
    """What the step is about, in words to search with."""
    hole = _hole(ledger, step)
    return hole.question if hole else ledger.question


def done(ledger: Ledger) -> Json:
    paths = {
        key: formats.path(ledger.session, kind) for key, kind in (("report", "md"), ("report_html", "html"))
    }
    return {"stop_reason": ledger.state.meta.get("stop_reason"), **paths, "marker": DONE}


def _hole(ledger: Ledger, step: Step) -> Hole | None:
    return next((hole for hole in ledger.agenda.pending if hole.id == step.hole), None)


def _spawn(ledger: Ledger, step: Step) -> Json:
    do = "`record` `holes`: one concrete question for each entry of `wanted`."
    if not ledger.scored_claims():
        do += f" Between them, cover {_ANGLES}."
    wanted = agenda.wanted(bool(ledger.scored_claims()), steps.workers(ledger))
    if (room := ledger.left - len(ledger.agenda.pending)) < len(wanted):
        do += f" Only {room} more can be explored: the rest become open gaps, so leave out any filler."
    return {
        "do": do,
        "wanted": wanted,
        "verify_first": agenda.unchallenged(ledger)[:20],
        "open_gaps": _questions(agenda.open_gaps(ledger.agenda), 1500),
    }


def _explore(ledger: Ledger, step: Step) -> Json:
    hole = _hole(ledger, step)
    assert hole is not None  # `steps.take` hands out pending holes only
    about = {
        "id": hole.id,
        "type": hole.type,
        "question": shorten(hole.question, 3000),
        "interest": hole.interest,
    }
    shown: Json = {"do": f"{_SEARCH[hole.type]} Then `record` `findings`.", "hole": about}
    if targets := ledger.resolve(hole.target_claim):
        one = ledger.scored_claims()[targets[0]]
        shown["hole"]["target_claim"] = one.claim.id
        evidence = fit(map(_evidence, sorted(one.links, key=lambda b: b.side == "supports")), 6000)
        shown["target"] = {
            "id": one.claim.id,
            **one.score.fields(),
            "statement": shorten(one.full_statement, 3000),
            "evidence": evidence,
        }
    return shown


def _report(ledger: Ledger, step: Step) -> Json:
    do = "Write the answer from these claims, citing them as [claim_3], and `record` it as `report`."
    if not ledger.scored_claims():
        do = "There are no claims. `record` a `report` that says that nothing was found, and add no facts."
    gaps = _questions(agenda.open_gaps(ledger.agenda), 1500)
    return {"do": do, "stop_reason": agenda.stop_reason(ledger), "open_gaps": gaps}


def _background(ledger: Ledger) -> Json:
    access = SourceAccess(ledger, open_snapshot_store(ledger.session))
    tried = history.read(ledger.session.project, ledger.session.id)
    explored = ledger.agenda.explored
    cited = [evidence.source for evidence in ledger.evidence.values()]
    skipped = [skip["source"] for hole in explored for skip in hole.skipped]
    queries = [*(query for hole in explored for query in hole.queries), *tried["queries"]]
    unjudged = (evidence for evidence in ledger.evidence.values() if not evidence.links)
    return {
        "named_sources": fit(ledger.state_list("sources"), 1000),
        "allowed_only": fit((rule for rules in access.allow_lists for rule in rules), 600),
        "denied": fit([*access.denied, *ledger.state_list("struck")], 600),
        "tried": {
            "addresses": _latest([*cited, *skipped, *tried["opened"]], 2000),
            "queries": _latest(queries, 1200),
        },
        "pending": _questions(ledger.agenda.pending, 1200),
        "explored": _questions(explored[::-1], 1500),
        "unjudged": fit(({"source": e.source, "quote": q.whole} for e in unjudged for q in e.checked), 3500),
    }


def _latest(items: Sequence[str], room: int) -> list[str]:
    return fit((clip(item, 200) for item in dict.fromkeys(filter(None, reversed(items)))), room)


def _questions(holes: Iterable[Hole], room: int) -> list[str]:
    return fit((f"{hole.id} [{hole.type}] {clip(hole.question, 160)}" for hole in holes), room)


def _evidence(bearing: ScoredLink) -> Json:
    evidence = bearing.evidence
    return {
        "id": evidence.id,
        "verdict": bearing.link.verdict,
        "source": clip(evidence.source, 300),
        "source_type": evidence.source_type,
        "quote": clip(" […] ".join(quote.whole for quote in evidence.quotes), 500),
        "summary": clip(evidence.summary, 200),
        **({"no_weight": bearing.discounted} if bearing.discounted else {}),
    }


def _claims(ledger: Ledger, step: Step, room: int) -> Json:
    """Every claim in a line while they fit; then those most related to the step, and the strongest."""
    every = list(ledger.scored_claims().values())
    line = _report_line if step.action == "report" else _line
    lines = fit(map(line, every), room)
    if len(lines) < len(every):
        related = rank(step_subject(ledger, step), [one.claim.statement for one in every], len(lines))
        # The answer must weigh the whole ledger, so it gets the strongest as well as the related.
        first = related if step.action == "explore" else related[: len(lines) // 2]
        lines = fit((line(every[position]) for position in dict.fromkeys([*first, *range(len(every))])), room)
    return {"claims": lines} | (
        {"claims_not_shown": len(every) - len(lines)} if len(lines) < len(every) else {}
    )


def _line(one: ScoredClaim, longest: int = 400) -> str:
    weight = one.score
    text = clip(one.full_statement, longest)
    return f"{one.claim.id} [{weight.strength} {weight.band}, {weight.standing}] {text}"


def _report_line(one: ScoredClaim) -> str:
    line = _line(one, 1200)
    against = (b.evidence for b in one.links if b.side == "rebuts" and not b.discounted)
    if rebuttal := next(against, None):
        line += f' | against: "{clip(rebuttal.checked[0].whole, 300)}"'
    if unquoted := checks.claim_numbers(one):
        line += f" | not in its quotations: {', '.join(unquoted[:8])}"
    return line
