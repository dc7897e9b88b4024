"""The user-level command that gives bare `/deep-research` to Pathfinder.

Claude Code has a command of that name, which beats a plugin's but yields to the user's.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from pathfinder.claude_code.installation.outcome import Outcome
from pathfinder.claude_code.installation.receipt import Receipt
from pathfinder.core import bundle, claude_program, files
from pathfinder.core.errors import Refusal

FULL_NAME = "pathfinder:deep-research"


def path() -> Path:
    return Path(os.path.abspath(claude_program.config_folder()), "commands", "deep-research.md")


def add(receipt: Receipt, outcome: Outcome) -> None:
    skill = path().parent.parent / "skills" / "deep-research"
    exists = os.path.lexists(path())
    if exists and not _is_ours(receipt):
        outcome.notes.append(_left_alone(path()))
    elif not exists and skill.exists():
        outcome.notes.append(_left_alone(skill))
    else:
        if _written() != _text():
            files.replace(path(), _text())
            outcome.changes.append(
                f"{'Updated' if exists else 'Added'} {path()}: /deep-research now runs Pathfinder's, "
                "not the built-in one (--no-alias leaves it)."
            )
        receipt.aliases[str(path())] = _digest(_text())


def remove(receipt: Receipt, outcome: Outcome) -> None:
    if _is_ours(receipt):
        path().unlink()
        with suppress(OSError):
            path().parent.rmdir()
        outcome.changes.append(f"Removed {path()}: /deep-research is the built-in one again.")
    elif str(path()) in receipt.aliases and os.path.lexists(path()):
        outcome.notes.append(f"{path()} was edited, so it stays. Delete it to get the built-in command back.")
    receipt.aliases.pop(str(path()), None)


def leads_here() -> bool:
    return FULL_NAME in _written()


def _is_ours(receipt: Receipt) -> bool:
    """Whether the file is as some version of `install` wrote it."""
    known = (_digest(_text()), receipt.aliases.get(str(path())))
    return not path().is_symlink() and _digest(_written()) in known


def _written() -> str:
    try:
        return files.read_text(path())
    except (OSError, Refusal):
        return ""


def _text() -> str:
    return files.read_text(Path(bundle.root(), "templates", "deep-research-alias.md"))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _left_alone(own: Path) -> str:
    return f"{own} is your own, so it was left as it is. Pathfinder's command is /{FULL_NAME}."
