"""Putting a converted session in the place of an older one.

The new session is built aside and read back. Renaming it to its waiting name is the commit: from then on
there are only renames, of the older files into its `original/` and of itself into place, and after a kill
the next process finishes them. No older file is ever copied, rewritten or deleted.
"""

import os
import re
import shutil
from pathlib import Path

from pathfinder import store
from pathfinder.compat.pathfinder_v0 import convert, layouts, legacy_index
from pathfinder.compat.pathfinder_v0.layouts import IMPORTING_PREFIX, LOOSE_FILES
from pathfinder.compat.pathfinder_v0.legacy_session import ORIGINALS
from pathfinder.core import files, lock
from pathfinder.core.errors import Refusal, explain
from pathfinder.core.strings import clip, one_line
from pathfinder.research.api import Ledger, read_ledger, write_ledger
from pathfinder.sessions import catalog
from pathfinder.sessions.catalog import Session
from pathfinder.store import Json

_SCRATCH = ".converting"
_WAITING_NAME = re.compile(
    rf"{re.escape(IMPORTING_PREFIX)}(folder|current|holes|state)-(research_.+)", re.DOTALL
)
_NOTES_SHOWN = 5


def import_all(project: Path) -> list[str]:
    """Finish any interrupted import, import every older session, and return the lines to show the user."""
    home = catalog.sessions_folder(project)
    home.mkdir(exist_ok=True)
    with lock.locked(home):
        files.ignore_in_git(home.parent, "/current", "/sessions/index.json", "/sessions/.*", ".*.tmp")
        lines = [line for name in layouts.unfinished_imports(home) for line in _resume(project, name)]
        lines += legacy_index.set_aside(home)
        entries, current = legacy_index.read(home)
        for name in layouts.legacy_folders(home):
            lines += _try_import(project, "folder", name, entries.get(name, {}))
        if catalog.current(project) is None and current in catalog.ids(project):
            catalog.switch(Session(project, current))
        for layout in layouts.loose_layouts(home.parent):
            # What an unfinished import has yet to move is not a second session.
            if not any(
                name.startswith(f"{IMPORTING_PREFIX}{layout}-") for name in layouts.unfinished_imports(home)
            ):
                lines += _try_import(project, layout, "", {})
    return [one_line(line) for line in lines]


def _resume(project: Path, waiting: str) -> list[str]:
    folder = catalog.sessions_folder(project) / waiting
    try:
        match = _WAITING_NAME.fullmatch(waiting)
        if not match or folder.is_symlink() or (folder / ORIGINALS).is_symlink():
            raise Refusal(f"{folder} was not made by Pathfinder. Remove it.")
        _finish(project, match[1], match[2])
    except (OSError, Refusal) as error:
        return [f"An interrupted import could not be finished: {explain(error)[0]}"]
    return [f"Finished the interrupted import of {match[2]}."]


def _try_import(project: Path, layout: str, name: str, entry: Json) -> list[str]:
    try:
        return _import(project, layout, name, entry)
    except Exception as error:  # not even a bug in reading one session may keep the others shut
        where = _origin(project, layout, name).relative_to(project)
        return [f"The older research in {where} was not imported: {explain(error)[0]}"]
    finally:
        shutil.rmtree(catalog.sessions_folder(project) / _SCRATCH, ignore_errors=True)


def _import(project: Path, layout: str, name: str, entry: Json) -> list[str]:
    """Convert one session, check that it reads back, and put it in place."""
    origin = _origin(project, layout, name)
    # Moving a folder rewrites its `..`, so it must be writable too.
    for path in (origin, *_loose_files(origin, layout)):
        if path.is_dir() and not path.is_symlink() and not os.access(path, os.R_OK | os.W_OK | os.X_OK):
            raise Refusal(f"{path} is read-only. Make it writable and try again.")
    ledger = convert.to_ledger(project, origin, LOOSE_FILES.get(layout), name, entry)
    scratch = Session(project, _SCRATCH)
    if (catalog.sessions_folder(project) / _SCRATCH).is_symlink():
        raise Refusal(f"{catalog.sessions_folder(project) / _SCRATCH} was not made by Pathfinder. Remove it.")
    shutil.rmtree(scratch.folder, ignore_errors=True)
    with store.transaction(scratch.folder) as save:
        write_ledger(ledger, save)
    read_ledger(scratch)
    scratch.folder.rename(_waiting_folder(project, layout, ledger.session.id))
    _finish(project, layout, ledger.session.id)
    return _describe_import(ledger)


def _finish(project: Path, layout: str, name: str) -> None:
    """Move the older files into the converted session's `original/`, then rename the session into place."""
    origin, waiting = _origin(project, layout, name), _waiting_folder(project, layout, name)
    originals = waiting / ORIGINALS
    session = Session(project, name)
    if not (waiting / catalog.STATE_FILE).is_file():
        raise Refusal(f"{waiting} is not a whole session. Copy out what you need, then remove it.")
    if layout in LOOSE_FILES:
        originals.mkdir(exist_ok=True)
        for path in _loose_files(origin, layout):
            if not os.path.lexists(originals / path.name):
                path.rename(originals / path.name)
    elif not originals.exists():
        _move_folder(origin, waiting)
    waiting.rename(session.folder)
    if layout == "current" or (layout in LOOSE_FILES and catalog.current(project) is None):
        catalog.switch(session)


def _move_folder(origin: Path, waiting: Path) -> None:
    try:
        if origin.is_symlink() or (origin / catalog.STATE_FILE).exists():
            raise Refusal(f"{origin} is no longer an older session, so it was left as it is.")
        origin.rename(waiting / ORIGINALS)
    except (OSError, Refusal):
        shutil.rmtree(waiting)  # it holds nothing yet but what can be converted again
        raise


def _origin(project: Path, layout: str, name: str) -> Path:
    home = catalog.sessions_folder(project)
    return {"folder": home / name, "current": home.parent / "current"}.get(layout, home.parent)


def _waiting_folder(project: Path, layout: str, name: str) -> Path:
    return catalog.sessions_folder(project) / f"{IMPORTING_PREFIX}{layout}-{name}"


def _loose_files(root: Path, layout: str) -> list[Path]:
    return [root / name for name in LOOSE_FILES.get(layout, ()) if os.path.lexists(root / name)]


def _describe_import(ledger: Ledger) -> list[str]:
    name = ledger.session.id
    counts = (
        f"claims: {len(ledger.claims)}, evidence: {len(ledger.evidence)}, "
        f"pending holes: {len(ledger.agenda.pending)}"
    )
    opening = f"Imported the older session {name} ({counts}). Its files are kept in its {ORIGINALS}/ folder."
    if any(evidence.quotes for evidence in ledger.evidence.values()):
        opening += " Its quotations are unverified until `pathfinder refresh` finds them."
    notes = ledger.state_list("imported")[1:]
    lines = [opening]
    for note in notes[:_NOTES_SHOWN]:
        lines.append(f"{name}: {clip(note, 300)}")
    if len(notes) > _NOTES_SHOWN:
        lines.append(f"{name}: {len(notes) - _NOTES_SHOWN} more notes are in its report.")
    return lines
