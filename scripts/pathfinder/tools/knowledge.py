"""The tool that searches across the jobs."""

from pathfinder.knowledge.search import search_project
from pathfinder.store import Json
from pathfinder.text.truncate import fit
from pathfinder.tools.table import Call


def search(call: Call, args: Json) -> Json:
    return {"results": fit(search_project(call.project, args["text"], args.get("limit", 10)), 22_000)}
