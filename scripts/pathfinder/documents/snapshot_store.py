"""Snapshots on disk.

    <id>.txt      the text, as it was hashed
    <id>.json     everything else about that version
    <prefix>.ref  the id of an address's newest version

They are written in that order, each atomically, so no reader meets half a version and no lock is needed.
"""

import json
import os
import re
from dataclasses import fields
from functools import lru_cache
from pathlib import Path

from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.documents.snapshot import MEDIA, Block, Snapshot, digest, stored_address, version_id

FORMAT = 1
_ID = re.compile(r"[0-9a-f]{12}-[0-9a-f]{10}")

Stamp = tuple[int, int, int]


class SnapshotStore:
    """The stored pages of one session."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def get(self, address: str) -> Snapshot | None:
        """The newest version of an address."""
        return self._newest(version_id(stored_address(address), "").rstrip("-") + ".ref")

    def put(self, snapshot: Snapshot) -> None:
        """Store a version and make it the newest. Older ones stay, as evidence may rest on them."""
        if not _ID.fullmatch(snapshot.id):
            raise Refusal(f"{snapshot.id!r} is not the id of a stored page.")
        about = {each.name: getattr(snapshot, each.name) for each in fields(snapshot) if each.name != "text"}
        contents = {
            f"{snapshot.id}.txt": snapshot.text,
            f"{snapshot.id}.json": json.dumps({"format": FORMAT, **about}, separators=(",", ":")),
            f"{snapshot.id.partition('-')[0]}.ref": snapshot.id,
        }
        try:
            self._path(".gitignore").parent.mkdir(parents=True, exist_ok=True)
            files.ignore_in_git(self.folder, "*")
            for name, content in contents.items():
                files.replace(self._path(name), content.encode())
        except OSError as error:
            raise Refusal(
                f"Could not store {snapshot.address} in {self.folder}: {error.strerror}."
            ) from error

    def version(self, id: str) -> Snapshot | None:
        """The version with this id."""
        if not _ID.fullmatch(id):
            return None
        about, text = self._path(f"{id}.json"), self._path(f"{id}.txt")
        try:
            return _load(about, text, (_stamp(about), _stamp(text)))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise Refusal(f"Could not read {error.filename}: {error.strerror}.") from error

    def latest(self) -> list[Snapshot]:
        """The newest version of each address, in the order in which they were fetched."""
        found = [self._newest(path.name) for path in self.folder.glob("*.ref")]
        return sorted(filter(None, found), key=lambda snapshot: (snapshot.fetched_at, snapshot.address))

    def _newest(self, name: str) -> Snapshot | None:
        path = self._path(name)
        id = path.read_bytes().decode(errors="replace").strip() if path.is_file() else ""
        return self.version(id) if id.startswith(path.stem) else None

    def _path(self, name: str) -> Path:
        path = self.folder / name
        for each in (self.folder, path):
            if each.is_symlink():
                raise Refusal(f"{each} is a link, and stored pages are never reached through one. Remove it.")
        return path


def _stamp(path: Path) -> Stamp:
    status = os.stat(path)
    return status.st_ino, status.st_ctime_ns, status.st_size


@lru_cache(maxsize=4096)
def _load(about: Path, text: Path, stamps: tuple[Stamp, Stamp]) -> Snapshot:
    """`stamps` is only part of the cache's key, so that a file that has changed is read again."""
    try:
        snapshot = _parse(about, text.read_bytes().decode(errors="replace"))
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise Refusal(f"{about} is damaged. Delete it, and read the source again.") from error
    if digest(snapshot.text) != snapshot.sha256 or version_id(snapshot.address, snapshot.sha256) != text.stem:
        raise Refusal(
            f"{text} is no longer the text that was read from {snapshot.address}. "
            "Undo the change, or delete the file and read the source again."
        )
    return snapshot


def _parse(about: Path, text: str) -> Snapshot:
    data = json.loads(about.read_bytes())
    if data["format"] > FORMAT:
        raise Refusal(
            f"{about} has format {data['format']}, which is newer than this program. Update Pathfinder."
        )
    words = {
        each.name: data[each.name] for each in fields(Snapshot) if each.type is str and each.name != "text"
    }
    lists = {name: tuple(map(str, data[name])) for name in ("authors", "links", "works")}
    blocks = tuple(Block(*row) for row in data["blocks"])
    sound = all(isinstance(value, str) for value in words.values()) and words["media"] in MEDIA
    if not (sound and blocks and all(type(each.start) is type(each.end) is int for each in blocks)):
        raise ValueError("not a snapshot")
    return Snapshot(
        **{**words, **lists},
        text=text,
        abstract_only=bool(data["abstract_only"]),
        blocks=blocks,
        struck=tuple((int(start), int(end)) for start, end in data["struck"]),
        seams=tuple(map(int, data.get("seams", ()))),
    )
