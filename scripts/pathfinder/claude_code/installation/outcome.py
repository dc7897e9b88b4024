"""What an install or an uninstall has to tell."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from pathfinder.core.errors import Refusal, explain


@dataclass
class Outcome:
    changes: list[str] = field(default_factory=list)
    # What was left alone, and what the user may want to do.
    notes: list[str] = field(default_factory=list)

    @contextmanager
    def optional(self, failed: str) -> Iterator[None]:
        """For a step that the plugin works without: its failure becomes a note."""
        try:
            yield
        except (OSError, Refusal) as error:
            self.notes.append(f"{failed}: {' '.join(explain(error))}")
