"""Find the runs of specific commands that worked in several conversations."""

import posixpath
from collections import defaultdict

from pathfinder.memory.capture.observe import scrub
from pathfinder.memory.grouping.cluster import Cluster, Episode
from pathfinder.memory.grouping.observations import Observation
from pathfinder.memory.grouping.threads import EDITS, steps

LONGEST = 5
_BREAK = ""
# A rare long recipe is not what a common short one is a part of.
_MOST_COMMONER = 4
Pattern = tuple[str, ...]


def sequences(threads: list[list[Observation]], least: int, earlier: set[Observation]) -> list[Cluster]:
    """One cluster for each habit, without the runs that began in `earlier`.

    Habits are found in all the calls and only then filtered, so that each keeps its name under any flags.
    """
    runs = _runs(threads)
    found = []
    for head, variants in _habits({pattern: len(own) for pattern, own in runs.items()}).items():
        episodes = [run for pattern in (head, *variants) for run in runs[pattern] if run[0] not in earlier]
        if len(episodes) >= least and len({run[0].session for run in episodes}) >= 2:
            episodes.sort(key=lambda run: run[0].timestamp)
            name, *others = (scrub(" → ".join(pattern)) for pattern in (head, *variants))
            found.append(Cluster("sequence", name, "", episodes, variants=tuple(others)))
    return found


def _runs(threads: list[list[Observation]]) -> dict[Pattern, list[Episode]]:
    """Each step is counted for one sequence only, so a long one doesn't bring all its parts along."""
    labels, calls = _steps(threads)
    taken = bytearray(len(labels))
    found = {}
    ranked = sorted(
        _repeated(labels, calls).items(), key=lambda item: (-len(item[1]) * len(item[0]) ** 2, item[0])
    )
    for pattern, starts in ranked:
        size = len(pattern)
        free = [start for start in starts if not any(taken[start : start + size])]
        if _is_specific(pattern) and _conversations(free, calls) >= 2:
            for start in free:
                taken[start : start + size] = b"\1" * size
            found[pattern] = [list(dict.fromkeys(calls[start : start + size])) for start in free]
    return found


def _habits(counts: dict[Pattern, int]) -> dict[Pattern, list[Pattern]]:
    """Each fullest pattern, with those that only leave out or reorder its steps. `test:ci` is a `test`."""
    habits: dict[Pattern, list[Pattern]] = {}
    by_step: dict[str, list[Pattern]] = defaultdict(list)
    for pattern in sorted(counts, key=lambda one: (-len(one), -counts[one], one)):
        heads = [
            head
            for head in by_step[pattern[-1].partition(":")[0]]
            if counts[pattern] <= _MOST_COMMONER * counts[head]
            and all(step in head or step.partition(":")[0] in head for step in pattern)
        ]
        if heads:
            habits[max(heads, key=counts.__getitem__)].append(pattern)
        else:
            habits[pattern] = []
            for step in pattern:
                by_step[step.partition(":")[0]].append(pattern)
    return habits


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


def _repeated(labels: list[str], calls: list[Observation]) -> dict[Pattern, list[int]]:
    """Where each pattern starts. Only a pattern that recurs is made longer, which keeps the work linear."""
    found: dict[Pattern, list[int]] = {}
    starts = [at for at, label in enumerate(labels) if label != _BREAK]
    for size in range(2, LONGEST + 1):
        patterns: dict[Pattern, list[int]] = defaultdict(list)
        for start in starts:
            pattern = tuple(labels[start : start + size])
            if len(pattern) == size and pattern[-1] != _BREAK and pattern[-1] not in pattern[:-1]:
                patterns[pattern].append(start)
        kept = {key: at for key, at in patterns.items() if len(at) >= 2 and _conversations(at, calls) >= 2}
        found |= kept
        starts = sorted(start for at in kept.values() for start in at)
    return found


def _conversations(starts: list[int], calls: list[Observation]) -> int:
    return len({calls[start].session for start in starts})


def _is_specific(pattern: Pattern) -> bool:
    """A recipe ends in a command, and an edit can only be what set it off."""
    return not any(label.startswith("edit ") for label in pattern[1:])
