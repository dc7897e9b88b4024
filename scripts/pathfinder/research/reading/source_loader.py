"""A session's sources: opening one, and searching them all."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from pathfinder.core import bundle, files, project
from pathfinder.core.addresses import is_web
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip
from pathfinder.documents import folders, reader
from pathfinder.documents.errors import Forbidden
from pathfinder.documents.passages import Passage, passages
from pathfinder.documents.snapshot import Snapshot, stored_address
from pathfinder.documents.snapshot_store import SnapshotStore
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.reading import user_sources
from pathfinder.research.reading.access import SourceAccess
from pathfinder.search import index
from pathfinder.sessions import catalog
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json
from pathfinder.verify.quotations import quotes

_HITS_PER_SOURCE = 4


def open_snapshot_store(session: Session) -> SnapshotStore:
    """Return the store of the pages that a session has read."""
    return SnapshotStore(Path(files.inside(session.folder, "sources")))


def passage_json(passage: Passage) -> Json:
    """Return a passage as `read` shows it: its number, its text and where it stands."""
    place = {"heading": clip(passage.heading, 200), "page": passage.page, "line": passage.line}
    return {"n": passage.n, "text": passage.text} | {key: value for key, value in place.items() if value}


class SourceLoader:
    """Opens and searches a session's sources. Nothing is stored until `store_opened` is called."""

    def __init__(self, ledger: Ledger) -> None:
        self.session = ledger.session
        self.snapshots = open_snapshot_store(self.session)
        self.access = SourceAccess(ledger, self.snapshots)
        self._listed = ledger.state_list("sources")
        self._roots = user_sources.local_roots(self.session, self._listed)
        self._opened: dict[str, Snapshot | Refusal] = {}
        self._unstored: list[Snapshot] = []

    def address(self, source: str) -> str:
        """Return the address that the ledger uses for `source`, or refuse if the session may not use it."""
        source = source.strip()
        user_sources.refuse_other_schemes(source)
        if is_web(source):
            address = stored_address(source)
        elif path := user_sources.find(self._roots, self.session.project, source):
            address = user_sources.address_of(self.session.project, path)
        elif self._listed and self.snapshots.get(source):
            address = source
        else:
            raise Forbidden(self._not_named(source))
        self.access.permit(address)
        return address

    def _not_named(self, source: str) -> str:
        problem = f'"{clip(source, 200)}" is neither an http(s) address nor a file among the named sources.'
        local = [name for name in self._listed if not is_web(name)]
        if len(local) > len(self._roots):
            return (
                f"{problem} This session came from elsewhere, so the user must name its sources again here."
            )
        return f"{problem} Call `read` with `find` alone to search those." if local else problem

    def open(self, source: str, quote: str = "") -> Snapshot:
        """Return the stored page, or else another session's copy that holds `quote`, or else read it now."""
        if source not in self._opened:
            try:
                address = self.address(source)
                self._opened[source] = self.snapshots.get(address) or self._fetch_or_copy(address, quote)
            except Refusal as refusal:
                self._opened[source] = refusal
        if isinstance(opened := self._opened[source], Refusal):
            raise opened
        self.access.permit(opened.final_address)
        return opened

    def _fetch_or_copy(self, address: str, quote: str) -> Snapshot:
        snapshot = self._copy_from_other_session(address, quote) if quote and is_web(address) else None
        if snapshot is None:
            if is_web(address):
                self.access.permit_fetch(address)
            snapshot = self.read_afresh(address)
        self._unstored.append(snapshot)
        return snapshot

    def _copy_from_other_session(self, address: str, quote: str) -> Snapshot | None:
        home = catalog.sessions_folder(self.session.project)
        for name in reversed(catalog.ids(self.session.project)):
            try:
                snapshot = SnapshotStore(home / name / "sources").get(address)
            except Refusal:
                continue
            made_here = snapshot and user_sources.named_here(Session(self.session.project, name)) is not None
            if snapshot and made_here and quotes.find(snapshot, quote):
                return snapshot
        return None

    def read_afresh(self, address: str) -> Snapshot:
        """Read the source as it is now, whatever is stored."""
        if is_web(address):
            return reader.read_url(address, self.access.permit)
        path = self.session.project / address
        covered = any(path.is_relative_to(root) for root in self._roots)
        if not covered or (
            path.exists() and not user_sources.find(self._roots, self.session.project, address)
        ):
            raise Forbidden(self._not_named(address))
        return reader.read_file(path, address)

    def store_opened(self) -> None:
        """Store the pages that `open` has read. A refused call never gets here, so it stores nothing."""
        while self._unstored:
            self.snapshots.put(self._unstored.pop())

    def search(self, query: str, limit: int, on_progress: Callable[[int, int], object] | None = None) -> Json:
        """Return the best `passages` of the stored pages and named folders, and the sources left `unread`."""
        unread = []
        for name in self._listed:
            try:
                if is_web(name) or not (self.session.project / name).is_dir():
                    self.open(name)
            except Refusal as refusal:
                unread += refusal.problems
        self.store_opened()
        cache = Path(project.project_cache(self.session.folder), f"passages-{bundle.version()}")
        taken: Counter[str] = Counter()
        parts = dict(self._index_parts())
        per_source = max(_HITS_PER_SOURCE, math.ceil(limit / max(len(parts), 1)))
        hits: dict[str, Json] = {}
        for hit in index.search(cache, parts, query, 20 * limit, on_progress):
            taken[hit["source"]] += 1
            if taken[hit["source"]] <= per_source and not self.access.why_forbidden(hit["source"]):
                hits.setdefault(hit["text"], hit)  # documentation repeats itself from page to page
        return {"passages": list(hits.values())[:limit], "unread": unread}

    def _index_parts(self) -> Iterator[tuple[str, index.Part]]:
        """Yield all that the index covers. A stored copy of a file takes the place of the file."""
        for root in filter(Path.is_dir, self._roots):
            for path in folders.files_under(root):
                address, status = user_sources.address_of(self.session.project, path), path.stat()
                entries = partial(_file_entries, path, address)
                yield address, index.Part(files.change_stamp(status), entries)
        for snapshot in self.snapshots.latest():
            yield snapshot.address, index.Part(snapshot.id, partial(_entries, snapshot))


def _file_entries(path: Path, address: str) -> list[index.Entry]:
    try:
        return _entries(reader.read_file(path, address))
    except Refusal:
        return []


def _entries(snapshot: Snapshot) -> list[index.Entry]:
    about = {"source": snapshot.address, "title": clip(snapshot.title, 120)}
    return [
        index.Entry(f"{snapshot.title} {passage.heading}", passage.text, about | passage_json(passage))
        for passage in passages(snapshot)
    ]
