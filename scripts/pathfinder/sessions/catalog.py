"""The session folders of a project: making, finding, switching, moving and removing them."""

import os
import re
import shlex
import shutil
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from pathfinder import store
from pathfinder.core import clock, files, layout, lock, strings
from pathfinder.core.errors import Refusal
from pathfinder.store import Document, frontmatter

STATE_FILE = "session.md"
MAX_QUESTION, MAX_QUESTION_LINES = 8000, 120
_ID = re.compile(r"research_[^/\0]+")


@dataclass(frozen=True)
class Session:
    """One session of a project. Making this value neither reads nor creates anything."""

    project: Path
    id: str

    @cached_property
    def folder(self) -> Path:
        """The session's folder. A link that leads out of the project is refused."""
        return Path(files.inside(self.project, layout.session_folder(self.id)))

    def read(self) -> Document:
        """Read and check `session.md`, under the folder's lock."""
        with store.reading(self.folder):
            return self.read_locked()

    def read_locked(self) -> Document:
        """Read and check `session.md`, for a caller who already holds the folder's lock."""
        return store.load(self.folder / STATE_FILE, "session")

    def update(self, **keys: Any) -> Document:
        """Set these keys and `updated_at` in `session.md`, and return the saved document."""
        with store.transaction(self.folder) as save:
            document = self.read_locked().changed(**keys, updated_at=clock.now())
            frontmatter.check(document.meta, STATE_FILE, "session")
            save.write(STATE_FILE, document.text)
        return document


def sessions_folder(project: Path) -> Path:
    """Return the folder that holds a project's sessions. A link that leads out of the project is refused."""
    return Path(files.inside(project, layout.SESSIONS_FOLDER))


def _current_link(project: Path) -> Path:
    return sessions_folder(project).parent / "current"


def ids(project: Path) -> list[str]:
    """List the ids of a project's sessions, oldest first."""
    folder = sessions_folder(project)
    if not folder.is_dir():
        return []
    with os.scandir(folder) as entries:
        return sorted(
            entry.name
            for entry in entries
            if _ID.fullmatch(entry.name) and entry.is_dir(follow_symlinks=False)
        )


def tidy_question(question: str) -> str:
    """Trim and compose a question for storing, refusing one that is empty or too long."""
    question = unicodedata.normalize("NFC", question.replace("\r\n", "\n").strip())
    if not strings.one_line(question):
        raise Refusal('The question is empty. Give one, such as "Is SQLite safe on a network drive?"')
    if len(question) > MAX_QUESTION or len(question.splitlines()) > MAX_QUESTION_LINES:
        limit = f"{MAX_QUESTION:,} characters or {MAX_QUESTION_LINES} lines"
        raise Refusal(f"The question is over {limit}. Shorten it, and add the rest as a source.")
    return question.encode(errors="replace").decode()


def new_state(kind: str, question: str, **fields: Any) -> Document:
    """Build the `session.md` of a new session, with `fields` added to its header. Nothing is written."""
    now = clock.now()
    meta = {"format": store.FORMAT, "kind": kind, "question": question, "status": "running"}
    body = f"\n# {strings.markdown_text(strings.clip(question, 200))}\n"
    document = Document.new({**meta, "created_at": now, "updated_at": now, **fields}, body)
    frontmatter.check(document.meta, STATE_FILE, "session")
    return document


def create(
    project: Path, kind: str, question: str, contents: Mapping[str, str | bytes] | None = None, **fields: Any
) -> Session:
    """Make a session, whole or not at all, and make it the current one.

    `contents` are further files, and may bring a `session.md` of their own.
    """
    question = tidy_question(question)
    state = new_state(kind, question, **fields)
    name = f"research_{datetime.now():%Y%m%d_%H%M%S}_{strings.slug(question) or 'question'}"
    with _scratch_folder(project) as scratch:
        with store.transaction(scratch) as save:
            for path, data in {STATE_FILE: state.text, **(contents or {})}.items():
                save.write(path, data)
        session = _move_in(project, scratch, name)
    switch(session)
    return session


def adopt(project: Path, folder: Path) -> Session:
    """Move a session's folder into `project`. It gets a new id only if its own is taken."""
    if not _ID.fullmatch(folder.name):
        raise Refusal(f"{folder} is not a research session, so it was left where it is.")
    with _scratch_folder(project) as scratch:
        if folder.stat().st_dev == scratch.parent.stat().st_dev:
            return _move_in(project, folder, folder.name)
        shutil.copytree(folder, scratch, symlinks=True)
        session = _move_in(project, scratch, folder.name)
    shutil.rmtree(folder)
    return session


