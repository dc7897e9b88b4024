"""Turning the statements that failed into a research session."""

import re

from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip
from pathfinder.research import lifecycle
from pathfinder.research.document_check import results, state
from pathfinder.research.ledger.depth import DEFAULT_DEPTH
from pathfinder.sessions import catalog
from pathfinder.sessions.catalog import Session

_QUESTION = (
    "What is true about each of these statements? They are quoted from a document, "
    "and the sources that it cites do not bear them out."
)


def research_failures(session: Session) -> tuple[Session, int]:
    """Begin a research on a check's failed statements. Return it, and how many of them did not fit."""
    check = state.read_check(session)
    failed = results.failures(check)
    if not failed:
        raise Refusal(f"No statement of {check.document} has failed, so there is nothing to research.")
    lines = [_QUESTION, ""]
    for number, outcome in enumerate(failed[: catalog.MAX_QUESTION_LINES - len(lines)], 1):
        statement = outcome.item.statement
        setting = ", ".join(filter(None, [statement.heading, statement.row, statement.column]))
        words = f'{number}. "{clip(statement.text, 400)}"' + (f" ({clip(setting, 120)})" if setting else "")
        # An address in a question counts as named by the user, and these words are the document's.
        line = re.sub(r"(?i)https?://", "", words)
        if len("\n".join([*lines, line])) > catalog.MAX_QUESTION:
            break
        lines.append(line)
    options = lifecycle.SessionOptions(sources=check.state.meta["sources"], depth=DEFAULT_DEPTH)
    research = lifecycle.begin(session.project, "\n".join(lines), options, default_iterations=1)
    return research, len(failed) - len(lines[2:])
