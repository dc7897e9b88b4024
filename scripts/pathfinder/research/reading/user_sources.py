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


def address_of(project: Path, path: Path) -> str:
    """A file's address in a ledger: relative when it is in the project, with links resolved."""
    real, top = Path(os.path.realpath(path)), Path(os.path.realpath(project))
    return str(real.relative_to(top) if real.is_relative_to(top) else real)


def refuse_other_schemes(source: str) -> None:
    if re.match(r"[A-Za-z][\w+.-]*://|(data|javascript|file):", source) and not is_web(source):
        raise Refusal(
            f"{clip(source, 200)}: only http and https addresses are fetched. Give a file by its path."
        )


def tidy(project: Path, sources: Iterable[str]) -> list[str]:
    """The addresses of sources as a user gave them. Every one that can't be a source is named."""
    found, problems = [], []
    for source in sources:
        try:
            found.append(_tidy(project, source.strip()))
        except Refusal as refusal:
            problems += refusal.problems
    if problems:
        raise Refusal(*problems)
    return list(dict.fromkeys(found))


def _tidy(project: Path, source: str) -> str:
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
    if path.is_dir() and not folders.files_under(path):
        raise Refusal(
            f"{source} has no readable documents. Name a folder with text, code, HTML or PDF files."
        )
    return address_of(project, path)


def vouch(session: Session, addresses: Iterable[str]) -> None:
    """Record that these were named here, by the user."""
    folder = catalog.local_folder(session)
    every = list(dict.fromkeys([*(vouched(session) or ()), *addresses]))
    files.replace(folder / _RECORD, json.dumps({"folders": _inodes(folder), "sources": every}))


def vouched(session: Session) -> list[str] | None:
    """What was named here; None for a session that was made somewhere else."""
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
    """The files and folders that may be opened. One that has since become a link elsewhere may not."""
    trusted = vouched(session) or ()
    paths = ((name, session.project / name) for name in listed if name in trusted and not is_web(name))
    return [path for name, path in paths if address_of(session.project, path) == name]


def find(roots: Iterable[Path], project: Path, source: str) -> Path | None:
    """The file that `source` names, from the project or from a named folder, if it may be opened."""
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
