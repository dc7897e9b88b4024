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
_INTERRUPTED = "[Request interrupted by user"
_TRANSCRIPT_BYTES = 400_000
# How far the start of a process may be off, since it is worked out from its age.
_SLACK_SECONDS = 5


class Agent(NamedTuple):
    """An agent's record, as `agent_events` writes it. Times are in seconds since 1970."""

    pid: int
    state: AgentState
    since: float
    seen: float
    """When its last hook ran."""
    transcript: str = ""
    command: str = ""
    """The start of the command for which it asks permission."""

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
        if (interrupted := self._interruption(agent.transcript)) >= agent.seen:
            return agent._replace(state="idle", since=interrupted)
        if agent.command and (started := self._command_start(agent)):
            return agent._replace(state="working", since=started)
        return agent

    def _interruption(self, transcript: str) -> float:
        """Return when the user stopped the agent or refused it, if that is the transcript's last message."""
        end = self.machine.run(["tail", "-c", str(_TRANSCRIPT_BYTES), "--", transcript]).out
        for line in reversed(end.split("\n")):
            try:
                entry = json.loads(line)
                if entry["type"] not in ("user", "assistant"):
                    continue
                if entry["message"]["content"][0]["text"].startswith(_INTERRUPTED):
                    return datetime.fromisoformat(entry["timestamp"]).timestamp()
                return 0
            except ValueError:
                continue  # The first and the last line may be incomplete.
            except (LookupError, TypeError):
                return 0
        return 0

    def _command_start(self, agent: Agent) -> float | None:
        """Return when the command that the agent asked about began, if it is running."""
        for process in self._processes.values():
            is_new_child = process.parent == agent.pid and process.started > agent.since - 2
            if is_new_child and agent.command in " ".join(process.argv):
                return max(process.started, agent.since)
        return None

    @cached_property
    def _processes(self) -> Processes:
        return processes.list_processes(self.machine)
