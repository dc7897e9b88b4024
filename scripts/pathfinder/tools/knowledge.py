"""The tool that searches across the jobs."""

from pathfinder.knowledge import searching
from pathfinder.store import Json
from pathfinder.text.truncate import fit
from pathfinder.tools.table import Call


def search(call: Call, args: Json) -> Json:
    return {"results": fit(searching.search(call.project, args["text"], args.get("limit", 10)), 22_000)}
