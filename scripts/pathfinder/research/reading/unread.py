"""The record of what a session could not read, or could read only in part. It is kept in `unread.json`."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePosixPath

from pathfinder.core import files, lock
from pathfinder.core.addresses import is_web
from pathfinder.core.errors import Refusal
from pathfinder.core.project import project_cache
from pathfinder.core.strings import clip, one_line
from pathfinder.documents import folders
from pathfinder.documents.snapshot import Snapshot
from pathfinder.research.ledger import scope
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.reading import user_sources
from pathfinder.sessions.catalog import Session

UNREAD_FILE = "unread.json"
_MAX_REASON = 600
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".ico")


def note(session: Session, reasons: Mapping[str, str], *, listed_anew: Iterable[str] = ()) -> None:
    """Record why each source was not read in full. An empty reason takes a source off the list.

    What was recorded under the folders in `listed_anew` is dropped first.
    """
    prefixes = [PurePosixPath(name) for name in listed_anew]
    with _locked(session):
        kept = {source: why for source, why in _read(session).items() if not _is_under(source, prefixes)}
        merged = kept | {source: _tidy(source, reason) for source, reason in reasons.items()}
        updated = {source: reason for source, reason in merged.items() if reason}
        if updated != _read_file(_record_path(session)):
            _write_file(_record_path(session), updated)
        _failures_path(session).unlink(missing_ok=True)


def note_failure(session: Session, source: str, reason: str) -> None:
    """Remember that a source could not be opened. It waits in the cache until the next call of `note`.

    The call that asked for the source is about to be refused, and a refused call changes no session's files.
    """
    with _locked(session):
        path = _failures_path(session)
        _write_file(path, _read_file(path) | {source: _tidy(source, reason)})


def note_folders(session: Session, sources: Iterable[str]) -> None:
    """Record the files that are passed over in the folders among these newly named sources."""
    for root in filter(Path.is_dir, user_sources.local_roots(session, sources)):
        note(session, skipped_in(session.project, root, folders.list_folder(root)))


def parts_of(snapshot: Snapshot) -> str:
    """Say what was not read of a source that was opened, or return an empty string if all of it was."""
    return " ".join(f"{part[:1].upper()}{part[1:].rstrip('.')}." for part in snapshot.unread)


def skipped_in(project: Path, folder: Path, listing: folders.FolderListing) -> dict[str, str]:
    """Return the reason for all that a named folder's listing passed over, by address."""
    address = user_sources.address_of(project, folder)
    return {str(Path(address, path.relative_to(folder))): reason for path, reason in listing.skipped.items()}


def list_unread(ledger: Ledger) -> list[dict[str, str]]:
    """List each `source` that was not read in full with its `reason`."""
    struck = ledger.state_list("struck")
    reasons = _closed(ledger)
    with _locked(ledger.session):
        recorded = _read(ledger.session)
    for source, reason in recorded.items():
        if not (struck and scope.covers(struck, source)):
            reasons.setdefault(source, reason)
    return as_rows(reasons)


def as_rows(reasons: Mapping[str, str]) -> list[dict[str, str]]:
    """List each `source` with its `reason`. Pictures come last, as a folder may hold hundreds."""
    ordered = sorted(reasons, key=lambda source: source.lower().endswith(_PICTURES))
    return [{"source": source, "reason": reasons[source]} for source in ordered]


def _closed(ledger: Ledger) -> dict[str, str]:
    """Name the session's local sources that can't be opened on this machine."""
    session = ledger.session
    local = [name for name in ledger.state_list("sources") if not is_web(name)]
    may_open = user_sources.local_roots(session, local)
    reasons = {}
    for name in local:
        if session.project / name not in may_open:
            reasons[name] = (
                "It is closed in this copy of the project, so only pages that were stored earlier are read. "
                f"To open it, name it again: pathfinder run --resume {session.id} --sources PATH"
            )
        elif not (session.project / name).exists():
            reasons[name] = "It is no longer there."
    return reasons


def _is_under(source: str, prefixes: list[PurePosixPath]) -> bool:
    return not is_web(source) and any(map(PurePosixPath(source).is_relative_to, prefixes))


def _tidy(source: str, reason: str) -> str:
    """Put a reason on one line and without its source's name, so that equal reasons can be grouped."""
    if reason.startswith(f"{source} "):
        reason = f"It{reason.removeprefix(source)}"
    return clip(one_line(reason), _MAX_REASON) if reason else ""


def _record_path(session: Session) -> Path:
    return Path(files.inside(session.folder, UNREAD_FILE))


def _failures_path(session: Session) -> Path:
    return Path(project_cache(session.folder), "unread", "failures.json")


def _locked(session: Session) -> lock.locked:
    """Return the list's own lock, so that a caller may be holding the session's."""
    folder = _failures_path(session).parent
    folder.mkdir(parents=True, exist_ok=True)
    return lock.locked(folder)


def _read(session: Session) -> dict[str, str]:
    return _read_file(_record_path(session)) | _read_file(_failures_path(session))


def _read_file(path: Path) -> dict[str, str]:
    if not path.exists():
        return {}
    recorded = files.read_json(path)
    if not isinstance(recorded, dict) or not all(isinstance(reason, str) for reason in recorded.values()):
        raise Refusal(f"{path} should map each source to a reason. Correct it, or delete it.")
    return recorded


def _write_file(path: Path, reasons: Mapping[str, str]) -> None:
    files.replace(path, json.dumps(reasons, indent=1, sort_keys=True) + "\n")
