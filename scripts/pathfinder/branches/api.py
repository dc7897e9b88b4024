"""What the rest of Pathfinder may use of `branches`."""

from pathfinder.branches.runs.start import start as start_run
from pathfinder.branches.terminals.registry import MULTIPLEXERS

__all__ = ["MULTIPLEXERS", "start_run"]
