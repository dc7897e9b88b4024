"""The claims of other sessions that a research step is shown."""

from pathlib import Path

from pathfinder.core import bundle, project
from pathfinder.core.strings import clip
from pathfinder.documents.identity import is_web
from pathfinder.knowledge import claims
from pathfinder.research.ledger import scope
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.reading import user_sources
from pathfinder.research.reading.access import SourceAccess
from pathfinder.research.reading.source_loader import open_snapshot_store
from pathfinder.search import index
from pathfinder.store import Json
from pathfinder.text.truncate import fit

_ROOM = 3500


def for_step(ledger: Ledger, subject: str) -> list[Json]:
    """Other sessions' claims that bear on a step, with evidence that can be recorded without a fetch."""
    root = ledger.session.project
    others = claims.parts(root, thorough=False)
    others.pop(ledger.session.id, None)
    if not others:
        return []
    query = f"{subject} {clip(ledger.question, 300)}"
    hits = index.search(Path(project.project_cache(root), f"earlier-{bundle.version()}"), others, query, 30)
    access = SourceAccess(ledger, open_snapshot_store(ledger.session))
    local = [
        user_sources.address_of(root, path)
        for path in user_sources.local_roots(ledger.session, ledger.state_list("sources"))
    ]

    def may_see(source: str) -> bool:
        """What came from a local file reaches only a session for which the user named that file too."""
        return is_web(source) or scope.covers(local, source)

    shown = []
    for hit in hits:
        usable = [item for item in hit["evidence"] if not access.objection(item["source"])]
        if usable and all(map(may_see, hit["sources"])) and claims.bears_on(query, hit["text"]):
            about = {
                "session": hit["session"],
                "statement": clip(hit["text"], 400),
                "standing": hit["standing"],
            }
            shown.append(about | {"evidence": fit(usable, 1400)})
    return fit(shown, _ROOM)
