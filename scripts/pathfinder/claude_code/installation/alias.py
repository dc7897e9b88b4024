"""The user-level command that gives bare `/deep-research` to Pathfinder.

Claude Code has a command of that name, which beats a plugin's but yields to the user's.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from pathfinder.claude_code.installation.receipt import Receipt
from pathfinder.claude_code.installation.report import InstallReport
from pathfinder.core import bundle, claude_program, files
from pathfinder.core.errors import Refusal

FULL_NAME = "pathfinder:deep-research"


def path() -> Path:
    """Return where the alias file belongs, in Claude Code's configuration folder."""
    return Path(os.path.abspath(claude_program.config_folder()), "commands", "deep-research.md")


def add(receipt: Receipt, report: InstallReport) -> None:
    """Write or update the alias, unless the user has a command or a skill of that name."""
    skill = path().parent.parent / "skills" / "deep-research"
    exists = os.path.lexists(path())
    if exists and not _is_ours(receipt):
        report.notes.append(_left_alone_note(path()))
    elif not exists and skill.exists():
        report.notes.append(_left_alone_note(skill))
    else:
        if _text_on_disk() != _template():
            files.replace(path(), _template())
            report.changes.append(
                f"{'Updated' if exists else 'Added'} {path()}: /deep-research now runs Pathfinder's, "
                "not the built-in one (--no-alias leaves it)."
            )
        receipt.aliases[str(path())] = _digest(_template())


def remove(receipt: Receipt, report: InstallReport) -> None:
    """Delete the alias, unless the user has edited it."""
    if _is_ours(receipt):
        path().unlink()
        with suppress(OSError):
            path().parent.rmdir()
        report.changes.append(f"Removed {path()}: /deep-research is the built-in one again.")
    elif str(path()) in receipt.aliases and os.path.lexists(path()):
        report.notes.append(f"{path()} was edited, so it stays. Delete it to get the built-in command back.")
    receipt.aliases.pop(str(path()), None)


def points_to_pathfinder() -> bool:
    """Tell whether bare `/deep-research` runs Pathfinder's command."""
    return FULL_NAME in _text_on_disk()


def _is_ours(receipt: Receipt) -> bool:
    """Tell whether the file is exactly as some version of `install` wrote it."""
    known = (_digest(_template()), receipt.aliases.get(str(path())))
    return not path().is_symlink() and _digest(_text_on_disk()) in known


def _text_on_disk() -> str:
    try:
        return files.read_text(path())
    except (OSError, Refusal):
        return ""


def _template() -> str:
    return files.read_text(Path(bundle.root(), "templates", "deep-research-alias.md"))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _left_alone_note(own: Path) -> str:
    return f"{own} is your own, so it was left as it is. Pathfinder's command is /{FULL_NAME}."
