"""Find the runs of specific commands that worked in several conversations."""

import posixpath
from collections import defaultdict

from pathfinder.memory.capture.observe import scrub
from pathfinder.memory.grouping.cluster import Cluster
from pathfinder.memory.grouping.observations import Observation
from pathfinder.memory.grouping.threads import EDITS, steps

LONGEST = 5
_BREAK = ""


def sequences(threads: list[list[Observation]], least: int) -> list[Cluster]:
    """Each call is counted for one sequence only, so a long one doesn't bring all its parts along."""
    labels, calls = _steps(threads)
    least = max(2, least)
    taken = bytearray(len(labels))
    found = []
    ranked = sorted(
        _repeated(labels, calls, least).items(), key=lambda item: (-len(item[1]) * len(item[0]) ** 2, item[0])
    )
    for pattern, starts in ranked:
        size = len(pattern)
        free = [start for start in starts if not any(taken[start : start + size])]
        if _is_specific(pattern) and len(free) >= least and _conversations(free, calls) >= 2:
            for start in free:
                taken[start : start + size] = b"\1" * size
            runs = [list(dict.fromkeys(calls[start : start + size])) for start in free]
            runs.sort(key=lambda run: run[0].timestamp)
            found.append(Cluster("sequence", scrub(" → ".join(pattern)), "", runs))
    return found


def _steps(threads: list[list[Observation]]) -> tuple[list[str], list[Observation]]:
    """Every step that changed or checked something, with the call that made it. A failure breaks the run."""
    labels: list[str] = []
    calls: list[Observation] = []
    for thread in threads:
        labels.append(_BREAK)
        calls.append(thread[0])
        for call in thread:
            if call.kind != "success":
                made: tuple[str, ...] = (_BREAK,)
            elif call.tool in EDITS:
                name = call.raw_file.replace("\\", "/").rpartition("/")[2]
                suffix = posixpath.splitext(name)[1]
                made = (f"edit {f'*{suffix}' if suffix else name}",)
            else:
                made = steps(call.raw_command)
            for label in made:
                if label != labels[-1]:
                    labels.append(label)
                    calls.append(call)
    return labels, calls


def _repeated(labels: list[str], calls: list[Observation], least: int) -> dict[tuple[str, ...], list[int]]:
    """Where each pattern starts. Only a pattern that recurs is made longer, which keeps the work linear."""
    found: dict[tuple[str, ...], list[int]] = {}
    starts = [at for at, label in enumerate(labels) if label != _BREAK]
    for size in range(2, LONGEST + 1):
        patterns: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for start in starts:
            pattern = tuple(labels[start : start + size])
            if len(pattern) == size and pattern[-1] != _BREAK and pattern[-1] not in pattern[:-1]:
                patterns[pattern].append(start)
        kept = {
            key: at for key, at in patterns.items() if len(at) >= least and _conversations(at, calls) >= 2
        }
        found |= kept
        starts = sorted(start for at in kept.values() for start in at)
    return found


def _conversations(starts: list[int], calls: list[Observation]) -> int:
    return len({calls[start].session for start in starts})


def _is_specific(pattern: tuple[str, ...]) -> bool:
    """A recipe ends in a command, and an edit can only be what set it off."""
    return not any(label.startswith("edit ") for label in pattern[1:])
