"""The `read` tool: search the sources, list them, or read a part of one."""

from dataclasses import replace

from pathfinder.core.errors import Refusal
from pathfinder.documents.errors import Unreadable
from pathfinder.documents.passages import passages
from pathfinder.research.ledger import load
from pathfinder.research.reading import browsing, history, listing, searching
from pathfinder.research.reading.corpus import Corpus, describe_unread
from pathfinder.research.reading.passage_index import PassageIndex
from pathfinder.research.reading.replies import NOTICE, without_blanks
from pathfinder.research.reading.request import ReadRequest
from pathfinder.research.reading.source_loader import SourceLoader
from pathfinder.search.index import Progress
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json
from pathfinder.text.truncate import fit

_UNREAD_BYTES_IN_A_SEARCH = 1000
_UNREAD_BYTES_IN_THE_LIST = 6000
_QUESTION_HITS_BYTES = 2000


def read(session: Session, request: ReadRequest, on_progress: Progress | None = None) -> Json:
    """Answer a call of `read`. `on_progress` hears of each source that has to be indexed first."""
    ledger = load.read_without_records(session)
    loader = SourceLoader(ledger)
    if request.source:
        request = replace(request, source=loader.whole_name(request.source))
    folder = loader.folder_address(request.source) if request.source else ""
    if request.source and not folder:
        reply = _read_one(loader, request, ledger.question)
    elif request.names_a_part:
        raise Refusal(f"{folder} is a folder. Give one of its files, or give the folder alone to list them.")
    else:
        reply = _read_many(loader, Corpus(loader, folder, on_progress), request, ledger.question)
    return {"notice": NOTICE} | reply


def _read_many(loader: SourceLoader, corpus: Corpus, request: ReadRequest, question: str) -> Json:
    """Search the corpus or, with nothing to search for, list it."""

    def search_or_list(index: PassageIndex) -> Json:
        if request.is_search:
            return searching.search(index, request, question)
        listed = listing.list_sources(index, loader, request)
        if (request.page or 1) > 1:
            return listed | {"passages": []}
        by_question = replace(request, find=(question,), size=_QUESTION_HITS_BYTES)
        return listed | {"passages": searching.search(index, by_question, question)["passages"]}

    reply = {"title": "The session's sources"} | corpus.search(search_or_list)
    if request.is_search:
        history.add(loader.session.project, loader.session.id, queries=[*request.find, *request.exact])
    if unread := corpus.left_out():
        max_bytes = _UNREAD_BYTES_IN_A_SEARCH if request.is_search else _UNREAD_BYTES_IN_THE_LIST
        reply |= {"unread_count": len(unread), "unread": fit(map(describe_unread, unread), max_bytes)}
    return reply


def _read_one(loader: SourceLoader, request: ReadRequest, question: str) -> Json:
    """Open one source, and search it or show a part of it."""
    session = loader.session
    try:
        snapshot = loader.open(request.source)
    except Unreadable as refusal:
        history.add(session.project, session.id, opened=[f"{request.source} (unreadable)"])
        raise Refusal(f"Unreadable: {refusal}", "A finding that rests on it stays unverified.") from None
    if request.is_search and request.around is None:
        loader.store_opened()
        reply = Corpus(loader, snapshot.address).search(
            lambda index: searching.search(index, request, question, name_sources=False)
        )
    else:
        reply = browsing.browse(snapshot, request)
        loader.store_opened()
    history.add(session.project, session.id, opened=[snapshot.address])
    about = {
        "published": snapshot.published,
        "status": snapshot.status,
        "authors": snapshot.authors[:8],
        "abstract_only": snapshot.abstract_only,
        "unread": snapshot.unread,
        "via": snapshot.via,
    }
    return {
        "source": snapshot.address,
        "title": snapshot.title,
        **without_blanks(about),
        "fetched_at": snapshot.fetched_at,
        "passage_count": len(passages(snapshot)),
        **reply,
    }
