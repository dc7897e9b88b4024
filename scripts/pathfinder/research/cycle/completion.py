"""What the tools and `status` say of a completed session."""

from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.report import formats
from pathfinder.store import Json

DONE = "<complete>DONE</complete>"


def completion(ledger: Ledger) -> Json:
    """Describe a completed session: why it stopped, where its reports are, and the completion marker."""
    return {
        "stop_reason": ledger.state.meta.get("stop_reason"),
        "report": formats.path(ledger.session, "md"),
        "report_html": formats.path(ledger.session, "html"),
        "marker": DONE,
    }
