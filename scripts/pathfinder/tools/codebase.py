"""The tools of codebase research."""

from pathlib import PurePath

from pathfinder.code_research import lookup
from pathfinder.code_research.workflow import assemble, cross_review, finish, gate, review, start
from pathfinder.code_research.workflow.briefing import Briefing
from pathfinder.code_research.workflow.initial_context import optional
from pathfinder.core import conversation
from pathfinder.core.errors import Refusal
from pathfinder.knowledge import related_lessons
from pathfinder.store import Json
from pathfinder.tools.table import Call

_OPTIONS = ("team_mode", "cross_model", "worktree_path", "project_type", "model")


def code_start(call: Call, args: Json) -> Json:
    options = {key: value for key, value in args.items() if key in _OPTIONS}
    request = start.StartRequest(
        **{key: value for key, value in args.items() if key not in _OPTIONS}, options=options
    )
    started = start.start(call.project, request, conversation.load(call.conversation).get("code_session"))
    if started.briefing:
        started.result["remembered"] = _brief(started.briefing)
    conversation.update(call.conversation, code_session=started.result["session"])
    return started.result


def _brief(briefing: Briefing) -> list[str]:
    """Show the workers their context, with what the other jobs know of these files and libraries."""
    session, found = briefing.session, briefing.context
    lines = optional(
        "Searching earlier lessons and claims",
        lambda: related_lessons.for_code(session.project, session.task, list(found.files), found.libraries),
        found.warnings,
    )
    briefing.publish(lines or ())
    return lines or []


def code_verify(call: Call, args: Json) -> Json:
    name = PurePath(args["document"]).name
    return {
        "document": name,
        "holds": True,
        "warnings": assemble.examine_file(lookup.find(call.project, args["session"]), name),
    }


def code_finish(call: Call, args: Json) -> Json:
    return finish.finish(lookup.find(call.project, args["session"]))


def code_review(call: Call, args: Json) -> Json:
    session = lookup.find(call.project, args["session"])
    if ("reviews" in args) == ("judgments" in args):
        raise Refusal("Send either `reviews`, to record a round, or `judgments`, to close the review.")
    if "judgments" in args:
        return review.close(session, args["judgments"])
    session, result = review.record_round(session, args["reviews"])
    if "reverted" in result:
        finish.finish(session)
    if not result["issues"] and result["verdict"] == "pass":
        return result | review.close(lookup.find(call.project, session.id), [])
    return result | {
        "next": "Let the user choose what to fix. After any edit call code_finish; then send `judgments`."
    }


def code_cross_review(call: Call, args: Json) -> Json:
    session = lookup.find(call.project, args["session"])
    gate.require_checked(session)
    return {"reviews": cross_review.review(session, args["programs"], review.checklist(session))}


def code_gate(call: Call, args: Json) -> Json:
    session = lookup.find(call.project, args["session"])
    gate.require_research_phase(session)
    if args["decision"] == "approve":
        return gate.approve(session, skip_review=args.get("skip_review", False))
    return {"proceed": gate.proceed, "redo": gate.redo, "pause": gate.pause}[args["decision"]](session)
