"""Show the calls that a lesson rests on: short, each once, and with the part that failed."""

import re
from collections import Counter
from collections.abc import Iterable

from pathfinder.core.strings import markdown_text, one_line
from pathfinder.memory.grouping.cluster import Cluster, Episode
from pathfinder.memory.grouping.observations import Observation
from pathfinder.memory.grouping.threads import steps
from pathfinder.memory.parsing import shell

_MAX_COMMAND_LENGTH, _MAX_MESSAGE_LENGTH = 200, 240
_OUTSIDE_PROJECT = re.compile(r"[/~]|\.\./|[A-Za-z]:/")


def shorten(text: str, limit: int, keep: str = "") -> str:
    """Shorten text to one line of about `limit` characters by cutting its middle, but never `keep`."""
    text = one_line(text)
    if len(text) <= limit:
        return text
    half = limit // 2
    position = text.find(keep) if keep else -1
    if position < 0 or position + len(keep) <= half or position >= len(text) - half:
        return f"{text[:half]}…{text[-half:]}"
    start = max(half, position - half // 4)
    end = max(start + half, position + len(keep))
    return f"{text[:half]}{'…' if start > half else ''}{text[start:end]}{'…' if text[end:] else ''}"


def code_span(text: str) -> str:
    """Wrap text in a Markdown code span that nothing in it can close."""
    text = one_line(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    gap = " " if "`" in text else ""
    return f"{fence}{gap}{text}{gap}{fence}" if text else ""


def _attempt_and_message(episode: Episode) -> tuple[str, str]:
    """Return the shortened command or file of an episode, and its error message if it has one."""
    first = episode[0]
    calls = [call for call in episode if call.raw_command] if first.kind == "success" else [first]
    tried = (shorten(call.command or call.file, _MAX_COMMAND_LENGTH, call.subject) for call in calls)
    return " ; ".join(tried), shorten(first.message, _MAX_MESSAGE_LENGTH, first.subject)


def _latest_distinct(episodes: list[Episode], limit: int) -> dict[tuple[str, str], Observation]:
    """Return the latest episodes that differ in attempt or message, the newest first."""
    latest: dict[tuple[str, str], Observation] = {}
    for episode in reversed(episodes[-10 * limit :]):
        latest.setdefault(_attempt_and_message(episode), episode[0])
        if len(latest) == limit:
            break
    return latest


def recent_examples(cluster: Cluster, limit: int) -> list[str]:
    """Return a cluster's latest distinct occurrences as `command → error` lines."""
    return [" → ".join(filter(None, example)) for example in _latest_distinct(cluster.episodes, limit)]


def related_observations(clusters: list[Cluster], limit: int) -> list[str]:
    """Return the Markdown lines of a lesson's "Related observations", the oldest first."""
    episodes = sorted(
        (episode for cluster in clusters for episode in cluster.episodes),
        key=lambda episode: episode[0].timestamp,
    )
    lines = []
    for (tried, message), call in reversed(_latest_distinct(episodes, limit).items()):
        tool = "Bash" if call.kind == "success" else call.tool or "API"
        parts = filter(None, [code_span(tried), message and f'"{markdown_text(message)}"'])
        lines.append(f"{call.timestamp} {markdown_text(tool)} — {' → '.join(parts)}")
    return lines


def files_and_commands(clusters: list[Cluster], limit: int) -> dict[str, list[str]]:
    """Return the project files and the commands that occur most often in these clusters."""
    failures = [
        one[0] for cluster in clusters if cluster.type == "gotchas" for one in cluster.episodes[-limit:]
    ]
    recipes = [step for one in clusters if one.signal == "sequence" for step in one.template.split(" → ")]
    commands = [*map(_failing_command, failures), *(step for step in recipes if not step.startswith("edit "))]
    return {
        "files": _most_common(
            (call.file for call in failures if not _OUTSIDE_PROJECT.match(call.file)), limit
        ),
        "commands": _most_common(commands, limit),
    }


def _failing_command(call: Observation) -> str:
    """Return the one command of a line that the failure is about, or "" when that can't be told."""
    stages = shell.stages_of(call.command)
    program = call.template.partition(":")[0]
    named = [words for words in stages if call.subject and call.subject in words]
    named = named or [words for words in stages if program in (words[0], shell.normalize_command(words))]
    suspects = {shell.normalize_command(words) for words in named} or set(steps(call.command))
    return suspects.pop() if len(suspects) == 1 else ""


def _most_common(values: Iterable[str], limit: int) -> list[str]:
    return [value for value, _ in Counter(filter(None, values)).most_common(limit)]
