"""What an install or an uninstall reports to the user."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from pathfinder.core.errors import Refusal, explain


@dataclass
class InstallReport:
    """The changes that were made, and the notes for the user."""

    changes: list[str] = field(default_factory=list)
    # What was left alone, and what the user may want to do.
    notes: list[str] = field(default_factory=list)

    @contextmanager
    def optional(self, failure_note: str) -> Iterator[None]:
        """Run a step that the plugin works without, turning its failure into a note."""
        try:
            yield
        except (OSError, Refusal) as error:
            self.notes.append(f"{failure_note}: {' '.join(explain(error))}")
