"""Record detached runs, find them again, and read their state and logs."""

import codecs
import json
import os
import re
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import TypedDict

from pathfinder.branches.machines.machine import Machine, SshError
from pathfinder.branches.worktrees import research
from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.core.layout import session_folder
from pathfinder.core.project import main_checkout, project_cache

SESSION_ID = re.compile(r"research_\d{8}_\d{6}_[^\s/`'\"(),.:;]+")
# A pid may have been reused, so the process must also name this run. The exit file is read last: a run
# that ends between the two looks is then seen as ended, not as lost.
_STATE = """
state=lost
if read -r pid < "$1/pid"; then
    { cat "/proc/$pid/cmdline" || ps -ww -p "$pid" -o args=; } | grep -aqF "${1##*/}" && state=running
else
    [ ! -f "$1/start.sh" ] || state=starting
fi
cat "$1/exit" || echo "$state"
"""


# The names that two fields of `DetachedRun` have in a saved record.
_SAVED_NAMES = {"remote": "host", "research_destination": "keeper"}


class DetachedRunRow(TypedDict):
    """A run, as `logs --list --json` prints it."""

    run: str
    session: str | None
    state: str
    exit: int | None
    branch: str | None
    host: str | None
    path: str


class DetachedRunDetails(DetachedRunRow):
    """A run with its terminal session and files, as `logs --json` prints it."""

    terminal: str
    mux: str
    log: str
    exit_file: str


class StartedRun(DetachedRunDetails):
    """A run that was just started, with the command that follows its log."""

    follow: str


class FinishedRun(StartedRun):
    """A run that finished as soon as it started, with how its research ended."""

    status: str
    stop_reason: str | None


@dataclass(frozen=True)
class RunState:
    """Whether a run is still going, and its exit status once it has one."""

    status: str
    """`starting`, `running`, `finished`, `failed`, or `lost` if it was killed before it could say."""
    exit: int | None = None

    @property
    def ended(self) -> bool:
        """Whether the run has stopped, for whatever reason."""
        return self.status not in ("starting", "running")


@dataclass(frozen=True)
class DetachedRun:
    """One `pathfinder run` that was started in a terminal session, here or on a remote."""

    id: str
    folder: str
    """Where its `log` and `exit` are, on the machine that runs it."""
    path: str
    terminal: str
    mux: str
    branch: str | None = None
    remote: str | None = None
    session: str | None = None
    research_destination: str | None = None
    """Where its research goes when its worktree is removed."""

    @cached_property
    def machine(self) -> Machine:
        """The machine that it runs on."""
        return Machine(self.remote)

    @property
    def log(self) -> str:
        """The path of its log on that machine."""
        return f"{self.folder}/log"

    def state(self) -> RunState:
        """Ask its machine how the run stands now."""
        answer = self.machine.shell(_STATE, self.folder).out.strip()
        if answer.isdecimal():
            return RunState("failed" if int(answer) else "finished", int(answer))
        return RunState(answer)

    def read_log(self, start: int = 0) -> bytes:
        """Read the log from the byte offset `start` to its end."""
        return os.fsencode(self.machine.run(["tail", "-c", f"+{start + 1}", self.log]).out)

    def log_text(self) -> str:
        """Read the whole log as text."""
        return self.read_log().decode(errors="replace")

    def research_id(self) -> str | None:
        """Return the id of its research session. For a run that started slowly, the log has it."""
        if self.session:
            return self.session
        printed = SESSION_ID.search(self.log_text())
        return printed[0] if printed else None

    def research_location(self) -> str | None:
        """Return the checkout that holds its research now, or None if there is none."""
        session = self.research_id()
        if session is None:
            return None
        for checkout in (self.path, self.research_destination):
            if checkout and self.machine.exists(f"{checkout}/{session_folder(session)}"):
                return checkout
        return None

    def to_json(self) -> DetachedRunDetails:
        """Describe the run and its present state."""
        state = self.state()
        return {
            "run": self.id,
            "session": self.research_id(),
            "state": state.status,
            "exit": state.exit,
            "branch": self.branch,
            "host": self.remote,
            "path": self.path,
            "terminal": self.terminal,
            "mux": self.mux,
            "log": self.log,
            "exit_file": f"{self.folder}/exit",
        }


