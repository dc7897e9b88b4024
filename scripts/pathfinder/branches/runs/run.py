"""Detached runs: the files that each leaves, and reading them from here."""

import codecs
import json
import os
import re
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pathfinder.branches.machines.machine import Machine, Unreachable
from pathfinder.branches.worktrees import research
from pathfinder.core import files
from pathfinder.core import project as projects
from pathfinder.core.errors import Refusal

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


@dataclass(frozen=True)
class State:
    status: str
    """`starting`, `running`, `finished`, `failed`, or `lost` if it was killed before it could say."""
    exit: int | None = None

    @property
    def over(self) -> bool:
        return self.status not in ("starting", "running")


@dataclass(frozen=True)
class Run:
    id: str
    folder: str
    """Where its `log` and `exit` are, on the machine that runs it."""
    path: str
    terminal: str
    mux: str
    branch: str | None = None
    host: str | None = None
    session: str | None = None
    keeper: str | None = None
    """Where its research goes when its worktree is removed."""

    @cached_property
    def machine(self) -> Machine:
        return Machine(self.host)

    @property
    def log(self) -> str:
        return f"{self.folder}/log"

    def state(self) -> State:
        answer = self.machine.shell(_STATE, self.folder).out.strip()
        if answer.isdecimal():
            return State("failed" if int(answer) else "finished", int(answer))
        return State(answer)

    def read(self, start: int = 0) -> bytes:
        return os.fsencode(self.machine.run(["tail", "-c", f"+{start + 1}", self.log]).out)

    def text(self) -> str:
        return self.read().decode(errors="replace")

    def research_id(self) -> str | None:
        """A run that was slow to start is known only by what it has printed since."""
        if self.session:
            return self.session
        printed = SESSION_ID.search(self.text())
        return printed[0] if printed else None

    def whereabouts(self) -> str | None:
        """The folder that has its research now, if it began any."""
        session = self.research_id()
        places = filter(None, (self.path, self.keeper) if session else ())
        return next((at for at in places if self.machine.exists(f"{at}/{research.SESSIONS}/{session}")), None)

    def report(self) -> dict[str, Any]:
        state = self.state()
        return {
            "run": self.id,
            "session": self.research_id(),
            "state": state.status,
            "exit": state.exit,
            "branch": self.branch,
            "host": self.host,
            "path": self.path,
            "terminal": self.terminal,
            "mux": self.mux,
            "log": self.log,
            "exit_file": f"{self.folder}/exit",
        }


def save(project: Path, run: Run) -> None:
    files.replace(_index(project) / f"{run.id}.json", json.dumps(asdict(run)))


def known(project: Path) -> list[Run]:
    """The runs started from any checkout of the project, newest first."""
    found = []
    for file in sorted(_index(project).glob("*.json"), reverse=True):
        try:
            found.append(Run(**json.loads(file.read_bytes())))
        except (ValueError, TypeError):
            raise Refusal(
                f"{file} is not the record of a run. Delete it; the research itself is safe."
            ) from None
    return found


def find(project: Path, wanted: str | None, host: str | None = None) -> Run:
    """The newest run with this run id, research id, branch or terminal; the newest of all for None."""
    runs = [run for run in known(project) if host in (None, run.host)]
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


def overview(runs: list[Run]) -> list[dict[str, Any]]:
    """A short row for each run. A host that does not answer is asked once."""
    silent: set[str | None] = set()
    rows = []
    for run in runs:
        state = State("unreachable")
        try:
            state = state if run.host in silent else run.state()
        except Unreachable:
            silent.add(run.host)
        place = {"branch": run.branch, "host": run.host, "path": run.path}
        rows.append(
            {"run": run.id, "session": run.session, "state": state.status, "exit": state.exit, **place}
        )
    return rows


def follow(run: Run, write: Callable[[str], object]) -> State:
    """Pass on the log as it grows, until the run is over."""
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    position = 0
    while True:
        state = run.state()
        fresh = run.read(position)
        position += len(fresh)
        if fresh:
            write(decoder.decode(fresh))
        if state.over:
            return state
        time.sleep(1 if run.host else 0.25)


def fetch(project: Path, run: Run) -> str:
    """Copy an ended run's research into the project, and give its id there."""
    if not run.state().over:
        raise Refusal(f"{run.id} is still running. `pathfinder logs {run.id} --fetch` waits for it.")
    session = run.research_id()
    if session is None:
        raise Refusal(f"{run.id} ended before it began any research. See `pathfinder logs {run.id}`.")
    return research.bring_home(run.machine, run.whereabouts() or run.path, session, project)


def _index(project: Path) -> Path:
    return Path(projects.project_cache(projects.main_checkout(project)), "runs")
