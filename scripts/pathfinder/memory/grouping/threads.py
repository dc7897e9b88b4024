"""Calls in the order in which one agent made them, and the retries among them."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import lru_cache

from pathfinder.memory.grouping.cluster import Episode
from pathfinder.memory.grouping.observations import Observation
from pathfinder.memory.parsing import shell

EDITS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_PAUSE = timedelta(minutes=30)


def threads(observations: Iterable[Observation]) -> list[list[Observation]]:
    found: dict[tuple[str, str], list[Observation]] = defaultdict(list)
    for observation in observations:
        found[observation.session, observation.agent].append(observation)
    return list(found.values())


@lru_cache(maxsize=1 << 14)
def steps(command: str) -> tuple[str, ...]:
    """The normalised commands of a line that do something, rather than look."""
    return tuple(shell.step(words) for words in shell.commands(command) if not shell.only_looks(words))


def episodes(thread: list[Observation]) -> list[Episode]:
    """Each failure with its retries: the same error again, with only reads and edits in between."""
    found: list[Episode] = []
    is_open = False
    for call in thread:
        if call.kind == "failure":
            if is_open and _repeats(call, found[-1][-1]):
                found[-1].append(call)
            else:
                found.append([call])
            is_open = True
        elif is_open and call.kind == "success":
            failed = found[-1][-1]
            is_open = not steps(call.raw_command) if call.tool == "Bash" else call.tool != failed.tool
    return found


def _repeats(call: Observation, last: Observation) -> bool:
    if (call.tool, call.template, call.raw_subject) != (last.tool, last.template, last.raw_subject):
        return False
    if call.tool != "Bash" and call.raw_file != last.raw_file:
        return False
    if call.raw_command != last.raw_command and steps(call.raw_command)[-1:] != steps(last.raw_command)[-1:]:
        return False
    try:
        return datetime.fromisoformat(call.timestamp) - datetime.fromisoformat(last.timestamp) < _PAUSE
    except ValueError:
        return True
