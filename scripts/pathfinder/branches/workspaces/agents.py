"""Say what the agents of a workspace are doing, from the records that their hooks keep."""

import json
from datetime import UTC, datetime
from functools import cached_property
from typing import Literal, NamedTuple

from pathfinder.branches.machines import processes
from pathfinder.branches.machines.machine import Machine
from pathfinder.branches.machines.processes import Processes

AgentState = Literal["waiting", "working", "idle", "exited"]
# Of several agents in one workspace, the one that is first here is shown.
_BY_URGENCY: tuple[AgentState, ...] = ("waiting", "working", "idle", "exited")
# How far the start of a process may be off, since it is worked out from its age.
_SLACK_SECONDS = 5


class Agent(NamedTuple):
    """An agent's record, as `agent_events` writes it. Times are in seconds since 1970."""

    pid: int
    state: AgentState
    since: float
    seen: float
    """When a hook last wrote this record."""
    status_file: str = ""
    """Where Claude Code keeps its own note on this process."""

    @property
    def since_text(self) -> str:
        """When its state began, in the form of ISO 8601."""
        return datetime.fromtimestamp(self.since, UTC).isoformat(timespec="seconds")


def records_folder(machine: Machine, owner: str) -> str:
    """Return the folder for the records of a workspace's agents."""
    return f"{machine.cache}/agents/{owner}"


def forget(machine: Machine, owner: str) -> None:
    """Delete the records of a workspace's agents."""
    if machine.exists(folder := records_folder(machine, owner)):
        machine.run(["rm", "-rf", folder])


class Agents:
    """The agents on one machine, at one moment."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.problems: list[str] = []

    def of_workspace(self, owner: str) -> Agent | None:
        """Return the workspace's agent that most needs the user, or None if it has had none."""
        agents = [self._as_it_is_now(agent) for agent in self._load(owner)]
        return min(agents, key=lambda agent: (_BY_URGENCY.index(agent.state), -agent.since), default=None)

    def _load(self, owner: str) -> list[Agent]:
        folder = records_folder(self.machine, owner)
        agents = []
        for line in filter(None, self.machine.read_lines(folder, ".json")):
            try:
                fields = json.loads(line)
                agents.append(Agent(**{key: fields[key] for key in Agent._fields if key in fields}))
            except (ValueError, TypeError):
                where = folder + self.machine.on_remote
                self.problems.append(f"An agent's record in {where} cannot be read. Delete that folder.")
        return agents

    def _as_it_is_now(self, agent: Agent) -> Agent:
        """Correct a record for the three things that run no hook: a crash, an interruption and a consent."""
        if agent.state == "exited":
            return agent
        process = self._processes.get(agent.pid)
        # A process that is newer than the record has only been given the same id.
        if process is None or process.started > agent.seen + _SLACK_SECONDS:
            return agent._replace(state="exited", since=agent.seen)
        if agent.state == "idle":
            return agent
        status, changed = self._host_status(agent)
        if changed > agent.seen and status == "idle":
            return agent._replace(state="idle", since=changed)
        if changed > agent.seen and status == "busy" and agent.state == "waiting":
            return agent._replace(state="working", since=changed)
        return agent

    def _host_status(self, agent: Agent) -> tuple[str, float]:
        """Return the status that Claude Code notes for itself, and when that changed.

        The file is undocumented, so it only corrects the hooks, and nothing fails without it.
        """
        try:
            fields = json.loads(self.machine.run(["cat", "--", agent.status_file]).out)
            return fields["status"], fields["statusUpdatedAt"] / 1000
        except (ValueError, KeyError, TypeError):
            return "", 0

    @cached_property
    def _processes(self) -> Processes:
        return processes.list_processes(self.machine)
