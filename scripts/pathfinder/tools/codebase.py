"""The tools of code research. Each passes its arguments on to `code_research.api`."""

from pathfinder.code_research import api
from pathfinder.knowledge import related_lessons
from pathfinder.store import Json
from pathfinder.tools.table import Call

_OPTIONS = ("team_mode", "cross_model", "worktree_path", "project_type", "model")
_USAGES = 40
_MISSING_FILES = 30


def code_start(call: Call, args: Json) -> Json:
    """Start or resume a research."""
    options = {key: value for key, value in args.items() if key in _OPTIONS}
    others = {key: value for key, value in args.items() if key not in _OPTIONS}
    request = api.StartRequest(**others, options=options)
    return api.start_research(call.project, request, call.conversation, related_lessons.for_code)


def code_verify(call: Call, args: Json) -> Json:
    """Verify one worker's file."""
    return api.verify_document(call.project, args["session"], args["document"])


def code_usages(call: Call, args: Json) -> Json:
    """Find where a name is defined and used."""
    return api.list_usages(call.project, args["session"], args["name"], args.get("limit", _USAGES))


def code_impact(call: Call, args: Json) -> Json:
    """Say what a change probably still has to touch."""
    return api.assess_impact(call.project, args.get("base"), args.get("session")).as_json(_MISSING_FILES)


def code_finish(call: Call, args: Json) -> Json:
    """Merge, verify and save the research."""
    return api.finish_research(call.project, args["session"])


def code_review(call: Call, args: Json) -> Json:
    """Record a round of reviews, or close the review."""
    return api.review_research(call.project, args["session"], args.get("reviews"), args.get("judgments"))


def code_cross_review(call: Call, args: Json) -> Json:
    """Get reviews from other vendors' models."""
    return api.run_cross_reviews(call.project, args["session"], args["programs"])


def code_gate(call: Call, args: Json) -> Json:
    """Carry out the user's decision to approve, proceed, redo or pause."""
    skip_review = args.get("skip_review", False)
    return api.record_decision(call.project, args["session"], args["decision"], skip_review=skip_review)
