"""What one session may be shown of the evidence that other sessions found."""

from pathfinder.core.addresses import is_web
from pathfinder.research.ledger import scope
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.reading import user_sources
from pathfinder.research.reading.access import SourceAccess
from pathfinder.research.reading.source_loader import open_snapshot_store


class SharingRules:
    """Decides, for the session of `ledger`, which sources of other sessions it may see and cite."""

    def __init__(self, ledger: Ledger) -> None:
        session = ledger.session
        self._access = SourceAccess(ledger, open_snapshot_store(session))
        roots = user_sources.local_roots(session, ledger.state_list("sources"))
        self._local_sources = [user_sources.address_of(session.project, path) for path in roots]

    def may_see(self, source: str) -> bool:
        """Tell whether a claim from this source may be shown. The user must have named a local file."""
        return is_web(source) or scope.covers(self._local_sources, source)

    def may_cite(self, source: str) -> bool:
        """Tell whether the session's own rules let it record evidence from this source."""
        return not self._access.why_forbidden(source)
