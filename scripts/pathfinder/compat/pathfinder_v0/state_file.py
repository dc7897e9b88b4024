"""The oldest sessions: one `state.json`, whose hypotheses become claims."""

from dataclasses import replace

from pathfinder.compat.pathfinder_v0 import values
from pathfinder.compat.pathfinder_v0.legacy_session import LegacySession
from pathfinder.compat.pathfinder_v0.markdown_sessions import UNKNOWN_SOURCE, imported_history
from pathfinder.core.strings import clip
from pathfinder.research.api import Claim, Evidence, Hole, Link, Quote
from pathfinder.store import Json

FILE = "state.json"
FINISHED = ("complete", "completed", "done")
_SIDES = {"supporting_evidence": "SUPPORTS", "contradicting_evidence": "REBUTS"}


def read(legacy: LegacySession) -> None:
    """Add what `state.json` holds to the session. What a later tool wrote in the same folder wins."""
    state = legacy.read_json(FILE)
    question, iteration = values.as_mapping(state.get("question")), values.as_mapping(state.get("iteration"))
    legacy.question = legacy.question or values.as_text(question.get("original") or state.get("question"))
    legacy.status = legacy.status or ("" if legacy.has("holes.json") else values.first_text(state, "status"))
    legacy.budget = legacy.budget or values.as_count(iteration.get("max"))
    legacy.created_at = values.first_text(
        values.as_mapping(state.get("metadata")) | state, "created_at", "started_at"
    )
    done = values.as_count(iteration.get("current", state.get("iteration")))
    legacy.agenda.iteration = max(legacy.agenda.iteration, done or 0)
    _add_hypotheses(
        legacy, [_mapping(item, "statement") for item in values.as_list(state.get("all_hypotheses"))]
    )
    for item in values.as_list(question.get("sub_questions")):
        _add_question(legacy, _mapping(item, "question"))


def _mapping(item: object, key: str) -> Json:
    return item if isinstance(item, dict) else {key: item}


def _add_question(legacy: LegacySession, entry: Json) -> None:
    if question := values.first_text(entry, "question", "text"):
        answered = (values.first_text(entry, "status") or legacy.status).lower() in (*FINISHED, "answered")
        holes = legacy.agenda.explored if answered else legacy.agenda.pending
        holes.append(Hole(legacy.agenda.new_id("hole"), "explore", question))


def _add_hypotheses(legacy: LegacySession, hypotheses: list[Json]) -> None:
    numbers = [values.number_in(values.first_text(entry, "id")) for entry in hypotheses]
    first_free = legacy.agenda.next_claim
    legacy.agenda.next_claim = max(first_free, max(filter(None, numbers), default=0) + 1)
    for position, (entry, number) in enumerate(zip(hypotheses, numbers, strict=True), 1):
        old = values.first_text(entry, "id")
        statement = values.first_text(entry, "statement", "hypothesis", "text")
        if not statement:
            legacy.note(
                FILE, f"hypothesis {clip(old, 40) or position} has no statement, and was not imported."
            )
            continue
        name = f"claim_{number}"
        if number is None or number < first_free or name in legacy.claims:
            name = legacy.agenda.new_id("claim")
        title = " ".join(filter(None, (old, values.first_text(entry, "status"))))
        history = imported_history(title, "confidence", values.first_text(entry, "confidence"))
        legacy.claims[name] = Claim(name, statement, history=history)
        for key, verdict in _SIDES.items():
            for item in values.as_list(entry.get(key)):
                _add_evidence(legacy, _mapping(item, "summary"), Link(name, verdict))


def _add_evidence(legacy: LegacySession, entry: Json, link: Link) -> None:
    summary, quote = values.first_text(entry, "summary", "text", "content"), values.first_text(entry, "quote")
    source = values.as_source(values.first_text(entry, "url", "source")) or next(
        iter(values.distinct_addresses(summary)), ""
    )
    if not (source or summary or quote):
        legacy.note(FILE, f"a piece of evidence for {link.claim} is empty, and was not imported.")
        return
    evidence = Evidence(
        legacy.agenda.new_id("ev"),
        source or UNKNOWN_SOURCE,
        source_type=values.as_source_type(values.first_text(entry, "source_type", "type")),
        authority=values.as_authority(values.first_text(entry, "authority", "credibility")) or 0.0,
        summary=summary,
        links=(link,),
    )
    # A summary is the model's own wording, so it is never passed off as a quotation.
    legacy.evidence[evidence.id] = replace(evidence, quotes=(Quote(quote),)) if quote else evidence
