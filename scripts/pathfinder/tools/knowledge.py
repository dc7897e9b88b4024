"""The tool that searches across the jobs."""

from pathfinder.knowledge import searching
from pathfinder.research.fitting import fit
from pathfinder.research.older.importing import migrate
from pathfinder.store import Json
from pathfinder.tools.table import Call


def search(call: Call, args: Json) -> Json:
    migrate(call.project)
    return {"results": fit(searching.search(call.project, args["text"], args.get("limit", 10)), 22_000)}
