"""Finding Claude Code."""

import os

MISSING = "Claude Code was not found. Install it, or set PATHFINDER_CLAUDE to its path."


def program() -> str | None:
    """The path of the program that `PATHFINDER_CLAUDE` names (default `claude`), if it can be run."""
    import shutil

    found = shutil.which(os.environ.get("PATHFINDER_CLAUDE") or "claude")
    return os.path.abspath(found) if found else None


def config_folder() -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
