"""Notes what the agent in a branch's terminal session is doing, for `pathfinder branch list`."""

import os

from pathfinder.branches import agent_events


def handle(event: dict[str, object]) -> None:
    """Update the record of the agent whose process id the hook's command line gave."""
    folder = os.environ.get(agent_events.FOLDER_VARIABLE)
    pid = os.environ.get("PATHFINDER_AGENT_PID", "")
    if folder and pid.isdecimal():
        agent_events.record_event(folder, int(pid), event)
