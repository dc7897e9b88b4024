"""Read a project's past transcripts, so that memory is useful on the first day."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from pathfinder import git
from pathfinder.core import claude_program, project, settings
from pathfinder.core.errors import Refusal, explain
from pathfinder.core.strings import counted
from pathfinder.memory.capture import log, status
from pathfinder.memory.capture.transcript import Reader
from pathfinder.memory.storage import paths as place

# The host cuts a longer folder name here and adds a hash.
_LONGEST_NAME = 200


@dataclass
class Backfilled:
    transcripts: int = 0
    observations: int = 0
    already_recorded: int = 0
    skipped_lines: int = 0
    problems: list[str] = field(default_factory=list)


def backfill(root: Path, source: Path | None, advance: Callable[[int, int], None]) -> Backfilled:
    """Record every transcript under `source`, or else those of this project and its worktrees."""
    if not place.is_on(root):
        raise Refusal(
            f'Memory is turned off here. Remove "memory": false from {settings.PROJECT_FILE} first.'
        )
    if source is not None and not source.exists():
        raise Refusal(f"{source} does not exist. Name a folder of Claude Code transcripts (*.jsonl).")
    places = [source] if source else _host_folders(root)
    paths = [path for top in places for path in ([top] if top.is_file() else sorted(top.rglob("*.jsonl")))]
    done = Backfilled()
    for number, path in enumerate(paths, 1):
        _read(root, path, done)
        advance(number, len(paths))
    if done.observations:
        status.note_capture(root, done.observations, done.skipped_lines)
    return done


def _read(root: Path, path: Path, done: Backfilled) -> None:
    try:
        if not path.is_file():
            raise Refusal(f"{path} is not a regular file.")
        file = path.open("rb")
    except (OSError, Refusal) as error:
        done.problems += explain(error)
        return
    reader = Reader(path.stem)
    with file:
        if b"\0" in file.read(4):
            done.problems.append(f"{path} is not UTF-8, as Claude Code writes it. Save it as UTF-8.")
            return
        for batch in reader.batches(file, finished=True):
            added = log.append(root, batch)
            done.observations += added
            done.already_recorded += len(batch) - added
    done.transcripts += 1
    done.skipped_lines += reader.skipped + reader.torn
    if reader.skipped:
        done.problems.append(f"{path}: skipped {counted(reader.skipped, 'line')} with no JSON record.")
    if reader.torn:
        done.problems.append(f"{path}: skipped the last line, which is cut short.")


def _host_folders(root: Path) -> list[Path]:
    """The host names a project's folder after its path, with a dash for everything but letters and digits."""
    projects = Path(claude_program.config_folder(), "projects")
    listed = (git.attempt(root, "worktree", "list", "--porcelain") or "").splitlines()
    checkouts = {str(root), project.main_checkout(root)}
    if project.git_top(root) == str(root):
        checkouts |= {line.removeprefix("worktree ") for line in listed if line.startswith("worktree ")}
    found = []
    for folder in sorted(projects.iterdir()) if projects.is_dir() else ():
        named = [path for path in checkouts if folder.name.startswith(_dashed(path)[:_LONGEST_NAME])]
        if named and _belongs(folder, named):
            found.append(folder)
    return found


def _dashed(path: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", lambda found: "--" if ord(found[0]) > 0xFFFF else "-", path)


def _belongs(folder: Path, checkouts: list[str]) -> bool:
    """`app/web` and `app-web` get one name, so a folder that is not named exactly must say where it ran."""
    if any(folder.name == _dashed(path) for path in checkouts):
        return True
    for transcript in filter(Path.is_file, folder.glob("*.jsonl")):
        with transcript.open("rb") as file:
            if found := re.search(rb'"cwd": ?"([^"]*)"', file.read(1_000_000)):
                return any(Path(os.fsdecode(found[1])).is_relative_to(path) for path in checkouts)
    return False
