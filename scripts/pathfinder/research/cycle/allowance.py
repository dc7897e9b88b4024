"""How much a worker may read in one step. Left to itself, one can read 90,000 characters for a hole.

Nothing is refused when the allowance is used up. Replies only get short, and say that it is time to record.
"""

from dataclasses import replace

from pathfinder.core import files
from pathfinder.core.strings import slug
from pathfinder.research.cycle import steps
from pathfinder.research.cycle.steps import Action
from pathfinder.research.ledger import load
from pathfinder.research.ledger.depth import Depth
from pathfinder.research.reading import read_tool
from pathfinder.research.reading.request import ReadRequest
from pathfinder.search.index import Progress
from pathfinder.sessions import catalog
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json
from pathfinder.text.truncate import size

_SMALLEST_REPLY = 2000
_USUAL_SEARCH = 10_000
_USUAL_PAGE = 24_000
_USED_UP = "Your allowance is used up. `record` now, unless one short passage would change the result."
_SOURCE_DETAILS = ("title", "published", "status")


def for_step(depth: Depth, action: Action) -> int:
    """Return how many characters a step of this kind may read."""
    if action is Action.EXPLORE:
        return depth.hole_reading
    if action is Action.REVIEW:
        return depth.writer_reading // 2
    if action is Action.REPORT:
        return depth.writer_reading
    return depth.hole_reading // 2


def read(session: Session, request: ReadRequest, on_progress: Progress | None = None) -> Json:
    """Answer a call of `read`. If it names a step of a session with a depth, count it against that step."""
    action = steps.action_of(session, request.step) if request.step else None
    depth = load.read_without_records(session).depth if action else None
    if action is None or depth is None:
        return read_tool.read(session, request, on_progress)
    counter = catalog.local_folder(session) / f"read-{slug(request.step)}"
    used = int(files.read_text(counter)) if counter.exists() else 0
    allowance = for_step(depth, action)
    usual = min(allowance // 4, _USUAL_SEARCH if request.is_search else _USUAL_PAGE)
    # No one reply takes more than half, so that a search leaves enough to read what it finds.
    max_bytes = min(request.size or usual, allowance // 2, allowance - used)
    reply = read_tool.read(session, replace(request, size=max(_SMALLEST_REPLY, max_bytes)), on_progress)
    _drop_repeats(reply, is_first=used == 0)
    used += size(reply)
    files.replace(counter, str(used))
    if used >= allowance:
        return reply | {"allowance_left": 0, "do": _USED_UP}
    return reply | {"allowance_left": allowance - used}


def _drop_repeats(reply: Json, *, is_first: bool) -> None:
    """Take out of a reply what the worker has been told already, or does not need."""
    reply.pop("fetched_at", None)
    if not is_first and "source" not in reply:
        reply.pop("unread", None)
    described = set()
    query = place = None
    for passage in reply.get("passages", ()):
        passage.pop("line", None)
        if (passage.get("source"), passage.get("heading")) == place:
            passage.pop("heading", None)
        else:
            place = passage.get("source"), passage.get("heading")
        if passage.get("source") in described:
            for key in _SOURCE_DETAILS:
                passage.pop(key, None)
        described.add(passage.get("source"))
        if passage.get("query") == query:
            passage.pop("query", None)
        else:
            query = passage.get("query")
