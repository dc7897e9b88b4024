"""Every session's claims, as parts of a search index."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip
from pathfinder.research.ledger import load
from pathfinder.search.index import Entry, Part
from pathfinder.sessions import catalog
from pathfinder.sessions.catalog import Session
from pathfinder.text.terms import term_set

_EVIDENCE_SHOWN = 3


def parts(project: Path, *, thorough: bool) -> dict[str, Part]:
    """Every save changes a session's folder. Only a `thorough` look also notices a file edited in place."""
    home = catalog.home(project)
    return {
        name: Part(_version(os.path.join(home, name), thorough), partial(_entries, Session(project, name)))
        for name in catalog.ids(project)
    }


def _version(folder: str, thorough: bool) -> str:
    times = []
    try:
        times.append(os.stat(os.path.join(folder, catalog.STATE_FILE)).st_ctime_ns)
        for inner in (os.path.join(folder, "claims"), os.path.join(folder, "evidence")):
            times.append(os.stat(inner).st_ctime_ns)
            if thorough:
                with os.scandir(inner) as entries:
                    times += [entry.stat(follow_symlinks=False).st_ctime_ns for entry in entries]
    except OSError:
        pass
    return str(max(times, default=0))


def _entries(session: Session) -> Iterator[Entry]:
    try:
        ledger = load.read_ledger(session)
    except Refusal:
        return  # codebase research, or a damaged session: `pathfinder check` names that
    for one in ledger.scored_claims().values():
        counted = sorted(
            one.links, key=lambda bearing: (bool(bearing.discounted), bearing.side != "supports")
        )
        evidence = [
            {
                "source": bearing.evidence.source,
                "verdict": "SUPPORTS" if bearing.side == "supports" else bearing.link.verdict,
                "quote": bearing.evidence.checked[0].text,
                "source_type": bearing.evidence.source_type,
                "authority": bearing.evidence.authority,
                "fetched_at": bearing.evidence.fetched_at,
            }
            for bearing in counted
            if not bearing.discounted
        ]
        sources = list(dict.fromkeys(bearing.evidence.source for bearing in counted))
        data = {
            "kind": "claim",
            "session": session.id,
            "id": one.claim.id,
            "text": one.full_statement,
            "standing": one.score.standing,
            "strength": one.score.strength,
            "source": sources[0] if sources else "",
            "sources": sources,
            "path": f".research/sessions/{session.id}/claims/{one.claim.id}.md",
            "evidence": evidence[:_EVIDENCE_SHOWN],
        }
        context = [clip(str(item["quote"]), 500) for item in evidence[:_EVIDENCE_SHOWN]]
        yield Entry(one.full_statement, " ".join([*context, *sources[:_EVIDENCE_SHOWN]]), data)


def bears_on(query: str, text: str) -> bool:
    """One shared word is chance, unless the query has hardly more."""
    asked = term_set(query)
    return len(asked & term_set(text)) >= (2 if len(asked) > 4 else 1)
