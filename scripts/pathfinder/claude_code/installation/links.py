"""The commands in `~/.local/bin` that lead to a clone's launcher. A wheel's installer makes its own."""

import os
from collections.abc import Iterable
from pathlib import Path

from pathfinder.claude_code.installation.receipt import Receipt
from pathfinder.claude_code.installation.report import InstallReport


def add(launcher: Path, names: Iterable[str], receipt: Receipt, report: InstallReport) -> None:
    """Link each name to the launcher. A file that `install` did not make is left alone and noted."""
    folder = Path.home() / ".local" / "bin"
    folder.mkdir(parents=True, exist_ok=True)
    linked = []
    for link in (folder / name for name in names):
        if os.path.realpath(link) == os.path.realpath(launcher):
            continue
        if _is_ours(link, receipt):
            link.unlink()
        elif os.path.lexists(link):
            report.notes.append(f"{link} is already there, so it was left as it is.")
            continue
        link.symlink_to(launcher)
        receipt.links[str(link)] = str(launcher)
        linked.append(link.name)
    if linked:
        report.changes.append(f"Linked {', '.join(linked)} in {folder} to {launcher}.")
    if os.path.realpath(folder) not in map(os.path.realpath, os.get_exec_path()):
        report.notes.append(
            f'{folder} is not on your PATH. Add to your profile: export PATH="$HOME/.local/bin:$PATH"'
        )


def remove(receipt: Receipt, report: InstallReport) -> None:
    """Delete the links that `install` made and that still point where it pointed them."""
    ours = [link for link in map(Path, receipt.links) if _is_ours(link, receipt)]
    for link in ours:
        link.unlink()
    receipt.links.clear()
    if ours:
        report.changes.append(
            f"Removed the links {', '.join(link.name for link in ours)} from {ours[0].parent}."
        )


def _is_ours(link: Path, receipt: Receipt) -> bool:
    return link.is_symlink() and os.readlink(link) == receipt.links.get(str(link))
