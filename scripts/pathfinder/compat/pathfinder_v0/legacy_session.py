"""An older session while it is being read: what has been recovered, and notes on what could not be."""

import os
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from pathfinder.compat.pathfinder_v0 import broken_json, values
from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import one_line, printable
from pathfinder.research.api import Agenda, Claim, Evidence
from pathfinder.store import Json
from pathfinder.text.decoding import decode

ORIGINALS = "original"
_MAX_BYTES = 16 * 1024 * 1024
# A stray control character doesn't make a file binary.
_LEAST_TEXT = 0.95
# Older sessions are often Korean, with too few words in a file for a guess.
_USUAL_LEGACY_CHARSET = "euc-kr"


@dataclass
class LegacySession:
    """The folder of an older session, and the records that the readers have taken from it so far."""

    folder: Path
    # The only names that are the session's, where it shares its folder with other things.
    only: Collection[str] | None = None
    question: str = ""
    status: str = ""
    budget: int | None = None
    created_at: str = ""
    agenda: Agenda = field(default_factory=Agenda)
    claims: dict[str, Claim] = field(default_factory=dict)
    evidence: dict[str, Evidence] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    # The files and folders that a reader asked for.
    opened: set[str] = field(default_factory=set)

    def note(self, name: str, message: str) -> None:
        """Add a note for the user about the file `name`."""
        self.notes.append(one_line(f"{ORIGINALS}/{name}: {message}"))

    def has(self, name: str) -> bool:
        """Tell whether the session has a file or folder of this name."""
        belongs = self.only is None or name.partition("/")[0] in self.only
        return belongs and os.path.lexists(self.folder / name)

    def list_folder(self, name: str) -> list[str]:
        """List the visible entries of a subfolder, as paths from the session folder."""
        if not self._may_open(name):
            return []
        try:
            return [f"{name}/{entry}" for entry in sorted(os.listdir(self.folder / name)) if entry[0] != "."]
        except OSError as error:
            self.note(name, f"not imported ({error.strerror}).")
            return []

    def read_text(self, name: str) -> str | None:
        """Return the text of a file, or None if it is absent or unreadable. The latter is noted."""
        if not self._may_open(name):
            return None
        try:
            raw = files.read_bytes(self.folder / name, _MAX_BYTES)
        except (OSError, Refusal) as error:
            reason = error.strerror if isinstance(error, OSError) else "it is too large, or not a file"
            self.note(name, f"not imported ({reason}).")
            return None
        decoded = decode(raw, _USUAL_LEGACY_CHARSET)
        text = unicodedata.normalize("NFC", values.without_colour(decoded or ""))
        if decoded is None or len(printable(text).replace("\ufffd", "")) < len(text) * _LEAST_TEXT:
            self.note(name, "not imported (it is not text).")
            return None
        if not _is_unicode(raw):
            self.note(name, "it is not UTF-8, so some letters may have been misread.")
        return printable(text)

    def read_json(self, name: str) -> Json:
        """Return the object in a JSON file, repaired if need be, or an empty one. Damage is noted."""
        if (text := self.read_text(name)) is None:
            return {}
        value, valid = broken_json.parse(text)
        if not isinstance(value, dict) or not (value or valid):
            self.note(name, "not imported (it holds no JSON object).")
            return {}
        if not valid:
            self.note(name, "it is not valid JSON. What could be made out was imported.")
        return value

    def _may_open(self, name: str) -> bool:
        if not self.has(name):
            return False
        self.opened.add(name)
        if not files.is_inside(self.folder, name):
            self.note(name, "not imported (it is a link that leads out of the session).")
            return False
        return True


def _is_unicode(raw: bytes) -> bool:
    """Tell whether a file is intact UTF-8 or UTF-16, so that its encoding needed no guess."""
    try:
        files.decode(raw, "")
    except Refusal:
        return False
    return True
