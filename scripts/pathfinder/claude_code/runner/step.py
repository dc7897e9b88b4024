"""One `claude -p` call that does one step, with only the tools that the step needs."""

import json
import os
import signal
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from pathfinder import store
from pathfinder.core import bundle, claude_program
from pathfinder.core.process import kill_group
from pathfinder.core.strings import clip, one_line
from pathfinder.research.api import EVENTS_VARIABLE, LEASE_SECONDS, Step, read_search_log
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json

STEP_SECONDS = LEASE_SECONDS - 5 * 60
# The host's default waits three minutes on a quota error. Pausing costs less than that.
_RETRIES = "4"
# The user's settings are loaded for their login, provider and deny rules. These overrule the ones that would
# run a command in a step or add to its instructions.
_OVERRULED_SETTINGS = {"disableAllHooks": True, "outputStyle": "default", "language": "", "agent": ""}


@dataclass(frozen=True)
class StepResult:
    """How one call of Claude Code ended. Whether the step was saved is read from the ledger."""

    cost: float = 0.0
    # Set when another call would fare no better.
    fatal_error: str = ""
    logged_out: bool = False
    over_budget: bool = False
    # What Claude Code printed last, which is shown when the step saved nothing.
    last_message: str = ""


@dataclass(frozen=True)
class StepRunner:
    """Starts Claude Code for the steps of one session."""

    program: str
    session: Session
    model: str | None = None

    def run(self, step: Step, dollars: float | None, cancel: threading.Event) -> StepResult:
        """Have Claude Code do one step for at most `dollars`. It is killed on `cancel` or a timeout."""
        with tempfile.NamedTemporaryFile(prefix="pathfinder-") as events, tempfile.TemporaryFile() as errors:
            result = self._call(step, dollars, cancel, events, errors)
            if step.action == "explore":
                read_search_log(self.session, Path(events.name))
            return result

    def _call(
        self, step: Step, dollars: float | None, cancel: threading.Event, events: IO[bytes], errors: IO[bytes]
    ) -> StepResult:
        try:
            process = subprocess.Popen(
                self.command(step, dollars),
                cwd=self.session.project,
                env=self._environment(step, events.name),
                stdin=subprocess.DEVNULL,
                stdout=events,
                stderr=errors,
                start_new_session=True,  # so that it and its tool server can be ended together
            )
        except OSError as error:
            return StepResult(
                fatal_error=f"Claude Code ({self.program}) could not be started: {error.strerror}"
            )
        deadline = time.monotonic() + STEP_SECONDS
        try:
            while not cancel.is_set() and time.monotonic() < deadline:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(timeout=0.2)
                    events.seek(0)
                    errors.seek(0)
                    return _read_result(events.read(), errors.read())
            return StepResult(last_message=f"the step was ended after {STEP_SECONDS // 60} minutes")
        finally:
            _kill_process_group(process)

    def command(self, step: Step, dollars: float | None) -> list[str]:
        """Build the `claude -p` command line for a step."""
        program, *arguments = bundle.command()
        # Under the plugin's own name, so that the tools are named as they are in a conversation.
        name = bundle.TOOL_PREFIX.removeprefix("mcp__").removesuffix("__")
        server = {"command": program, "args": [*arguments, "serve"], "alwaysLoad": True}
        search_tools = ["WebSearch"] if step.action == "explore" else []
        worker_tools = [
            bundle.TOOL_PREFIX + tool for tool, spec in bundle.tool_specs().items() if spec.get("worker")
        ]
        command = [
            *(self.program, "-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence"),
            # `-p` shows no trust dialog, and a cloned project's settings can name commands.
            *("--setting-sources", "user", "--settings", json.dumps(_OVERRULED_SETTINGS)),
            *("--strict-mcp-config", "--mcp-config", json.dumps({"mcpServers": {name: server}})),
            *("--permission-mode", "dontAsk", "--tools", ",".join(search_tools)),
            *("--allowedTools", ",".join(search_tools + worker_tools)),
            *("--system-prompt", store.load(Path(bundle.root(), "agents", "researcher.md")).body.strip()),
        ]
        if self.model:
            command += ["--model", self.model]
        if dollars is not None:
            command += ["--max-budget-usd", f"{max(dollars, 0.0001):.4f}"]
        return [*command, "--", f"Do the next step of research session {self.session.id}"]

    def _environment(self, step: Step, events: str) -> dict[str, str]:
        return {
            "CLAUDE_CODE_MAX_RETRIES": _RETRIES,
            "MCP_TIMEOUT": "120000",
            **os.environ,
            "CLAUDE_PROJECT_DIR": str(self.session.project),
            "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
            "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
            # With no hook to report a search, the tool server reads its results from the step's events.
            EVENTS_VARIABLE: events if step.action == "explore" else "",
            "PATHFINDER_SESSION": self.session.id,
            "PATHFINDER_WORKER": step.worker,
            # An installed copy of the plugin has no business in a step: no lessons in, no captures out.
            "PATHFINDER_DISABLE": "1",
        }


def _kill_process_group(process: "subprocess.Popen[bytes]") -> None:
    kill_group(process, signal.SIGKILL)
    process.wait()


def _read_result(output: bytes, errors: bytes) -> StepResult:
    """Take the cost, and any reason to stop the run, from Claude Code's output."""
    result = _result_event(output)
    plain_lines = [line for line in output.splitlines() if not line.startswith(b"{")]
    printed = (errors or b" ".join(plain_lines)).decode(errors="replace")[-300:]
    last_message = clip(one_line(str(result.get("result") or printed)), 300)
    # The model's words are shown, but must not pass for the completion marker.
    last_message = last_message.replace("<", "‹")
    cost = float(result.get("total_cost_usd") or 0)
    status = result.get("api_error_status")
    if not result or result.get("is_error"):
        if "not logged in" in last_message.lower():
            return StepResult(cost, claude_program.LOGGED_OUT, logged_out=True)
        if status or result.get("terminal_reason") == "api_error":
            kind = f"API error {status or ''}".strip()
            if status == 429:
                kind = "rate limit or quota reached (429)"
            return StepResult(cost, f"{kind}: {last_message}", logged_out=status == 401)
    return StepResult(
        cost,
        over_budget=result.get("terminal_reason") == "budget_exhausted",
        last_message=last_message or "Claude Code ended without a result",
    )


def _result_event(output: bytes) -> Json:
    """Return the last result event, or an empty one if Claude Code printed none."""
    for line in reversed(output.splitlines()):
        with suppress(ValueError):
            event = json.loads(line)
            if isinstance(event, dict) and event.get("type") == "result":
                return event
    return {}
