"""Read the raw logs, ours and mnemo's. Whatever leaves an observation has been scrubbed, whoever wrote it."""

import json
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from pathfinder.core import clock, dates, files, project
from pathfinder.core.errors import Refusal, explain
from pathfinder.core.strings import counted
from pathfinder.memory.capture import log, observe
from pathfinder.memory.grouping import mnemo
from pathfinder.memory.models import ResultKind
from pathfinder.memory.parsing import errorline
from pathfinder.memory.parsing.signature import signature
from pathfinder.memory.storage import paths

_STAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z", re.ASCII)
_KINDS: tuple[ResultKind, ...] = ("failure", "refusal", "cancellation")
_decode = json.JSONDecoder(strict=False).decode
# The same commands and errors come again and again.
_scrub = lru_cache(maxsize=1 << 14)(observe.scrub)
_error_line = lru_cache(maxsize=1 << 12)(errorline.error_line)
_signature = lru_cache(maxsize=1 << 14)(signature)
# For each template, whether it has been met in a line with no secret.
SecretFreeTemplates = dict[str, bool]


@dataclass(slots=True, eq=False)
class Observation:
    """One tool call and its result, as read from a log."""

    id: str
    timestamp: str
    session: str
    agent: str
    tool: str
    kind: ResultKind
    # As they stand in the log. Scrubbing is slow and few are ever shown, so it waits until one is.
    raw_command: str = ""
    raw_file: str = ""
    raw_message: str = ""
    raw_subject: str = ""
    template: str = ""

    @property
    def command(self) -> str:
        """The shell command, without secrets."""
        return _scrub(self.raw_command)

    @property
    def file(self) -> str:
        """The file that the call or its error names, without secrets."""
        return _scrub(self.raw_file)

    @property
    def message(self) -> str:
        """The error line of a failure, or the reason that the user gave for a refusal."""
        return _scrub(self.raw_message)

    @property
    def subject(self) -> str:
        """The module, command or flag that the error is about, unless that is a secret."""
        return (
            self.raw_subject if self.message == self.raw_message or self.raw_subject in self.message else ""
        )


@dataclass
class Logs:
    """Every observation, oldest first, and what could not be read."""

    observations: list[Observation] = field(default_factory=list)
    # Those from before the first date that was asked for.
    earlier: list[Observation] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    skipped: int = 0
    problems: list[str] = field(default_factory=list)


def read(root: Path, since: str = "") -> Logs:
    """Read all of a project's logs. Observations before the timestamp `since` go into `earlier`."""
    logs = Logs()
    seen: set[str] = set()
    secret_free: SecretFreeTemplates = {}
    folder, main = paths.log_folder(root), project.main_checkout(root)
    for kind in paths.TYPES:
        for path in log.log_files(folder, kind):
            bad = []
            try:
                for number, line in enumerate(_lines(files.inside(main, path)), 1):
                    observation = parse(line, main, secret_free)
                    if observation is None:
                        if line.strip():
                            bad.append(number)
                    elif observation.id not in seen:
                        seen.add(observation.id)
                        if observation.timestamp >= since[:19]:
                            logs.observations.append(observation)
                            logs.counts[kind] += 1
                        else:
                            logs.earlier.append(observation)
            except (OSError, Refusal) as error:
                logs.problems += explain(error)
            if bad:
                logs.skipped += len(bad)
                logs.problems.append(
                    f"{path}: skipped {counted(len(bad), 'line')} torn or in a newer format, "
                    f"from line {bad[0]}."
                )
    for observations in (logs.observations, logs.earlier):
        observations.sort(key=lambda observation: observation.timestamp)
    return logs


def _lines(path: str) -> Iterator[str]:
    with open(path, "rb") as file:
        is_wide = b"\0" in file.read(4)
    if is_wide:  # Windows PowerShell appends in UTF-16
        yield from files.read_text(path).split("\n")
        return
    with open(path, encoding="utf-8", errors="replace") as text:
        yield from text


