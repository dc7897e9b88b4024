"""What the rest of Pathfinder may use of `compat`.

`migrate` runs before every research command, so the importer itself is loaded only when it has work.
"""

from pathlib import Path

from pathfinder.compat.pathfinder_v0 import layouts
from pathfinder.compat.pathfinder_v0.layouts import find_legacy_sessions
from pathfinder.core.errors import Refusal, explain

__all__ = ["find_legacy_sessions", "migrate"]


def migrate(project: Path) -> list[str]:
    """Import whatever older research the project holds, and return the lines to show the user.

    It never refuses: a failure becomes one of those lines.
    """
    try:
        if not layouts.has_legacy_research(project):
            return []
    except (OSError, Refusal):
        return []  # the command itself meets the same trouble with `.research`, and names it
    from pathfinder.compat.pathfinder_v0.migrate import import_all

    try:
        return import_all(project)
    except (OSError, Refusal) as error:
        return [f"The older research in .research was not imported: {explain(error)[0]}"]
