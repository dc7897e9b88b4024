"""The tools that begin and follow the check of a document. Its steps use `next`, `read` and `record`."""

from pathfinder.core import conversation
from pathfinder.research import api as research
from pathfinder.store import Json
from pathfinder.tools.table import Call


def verify_start(call: Call, args: Json) -> Json:
    """Begin or resume the check of a document: fetch what it cites, and find all that code can."""
    document = research.open_document(call.project, args["document"])
    session = research.find_or_begin(document, args.get("sources", ()), args.get("parallel"))
    conversation.update(call.conversation, pinned=session.id)
    research.prepare(session, document, args.get("refetch", False), call.on_progress)
    return research.check_status(session)


def verify_status(call: Call, args: Json) -> Json:
    """Say how far a check has come, and bring its reports up to date if no more workers are wanted."""
    session = research.find_session_by_full_id(call.project, args["session"])
    if args.get("report"):
        research.write_reports(session)
    return research.check_status(session)


def verify_research(call: Call, args: Json) -> Json:
    """Begin a research on the statements that failed, and put the conversation on it."""
    session, left_out = research.research_failures(
        research.find_session_by_full_id(call.project, args["session"])
    )
    research.switch_conversation(session, call.conversation)
    return {"session": session.id, "left_out": left_out, "do": "Tell the user that `/dr` alone runs it."}
