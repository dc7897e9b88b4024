"""Every session's claims, as parts of a search index."""

import os
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pathfinder.core.errors import Refusal
from pathfinder.core.files import change_stamp
from pathfinder.core.layout import session_folder
from pathfinder.core.strings import clip
from pathfinder.search.index import Entry, Part
from pathfinder.sessions import catalog
from pathfinder.sessions.catalog import Session
from pathfinder.text.terms import term_set

_EVIDENCE_SHOWN = 3


def index_parts(project: Path, *, thorough: bool) -> dict[str, Part]:
    """Return a part of the search index for each session, to be rebuilt when the session changes.

    Every save is noticed. Only with `thorough` is a claim or evidence file that was edited in place noticed.
    """
    home = catalog.sessions_folder(project)
    return {
        name: Part(
            _session_stamp(os.path.join(home, name), thorough), partial(_entries, Session(project, name))
        )
        for name in catalog.ids(project)
    }


def _session_stamp(folder: str, thorough: bool) -> str:
    stamps = []
    try:
        stamps.append(change_stamp(os.stat(os.path.join(folder, catalog.STATE_FILE))))
        for inner in (os.path.join(folder, "claims"), os.path.join(folder, "evidence")):
            stamps.append(change_stamp(os.stat(inner)))
            if thorough:
                with os.scandir(inner) as entries:
                    stamps += [change_stamp(entry.stat(follow_symlinks=False)) for entry in entries]
    except OSError:
        pass
    return str(zlib.crc32(" ".join(sorted(stamps)).encode()))


def _entries(session: Session) -> Iterator[Entry]:
    # Research is slow to import, and a search needs it only when a session has changed.
    from pathfinder.research.api import read_ledger

    try:
        ledger = read_ledger(session)
    except Refusal:
        return  # codebase research, or a damaged session: `pathfinder check` names that
    for scored_claim in ledger.scored_claims().values():
        links = sorted(
            scored_claim.links,
            key=lambda scored_link: (bool(scored_link.discounted), scored_link.side != "supports"),
        )
        evidence = [
            {
                "source": scored_link.evidence.source,
                "verdict": "SUPPORTS" if scored_link.side == "supports" else scored_link.link.verdict,
                "quote": scored_link.evidence.checked[0].text,
                "source_type": scored_link.evidence.source_type,
                "authority": scored_link.evidence.authority,
                "fetched_at": scored_link.evidence.fetched_at,
            }
            for scored_link in links
            if not scored_link.discounted and not scored_link.evidence.is_outdated
        ]
        standing = scored_claim.score.standing
        if standing in ("supported", "contested") and all(item["verdict"] != "SUPPORTS" for item in evidence):
            standing = "source changed"
        sources = list(dict.fromkeys(scored_link.evidence.source for scored_link in links))
        data = {
            "kind": "claim",
            "session": session.id,
            "id": scored_claim.claim.id,
            "text": scored_claim.full_statement,
            "standing": standing,
            "strength": scored_claim.score.strength,
            "source": sources[0] if sources else "",
            "sources": sources,
            "path": f"{session_folder(session.id)}/claims/{scored_claim.claim.id}.md",
            "evidence": evidence[:_EVIDENCE_SHOWN],
        }
        context = [clip(str(item["quote"]), 500) for item in evidence[:_EVIDENCE_SHOWN]]
        yield Entry(scored_claim.full_statement, " ".join([*context, *sources[:_EVIDENCE_SHOWN]]), data)


def is_relevant(query: str, text: str) -> bool:
    """Tell whether the text shares two terms with the query, or one if the query has four terms or fewer."""
    query_terms = term_set(query)
    needed = 2 if len(query_terms) > 4 else 1
    return len(query_terms & term_set(text)) >= needed
