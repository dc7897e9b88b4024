"""All that a session can search: its named files and folders, and the pages that it has stored."""

import sqlite3
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from pathfinder.core import bundle, files, project, sqlite_cache
from pathfinder.core.addresses import is_web
from pathfinder.core.errors import Refusal
from pathfinder.documents import folders, reader
from pathfinder.documents.snapshot import Snapshot
from pathfinder.research.ledger import scope
from pathfinder.research.reading import passage_index, unread, user_sources
from pathfinder.research.reading.passage_index import PassageIndex, SourceVersion
from pathfinder.research.reading.skimming import TextFile
from pathfinder.research.reading.source_loader import SourceLoader
from pathfinder.search.index import Progress
from pathfinder.store import Json

Result = TypeVar("Result")

_CLOSED = (
    "It is closed, because this session came from elsewhere; only pages already stored were searched. "
    "The user must name its sources again here."
)


class Corpus:
    """The sources of a session, or only those at or below the address `within`."""

    def __init__(self, loader: SourceLoader, within: str = "", on_progress: Progress | None = None) -> None:
        self._loader = loader
        self._within = within
        self._on_progress = on_progress
        self._unread: dict[str, str] = {}
        self._skipped: dict[str, str] = {}

    def search(self, work: Callable[[PassageIndex], Result]) -> Result:
        """Bring the index up to date, and return what `work` makes of it."""
        if not self._within:
            self._open_named()
        current = self._current_versions()

        def update_and_work(database: sqlite3.Connection) -> Result:
            index = PassageIndex(database)
            index.update(current, drop_others=not self._within, on_progress=self._on_progress)
            database.commit()  # kept even if `work` refuses
            result = work(index)
            self._note_unread(index)
            return result

        cache = project.project_cache(self._loader.session.folder)
        path = Path(cache, f"passages-{bundle.version()}", passage_index.FILE_NAME)
        return sqlite_cache.with_database(path, update_and_work)

    def unread(self) -> list[Json]:
        """List each source that could not be read, as `source` and `reason`."""
        self.search(lambda index: None)
        return self.left_out()

    def left_out(self) -> list[Json]:
        """List each source that the last search could not read, as `source` and `reason`."""
        return unread.as_rows(self._unread)

    def _note_unread(self, index: PassageIndex) -> None:
        """Gather what was not read in full, for the reply and for the session's own record."""
        session = self._loader.session
        reasons = {source.address: source.problem or source.unread for source in index.sources}
        reasons |= self._skipped
        self._unread |= {address: reason for address, reason in reasons.items() if reason}
        listed = [
            user_sources.address_of(session.project, root) for root in self._loader.roots if root.is_dir()
        ]
        unread.note(session, reasons, listed_anew=() if self._within else listed)

    def _open_named(self) -> None:
        """Store the pages and single files that the user named, and note those that can't be read."""
        loader = self._loader
        for name in loader.listed:
            if name in loader.closed:
                self._unread[name] = _CLOSED
            elif is_web(name) or not (loader.session.project / name).is_dir():
                try:
                    loader.open(name)
                except Refusal as refusal:
                    self._unread[name] = " ".join(refusal.problems)
        loader.store_opened()

    def _current_versions(self) -> dict[str, SourceVersion]:
        """Map each address to its version. A stored copy of a file takes the place of the file."""
        loader = self._loader
        current = {}
        skipped: dict[str, str] = {}
        for root in filter(Path.is_dir, loader.roots):
            listing = folders.list_folder(root)
            skipped |= unread.skipped_in(loader.session.project, root, listing)
            for path in listing.files:
                address = user_sources.address_of(loader.session.project, path)
                read = partial(reader.read_file, path, address, fingerprint=False)
                current[address] = SourceVersion(
                    files.change_stamp(path.stat()), read, TextFile(path, address)
                )
        for snapshot in loader.snapshots.latest():
            current[snapshot.address] = _stored(snapshot)
        self._skipped = {
            name: why for name, why in skipped.items() if name not in current and self._covers(name)
        }
        return {address: version for address, version in current.items() if self._covers(address)}

    def _covers(self, address: str) -> bool:
        if self._loader.access.why_forbidden(address):
            return False
        if is_web(self._within) or is_web(address):
            return self._within in ("", address)
        return not self._within or scope.covers([self._within], address)


def describe_unread(row: Json) -> str:
    """Say in one line which source could not be read, and why."""
    source, reason = str(row["source"]), str(row["reason"])
    return reason if source in reason else f"{source}: {reason}"


def _stored(snapshot: Snapshot) -> SourceVersion:
    return SourceVersion(snapshot.id, lambda: snapshot)
