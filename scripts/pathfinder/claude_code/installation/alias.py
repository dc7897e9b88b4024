"""The user-level commands that give bare `/deep-research` and `/verify` to Pathfinder.

Claude Code has commands of those names, which beat a plugin's but yield to the user's.
"""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from pathfinder.claude_code.installation.receipt import Receipt
from pathfinder.claude_code.installation.report import InstallReport
from pathfinder.core import bundle, claude_program, files
from pathfinder.core.errors import Refusal

NAMES = ("deep-research", "verify")


def path(name: str) -> Path:
    """Return where the alias file belongs, in Claude Code's configuration folder."""
    return Path(os.path.abspath(claude_program.config_folder()), "commands", f"{name}.md")


def add(name: str, receipt: Receipt, report: InstallReport) -> None:
    """Write or update the alias, unless the user has a command or a skill of that name."""
    skill = path(name).parent.parent / "skills" / name
    exists = os.path.lexists(path(name))
    if exists and not _is_ours(name, receipt):
        report.notes.append(_left_alone_note(name, path(name)))
    elif not exists and skill.exists():
        report.notes.append(_left_alone_note(name, skill))
    else:
        if _text_on_disk(name) != _template(name):
            files.replace(path(name), _template(name))
            report.changes.append(
                f"{'Updated' if exists else 'Added'} {path(name)}: /{name} now runs Pathfinder's, "
                "not the built-in one (--no-alias leaves it)."
            )
        receipt.aliases[str(path(name))] = _digest(_template(name))


def remove(name: str, receipt: Receipt, report: InstallReport) -> None:
    """Delete the alias, unless the user has edited it."""
    if _is_ours(name, receipt):
        path(name).unlink()
        with suppress(OSError):
            path(name).parent.rmdir()
        report.changes.append(f"Removed {path(name)}: /{name} is the built-in one again.")
    elif str(path(name)) in receipt.aliases and os.path.lexists(path(name)):
        report.notes.append(f"{path(name)} was edited, so it stays. Delete it to get the built-in one back.")
    receipt.aliases.pop(str(path(name)), None)


def points_to_pathfinder(name: str) -> bool:
    """Tell whether the bare name runs Pathfinder's command."""
    return f"pathfinder:{name}" in _text_on_disk(name)


def _is_ours(name: str, receipt: Receipt) -> bool:
    """Tell whether the file is exactly as some version of `install` wrote it."""
    known = (_digest(_template(name)), receipt.aliases.get(str(path(name))))
    return not path(name).is_symlink() and _digest(_text_on_disk(name)) in known


def _text_on_disk(name: str) -> str:
    try:
        return files.read_text(path(name))
    except (OSError, Refusal):
        return ""


def _template(name: str) -> str:
    return files.read_text(Path(bundle.root(), "templates", f"{name}-alias.md"))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _left_alone_note(name: str, own: Path) -> str:
    return f"{own} is your own, so it was left as it is. Pathfinder's command is /pathfinder:{name}."
