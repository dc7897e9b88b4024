"""Running a session to its end, or to a pause. Progress is read from the ledger, never from the model."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from pathfinder.claude_code.runner.step import Host, Outcome
from pathfinder.core.errors import explain
from pathfinder.core.strings import clip
from pathfinder.research import lifecycle
from pathfinder.research.cycle import briefing, steps
from pathfinder.research.cycle.steps import Step
from pathfinder.research.ledger import load
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.report import summary

IDLE_STEPS = 3
_DOING = {"spawn": "Asking questions", "audit": "Auditing quotations", "report": "Writing the answer"}


@dataclass(frozen=True)
class Limits:
    workers: int = 1
    dollars: float | None = None
    seconds: float | None = None


class Run:
    def __init__(self, host: Host, limits: Limits, tell: Callable[[str], object]) -> None:
        self._host, self._limits, self._tell = host, limits, tell
        self._session = host.session
        self._changed = threading.Condition()
        self._cancel = threading.Event()
        self._idle = 0
        self._spent = 0.0
        self.pause_reason = ""
        self.logged_out = False

    def go(self) -> None:
        """Work until the session is completed, or pause it with `pause_reason`."""
        steps.release_steps(self._session)
        deadline = time.monotonic() + (self._limits.seconds or float("inf"))
        names = [f"run-{position}" for position in range(1, self._limits.workers + 1)]
        threads = [threading.Thread(target=self._work, args=(name,)) for name in names]
        with _interrupts(lambda: self._stop("interrupted", at_once=True)):
            for thread in threads:
                thread.start()
            while alive := [thread for thread in threads if thread.is_alive()]:
                alive[0].join(0.1)
                if time.monotonic() > deadline:
                    self._stop(
                        f"the time limit (--max-time {self._limits.seconds:g} s) was reached", at_once=True
                    )
            if self.pause_reason:
                lifecycle.pause(self._session, self.pause_reason)

    def _stop(self, reason: str, *, at_once: bool = False) -> None:
        """Start no more steps. Those under way finish, unless `at_once`."""
        self.pause_reason = self.pause_reason or reason
        if at_once:
            self._cancel.set()

    def _work(self, name: str) -> None:
        try:
            while not self.pause_reason:
                ledger, step = steps.take_step(self._session, name)
                if step.action == "done":
                    return
                if step.action == "wait":
                    with self._changed:
                        self._changed.wait(0.5)
                    continue
                try:
                    self._step(ledger, step)
                finally:
                    steps.release_steps(self._session, name)
                    with self._changed:
                        self._changed.notify_all()
        except Exception as error:
            self._stop(" ".join(explain(error)))

    def _step(self, before: Ledger, step: Step) -> None:
        self._tell(_DOING.get(step.action) or f"Exploring: {clip(briefing.step_subject(before, step), 200)}")
        limit = self._limits.dollars
        share = None if limit is None else (limit - self._spent) / self._limits.workers
        outcome = self._host.run(step, share, self._cancel)
        total = lifecycle.add_cost(self._session, outcome.cost)
        after = load.read_ledger(self._session)
        saved = step.id in after.agenda.recorded
        if saved and step.action == "explore":
            self._tell(summary.status_block(after, step.hole))
        if not self._cancel.is_set():
            self._tell(f"{'Saved' if saved else 'That step saved nothing'}. Cost so far: ${total:.2f}")
        with self._changed:
            self._account(outcome, saved)

    def _account(self, outcome: Outcome, saved: bool) -> None:
        self._spent += outcome.cost
        self._idle = 0 if saved else self._idle + 1
        self.logged_out |= outcome.logged_out
        if outcome.fatal:
            self._stop(outcome.fatal)
        elif self._limits.dollars is not None and (
            outcome.over_budget or self._spent >= self._limits.dollars
        ):
            self._stop(f"the cost limit (--max-cost ${self._limits.dollars:g}) was reached")
        elif self._idle >= IDLE_STEPS:
            self._stop(f"no progress: {IDLE_STEPS} steps in a row saved nothing (last: {outcome.said})")


@contextmanager
def _interrupts(stop: Callable[[], None]) -> Iterator[None]:
    """Ctrl-C, `kill` and a closed terminal all pause the run; under `nohup`, the last does not."""
    wanted = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    heeded = [
        number for number in wanted if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN
    ]
    earlier = {number: signal.signal(number, lambda *_: stop()) for number in heeded}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