def parse(line: str, root: str, secret_free: SecretFreeTemplates) -> Observation | None:
    """Return the observation on one line of a log, or None if it is damaged or in a newer format."""
    try:
        record = _decode(line.lstrip("\ufeff"))
    except (ValueError, RecursionError):
        return None
    if not isinstance(record, dict) or not isinstance(event := record.get("event"), str):
        return None
    if isinstance(version := record.get("format"), int) and version > observe.FORMAT:
        return None
    identity, tool, given = record.get("tool_use_id"), _scrubbed_name(record.get("tool")), record.get("input")
    fields = _input_fields(given if isinstance(given, str) else json.dumps(given))
    if not (isinstance(identity, str) and identity and identity.isprintable()):
        identity = _id_from_content(line)
    observation = Observation(
        id=identity,
        timestamp=_timestamp(record.get("timestamp")),
        session=_scrubbed_name(record.get("session")),
        agent=_scrubbed_name(record.get("agent")),
        tool=tool,
        kind="success",
        raw_command=fields.get("command", "") if tool == "Bash" else "",
        raw_file=fields.get("file_path") or fields.get("notebook_path") or fields.get("path", ""),
    )
    if event.endswith("_error"):
        _add_error_details(observation, record, root, secret_free)
    return observation


def _add_error_details(
    observation: Observation, record: dict[str, Any], root: str, secret_free: SecretFreeTemplates
) -> None:
    """Fill in the kind, message, signature and file of an observation whose call went wrong."""
    kind = record.get("kind")
    observation.kind = kind if kind in _KINDS else "failure"
    if observation.kind != "failure":
        observation.raw_message = str(record.get("reason") or "")
        return
    line = record.get("error")
    if not isinstance(line, str):
        output = record.get("output") or ""
        output = output if isinstance(output, str) else json.dumps(output)
        if kind is None and mnemo.is_completed_call(output):
            line = mnemo.error_in_completed_call(observation.raw_command, output)
            if not line:
                observation.kind = "success"
                return
        else:
            line = _error_line(errorline.clean(output), observation.tool)
    observation.raw_message = line
    # Only an error about usage depends on the command, and leaving it out lets the rest share their work.
    command = observation.command if errorline.usage_error(line) else ""
    error_signature = _signature(observation.tool, line, command)
    # Lines with one template keep the same words, so one that needs no scrubbing vouches for them all.
    if not secret_free.get(error_signature[0]):
        secret_free[error_signature[0]] = observation.message == line
        if not secret_free[error_signature[0]]:
            error_signature = _signature(observation.tool, observation.message, command)
    observation.template, observation.raw_subject = error_signature
    location = errorline.split_location(line)
    path = observation.raw_file or (location[0] if location else "")
    observation.raw_file = _relative(path, root, record.get("cwd")) if path else ""


def _relative(path: str, root: str, cwd: object) -> str:
    path = path.replace("\\", "/").removeprefix("./")
    for top in (root, cwd):
        if top and isinstance(top, str) and path.startswith(f"{top}/"):
            return path[len(top) + 1 :]
    return path


@lru_cache(maxsize=1 << 14)
def _input_fields(text: str) -> dict[str, str]:
    """Return the text fields of a call's input, which a log holds as a JSON object inside a string."""
    try:
        fields = _decode(text)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        return mnemo.recover_fields(text)
    return {name: value for name, value in fields.items() if isinstance(value, str)}


def _scrubbed_name(value: object) -> str:
    return _scrub(value[:200]) if value and isinstance(value, str) else ""


def _timestamp(value: object) -> str:
    if not isinstance(value, str):
        return ""
    if _STAMP.fullmatch(value):
        return value
    moment = dates.parse(value)
    return clock.stamp(moment) if moment else ""


def _id_from_content(line: str) -> str:
    """Return a stable id for a record that has none."""
    raw = line.strip().lstrip("\ufeff").encode("utf-8", "replace")
    return f"obs_{zlib.crc32(raw):08x}{zlib.adler32(raw):08x}"