@contextmanager
def _scratch_folder(project: Path) -> Iterator[Path]:
    """Lock the sessions folder and yield an unused path in it, which is removed afterwards."""
    folder = sessions_folder(project)
    folder.mkdir(parents=True, exist_ok=True)
    with lock.locked(folder):
        files.ignore_in_git(folder.parent, "/current", "/sessions/index.json", "/sessions/.*", ".*.tmp")
        scratch = folder / ".arriving"
        shutil.rmtree(scratch, ignore_errors=True)
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _move_in(project: Path, folder: Path, name: str) -> Session:
    """Rename `folder` into the sessions folder, adding a number to `name` if it is taken."""
    free, number = name, 1
    while os.path.lexists(sessions_folder(project) / free):
        number += 1
        free = f"{name}_{number}"
    folder.rename(sessions_folder(project) / free)
    return Session(project, free)


def find(project: Path, wanted: str | None) -> Session:
    """Return the session with this id, or with the only id that holds it. None means the current one."""
    known = ids(project)
    if not known:
        raise Refusal('No session found. Run: pathfinder run "your question"')
    if wanted is None:
        return Session(project, current(project) or known[-1])
    matches = _matching_ids(known, wanted)
    if len(matches) == 1:
        return Session(project, matches[0])
    problem = "Several sessions match" if matches else "There is no session"
    recent = ", ".join(reversed((matches or known)[-3:]))
    raise Refusal(
        f'{problem} "{strings.clip(wanted, 80)}". Latest: {recent}. `pathfinder list` shows them all.'
    )


def _matching_ids(known: list[str], wanted: str) -> list[str]:
    """Return the id that equals `wanted`, or else every id that holds it, however accents are composed."""
    wanted = unicodedata.normalize("NFC", wanted.strip())
    by_composed = {unicodedata.normalize("NFC", name): name for name in known}
    if wanted in by_composed:
        return [by_composed[wanted]]
    return [name for composed, name in by_composed.items() if wanted and wanted in composed]


def current(project: Path) -> str | None:
    """Return the id that `.research/current` names, or None if there is no such session."""
    pointer = _current_link(project)
    try:
        target = os.readlink(pointer) if pointer.is_symlink() else files.read_text(pointer, 4096)
    except (OSError, Refusal):
        return None
    name = os.path.basename(target.strip().rstrip("/"))
    return name if _ID.fullmatch(name) and os.path.isdir(sessions_folder(project) / name) else None


def switch(session: Session) -> None:
    """Make this the current session, with a link or, where links can't be made, a text file."""
    pointer = _current_link(session.project)
    if pointer.is_dir() and not pointer.is_symlink():
        return  # a copy tool turned the link into a folder, which may hold someone's work
    scratch = pointer.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        os.symlink(f"sessions/{session.id}", scratch)
    except OSError:
        files.replace(pointer, f"sessions/{session.id}\n")
    else:
        os.replace(scratch, pointer)


def local_folder(session: Session) -> Path:
    """Create and return the session's `live/`, which holds what concerns this machine only."""
    folder = Path(files.inside(session.folder, "live"))
    files.ignore_in_git(folder, "*")
    return folder


@contextmanager
def live(session: Session) -> Iterator[None]:
    """Mark the session as being run by this process, for as long as the process lives."""
    with ExitStack() as stack:
        try:
            stack.enter_context(lock.locked(local_folder(session), timeout=0.5))
        except lock.Busy:
            raise Refusal(f"{session.id} is already being run. Watch it with `pathfinder status`.") from None
        yield


def is_live(folder: Path) -> bool:
    """Return whether a process is running the session in `folder` at this moment."""
    return lock.is_locked(folder / "live")


def delete(session: Session) -> None:
    """Delete a session that is not being run. If it was the current one, the latest takes its place."""
    if is_live(session.folder):
        raise Refusal(f"{session.id} is being run. Stop that run first.")
    was_current = current(session.project) == session.id
    with _scratch_folder(session.project) as scratch, lock.locked(session.folder):
        session.folder.rename(scratch)  # so that a kill never leaves half a session in the list
    if not was_current:
        return
    if remaining := ids(session.project):
        switch(Session(session.project, remaining[-1]))
    else:
        _current_link(session.project).unlink()


def require_web(session: Session, state: store.Document) -> None:
    """Refuse a session that is not the research of a question, and say what to do with it instead."""
    if state.meta["kind"] == "verify":
        document = state.meta["document"]
        again = shlex.join(["pathfinder", "verify", document])
        raise Refusal(
            f"{session.id} is the check of {document}, and not a research.",
            f"To go on with it: {again}. Add --research to research what failed.",
        )
    if state.meta["kind"] != "web":
        raise Refusal(
            f"{session.id} is codebase research: read its research.md, or go on with /deep-research."
        )
