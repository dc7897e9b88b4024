"""Claude Code's register of plugins, read and changed only through its own `plugin` commands."""

import json
import subprocess
from dataclasses import dataclass

from pathfinder.core import claude_program
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip
from pathfinder.store import Json

MARKETPLACE = "pathfinder"
PLUGIN = f"pathfinder@{MARKETPLACE}"
_SECONDS = 120


@dataclass(frozen=True)
class Registry:
    program: str

    @classmethod
    def find(cls) -> "Registry":
        if not (program := claude_program.program()):
            raise Refusal(claude_program.MISSING)
        return cls(program)

    def version(self) -> str:
        return self.run("--version").strip().removesuffix(" (Claude Code)")

    def is_logged_in(self) -> bool:
        return self._attempt("auth", "status").returncode == 0

    def marketplace(self) -> Json | None:
        rows = self._rows("plugin", "marketplace", "list", "--json")
        return next((row for row in rows if row.get("name") == MARKETPLACE), None)

    def plugins(self) -> list[Json]:
        """Pathfinder's entries: one for each scope in which it is installed."""
        return [row for row in self._rows("plugin", "list", "--json") if row.get("id") == PLUGIN]

    def users_plugin(self) -> Json | None:
        return next((row for row in self.plugins() if row.get("scope") == "user"), None)

    def run(self, *arguments: str) -> str:
        done = self._attempt(*arguments)
        if done.returncode:
            said = clip(done.stderr.strip() or done.stdout.strip() or f"exit status {done.returncode}", 500)
            raise Refusal(f"{self._line(arguments)} failed: {said}")
        return done.stdout

    def _rows(self, *arguments: str) -> list[Json]:
        try:
            rows = json.loads(self.run(*arguments))
        except ValueError:
            rows = None
        if not isinstance(rows, list):
            raise Refusal(
                f"{self._line(arguments)} gave no list. "
                "Update Claude Code, or set PATHFINDER_CLAUDE to the right program."
            )
        return [row for row in rows if isinstance(row, dict)]

    def _attempt(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                [self.program, *arguments],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise Refusal(f"{self._line(arguments)} did not finish in {_SECONDS} s. Try again.") from None
        except OSError as error:
            raise Refusal(f"{self.program} cannot be run: {error.strerror}. Install it again.") from None

    def _line(self, arguments: tuple[str, ...]) -> str:
        return f"`{' '.join([self.program, *arguments])}`"
