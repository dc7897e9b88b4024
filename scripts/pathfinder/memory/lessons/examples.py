"""Show the calls that a lesson rests on: short, each once, and with the part that failed."""

import re
from collections import Counter
from collections.abc import Iterable

from pathfinder.core.strings import markdown_text, one_line
from pathfinder.memory.grouping.cluster import Cluster, Episode
from pathfinder.memory.grouping.observations import Observation
from pathfinder.memory.grouping.threads import steps
from pathfinder.memory.parsing import shell

_TRIED, _SAID = 200, 240
_ELSEWHERE = re.compile(r"[/~]|\.\./|[A-Za-z]:/")


def shortened(text: str, limit: int, keep: str = "") -> str:
    """One line of about `limit` characters. The middle goes, or else whatever lets `keep` stay."""
    text = one_line(text)
    if len(text) <= limit:
        return text
    half = limit // 2
    at = text.find(keep) if keep else -1
    if at < 0 or at + len(keep) <= half or at >= len(text) - half:
        return f"{text[:half]}…{text[-half:]}"
    start = max(half, at - half // 4)
    end = max(start + half, at + len(keep))
    return f"{text[:half]}{'…' if start > half else ''}{text[start:end]}{'…' if text[end:] else ''}"


def code(text: str) -> str:
    """A Markdown code span that nothing in `text` can close."""
    text = one_line(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    gap = " " if "`" in text else ""
    return f"{fence}{gap}{text}{gap}{fence}" if text else ""


def _shown(episode: Episode) -> tuple[str, str]:
    """What was tried, and what came of it. Of a run that worked, that is its commands."""
    first = episode[0]
    calls = [call for call in episode if call.raw_command] if first.kind == "success" else [first]
    tried = (shortened(call.command or call.file, _TRIED, call.subject) for call in calls)
    return " ; ".join(tried), shortened(first.said, _SAID, first.subject)


def _latest(episodes: list[Episode], most: int) -> dict[tuple[str, str], Observation]:
    """The latest occurrences that differ, the newest first."""
    found: dict[tuple[str, str], Observation] = {}
    for episode in reversed(episodes[-10 * most :]):
        found.setdefault(_shown(episode), episode[0])
        if len(found) == most:
            break
    return found


def examples(cluster: Cluster, most: int) -> list[str]:
    return [" → ".join(filter(None, shown)) for shown in _latest(cluster.episodes, most)]


def related(clusters: list[Cluster], most: int) -> list[str]:
    """A lesson's related observations, as Markdown, the oldest first."""
    episodes = sorted(
        (one for cluster in clusters for one in cluster.episodes), key=lambda one: one[0].timestamp
    )
    lines = []
    for (tried, said), call in reversed(_latest(episodes, most).items()):
        tool = "Bash" if call.kind == "success" else call.tool or "API"
        parts = filter(None, [code(tried), said and f'"{markdown_text(said)}"'])
        lines.append(f"{call.timestamp} {markdown_text(tool)} — {' → '.join(parts)}")
    return lines


def concerns(clusters: list[Cluster], most: int) -> dict[str, list[str]]:
    """The project's files in which the calls failed, and the commands that failed or make up the sequence."""
    failures = [
        one[0] for cluster in clusters if cluster.type == "gotchas" for one in cluster.episodes[-most:]
    ]
    recipes = [step for one in clusters if one.signal == "sequence" for step in one.template.split(" → ")]
    commands = [*map(_culprit, failures), *(step for step in recipes if not step.startswith("edit "))]
    return {
        "files": _commonest((call.file for call in failures if not _ELSEWHERE.match(call.file)), most),
        "commands": _commonest(commands, most),
    }


def _culprit(call: Observation) -> str:
    """The one command of a line that the failure is about, or "" when that can't be told."""
    stages = [words for stages in shell.pipelines(call.command) for words in stages]
    speaker = call.template.partition(":")[0]
    named = [words for words in stages if call.subject and call.subject in words]
    named = named or [words for words in stages if speaker in (words[0], shell.step(words))]
    suspects = {shell.step(words) for words in named} or set(steps(call.command))
    return suspects.pop() if len(suspects) == 1 else ""


def _commonest(values: Iterable[str], most: int) -> list[str]:
    return [value for value, _ in Counter(filter(None, values)).most_common(most)]
