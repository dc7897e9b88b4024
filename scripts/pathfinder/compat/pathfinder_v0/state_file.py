"""The oldest sessions: one `state.json`, whose hypotheses become claims."""

from dataclasses import replace

from pathfinder.compat.pathfinder_v0 import values
from pathfinder.compat.pathfinder_v0.draft import Draft
from pathfinder.compat.pathfinder_v0.markdown_sessions import UNKNOWN_SOURCE, past
from pathfinder.core.strings import clip
from pathfinder.research.ledger.models import Claim, Evidence, Hole, Link, Quote
from pathfinder.store import Json

FILE = "state.json"
FINISHED = ("complete", "completed", "done")
_SIDES = {"supporting_evidence": "SUPPORTS", "contradicting_evidence": "REBUTS"}


def read(draft: Draft) -> None:
    """Adds to the draft. What a later generation wrote in the same folder has precedence."""
    state = draft.json(FILE)
    question, iteration = values.fields(state.get("question")), values.fields(state.get("iteration"))
    draft.question = draft.question or values.text(question.get("original") or state.get("question"))
    draft.status = draft.status or ("" if draft.has("holes.json") else values.line(state, "status"))
    draft.budget = draft.budget or values.count(iteration.get("max"))
    draft.created_at = values.line(values.fields(state.get("metadata")) | state, "created_at", "started_at")
    done = values.count(iteration.get("current", state.get("iteration")))
    draft.agenda.iteration = max(draft.agenda.iteration, done or 0)
    _add_hypotheses(
        draft, [_mapping(item, "statement") for item in values.items(state.get("all_hypotheses"))]
    )
    for item in values.items(question.get("sub_questions")):
        _add_question(draft, _mapping(item, "question"))


def _mapping(item: object, key: str) -> Json:
    return item if isinstance(item, dict) else {key: item}


def _add_question(draft: Draft, entry: Json) -> None:
    if question := values.line(entry, "question", "text"):
        answered = (values.line(entry, "status") or draft.status).lower() in (*FINISHED, "answered")
        holes = draft.agenda.explored if answered else draft.agenda.pending
        holes.append(Hole(draft.agenda.new_id("hole"), "explore", question))


def _add_hypotheses(draft: Draft, hypotheses: list[Json]) -> None:
    numbers = [values.number(values.line(entry, "id")) for entry in hypotheses]
    first_free = draft.agenda.next_claim
    draft.agenda.next_claim = max(first_free, max(filter(None, numbers), default=0) + 1)
    for position, (entry, number) in enumerate(zip(hypotheses, numbers, strict=True), 1):
        old = values.line(entry, "id")
        statement = values.line(entry, "statement", "hypothesis", "text")
        if not statement:
            draft.note(
                FILE, f"hypothesis {clip(old, 40) or position} has no statement, and was not imported."
            )
            continue
        name = f"claim_{number}"
        if number is None or number < first_free or name in draft.claims:
            name = draft.agenda.new_id("claim")
        title = " ".join(filter(None, (old, values.line(entry, "status"))))
        history = past(title, "confidence", values.line(entry, "confidence"))
        draft.claims[name] = Claim(name, statement, history=history)
        for key, verdict in _SIDES.items():
            for item in values.items(entry.get(key)):
                _add_evidence(draft, _mapping(item, "summary"), Link(name, verdict))


def _add_evidence(draft: Draft, entry: Json, link: Link) -> None:
    summary, quote = values.line(entry, "summary", "text", "content"), values.line(entry, "quote")
    source = values.source(values.line(entry, "url", "source")) or next(iter(values.addresses(summary)), "")
    if not (source or summary or quote):
        draft.note(FILE, f"a piece of evidence for {link.claim} is empty, and was not imported.")
        return
    evidence = Evidence(
        draft.agenda.new_id("ev"),
        source or UNKNOWN_SOURCE,
        source_type=values.source_type(values.line(entry, "source_type", "type")),
        authority=values.authority(values.line(entry, "authority", "credibility")) or 0.0,
        summary=summary,
        links=(link,),
    )
    # A summary is the model's own wording, so it is never passed off as a quotation.
    draft.evidence[evidence.id] = replace(evidence, quotes=(Quote(quote),)) if quote else evidence
