"""A session's sources: opening one."""

import os
from pathlib import Path

from pathfinder.core import files
from pathfinder.core.addresses import is_web
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip
from pathfinder.documents import folders, reader
from pathfinder.documents.errors import Forbidden, Unreachable, Unreadable
from pathfinder.documents.snapshot import Snapshot, stored_address
from pathfinder.documents.snapshot_store import SnapshotStore
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.reading import history, unread, user_sources
from pathfinder.research.reading.access import SourceAccess
from pathfinder.sessions import catalog
from pathfinder.sessions.catalog import Session
from pathfinder.verify.quotations import quotes


def open_snapshot_store(session: Session) -> SnapshotStore:
    """Return the store of the pages that a session has read."""
    return SnapshotStore(Path(files.inside(session.folder, "sources")))


class SourceLoader:
    """Opens a session's sources. Nothing is stored until `store_opened` is called."""

    def __init__(self, ledger: Ledger) -> None:
        self.session = ledger.session
        self.snapshots = open_snapshot_store(self.session)
        self.access = SourceAccess(ledger, self.snapshots)
        self.listed = ledger.state_list("sources")
        self.roots = user_sources.local_roots(self.session, self.listed)
        named = user_sources.named_here(self.session) or ()
        # The local sources that the session lists, but that nobody has named on this machine.
        self.closed = [name for name in self.listed if not is_web(name) and name not in named]
        self._opened: dict[str, Snapshot | Refusal] = {}
        self._unstored: list[Snapshot] = []

    def address(self, source: str) -> str:
        """Return the address that the ledger uses for `source`, or refuse if the session may not use it."""
        source = source.strip()
        user_sources.refuse_other_schemes(source)
        if is_web(source):
            address = stored_address(source)
        elif path := user_sources.find(self.roots, self.session.project, source):
            address = user_sources.address_of(self.session.project, path)
        elif self.listed and self.snapshots.get(source):
            address = source
        else:
            raise Forbidden(self._not_named(source))
        self.access.permit(address)
        return address

    def folder_address(self, source: str) -> str:
        """Return the address of the folder that `source` names, or "" if it is none among the named ones."""
        project = self.session.project
        name = os.path.expanduser(source.strip())
        for root in self.roots:
            for path in (root / name, project / name):
                if os.path.isdir(path) and path.resolve().is_relative_to(root.resolve()):
                    return user_sources.address_of(project, path)
        return ""

    def whole_name(self, source: str) -> str:
        """Return the one named file or folder whose path ends in `source`, or else `source` as it is."""
        project, end = self.session.project, source.strip().strip("/")
        if is_web(source) or user_sources.find(self.roots, project, source) or self.folder_address(source):
            return source
        ending_so = [path for path in self._paths_containing(source) if path.endswith(f"/{end}")]
        return ending_so[0] if len(ending_so) == 1 else source

    def _not_named(self, source: str) -> str:
        problem = f'"{clip(source, 200)}" is neither an http(s) address nor a file among the named sources.'
        local = [name for name in self.listed if not is_web(name)]
        if len(local) > len(self.roots):
            return (
                f"{problem} This session came from elsewhere, so the user must name its sources again here."
            )
        if similar := self._paths_containing(source):
            return f"{problem} Did you mean {' or '.join(similar[:3])}?"
        return f"{problem} Call `read` with `find` alone to search those." if local else problem

    def _paths_containing(self, source: str) -> list[str]:
        """Return the named files or folders whose path holds `source`, as a shortened name does."""
        wanted = source.strip().strip("/")
        similar: dict[str, None] = {}
        for root in filter(Path.is_dir, self.roots):
            for path in folders.files_under(root):
                address = user_sources.address_of(self.session.project, path)
                before, found, after = address.partition(f"/{wanted}")
                if found and not self.access.why_forbidden(address):
                    similar[before + found + after.partition("/")[0]] = None
        return list(similar)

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
            try:
                snapshot = self._read_page_or_copy(address) if is_web(address) else self.read_afresh(address)
            except (Unreachable, Unreadable) as refusal:
                unread.note_failure(self.session, address, str(refusal))
                raise
        self._unstored.append(snapshot)
        return snapshot

    def _read_page_or_copy(self, address: str) -> Snapshot:
        from pathfinder.documents import retrieval

        def find_hit(url: str) -> retrieval.SearchHit | None:
            hit = history.find_hit(self.session.project, self.session.id, url)
            return retrieval.SearchHit(*hit) if hit else None

        return retrieval.read_page_or_copy(
            address, self.access.permit, use_services=self.access.may_use_services, find_hit=find_hit
        )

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
            from pathfinder.documents import retrieval

            return retrieval.read_page(address, self.access.permit, use_services=self.access.may_use_services)
        path = self.session.project / address
        covered = any(path.is_relative_to(root) for root in self.roots)
        if not covered or (
            path.exists() and not user_sources.find(self.roots, self.session.project, address)
        ):
            raise Forbidden(self._not_named(address))
        return reader.read_file(path, address)

    def store_opened(self) -> None:
        """Store the pages that `open` has read. A refused call never gets here, so it stores nothing."""
        parts = {}
        while self._unstored:
            snapshot = self._unstored.pop()
            self.snapshots.put(snapshot)
            parts[snapshot.address] = unread.parts_of(snapshot)
        unread.note(self.session, parts)
