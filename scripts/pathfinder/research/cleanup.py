"""Which sessions hold nothing worth keeping."""

from pathfinder.core.errors import Refusal
from pathfinder.research.cycle import steps
from pathfinder.research.ledger import load
from pathfinder.sessions import catalog
from pathfinder.sessions.catalog import Session

_DERIVED = {
    *("session.md", "holes.json", "summary.md", "answer.md", "unread.json", "live", "sources"),
    *("report.md", "report.html", "report.json", "report.bib", "ledger.md"),
}


def is_empty_session(session: Session) -> bool:
    """Tell whether a session has no claim, no evidence, no file that someone added, and no worker."""
    others = (path for path in session.folder.iterdir() if path.name not in _DERIVED)
    if any(not path.is_dir() or any(path.iterdir()) for path in others) or catalog.is_live(session.folder):
        return False
    try:
        return not any(step.held for step in steps.open_steps(load.read_ledger(session)))
    except Refusal:
        return False  # codebase research, or files that can't be read and so can't be judged