def save_run(project: Path, run: DetachedRun) -> None:
    """Write a run's record to the project's cache."""
    fields = {_SAVED_NAMES.get(name, name): value for name, value in asdict(run).items()}
    files.replace(_records_folder(project) / f"{run.id}.json", json.dumps(fields))


def known_runs(project: Path) -> list[DetachedRun]:
    """List the runs started from any checkout of the project, newest first."""
    runs = []
    for file in sorted(_records_folder(project).glob("*.json"), reverse=True):
        try:
            runs.append(_parse_run(file.read_bytes()))
        except (ValueError, TypeError, AttributeError):
            raise Refusal(
                f"{file} is not the record of a run. Delete it; the research itself is safe."
            ) from None
    return runs


def find_run(project: Path, wanted: str | None, remote: str | None = None) -> DetachedRun:
    """Find the newest run whose id, research id, branch or terminal is `wanted`. None matches any."""
    runs = [run for run in known_runs(project) if remote in (None, run.remote)]
    if not runs:
        raise Refusal(
            'No detached run was started from this project. Try: pathfinder run --detach "question"'
        )
    if wanted is None:
        return runs[0]
    exact = (run for run in runs if wanted in (run.id, run.session, run.branch, run.terminal))
    partial = (run for run in runs if wanted and wanted in (run.session or ""))
    if run := next(exact, None) or next(partial, None):
        return run
    latest = ", ".join(f"{run.id} ({run.branch or run.terminal})" for run in runs[:3])
    raise Refusal(
        f"No detached run matches {wanted!r}. Latest: {latest}. `pathfinder logs --list` shows all."
    )


def summarize_runs(runs: list[DetachedRun]) -> list[DetachedRunRow]:
    """Return a short row for each run. A remote that does not answer is asked only once."""
    unreachable: set[str | None] = set()
    rows = []
    for run in runs:
        state = RunState("unreachable")
        try:
            if run.remote not in unreachable:
                state = run.state()
        except SshError:
            unreachable.add(run.remote)
        rows.append(
            DetachedRunRow(
                run=run.id,
                session=run.session,
                state=state.status,
                exit=state.exit,
                branch=run.branch,
                host=run.remote,
                path=run.path,
            )
        )
    return rows


def follow_run(run: DetachedRun, write: Callable[[str], object]) -> RunState:
    """Pass each new piece of the log to `write` until the run ends, and return its last state."""
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    position = 0
    while True:
        state = run.state()
        fresh = run.read_log(position)
        position += len(fresh)
        if fresh:
            write(decoder.decode(fresh))
        if state.ended:
            return state
        time.sleep(1 if run.remote else 0.25)


def fetch_research(project: Path, run: DetachedRun) -> str:
    """Copy an ended run's research into the project, and return its id there."""
    if not run.state().ended:
        raise Refusal(f"{run.id} is still running. `pathfinder logs {run.id} --fetch` waits for it.")
    session = run.research_id()
    if session is None:
        raise Refusal(f"{run.id} ended before it began any research. See `pathfinder logs {run.id}`.")
    return research.copy_to_project(run.machine, run.research_location() or run.path, session, project)


def _parse_run(saved: bytes) -> DetachedRun:
    field_names = {saved_name: name for name, saved_name in _SAVED_NAMES.items()}
    return DetachedRun(**{field_names.get(key, key): value for key, value in json.loads(saved).items()})


def _records_folder(project: Path) -> Path:
    return Path(project_cache(main_checkout(project)), "runs")
