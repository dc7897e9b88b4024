"""What has been made out of an older session so far, and notes on what could not be."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from pathfinder.compat.pathfinder_v0 import salvage, values
from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.core.strings import one_line, printable
from pathfinder.research.ledger.models import Agenda, Claim, Evidence
from pathfinder.store import Json

ORIGINALS = "original"
_MAX_BYTES = 16 * 1024 * 1024
# A stray control character doesn't make a file binary.
_LEAST_TEXT = 0.95


@dataclass
class Draft:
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

    def note(self, name: str, words: str) -> None:
        self.notes.append(one_line(f"{ORIGINALS}/{name}: {words}"))

    def has(self, name: str) -> bool:
        mine = self.only is None or name.partition("/")[0] in self.only
        return mine and os.path.lexists(self.folder / name)

    def listing(self, name: str) -> list[str]:
        """The paths of what a subfolder holds."""
        if not self._may_open(name):
            return []
        try:
            return [f"{name}/{entry}" for entry in sorted(os.listdir(self.folder / name)) if entry[0] != "."]
        except OSError as error:
            self.note(name, f"not imported ({error.strerror}).")
            return []

    def text(self, name: str) -> str | None:
        """None for a file that isn't there, or that can't be read and has been noted."""
        if not self._may_open(name):
            return None
        try:
            raw = files.read_bytes(self.folder / name, _MAX_BYTES)
        except (OSError, Refusal) as error:
            reason = error.strerror if isinstance(error, OSError) else "it is too large, or not a file"
            self.note(name, f"not imported ({reason}).")
            return None
        text, guessed = _decode(raw)
        text = values.without_colour(text)
        if len(printable(text).replace("\ufffd", "")) < len(text) * _LEAST_TEXT:
            self.note(name, "not imported (it is not text).")
            return None
        if guessed:
            self.note(name, "it is not UTF-8, so some letters may have been misread.")
        return printable(text)

    def json(self, name: str) -> Json:
        if (text := self.text(name)) is None:
            return {}
        found, valid = salvage.parse(text)
        if not isinstance(found, dict) or not (found or valid):
            self.note(name, "not imported (it holds no JSON object).")
            return {}
        if not valid:
            self.note(name, "it is not valid JSON. What could be made out was imported.")
        return found

    def _may_open(self, name: str) -> bool:
        if not self.has(name):
            return False
        self.opened.add(name)
        if not files.is_inside(self.folder, name):
            self.note(name, "not imported (it is a link that leads out of the session).")
            return False
        return True


def _decode(raw: bytes) -> tuple[str, bool]:
    """The text, and whether its encoding had to be guessed."""
    with suppress(Refusal):
        return files.decode(raw, ""), False
    # A file that was cut short ends in half a letter, and is UTF-8 all the same.
    text = raw.decode(errors="replace")
    if text.count("\ufffd") > sum(not char.isascii() for char in text) / 2:
        # CP949 would take an accented letter and its neighbour for a rare syllable, which EUC-KR lacks.
        korean = "\ufffd" not in raw.decode("euc-kr", errors="replace")
        text = raw.decode("cp949" if korean else "cp1252", errors="replace")
    return re.sub(r"\r\n?", "\n", text), True
