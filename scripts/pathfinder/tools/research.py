"""The research tools."""

import os

from pathfinder.core import settings
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip
from pathfinder.knowledge import related_claims
from pathfinder.research import api as research
from pathfinder.sessions import index
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json
from pathfinder.text.truncate import fit, shorten
from pathfinder.tools.table import Call

_JUDGE_MATCHES = (
    "Nothing was started. Judge each match as exact, similar or none. If all are none, call `start` again "
    "with `new`; otherwise ask the user, and call it with `resume` or `new`."
)


def start(call: Call, args: Json) -> Json:
    """Begin or resume a session, or list the earlier sessions that a new question resembles."""
    options = research.SessionOptions(
        iterations=args.get("iterations"),
        sources=args.get("sources", ()),
        allow=args.get("allow", ()),
        deny=args.get("deny", ()),
        parallel=args.get("parallel"),
        depth=args.get("depth"),
    )
    if args.get("resume") and args.get("new"):
        raise Refusal("Give `new` or `resume`, not both.")
    resuming = bool(args.get("resume")) or not ("question" in args or args.get("new"))
    if resuming:
        session = _session(call, args.get("resume") or None)
        research.resume_in_conversation(session, call.conversation, options)
    else:
        question = args.get("question", "")
        if not args.get("new") and (matches := research.similar_sessions(call.project, question)):
            return {"matches": matches, "do": _JUDGE_MATCHES}
        session = research.begin_in_conversation(call.project, call.conversation, question, options)
    status = research.session_status(session)
    keys: tuple[str, ...] = (
        "session",
        "question",
        "status",
        "iteration",
        "budget",
        "sources",
        "live",
        "report",
        "marker",
    )
    keys += ("depth", "parallel", "steps_due")
    reply = {key: status[key] for key in keys if key in status} | {"resumed": resuming}
    if warnings := settings.find_ignored_keys(call.project):
        reply["warnings"] = warnings
    if status["status"] == "paused":
        return reply | {"stop_reason": status["stop_reason"], "steps_due": 0}
    return reply | research.search_notice(session)


def next(call: Call, args: Json) -> Json:
    """Lease the worker its next step, and return all that it needs to do it."""
    worker = os.environ.get("PATHFINDER_WORKER") or args.get("worker", "")
    session = research.find_session_by_full_id(call.project, args["session"])
    if _checks_a_document(session):
        return research.brief_check(*research.take_check_step(session, worker))
    research.catch_up_on_searches(session, call.conversation)
    if words := args.get("find"):
        return research.matching_claims(research.read_ledger(session), worker, words)
    if stop_reason := research.paused_for_search(session):
        do = "The session is paused. Stop here, and reply with the `status_block`."
        return {"action": "wait", "session": session.id, "do": do} | research.paused_reply(stop_reason)
    ledger, step = research.take_step(session, worker)
    extra = research.search_notice(session)
    if step.action in (research.Action.SPAWN, research.Action.EXPLORE):
        extra["earlier"] = related_claims.for_step(ledger, research.step_subject(ledger, step))
    return research.brief(ledger, step, extra, args.get("page", 1), call.on_progress)


def read(call: Call, args: Json) -> Json:
    """Search or list the session's sources, or show a part of one."""
    session = research.find_session_by_full_id(call.project, args["session"])
    research.catch_up_on_searches(session, call.conversation)
    return research.read(session, research.ReadRequest.from_arguments(args), call.on_progress)


def record(call: Call, args: Json) -> Json:
    """Save the result of a step, or refuse with all of its problems."""
    try:
        session = research.find_session_by_full_id(call.project, args["session"])
    except Refusal as refusal:
        raise Refusal(*call.malformed, *refusal.details) from None
    if _checks_a_document(session):
        return research.record_verdicts(session, args, call.malformed)
    research.catch_up_on_searches(session, call.conversation)
    return research.record_step(session, args, call.malformed)


def research_status(call: Call, args: Json) -> Json:
    """Describe a session, with as many of its claims, holes and gaps as fit."""
    session = _session(call, args.get("session"))
    research.catch_up_on_searches(session, call.conversation)
    is_blocked = research.paused_for_search(session)
    status = research.session_status(session)
    if is_blocked:
        status["steps_due"] = 0
    lists = {key: status.pop(key, []) for key in ("claims", "holes", "gaps")}
    status["claim_count"] = len(lists["claims"])
    for key in ("outline", "unread"):
        _cut_list(status, key, 4000)
    if "answer" in (follow_up := status.get("follow_up", {})):
        follow_up["question"] = shorten(follow_up["question"], 2000)
        follow_up["answer"] = shorten(follow_up["answer"], 30_000)
        _cut_list(follow_up, "cited_sources", 8000)
    if not args.get("brief"):
        for key, items in lists.items():
            status[key] = fit(items, 6000)
    return status


def research_list(call: Call, args: Json) -> Json:
    """List the project's sessions, latest work first."""
    rows = index.listing(call.project)
    shown = fit((row | {"question": clip(row["question"], 200)} for row in rows), 20_000)
    return {"sessions": shown, "not_shown": len(rows) - len(shown)}


def research_switch(call: Call, args: Json) -> Json:
    """Put the conversation on another session."""
    session = _session(call, args["session"])
    meta = session.read().meta
    research.switch_conversation(session, call.conversation)
    return {"session": session.id} | {
        key: meta.get(key) for key in ("kind", "question", "status", "iteration")
    }


def research_steer(call: Call, args: Json) -> Json:
    """Change a session's holes, claims, sources or number of iterations."""
    fields = {key: value for key, value in args.items() if key not in ("session", "raise", "correct")}
    corrections = [(item["claim"], item["statement"]) for item in args.get("correct", ())]
    request = research.SteerRequest(raise_holes=args.get("raise", ()), correct=corrections, **fields)
    result = research.steer_session(_session(call, args.get("session")), request)
    return result | {"claims": fit(result["claims"], 10_000)}


def research_ask(call: Call, args: Json) -> Json:
    """Put a follow-up question to a session, for its workers to answer and audit."""
    session = _session(call, args.get("session"))
    research.ask(session, args["question"])
    research.switch_conversation(session, call.conversation)
    return {
        "session": session.id,
        "do": "Run workers until `research_status` gives `follow_up` with an `answer`.",
    }


def research_report(call: Call, args: Json) -> Json:
    """Write a session's report, and return its path, its answer and the sources that the answer cites."""
    result = research.write_report(_session(call, args.get("session")), args.get("format", "md"))
    del result["sentences"]  # the answer's own marks say the same in far less space
    return result | {
        "answer": shorten(result["answer"], 30_000),
        "cited_sources": fit(result["cited_sources"], 8000),
    }


def _cut_list(reply: Json, key: str, max_bytes: int) -> None:
    """Keep as much of one of a reply's lists as fits, and say how many items are left out."""
    items = reply.get(key, [])
    shown = fit(items, max_bytes)
    if len(shown) < len(items):
        reply |= {key: shown, f"{key}_not_shown": len(items) - len(shown)}


def _checks_a_document(session: Session) -> bool:
    return bool(session.read().meta["kind"] == "verify")


def _session(call: Call, wanted: str | None) -> Session:
    return research.find_session(call.project, call.conversation, wanted)
