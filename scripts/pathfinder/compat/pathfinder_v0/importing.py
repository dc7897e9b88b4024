"""The way in. It runs before every research command, so with nothing to import it loads nothing more."""

from pathlib import Path

from pathfinder.compat.pathfinder_v0 import layouts
from pathfinder.core.errors import Refusal, explain


def migrate(project: Path) -> list[str]:
    """Import whatever older research the project holds. Gives lines to tell the user, and never refuses."""
    try:
        if not layouts.anything(project):
            return []
    except (OSError, Refusal):
        return []  # the command itself meets the same trouble with `.research`, and names it
    from pathfinder.compat.pathfinder_v0 import migrate as moving

    try:
        return moving.import_all(project)
    except (OSError, Refusal) as error:
        return [f"The older research in .research was not imported: {explain(error)[0]}"]
