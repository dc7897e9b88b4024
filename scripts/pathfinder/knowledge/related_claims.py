"""The claims of other sessions that a research step is shown."""

from pathlib import Path

from pathfinder.core import bundle, project
from pathfinder.core.strings import clip
from pathfinder.knowledge import claims
from pathfinder.research.api import Ledger, SharingRules
from pathfinder.search import index
from pathfinder.store import Json
from pathfinder.text.truncate import fit

_MAX_BYTES = 3500
_MAX_EVIDENCE_BYTES = 1400


def for_step(ledger: Ledger, subject: str) -> list[Json]:
    """Return other sessions' claims on a subject, with evidence that can be recorded without a fetch."""
    root = ledger.session.project
    others = claims.index_parts(root, thorough=False)
    others.pop(ledger.session.id, None)
    if not others:
        return []
    query = f"{subject} {clip(ledger.question, 300)}"
    hits = index.search(Path(project.project_cache(root), f"earlier-{bundle.version()}"), others, query, 30)
    rules = SharingRules(ledger)
    related = []
    for hit in hits:
        evidence = [item for item in hit["evidence"] if rules.may_cite(item["source"])]
        may_see = all(rules.may_see(source) for source in hit["sources"])
        if evidence and may_see and claims.is_relevant(query, hit["text"]):
            related.append(
                {
                    "session": hit["session"],
                    "statement": clip(hit["text"], 400),
                    "standing": hit["standing"],
                    "evidence": fit(evidence, _MAX_EVIDENCE_BYTES),
                }
            )
    return fit(related, _MAX_BYTES)
