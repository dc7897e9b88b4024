"""Claude Code's register of plugins, read and changed only through its own `plugin` commands."""

import json
from dataclasses import dataclass

from pathfinder.core import claude_program, process
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip
from pathfinder.store import Json

MARKETPLACE = "pathfinder"
PLUGIN = f"pathfinder@{MARKETPLACE}"
_SECONDS = 120


@dataclass(frozen=True)
class PluginRegistry:
    """The `claude` program, as used to list, install and remove plugins."""

    program: str

    @classmethod
    def find(cls) -> "PluginRegistry":
        """Locate Claude Code, or refuse with the way to install it."""
        if not (program := claude_program.program()):
            raise Refusal(claude_program.MISSING)
        return cls(program)

    def version(self) -> str:
        """Return Claude Code's version number."""
        return self.run("--version").strip().removesuffix(" (Claude Code)")

    def is_logged_in(self) -> bool:
        """Tell whether Claude Code has a login or a key."""
        return self._run_unchecked("auth", "status").code == 0

    def marketplace(self) -> Json | None:
        """Return Claude Code's entry for Pathfinder's marketplace, if it has one."""
        rows = self._rows("plugin", "marketplace", "list", "--json")
        return next((row for row in rows if row.get("name") == MARKETPLACE), None)

    def plugins(self) -> list[Json]:
        """List Pathfinder's entries: one for each scope in which it is installed."""
        return [row for row in self._rows("plugin", "list", "--json") if row.get("id") == PLUGIN]

    def users_plugin(self) -> Json | None:
        """Return Pathfinder's entry in the user scope, if it has one."""
        return next((row for row in self.plugins() if row.get("scope") == "user"), None)

    def run(self, *arguments: str) -> str:
        """Run `claude` with these arguments and return its output. A failure is refused with its message."""
        done = self._run_unchecked(*arguments)
        if done.code:
            reason = clip(done.error_output.strip() or done.output.strip() or f"exit status {done.code}", 500)
            raise Refusal(f"{self._quoted_command(arguments)} failed: {reason}")
        return done.output

    def _rows(self, *arguments: str) -> list[Json]:
        try:
            rows = json.loads(self.run(*arguments))
        except ValueError:
            rows = None
        if not isinstance(rows, list):
            raise Refusal(
                f"{self._quoted_command(arguments)} gave no list. "
                "Update Claude Code, or set PATHFINDER_CLAUDE to the right program."
            )
        return [row for row in rows if isinstance(row, dict)]

    def _run_unchecked(self, *arguments: str) -> process.ProcessResult:
        result = process.run([self.program, *arguments], timeout=_SECONDS)
        if result.start_error:
            raise Refusal(f"{self.program} cannot be run: {result.start_error}. Install it again.")
        if result.timed_out:
            raise Refusal(f"{self._quoted_command(arguments)} did not finish in {_SECONDS} s. Try again.")
        return result

    def _quoted_command(self, arguments: tuple[str, ...]) -> str:
        return f"`{' '.join([self.program, *arguments])}`"
