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
from pathfinder.memory.capture.transcript import TranscriptReader
from pathfinder.memory.storage import paths

# Claude Code cuts a longer folder name here and adds a hash.
_LONGEST_NAME = 200


@dataclass
class BackfillResult:
    """What a backfill read, recorded and had to skip."""

    transcripts: int = 0
    observations: int = 0
    already_recorded: int = 0
    skipped_lines: int = 0
    problems: list[str] = field(default_factory=list)


def backfill(root: Path, source: Path | None, on_progress: Callable[[int, int], None]) -> BackfillResult:
    """Record every transcript under `source`, or else those of this project and its worktrees."""
    if not paths.is_enabled(root):
        raise Refusal(
            f'Memory is turned off here. Remove "memory": false from {settings.PROJECT_FILE} first.'
        )
    if source is not None and not source.exists():
        raise Refusal(f"{source} does not exist. Name a folder of Claude Code transcripts (*.jsonl).")
    sources = [source] if source else _transcript_folders(root)
    transcripts = [
        path for top in sources for path in ([top] if top.is_file() else sorted(top.rglob("*.jsonl")))
    ]
    result = BackfillResult()
    for number, path in enumerate(transcripts, 1):
        _record_transcript(root, path, result)
        on_progress(number, len(transcripts))
    if result.observations:
        status.note_capture(root, result.observations, result.skipped_lines)
    return result


def _record_transcript(root: Path, path: Path, result: BackfillResult) -> None:
    """Record one transcript's observations, and add its counts and problems to `result`."""
    try:
        if not path.is_file():
            raise Refusal(f"{path} is not a regular file.")
        file = path.open("rb")
    except (OSError, Refusal) as error:
        result.problems += explain(error)
        return
    reader = TranscriptReader(path.stem)
    with file:
        if b"\0" in file.read(4):
            result.problems.append(f"{path} is not UTF-8, as Claude Code writes it. Save it as UTF-8.")
            return
        for batch in reader.batches(file, finished=True):
            added = log.append(root, batch)
            result.observations += added
            result.already_recorded += len(batch) - added
    result.transcripts += 1
    result.skipped_lines += reader.skipped + reader.torn
    if reader.skipped:
        result.problems.append(f"{path}: skipped {counted(reader.skipped, 'line')} with no JSON record.")
    if reader.torn:
        result.problems.append(f"{path}: skipped the last line, which is cut short.")


def _transcript_folders(root: Path) -> list[Path]:
    """Return the folders in which Claude Code keeps the transcripts of this project and its worktrees."""
    projects = Path(claude_program.config_folder(), "projects")
    checkouts = {str(root), project.main_checkout(root)}
    if project.git_top(root) == str(root):
        checkouts |= {str(worktree.path) for worktree in git.list_worktrees(root)}
    folders = []
    for folder in sorted(projects.iterdir()) if projects.is_dir() else ():
        named = [path for path in checkouts if folder.name.startswith(_folder_name(path)[:_LONGEST_NAME])]
        if named and _belongs(folder, named):
            folders.append(folder)
    return folders


def _folder_name(path: str) -> str:
    """Return Claude Code's folder name for a path, with a dash for all but letters and digits."""
    return re.sub(r"[^A-Za-z0-9]", lambda match: "--" if ord(match[0]) > 0xFFFF else "-", path)


def _belongs(folder: Path, checkouts: list[str]) -> bool:
    """Return whether a folder of transcripts is that of one of these checkouts.

    `app/web` and `app-web` get the same name, so unless the name is exact, the transcripts must say where
    they ran.
    """
    if any(folder.name == _folder_name(path) for path in checkouts):
        return True
    for transcript in filter(Path.is_file, folder.glob("*.jsonl")):
        with transcript.open("rb") as file:
            if match := re.search(rb'"cwd": ?"([^"]*)"', file.read(1_000_000)):
                return any(Path(os.fsdecode(match[1])).is_relative_to(path) for path in checkouts)
    return False
