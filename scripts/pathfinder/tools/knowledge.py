"""The tool that searches across the jobs."""

from pathfinder.knowledge.search import search_project, unsearched_sessions
from pathfinder.store import Json
from pathfinder.text.truncate import fit
from pathfinder.tools.table import Call


def search(call: Call, args: Json) -> Json:
    """Search the project's claims, code findings and lessons, and name any session that could not be."""
    reply: Json = {"results": fit(search_project(call.project, args["text"], args.get("limit", 10)), 22_000)}
    if skipped := unsearched_sessions(call.project):
        reply["not_searched"] = fit(skipped, 2000)
    return reply
