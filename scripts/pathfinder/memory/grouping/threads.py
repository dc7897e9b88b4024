"""Calls in the order in which one agent made them, and the retries among them."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import lru_cache

from pathfinder.memory.grouping.cluster import Episode
from pathfinder.memory.grouping.observations import Observation
from pathfinder.memory.parsing import shell

_PAUSE = timedelta(minutes=30)


def split_by_agent(observations: Iterable[Observation]) -> list[list[Observation]]:
    """Split observations into threads: the calls that one agent made in one conversation, in order."""
    by_agent: dict[tuple[str, str], list[Observation]] = defaultdict(list)
    for observation in observations:
        by_agent[observation.session, observation.agent].append(observation)
    return list(by_agent.values())


@lru_cache(maxsize=1 << 14)
def steps(command: str) -> tuple[str, ...]:
    """Return the normalised commands of a command line, leaving out the read-only ones."""
    return tuple(
        shell.normalize_command(words) for words in shell.commands(command) if not shell.is_read_only(words)
    )


def failure_episodes(thread: list[Observation]) -> list[Episode]:
    """Group a thread's failures with their retries: the same error, with only reads and edits between."""
    episodes: list[Episode] = []
    is_open = False
    for call in thread:
        if call.kind == "failure":
            if is_open and _is_retry(call, episodes[-1][-1]):
                episodes[-1].append(call)
            else:
                episodes.append([call])
            is_open = True
        elif is_open and call.kind == "success":
            failed = episodes[-1][-1]
            is_open = not steps(call.raw_command) if call.tool == "Bash" else call.tool != failed.tool
    return episodes


def _is_retry(call: Observation, last: Observation) -> bool:
    """Return whether `call` fails in the same way as `last`, within half an hour of it."""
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
