"""The research tools."""

import os
from contextlib import suppress
from unicodedata import normalize

from pathfinder.core import conversation
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip
from pathfinder.knowledge import related_claims
from pathfinder.research import lifecycle, status, steer
from pathfinder.research.cycle import briefing, steps
from pathfinder.research.cycle.record import record_step
from pathfinder.research.ledger.models import normalize_statement
from pathfinder.research.reading import read_tool
from pathfinder.research.report import write
from pathfinder.sessions import catalog, index
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json
from pathfinder.text.truncate import fit, shorten
from pathfinder.tools.table import Call

ITERATIONS = 12


def start(call: Call, args: Json) -> Json:
    options = lifecycle.SessionOptions(
        args.get("iterations"),
        args.get("sources", ()),
        args.get("allow", ()),
        args.get("deny", ()),
        args.get("parallel", 1),
    )
    if args.get("resume") and args.get("new"):
        raise Refusal("Give `new` or `resume`, not both.")
    resuming = bool(args.get("resume")) or not ("question" in args or args.get("new"))
    if resuming:
        session = _session(call, args.get("resume") or None)
        if not catalog.is_live(session.folder):
            steps.release_steps(session)
        lifecycle.resume(session, options)
    else:
        question = catalog.tidy_question(args.get("question", ""))
        if not args.get("new") and (matches := index.candidates(call.project, question)):
            return {"matches": [_match(row, question) for row in matches], "do": _JUDGE}
        session = lifecycle.begin(call.project, question, options, ITERATIONS)
        _set_aside(call)
    conversation.update(call.conversation, session=session.id, pinned=session.id)
    about = status.session_status(session)
    shown = ("session", "question", "status", "iteration", "budget", "sources", "live", "report", "marker")
    return {key: about[key] for key in shown if key in about} | {"resumed": resuming}


_JUDGE = (
    "Nothing was started. Judge each match as exact, similar or none. If all are none, call `start` again "
    "with `new`; otherwise ask the user, and call it with `resume` or `new`."
)


def _match(row: Json, question: str) -> Json:
    about = {key: row[key] for key in ("id", "status", "iteration", "budget", "updated_at")}
    return about | {
        "question": clip(row["question"], 500),
        "same_words": normalize_statement(row["question"]) == normalize_statement(question),
    }


def _set_aside(call: Call) -> None:
    """The session that this conversation leaves is paused. Another terminal's is never touched."""
    left = conversation.load(call.conversation).get("session")
    if isinstance(left, str) and left in catalog.ids(call.project):
        session = Session(call.project, left)
        with suppress(Refusal):
            if not catalog.is_live(session.folder) and session.read().meta["kind"] == "web":
                lifecycle.pause(session, "the conversation went on to another question")


def next(call: Call, args: Json) -> Json:
    worker = os.environ.get("PATHFINDER_WORKER") or args.get("worker", "")
    ledger, step = steps.take_step(_exactly(call, args["session"]), worker)
    bearing = (
        related_claims.for_step(ledger, briefing.step_subject(ledger, step))
        if step.action in ("spawn", "explore")
        else []
    )
    return briefing.brief(ledger, step, {"earlier": bearing})


def read(call: Call, args: Json) -> Json:
    session = _exactly(call, args["session"])
    if args.get("source"):
        return read_tool.source(
            session, args["source"], args.get("find", ""), args.get("page"), args.get("around")
        )
    return read_tool.search(session, args.get("find", ""))


def record(call: Call, args: Json) -> Json:
    try:
        session = _exactly(call, args["session"])
    except Refusal as refusal:
        raise Refusal(*call.malformed, *refusal.details) from None
    return record_step(session, args, call.malformed)


def research_status(call: Call, args: Json) -> Json:
    about = status.session_status(_session(call, args.get("session")))
    lists = {key: about.pop(key, []) for key in ("claims", "holes", "gaps")}
    shown = {} if args.get("brief") else {key: fit(items, 6000) for key, items in lists.items()}
    return about | {"claim_count": len(lists["claims"])} | shown


def research_list(call: Call, args: Json) -> Json:
    rows = index.listing(call.project)
    shown = fit((row | {"question": clip(row["question"], 200)} for row in rows), 20_000)
    return {"sessions": shown, "not_shown": len(rows) - len(shown)}


def research_switch(call: Call, args: Json) -> Json:
    session = _session(call, args["session"])
    meta = session.read().meta
    catalog.switch(session)
    conversation.update(call.conversation, session=session.id, pinned=session.id)
    return {
        "session": session.id,
        **{key: meta.get(key) for key in ("kind", "question", "status", "iteration")},
    }


def research_steer(call: Call, args: Json) -> Json:
    wishes = {"first" if key == "raise" else key: value for key, value in args.items() if key != "session"}
    result = steer.steer(_session(call, args.get("session")), steer.Steer(**wishes))
    return result | {"claims": fit(result["claims"], 10_000)}


def research_report(call: Call, args: Json) -> Json:
    result = write.write_report(_session(call, args.get("session")), args.get("format", "md"))
    return result | {
        "answer": shorten(result["answer"], 20_000),
        "cited_sources": fit(result["cited_sources"], 8000),
    }


def _session(call: Call, wanted: str | None) -> Session:
    own = conversation.load(call.conversation).get("session")
    if wanted is None and isinstance(own, str) and own in catalog.ids(call.project):
        wanted = own
    return index.find_web(call.project, wanted)


def _exactly(call: Call, wanted: str) -> Session:
    """A worker names its session in full: what it is approved for is tied to that name."""
    session = _session(call, wanted)
    if normalize("NFC", session.id) != normalize("NFC", wanted):
        raise Refusal(f'session: give the whole id. Did you mean "{session.id}"?')
    return session
