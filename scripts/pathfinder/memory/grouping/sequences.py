"""Find the runs of specific commands that worked in several conversations."""

import posixpath
from collections import defaultdict

from pathfinder.memory.capture.observe import scrub
from pathfinder.memory.claude_code import EDIT_TOOLS
from pathfinder.memory.grouping.cluster import Cluster, Episode
from pathfinder.memory.grouping.observations import Observation
from pathfinder.memory.grouping.threads import steps

MAX_STEPS = 5
_BREAK = ""
# A rare long recipe is not what a common short one is a part of.
_MAX_VARIANT_RATIO = 4
Pattern = tuple[str, ...]


def sequence_clusters(
    threads: list[list[Observation]], min_count: int, earlier: set[Observation]
) -> list[Cluster]:
    """Return a cluster for each sequence of commands that worked in at least two conversations.

    Runs that began in `earlier` are not counted. They still help to find the sequences, so that a cluster
    keeps its name whatever the first date is.
    """
    runs = _runs_by_pattern(threads)
    clusters = []
    for head, variants in _variants_by_pattern({pattern: len(own) for pattern, own in runs.items()}).items():
        episodes = [run for pattern in (head, *variants) for run in runs[pattern] if run[0] not in earlier]
        if len(episodes) >= min_count and len({run[0].session for run in episodes}) >= 2:
            episodes.sort(key=lambda run: run[0].timestamp)
            name, *others = (scrub(" → ".join(pattern)) for pattern in (head, *variants))
            clusters.append(Cluster("sequence", name, "", episodes, variants=tuple(others)))
    return clusters


def _runs_by_pattern(threads: list[list[Observation]]) -> dict[Pattern, list[Episode]]:
    """Return the runs of each repeated pattern. A step counts for one pattern only."""
    labels, calls = _labelled_steps(threads)
    taken = bytearray(len(labels))
    runs = {}
    ranked = sorted(
        _repeated_patterns(labels, calls).items(),
        key=lambda item: (-len(item[1]) * len(item[0]) ** 2, item[0]),
    )
    for pattern, starts in ranked:
        size = len(pattern)
        free = [start for start in starts if not any(taken[start : start + size])]
        if _is_specific(pattern) and _count_conversations(free, calls) >= 2:
            for start in free:
                taken[start : start + size] = b"\1" * size
            runs[pattern] = [list(dict.fromkeys(calls[start : start + size])) for start in free]
    return runs


def _variants_by_pattern(counts: dict[Pattern, int]) -> dict[Pattern, list[Pattern]]:
    """Map each fullest pattern to those that only leave out or reorder its steps. `test:ci` is a `test`."""
    variants: dict[Pattern, list[Pattern]] = {}
    by_step: dict[str, list[Pattern]] = defaultdict(list)
    for pattern in sorted(counts, key=lambda pattern: (-len(pattern), -counts[pattern], pattern)):
        heads = [
            head
            for head in by_step[pattern[-1].partition(":")[0]]
            if counts[pattern] <= _MAX_VARIANT_RATIO * counts[head]
            and all(step in head or step.partition(":")[0] in head for step in pattern)
        ]
        if heads:
            variants[max(heads, key=counts.__getitem__)].append(pattern)
        else:
            variants[pattern] = []
            for step in pattern:
                by_step[step.partition(":")[0]].append(pattern)
    return variants


def _labelled_steps(threads: list[list[Observation]]) -> tuple[list[str], list[Observation]]:
    """Return the label of every step and, in a parallel list, its call. A failure inserts a break."""
    labels: list[str] = []
    calls: list[Observation] = []
    for thread in threads:
        labels.append(_BREAK)
        calls.append(thread[0])
        for call in thread:
            if call.kind != "success":
                call_labels: tuple[str, ...] = (_BREAK,)
            elif call.tool in EDIT_TOOLS:
                name = call.raw_file.replace("\\", "/").rpartition("/")[2]
                suffix = posixpath.splitext(name)[1]
                call_labels = (f"edit {f'*{suffix}' if suffix else name}",)
            else:
                call_labels = steps(call.raw_command)
            for label in call_labels:
                if label != labels[-1]:
                    labels.append(label)
                    calls.append(call)
    return labels, calls


def _repeated_patterns(labels: list[str], calls: list[Observation]) -> dict[Pattern, list[int]]:
    """Return where each repeated pattern starts. Only those are extended, which keeps the work linear."""
    repeated: dict[Pattern, list[int]] = {}
    starts = [index for index, label in enumerate(labels) if label != _BREAK]
    for size in range(2, MAX_STEPS + 1):
        patterns: dict[Pattern, list[int]] = defaultdict(list)
        for start in starts:
            pattern = tuple(labels[start : start + size])
            if len(pattern) == size and pattern[-1] != _BREAK and pattern[-1] not in pattern[:-1]:
                patterns[pattern].append(start)
        kept = {
            key: positions
            for key, positions in patterns.items()
            if len(positions) >= 2 and _count_conversations(positions, calls) >= 2
        }
        repeated |= kept
        starts = sorted(start for positions in kept.values() for start in positions)
    return repeated


def _count_conversations(starts: list[int], calls: list[Observation]) -> int:
    return len({calls[start].session for start in starts})


def _is_specific(pattern: Pattern) -> bool:
    """Return whether a pattern has no edit except, perhaps, as its first step."""
    return not any(label.startswith("edit ") for label in pattern[1:])
