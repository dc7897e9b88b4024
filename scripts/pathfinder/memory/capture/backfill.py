"""Read a project's past transcripts, so that memory is useful on the first day."""

import os
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from pathfinder import git
from pathfinder.core import claude_program, project, settings
from pathfinder.core.errors import Refusal, explain
from pathfinder.core.strings import counted
from pathfinder.memory import claude_code
from pathfinder.memory.capture import log, status, transcript_list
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
    result = BackfillResult()
    if source is None:
        transcripts = _own_transcripts(root, result.problems)
    else:
        transcripts = [source] if source.is_file() else sorted(source.rglob("*.jsonl"))
    listed = set(transcript_list.read(root))
    conversations = [str(path.absolute()) for path in transcripts if "subagents" not in path.parts[-4:]]
    transcript_list.add(root, [path for path in conversations if path not in listed and os.path.isfile(path)])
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


def _own_transcripts(root: Path, problems: list[str]) -> list[Path]:
    """Return the transcripts of this project and its worktrees, and name in `problems` those of others.

    `app/web` and `app-web` share a folder, as do any two names in another script that are equally long. So
    each conversation must itself say where it ran.
    """
    projects = Path(claude_program.config_folder(), "projects")
    checkouts = {str(root), project.main_checkout(root)}
    if project.git_top(root) == str(root):
        checkouts |= {str(worktree.path) for worktree in git.list_worktrees(root)}
    names = {_folder_name(unicodedata.normalize(form, path)) for path in checkouts for form in ("NFC", "NFD")}
    transcripts = []
    for folder in sorted(projects.iterdir()) if projects.is_dir() else ():
        if not any(folder.name.startswith(name[:_LONGEST_NAME]) for name in names):
            continue
        for path in sorted(folder.glob("*.jsonl")):
            ran_in = _first_folder(path)
            if _is_within(ran_in, checkouts) if ran_in else folder.name in names:
                transcripts += [path, *sorted(path.with_suffix("").rglob("*.jsonl"))]
            elif folder.name in names:
                problems.append(f"{path}: skipped, as it is from another project, {ran_in}.")
    return transcripts


def _folder_name(path: str) -> str:
    """Return Claude Code's folder name for a path, with a dash for all but letters and digits."""
    return re.sub(r"[^A-Za-z0-9]", lambda match: "--" if ord(match[0]) > 0xFFFF else "-", path)


def _first_folder(transcript: Path) -> str:
    """Return the folder in which a conversation began, or "" if its transcript doesn't say."""
    if not transcript.is_file() or not os.access(transcript, os.R_OK):
        return ""
    with transcript.open("rb") as file:
        for line in file:
            record = claude_code.parse_line(line) if b'"cwd"' in line else None
            if record and isinstance(record.get("cwd"), str):
                return str(record["cwd"])
    return ""


def _is_within(folder: str, checkouts: set[str]) -> bool:
    """Return whether a folder is in one of the checkouts, however links and Unicode spell the two."""

    def real(path: str) -> Path:
        return Path(unicodedata.normalize("NFC", os.path.realpath(path.replace("\0", ""))))

    return any(real(folder).is_relative_to(real(checkout)) for checkout in checkouts)
