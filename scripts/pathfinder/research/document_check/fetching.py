"""Reading the cited sources: many at once, and a few at most from any one site."""

import re
import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import replace
from itertools import chain, zip_longest

from pathfinder.core.addresses import is_web
from pathfinder.core.errors import Refusal
from pathfinder.documents import identity, retrieval
from pathfinder.documents.errors import DownloadTooLarge, Gone, Unreachable, Walled, without_advice
from pathfinder.documents.snapshot import Snapshot, version_id
from pathfinder.research.document_check import references
from pathfinder.research.document_check.state import Source, SourceState
from pathfinder.research.reading import unread
from pathfinder.research.reading.source_loader import SourceLoader
from pathfinder.search.index import Progress
from pathfinder.verify.citing.models import Citation

_AT_ONCE = 16
_AT_ONCE_FROM_A_SITE = 4
_NOT_NAMED = "It is no web address, and no file among the named sources. Name its folder with --sources."


def read_sources(
    loader: SourceLoader, cited: Mapping[str, Sequence[Citation]], refetch: bool, on_progress: Progress | None
) -> dict[str, Source]:
    """Read and store each cited address, and check the references that give it.

    A stored page is fetched again only with `refetch`. A file is always read as it is now.
    """
    by_site = defaultdict(list)
    for address in cited:
        by_site[identity.publisher(address)].append(address)
    turns = {site: threading.Semaphore(_AT_ONCE_FROM_A_SITE) for site in by_site}

    def read(address: str) -> Source:
        with turns[identity.publisher(address)]:
            source = _read_source(loader, address, refetch)
        source.labels = list(dict.fromkeys(citation.label for citation in cited[address]))
        source.entry = max((citation.description for citation in cited[address]), key=len)
        references.check(source, cited[address], loader.access)
        return source

    # The sites take turns, so that the threads don't all wait for the same one.
    in_turns = filter(None, chain.from_iterable(zip_longest(*by_site.values())))
    pool = ThreadPoolExecutor(_AT_ONCE)
    try:
        futures = {address: pool.submit(read, address) for address in in_turns}
        for done, _ in enumerate(as_completed(futures.values()), 1):
            if on_progress:
                on_progress(done, len(cited))
    finally:
        pool.shutdown(cancel_futures=True)
    _refresh_stored_files(loader, cited)
    return {address: futures[address].result() for address in cited}


def describe(snapshot: Snapshot) -> Source:
    """Return a source that was read."""
    return Source(
        snapshot.address,
        SourceState.READ,
        unread.parts_of(snapshot),
        snapshot.id,
        snapshot.title,
        snapshot.published,
        snapshot.status,
        snapshot.via,
        snapshot.fetched_at,
        snapshot.abstract_only,
    )


def _read_source(loader: SourceLoader, address: str, refetch: bool) -> Source:
    state = SourceState.READ
    try:
        if not is_web(address):
            snapshot = _read_file(loader, address)
        else:
            loader.access.permit(address)
            stored = None if refetch else loader.snapshots.get(address)
            if stored and not stored.via:
                return describe(stored)
            try:
                snapshot = _with_full_text(loader, loader.read_afresh(address))
            except DownloadTooLarge:
                raise
            except (Unreachable, Walled) as failure:
                state = SourceState.DEAD if isinstance(failure, Gone) else state
                use_services = loader.access.may_use_services
                snapshot = retrieval.read_copy(address, failure, loader.access.permit, use_services)
    except Refusal as refusal:
        state = SourceState.DEAD if isinstance(refusal, Gone) else SourceState.UNREADABLE
        return Source(address, state, without_advice(str(refusal)))
    loader.snapshots.put(snapshot)
    return replace(describe(snapshot), state=state)


def _read_file(loader: SourceLoader, address: str) -> Snapshot:
    """Read a cited file if the user named it or its folder. Of any other, not even its existence is told."""
    try:
        is_named = loader.address(address) == address
    except Refusal:
        is_named = False
    if not is_named:
        raise Refusal(_NOT_NAMED)
    return loader.read_afresh(address)


def _with_full_text(loader: SourceLoader, snapshot: Snapshot) -> Snapshot:
    """Return the paper behind an abstract's page at arXiv, since that is what a report means to cite."""
    if not re.match(r"https?://(?:www\.)?arxiv\.org/abs/", snapshot.final_address):
        return snapshot
    try:
        paper = loader.read_afresh(snapshot.final_address.replace("/abs/", "/pdf/", 1))
    except Refusal as refusal:
        return replace(snapshot, unread=(*snapshot.unread, f"The full text was not read: {refusal}"))
    return replace(
        paper,
        id=version_id(snapshot.address, paper.sha256),
        address=snapshot.address,
        title=snapshot.title,
        published=snapshot.published,
        status=snapshot.status,
    )


def _refresh_stored_files(loader: SourceLoader, cited: Mapping[str, object]) -> None:
    """Read again the uncited files that a worker opened, because a stored copy takes the file's place."""
    for snapshot in loader.snapshots.latest():
        if not is_web(snapshot.address) and snapshot.address not in cited:
            with suppress(Refusal):  # a search names it as unread
                loader.snapshots.put(loader.read_afresh(snapshot.address))
