"""Running a session to its end, or to a pause. Progress is read from the ledger, never from the model."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from pathfinder.claude_code.runner.jobs import Job, ResearchJob
from pathfinder.claude_code.runner.step import StepResult, StepRunner
from pathfinder.core.errors import explain
from pathfinder.research import api as research
from pathfinder.research.api import Step

MAX_IDLE_STEPS = 3


@dataclass(frozen=True)
class RunLimits:
    """How many workers a run has, and the cost and time at which it pauses."""

    workers: int = 1
    dollars: float | None = None
    seconds: float | None = None


class StepLoop:
    """Hands a session's steps to workers, one thread each, until it is completed or must pause."""

    def __init__(
        self,
        runner: StepRunner,
        limits: RunLimits,
        on_progress: Callable[[str], object],
        job: Job | None = None,
    ) -> None:
        self._runner = runner
        self._limits = limits
        self._on_progress = on_progress
        self._session = runner.session
        self._changed = threading.Condition()
        self._cancel = threading.Event()
        self._idle_steps = 0
        self._spent = 0.0
        self._job = job or ResearchJob(runner.session)
        self.pause_reason = ""
        self.logged_out = False

    def run(self) -> None:
        """Work until the session is completed, or pause it with `pause_reason`."""
        research.release_steps(self._session)
        deadline = time.monotonic() + (self._limits.seconds or float("inf"))
        names = [f"run-{position}" for position in range(1, self._limits.workers + 1)]
        threads = [threading.Thread(target=self._work, args=(name,)) for name in names]
        with _on_interrupt(lambda: self._stop("interrupted", at_once=True)):
            for thread in threads:
                thread.start()
            while alive := [thread for thread in threads if thread.is_alive()]:
                alive[0].join(0.1)
                if time.monotonic() > deadline:
                    self._stop(
                        f"the time limit (--max-time {self._limits.seconds:g} s) was reached", at_once=True
                    )
            if self.pause_reason:
                research.pause(self._session, self.pause_reason)

    def _stop(self, reason: str, *, at_once: bool = False) -> None:
        """Start no more steps. Those under way finish, unless `at_once`."""
        self.pause_reason = self.pause_reason or reason
        if at_once:
            self._cancel.set()

    def _work(self, name: str) -> None:
        """Take and run steps as the worker `name`, until there are none or the run stops."""
        try:
            while not self.pause_reason:
                if search_outage := research.paused_for_search(self._session):
                    self._stop(search_outage)
                    return
                step, announcement = self._job.take_step(name)
                if step.action == "done":
                    return
                if step.action == "wait":
                    with self._changed:
                        self._changed.wait(0.5)
                    continue
                try:
                    self._on_progress(announcement)
                    self._run_step(step)
                finally:
                    research.release_steps(self._session, name)
                    with self._changed:
                        self._changed.notify_all()
        except Exception as error:
            self._stop(" ".join(explain(error)))

    def _run_step(self, step: Step) -> None:
        limit = self._limits.dollars
        share = None if limit is None else (limit - self._spent) / self._limits.workers
        result = self._runner.run(step, share, self._cancel)
        total = research.add_cost(self._session, result.cost)
        saved, progress = self._job.outcome(step)
        if progress:
            self._on_progress(progress)
        if not (self._cancel.is_set() or result.logged_out):
            self._on_progress(f"{'Saved' if saved else 'That step saved nothing'}. Cost so far: ${total:.2f}")
        with self._changed:
            self._stop_if_needed(result, saved)

    def _stop_if_needed(self, result: StepResult, saved: bool) -> None:
        """Count the cost and progress of a step, and stop the run on a fatal error or at a limit."""
        self._spent += result.cost
        self._idle_steps = 0 if saved else self._idle_steps + 1
        if result.logged_out:
            self.logged_out = True
        if result.fatal_error:
            self._stop(result.fatal_error)
        elif self._limits.dollars is not None and (result.over_budget or self._spent >= self._limits.dollars):
            self._stop(f"the cost limit (--max-cost ${self._limits.dollars:g}) was reached")
        elif self._idle_steps >= MAX_IDLE_STEPS:
            self._stop(
                f"no progress: {MAX_IDLE_STEPS} steps in a row saved nothing (last: {result.last_message})"
            )


@contextmanager
def _on_interrupt(stop: Callable[[], None]) -> Iterator[None]:
    """Ctrl-C, `kill` and a closed terminal all pause the run; under `nohup`, the last does not."""
    signals = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signals.append(signal.SIGHUP)
    earlier = {number: signal.signal(number, lambda *_: stop()) for number in signals}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
