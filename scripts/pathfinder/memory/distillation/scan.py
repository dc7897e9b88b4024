"""The scan: group the observations, and set each cluster beside its lesson. It writes nothing."""

import gc
from dataclasses import dataclass
from pathlib import Path

from pathfinder import store
from pathfinder.core import clock
from pathfinder.core.errors import Refusal
from pathfinder.memory.distillation import ownership
from pathfinder.memory.grouping import observations, signals
from pathfinder.memory.grouping.cluster import Cluster, confidence
from pathfinder.memory.grouping.threads import EDITS
from pathfinder.memory.lessons import builder
from pathfinder.memory.lessons import lesson_store as shelf
from pathfinder.memory.lessons.lesson import Lesson
from pathfinder.memory.storage import paths
from pathfinder.store import Json

_RULE = "━" * 62
_LEGEND = "To merge: clusters that have a lesson. They need no work: a rebuild adds any new evidence."


@dataclass(frozen=True)
class Selection:
    """The flags that choose what is distilled."""

    type: str = "both"
    since: str | None = None
    min_cluster: int = 2

    @property
    def types(self) -> tuple[str, ...]:
        return paths.TYPES if self.type == "both" else (self.type,)

    @property
    def start(self) -> str:
        if self.since is None:
            return ""
        if (moment := clock.parse(self.since)) is None:
            raise Refusal(f'--since: "{self.since}" is not a clear date. Write it as 2026-04-01.')
        return clock.stamp(moment)


@dataclass(frozen=True)
class Scan:
    selection: Selection
    logs: observations.Logs
    shelf: shelf.Shelf
    # Without the rejected ones, which only `rejected` names.
    clusters: list[Cluster]
    rejected: set[str]


def scan(root: Path, selection: Selection) -> Scan:
    # Nothing made here is cyclic, and the collector's walks over so many objects cost a fifth of the time.
    gc.disable()
    try:
        logs = observations.read(root, selection.start)
        clusters = signals.clusters(logs.observations, selection.types, selection.min_cluster, logs.earlier)
    finally:
        gc.enable()
    return _beside_lessons(root, selection, logs, clusters)


def after_saving(found: Scan) -> Scan:
    """The same clusters, beside the lessons and rejections as they are now."""
    return _beside_lessons(found.shelf.root, found.selection, found.logs, found.clusters)


def _beside_lessons(
    root: Path, selection: Selection, logs: observations.Logs, clusters: list[Cluster]
) -> Scan:
    # Reading under the lock never meets half of another process's save.
    with store.reading(root):
        lessons = shelf.load(root)
        rejections = ownership.rejections(root, f"{lessons.folder}/{ownership.REJECTED}")
    kept, rejected = ownership.sifted(clusters, lessons.lessons, rejections, selection.min_cluster)
    return Scan(selection, logs, lessons, kept, rejected)


def by_promise(clusters: list[Cluster]) -> list[Cluster]:
    """Those most likely to teach something first, and within a rank the largest."""
    return sorted(clusters, key=lambda cluster: (_rank(cluster), -cluster.count))


def _rank(cluster: Cluster) -> int:
    if builder.triggers(cluster) or any(fix.startswith("run ") for fix in cluster.fixes):
        return 0
    if cluster.signal == "sequence":
        return 2
    last = cluster.episodes[-1][0]
    # Slips of editing, compilers, linters and tests: work in progress, more often than a trap.
    is_routine = (
        last.tool in (*EDITS, "Read")
        or (last.tool == "Bash" and bool(last.raw_file))
        or last.template.startswith(("test failed: ", "rule "))
    )
    return 4 if cluster.signal == "area" else 3 if is_routine else 1


def totals(found: Scan) -> dict[str, Json]:
    owned = ownership.owners(found.shelf.lessons, found.clusters)
    return {
        kind: {
            "observations": found.logs.counts[kind],
            "lessons": sum(lesson.type == kind for lesson in [*found.shelf.lessons, *found.shelf.notes]),
            "new_clusters": sum(one.type == kind and one.id not in owned for one in found.clusters),
            "to_merge": sum(one.type == kind and one.id in owned for one in found.clusters),
        }
        for kind in found.selection.types
    }


def preview(found: Scan) -> str:
    rows = [
        f"{kind:<9}" + "".join(f"{value:>13,}" for value in row.values())
        for kind, row in totals(found).items()
    ]
    heading = f"{'Target':<9}" + "".join(
        f"{name:>13}" for name in ("Observations", "Lessons", "New clusters", "To merge")
    )
    return "\n".join([_RULE, "Memory Distill: scan for candidates", _RULE, heading, *rows, _RULE, _LEGEND])


def describe(cluster: Cluster, owner: Lesson | None) -> Json:
    return {
        "id": cluster.id,
        "type": cluster.type,
        "signal": cluster.signal,
        "template": cluster.template,
        "subject": cluster.subject,
        "count": cluster.count,
        "conversations": cluster.conversations,
        "confidence": confidence(cluster.count),
        **{key: value for key, value in builder.evidence([cluster]).items() if key != "observations"},
        "fixes": list(cluster.fixes),
        **({"variants": list(cluster.variants)} if cluster.variants else {}),
        "lesson": owner.id if owner else None,
    }
