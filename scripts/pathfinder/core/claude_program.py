"""Finding Claude Code."""

import os

MISSING = "Claude Code was not found. Install it, or set PATHFINDER_CLAUDE to its path."
LOGGED_OUT = "Claude Code is not logged in: run `claude auth login`"


def program() -> str | None:
    """Return the path of the program that `PATHFINDER_CLAUDE` names (default `claude`), or None."""
    import shutil

    path = shutil.which(os.environ.get("PATHFINDER_CLAUDE") or "claude")
    return os.path.abspath(path) if path else None


def config_folder() -> str:
    """Return the folder in which Claude Code keeps its settings and transcripts."""
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
