"""What happened around an instruction or a failure, for a model that can't judge it from the page alone."""

from difflib import SequenceMatcher

from pathfinder.core.strings import clip
from pathfinder.memory.distillation import offers, scan
from pathfinder.memory.grouping import fixes, threads
from pathfinder.memory.grouping.cluster import Cluster
from pathfinder.memory.grouping.observations import Observation
from pathfinder.memory.instructions.sayings import Saying
from pathfinder.memory.lessons.examples import shorten
from pathfinder.store import Json

_MAX_SHOWN = 5
_MAX_RELATED = 40
# Commands are compared by this many opening characters, which hold the program and what it is aimed at.
_COMPARED = 100
_MIN_LIKENESS = 0.6
_MAX_MESSAGE_LENGTH, _MAX_CALL_LENGTH = 600, 200


def instruction_details(scanned: scan.Scan, instruction_id: str) -> Json | None:
    """Describe the latest times that an instruction was given, and its related ones, or return None."""
    sayings = offers.sayings_by_id(scanned.said).get(instruction_id)
    if sayings is None:
        return None
    ranked = offers.rank_open(scanned.said, scanned.lesson_store.lessons, scanned.rejected)
    related = next((one.related for one in ranked if one.instruction.best in sayings), [])
    latest = sorted(sayings, key=lambda saying: saying.timestamp, reverse=True)[:_MAX_SHOWN]
    return {
        "id": instruction_id,
        "times": len(sayings),
        "said": [_describe_occasion(saying, scanned) for saying in latest],
        "related": list(map(offers.brief, related[:_MAX_RELATED])),
        "related_in_all": len(related),
    }


def _describe_occasion(saying: Saying, scanned: scan.Scan) -> Json:
    """Describe a saying with the rest of its message, and the last call before it."""
    message = [
        other.text
        for other in scanned.said.sayings
        if (other.session, other.timestamp) == (saying.session, saying.timestamp)
    ]
    description = {"text": saying.text, "date": saying.timestamp[:10]}
    if len(message) > 1:
        description["message"] = clip(" ".join(message), _MAX_MESSAGE_LENGTH)
    for call in reversed(scanned.logs.observations):
        # A saying's time is in whole seconds, and a refused call has the same time as the reason for it.
        if call.session == saying.session and not call.agent and call.timestamp[:19] <= saying.timestamp[:19]:
            description["after"] = shorten(f"{call.tool} {call.command or call.file}", _MAX_CALL_LENGTH)
            break
    return description


def commands_that_followed(cluster: Cluster, observations: list[Observation]) -> list[str]:
    """Return like commands that worked soon after a cluster's latest failures. They may be no fixes."""
    failures = {episode[-1] for episode in cluster.episodes[-_MAX_SHOWN:] if episode[-1].kind == "failure"}
    found = []
    for thread in threads.split_by_agent(observations):
        for index, call in enumerate(thread):
            if call in failures:
                found.append(_most_alike(call, thread[index + 1 : index + 1 + fixes.LOOKAHEAD]))
    return list(dict.fromkeys(filter(None, found)))


def _most_alike(failure: Observation, following: list[Observation]) -> str:
    """Return the command that worked and is most like the failed one, or "" if none is much like it."""
    likeness = {call: _likeness(failure, call) for call in following if call.kind == "success"}
    best = max(likeness, key=likeness.__getitem__, default=None)
    return shorten(best.command, _MAX_CALL_LENGTH) if best and likeness[best] >= _MIN_LIKENESS else ""


def _likeness(one: Observation, other: Observation) -> float:
    if not one.raw_command:
        return 0.0
    return SequenceMatcher(None, one.raw_command[:_COMPARED], other.raw_command[:_COMPARED]).ratio()
