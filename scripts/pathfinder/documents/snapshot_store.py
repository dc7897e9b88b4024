"""Snapshots on disk.

    <id>.txt      the text, as it was hashed
    <id>.json     everything else about that version
    <prefix>.ref  the id of an address's newest version

They are written in that order, each atomically, so no reader meets half a version and no lock is needed.
"""

import json
import re
from dataclasses import fields
from functools import lru_cache
from pathlib import Path
from typing import Any

from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.documents.blocks import Block
from pathfinder.documents.formats.table import FORMATS
from pathfinder.documents.snapshot import Snapshot, address_id, digest, stored_address, version_id

FORMAT_VERSION = 1
_ID = re.compile(r"[0-9a-f]{12}-[0-9a-f]{10}")


class SnapshotStore:
    """The stored pages of one session."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def get(self, address: str) -> Snapshot | None:
        """Return the newest stored version of an address, or None if it was never read."""
        return self._newest(f"{address_id(stored_address(address))}.ref")

    def put(self, snapshot: Snapshot) -> None:
        """Store a version and make it the newest. Older ones stay, as evidence may rest on them."""
        if not _ID.fullmatch(snapshot.id):
            raise Refusal(f"{snapshot.id!r} is not the id of a stored page.")
        contents = {
            f"{snapshot.id}.txt": snapshot.text,
            f"{snapshot.id}.json": _serialize(snapshot),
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
        """Return the stored version with this id, or None if there is none."""
        if not _ID.fullmatch(id):
            return None
        json_path, text_path = self._path(f"{id}.json"), self._path(f"{id}.txt")
        try:
            stamps = files.change_stamp(json_path.stat()), files.change_stamp(text_path.stat())
            return _load(json_path, text_path, stamps)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise Refusal(f"Could not read {error.filename}: {error.strerror}.") from error

    def latest(self) -> list[Snapshot]:
        """List the newest version of each address, in the order in which they were fetched."""
        snapshots = [self._newest(path.name) for path in self.folder.glob("*.ref")]
        return sorted(filter(None, snapshots), key=lambda snapshot: (snapshot.fetched_at, snapshot.address))

    def _newest(self, name: str) -> Snapshot | None:
        path = self._path(name)
        id = path.read_bytes().decode(errors="replace").strip() if path.is_file() else ""
        return self.version(id) if id.startswith(path.stem) else None

    def _path(self, name: str) -> Path:
        """Return the path of a file in the store, refusing symbolic links."""
        path = self.folder / name
        for each in (self.folder, path):
            if each.is_symlink():
                raise Refusal(f"{each} is a link, and stored pages are never reached through one. Remove it.")
        return path


@lru_cache(maxsize=4096)
def _load(json_path: Path, text_path: Path, stamps: tuple[str, str]) -> Snapshot:
    """Read a snapshot and check it against its hash. `stamps` is only a key for the cache."""
    try:
        snapshot = _deserialize(json_path, text_path.read_bytes().decode(errors="replace"))
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise Refusal(f"{json_path} is damaged. Delete it, and read the source again.") from error
    if (
        digest(snapshot.text) != snapshot.sha256
        or version_id(snapshot.address, snapshot.sha256) != text_path.stem
    ):
        raise Refusal(
            f"{text_path} is no longer the text that was read from {snapshot.address}. "
            "Undo the change, or delete the file and read the source again."
        )
    return snapshot


def _serialize(snapshot: Snapshot) -> str:
    """Write everything but the text as JSON."""
    data: dict[str, object] = {"format": FORMAT_VERSION}
    for field in fields(snapshot):
        data[field.name] = getattr(snapshot, field.name)
    del data["text"], data["raw"]
    data["seams"] = data.pop("element_boundaries")
    return json.dumps(data, separators=(",", ":"))


def _deserialize(json_path: Path, text: str) -> Snapshot:
    """Rebuild a snapshot from its JSON file and its text. A field with a default may be absent."""
    data = json.loads(json_path.read_bytes())
    if data["format"] > FORMAT_VERSION:
        raise Refusal(
            f"{json_path} has format {data['format']}, which is newer than this program. Update Pathfinder."
        )
    data["text"] = text
    values: dict[str, Any] = {}
    for field in fields(Snapshot):
        if field.type is str:
            values[field.name] = data.get(field.name, field.default)
            if not isinstance(values[field.name], str):
                raise ValueError(f"{field.name} is not a string")
    for name in ("authors", "links", "works"):
        values[name] = tuple(map(str, data[name]))
    blocks = tuple(Block(*row) for row in data["blocks"])
    has_offsets = all(type(block.start) is type(block.end) is int for block in blocks)
    if values["media"] not in FORMATS or not blocks or not has_offsets:
        raise ValueError("not a snapshot")
    return Snapshot(
        **values,
        abstract_only=bool(data["abstract_only"]),
        unread=tuple(map(str, data.get("unread", ()))),
        blocks=blocks,
        struck=tuple((int(start), int(end)) for start, end in data["struck"]),
        element_boundaries=tuple(map(int, data.get("seams", ()))),
    )
