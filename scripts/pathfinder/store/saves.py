"""Saving several files at once: after any crash they are all old or all new.

New contents are written into `.saving/` first. Renaming its manifest into place is the commit. What
follows is only renames, which need no disk space, and whoever takes the lock next finishes them.
"""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.core.lock import locked

_STAGE = ".saving"
_MANIFEST = "manifest.json"


class Save:
    """The changes of one transaction. Nothing reaches the disk until its block ends well."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.changes: dict[str, str | bytes | None] = {}

    def write(self, path: str | Path, data: str | bytes) -> None:
        """Plan to write a file, at a path that is absolute or relative to the folder."""
        self.changes[self._relative_name(path)] = data

    def delete(self, path: str | Path) -> None:
        """Plan to delete a file, at a path that is absolute or relative to the folder."""
        self.changes[self._relative_name(path)] = None

    def _relative_name(self, path: str | Path) -> str:
        return os.path.relpath(self.folder / path, self.folder)


@contextmanager
def reading(folder: Path) -> Iterator[None]:
    """Hold the folder's lock, with any interrupted save finished first."""
    with locked(folder):
        _recover(folder)
        yield


@contextmanager
def transaction(folder: Path) -> Iterator[Save]:
    """Lock the folder and yield a `Save`, which is committed if the block ends without an error."""
    folder.mkdir(parents=True, exist_ok=True)
    with reading(folder):
        save = Save(folder)
        yield save
        commit(save)


def is_unfinished(folder: Path) -> bool:
    """Return whether a save is under way in the folder, or was interrupted."""
    return os.path.lexists(folder / _STAGE)


def commit(save: Save) -> None:
    """Write the changes. The caller holds the folder's lock."""
    if not save.changes:
        return
    stage = save.folder / _STAGE
    targets = [_target(save.folder, name) for name in save.changes]
    stage.mkdir()
    try:
        (stage / ".gitignore").write_bytes(b"*\n")
        for number, (target, data) in enumerate(zip(targets, save.changes.values(), strict=True)):
            if data is not None:
                target.parent.mkdir(parents=True, exist_ok=True)
                files.create(stage / str(number), data, like=target, durable=True)
            if target.parent.exists() and not os.access(target.parent, os.W_OK):
                raise Refusal(f"{target.parent} is read-only, so nothing was saved. Check its permissions.")
        manifest = json.dumps([[name, data is not None] for name, data in save.changes.items()])
        files.create(stage / "draft", manifest, like=stage, durable=True)
        os.replace(stage / "draft", stage / _MANIFEST)
    except BaseException:
        if not (stage / _MANIFEST).exists():
            shutil.rmtree(stage, ignore_errors=True)
        raise
    _sync(stage)
    is_written = [data is not None for data in save.changes.values()]
    _move_in(stage, list(zip(targets, is_written, strict=True)))


def _recover(folder: Path) -> None:
    """Complete an interrupted save if it was committed, and discard it if it was not."""
    stage = folder / _STAGE
    if not os.path.lexists(stage):
        return
    if stage.is_symlink() or not stage.is_dir():
        raise Refusal(f"{stage} was not made by Pathfinder. Remove it.")
    if (stage / _MANIFEST).exists():
        _move_in(stage, [(_target(folder, name), written) for name, written in _read_manifest(stage)])
    else:
        shutil.rmtree(stage, ignore_errors=True)


def _move_in(stage: Path, entries: list[tuple[Path, bool]]) -> None:
    """Rename a committed save's files into place and do its deletions. It is safe to repeat."""
    for number, (target, written) in enumerate(entries):
        staged = stage / str(number)
        if not written:
            target.unlink(missing_ok=True)
        elif staged.is_file() and not staged.is_symlink():
            os.replace(staged, target)
    for parent in {target.parent for target, written in entries if written}:
        _sync(parent)
    (stage / _MANIFEST).unlink()
    shutil.rmtree(stage, ignore_errors=True)


def _read_manifest(stage: Path) -> list[tuple[str, bool]]:
    try:
        return [
            (str(name), bool(written)) for name, written in json.loads(files.read_bytes(stage / _MANIFEST))
        ]
    except (TypeError, ValueError):
        raise Refusal(f"{stage} holds a damaged save. Copy out what you need, then remove it.") from None


def _target(folder: Path, name: str) -> Path:
    """Return where `name` is written, refusing a path outside the folder or inside `.git`.

    A manifest can arrive in a clone, so it is trusted no more than a link.
    """
    target = Path(os.path.realpath(files.inside(folder, name)))
    parts = target.relative_to(os.path.realpath(folder)).parts
    if ".git" in (part.lower() for part in parts) or target.is_dir():
        raise Refusal(f"{folder / name} is a folder or part of git, so nothing was saved. Move it away.")
    return target


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
