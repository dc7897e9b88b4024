"""The sources that the user named.

`session.md` lists them, but it can arrive in a clone. A local file is opened only if it was also named on
this machine. That record holds the inode numbers of the session's folders, which no clone or copy keeps.
"""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import urlsplit

from pathfinder.core import files
from pathfinder.core.addresses import is_web
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip
from pathfinder.documents import folders
from pathfinder.documents.snapshot import stored_address
from pathfinder.sessions import catalog
from pathfinder.sessions.catalog import Session

_RECORD = "named.json"
_SHOWN_SKIPS = 10


def address_of(project: Path, path: Path) -> str:
    """Return a file's address in a ledger: links resolved, and relative when it is in the project."""
    real, top = Path(os.path.realpath(path)), Path(os.path.realpath(project))
    return str(real.relative_to(top) if real.is_relative_to(top) else real)


def refuse_other_schemes(source: str) -> None:
    """Refuse an address such as `file://` or `data:`, which is neither a web page nor a path."""
    if re.match(r"[A-Za-z][\w+.-]*://|(data|javascript|file):", source) and not is_web(source):
        raise Refusal(
            f"{clip(source, 200)}: only http and https addresses are fetched. Give a file by its path."
        )


def normalize(project: Path, sources: Iterable[str]) -> list[str]:
    """Turn sources as a user typed them into addresses, or refuse and name each one that is unusable."""
    addresses, problems = [], []
    for source in sources:
        try:
            addresses.append(_normalize(project, source.strip()))
        except Refusal as refusal:
            problems += refusal.problems
    if problems:
        raise Refusal(*problems)
    return list(dict.fromkeys(addresses))


def _normalize(project: Path, source: str) -> str:
    refuse_other_schemes(source)
    if is_web(source):
        try:
            if urlsplit(source).hostname:
                return stored_address(source)
        except ValueError:
            pass
        raise Refusal(f"{clip(source, 200)} is not a whole address. Check it.")
    path = project / os.path.expanduser(source)
    if not source or not os.path.exists(path):
        raise Refusal(f'There is no file or folder "{clip(source, 200)}". Check the path.')
    if path.is_dir() and not (listing := folders.list_folder(path)).files:
        skipped = [f"{file.relative_to(path)}: {reason}" for file, reason in listing.skipped.items()]
        raise Refusal(f"{source} has no readable documents. Name another folder.", *skipped[:_SHOWN_SKIPS])
    return address_of(project, path)


def mark_as_named(session: Session, addresses: Iterable[str]) -> None:
    """Record that the user named these sources on this machine."""
    folder = catalog.local_folder(session)
    named = list(dict.fromkeys([*(named_here(session) or ()), *addresses]))
    files.replace(folder / _RECORD, json.dumps({"folders": _inodes(folder), "sources": named}))


def named_here(session: Session) -> list[str] | None:
    """Return the sources that were named on this machine, or None for a session made somewhere else."""
    folder = session.folder / "live"
    try:
        record = files.read_json(folder / _RECORD)
    except (OSError, Refusal):
        return None
    if not isinstance(record, dict) or record.get("folders") != _inodes(folder):
        return None
    return [str(address) for address in record.get("sources", ())]


def _inodes(folder: Path) -> list[int]:
    return [folder.lstat().st_ino, folder.parent.lstat().st_ino]


def local_roots(session: Session, listed: Iterable[str]) -> list[Path]:
    """Return the named files and folders that may be opened, leaving out any that has become a link."""
    trusted = named_here(session) or ()
    paths = ((name, session.project / name) for name in listed if name in trusted and not is_web(name))
    return [path for name, path in paths if address_of(session.project, path) == name]


def find(roots: Iterable[Path], project: Path, source: str) -> Path | None:
    """Return the file that `source` names, from the project or a named folder, if it may be opened."""
    name = os.path.expanduser(source)
    for root in roots:
        for path in (project / name, root / name):
            if (
                folders.holds(root, path)
                if root.is_dir()
                else os.path.realpath(path) == os.path.realpath(root)
            ):
                return path
    return None
