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

from pathfinder.core import clock, files, project
from pathfinder.core.errors import Refusal, explain
from pathfinder.core.strings import counted
from pathfinder.memory.capture import log, observe
from pathfinder.memory.parsing import errorline, shell
from pathfinder.memory.parsing.signature import signature
from pathfinder.memory.storage import paths

_FIELD = re.compile(r'"(command|file_path|notebook_path|path|stdout|stderr)": ?"((?:[^"\\]++|\\.)*+)')
_STAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z", re.ASCII)
_KINDS = ("failure", "refusal", "cancellation")
_decode = json.JSONDecoder(strict=False).decode
# The same commands and errors come again and again.
_scrub = lru_cache(maxsize=1 << 14)(observe.scrub)
_error_line = lru_cache(maxsize=1 << 12)(errorline.error_line)
_signature = lru_cache(maxsize=1 << 14)(signature)
# For each template, whether it has been met in a line with no secret.
Cleared = dict[str, bool]


@dataclass(slots=True, eq=False)
class Observation:
    id: str
    timestamp: str
    session: str
    agent: str
    tool: str
    kind: str  # success, failure, refusal or cancellation
    # As they stand in the log. Scrubbing is slow and few are ever shown, so it waits until one is.
    raw_command: str = ""
    raw_file: str = ""
    raw_said: str = ""
    raw_subject: str = ""
    template: str = ""

    @property
    def command(self) -> str:
        return _scrub(self.raw_command)

    @property
    def file(self) -> str:
        return _scrub(self.raw_file)

    @property
    def said(self) -> str:
        """The error line of a failure, or the reason that the user gave for a refusal."""
        return _scrub(self.raw_said)

    @property
    def subject(self) -> str:
        """The module, command or flag that the error is about, unless that is a secret."""
        return self.raw_subject if self.said == self.raw_said or self.raw_subject in self.said else ""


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
    """The observations from the moment `since` on, which is spelled as `clock.stamp` spells it."""
    logs = Logs()
    seen: set[str] = set()
    cleared: Cleared = {}
    folder, main = paths.raw_folder(root), project.main_checkout(root)
    for kind in paths.TYPES:
        for path in log.paths(folder, kind):
            bad = []
            try:
                for number, line in enumerate(_lines(files.inside(main, path)), 1):
                    observation = parse(line, main, cleared)
                    if observation is None:
                        bad += [number] if line.strip() else []
                    elif observation.id not in seen:
                        seen.add(observation.id)
                        is_wanted = observation.timestamp >= since[:19]
                        (logs.observations if is_wanted else logs.earlier).append(observation)
                        logs.counts[kind] += is_wanted
            except (OSError, Refusal) as error:
                logs.problems += explain(error)
            if bad:
                logs.skipped += len(bad)
                logs.problems.append(
                    f"{path}: skipped {counted(len(bad), 'line')} torn or in a newer format, "
                    f"from line {bad[0]}."
                )
    for found in (logs.observations, logs.earlier):
        found.sort(key=lambda observation: observation.timestamp)
    return logs


def _lines(path: str) -> Iterator[str]:
    with open(path, "rb") as file:
        is_wide = b"\0" in file.read(4)
    if is_wide:  # Windows PowerShell appends in UTF-16
        yield from files.read_text(path).split("\n")
        return
    with open(path, encoding="utf-8", errors="replace") as text:
        yield from text


def parse(line: str, root: str, cleared: Cleared) -> Observation | None:
    """The observation on one line of a log, or None when there is none."""
    try:
        record = _decode(line.lstrip("\ufeff"))
    except (ValueError, RecursionError):
        return None
    if not isinstance(record, dict) or not isinstance(event := record.get("event"), str):
        return None
    if isinstance(version := record.get("format"), int) and version > observe.FORMAT:
        return None
    identity, tool, given = record.get("tool_use_id"), _name(record.get("tool")), record.get("input")
    fields = _fields(given if isinstance(given, str) else json.dumps(given))
    observation = Observation(
        id=identity
        if isinstance(identity, str) and identity.isprintable() and identity
        else _made_up_id(line),
        timestamp=_timestamp(record.get("timestamp")),
        session=_name(record.get("session")),
        agent=_name(record.get("agent")),
        tool=tool,
        kind="success",
        raw_command=fields.get("command", "") if tool == "Bash" else "",
        raw_file=fields.get("file_path") or fields.get("notebook_path") or fields.get("path", ""),
    )
    if event.endswith("_error"):
        _explain(observation, record, root, cleared)
    return observation


def _explain(observation: Observation, record: dict[str, Any], root: str, cleared: Cleared) -> None:
    """Fill in what went wrong."""
    kind = record.get("kind")
    observation.kind = kind if kind in _KINDS else "failure"
    if observation.kind != "failure":
        observation.raw_said = str(record.get("reason") or "")
        return
    line = record.get("error")
    if not isinstance(line, str):
        output = record.get("output") or ""
        output = output if isinstance(output, str) else json.dumps(output)
        if kind is None and output.lstrip().startswith(("{", "[{")):
            # mnemo labelled any completed call that mentioned an error. Its result is the tool's own JSON.
            streams = _fields(output)
            output = f"{streams.get('stdout', '')}\n{streams.get('stderr', '')}"
            looks = all(map(shell.only_looks, shell.commands(observation.raw_command)))
            line = "" if looks else errorline.hidden_error(errorline.clean(output))
            if not line:
                observation.kind = "success"
                return
        else:
            line = _error_line(errorline.clean(output), observation.tool)
    observation.raw_said = line
    # Only an error about usage depends on the command, and leaving it out lets the rest share their work.
    command = observation.command if errorline.usage_error(line) else ""
    found = _signature(observation.tool, line, command)
    # Lines with one template keep the same words, so one that needs no scrubbing vouches for them all.
    if not cleared.get(found[0]):
        cleared[found[0]] = observation.said == line
        if not cleared[found[0]]:
            found = _signature(observation.tool, observation.said, command)
    observation.template, observation.raw_subject = found
    located = errorline.located(line)
    path = observation.raw_file or (located[0] if located else "")
    observation.raw_file = _relative(path, root, record.get("cwd")) if path else ""


def _relative(path: str, root: str, cwd: object) -> str:
    path = path.replace("\\", "/").removeprefix("./")
    for top in (root, cwd):
        if top and isinstance(top, str) and path.startswith(f"{top}/"):
            return path[len(top) + 1 :]
    return path


@lru_cache(maxsize=1 << 14)
def _fields(text: str) -> dict[str, str]:
    """The fields that matter of a JSON object, which mnemo may have cut short anywhere."""
    found: dict[str, str] = {}
    for name, value in _FIELD.findall(text):
        try:
            found.setdefault(name, _decode(f'"{value}"') if "\\" in value else value)
        except ValueError:
            found.setdefault(name, value)
    return found if found or text.lstrip().startswith(("{", "null")) else {"command": text}


def _name(value: object) -> str:
    return _scrub(value[:200]) if value and isinstance(value, str) else ""


def _timestamp(value: object) -> str:
    if not isinstance(value, str):
        return ""
    if _STAMP.fullmatch(value):
        return value
    moment = clock.parse(value)
    return clock.stamp(moment) if moment else ""


def _made_up_id(line: str) -> str:
    raw = line.strip().lstrip("\ufeff").encode("utf-8", "replace")
    return f"obs_{zlib.crc32(raw):08x}{zlib.adler32(raw):08x}"
