"""The scan: group the observations, and set each cluster beside its lesson. It writes nothing."""

import gc
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pathfinder import store
from pathfinder.core import clock, dates
from pathfinder.core.errors import Refusal
from pathfinder.memory.distillation import offers, ownership
from pathfinder.memory.grouping import observations, signals
from pathfinder.memory.grouping.cluster import Cluster, confidence
from pathfinder.memory.lessons import lesson_store
from pathfinder.memory.lessons.lesson import Lesson
from pathfinder.memory.lessons.lesson_store import LessonStore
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
        """The types of lesson that were chosen."""
        return paths.TYPES if self.type == "both" else (self.type,)

    @property
    def start(self) -> str:
        """The `since` date as a timestamp, or "" if there is none."""
        if self.since is None:
            return ""
        if (moment := dates.parse(self.since)) is None:
            raise Refusal(f'--since: "{self.since}" is not a clear date. Write it as 2026-04-01.')
        return clock.stamp(moment)


@dataclass(frozen=True)
class Scan:
    """The logs, their clusters, and the lessons that exist already."""

    selection: Selection
    logs: observations.Logs
    lesson_store: LessonStore
    # Without the rejected ones, which only `rejected` names.
    clusters: list[Cluster]
    rejected: set[str]

    @cached_property
    def said(self) -> offers.Said:
        """What the user typed. The transcripts are read only if this is asked for."""
        return offers.read_said(self.lesson_store.root, self.selection.start)


def scan(root: Path, selection: Selection) -> Scan:
    """Read the project's logs, cluster them, and load its lessons. Nothing is written."""
    # Nothing made here is cyclic, and the collector's walks over so many objects cost a fifth of the time.
    gc.disable()
    try:
        logs = observations.read(root, selection.start)
        clusters = signals.find_clusters(
            logs.observations, selection.types, selection.min_cluster, logs.earlier
        )
    finally:
        gc.enable()
    return _with_lessons(root, selection, logs, clusters)


def lessons_only(root: Path) -> Scan:
    """Return a scan with no clusters, for a save that needs none."""
    return _with_lessons(root, Selection(), observations.read(root), [])


def after_saving(scanned: Scan) -> Scan:
    """Return the scan with its lessons and rejections read again, without clustering again."""
    return _with_lessons(scanned.lesson_store.root, scanned.selection, scanned.logs, scanned.clusters)


def _with_lessons(root: Path, selection: Selection, logs: observations.Logs, clusters: list[Cluster]) -> Scan:
    # Reading under the lock never meets half of another process's save.
    with store.reading(root):
        lessons = lesson_store.load_lessons(root)
        rejections = ownership.read_rejections(root, f"{lessons.folder}/{ownership.REJECTED}")
    kept, rejected = ownership.without_rejected(clusters, lessons.lessons, rejections, selection.min_cluster)
    return Scan(selection, logs, lessons, kept, rejected)


def scan_totals(scanned: Scan) -> dict[str, Json]:
    """Count each type's observations, lessons, new clusters and clusters that have a lesson."""
    owned = ownership.owners(scanned.lesson_store.lessons, scanned.clusters)
    return {
        kind: {
            "observations": scanned.logs.counts[kind],
            "lessons": sum(
                lesson.type == kind for lesson in [*scanned.lesson_store.lessons, *scanned.lesson_store.notes]
            ),
            "new_clusters": sum(
                cluster.type == kind and cluster.id not in owned for cluster in scanned.clusters
            ),
            "to_merge": sum(cluster.type == kind and cluster.id in owned for cluster in scanned.clusters),
        }
        for kind in scanned.selection.types
    }


def scan_preview(scanned: Scan) -> str:
    """Return the scan's totals as a text table."""
    rows = [
        f"{kind:<9}" + "".join(f"{value:>13,}" for value in row.values())
        for kind, row in scan_totals(scanned).items()
    ]
    heading = f"{'Target':<9}" + "".join(
        f"{name:>13}" for name in ("Observations", "Lessons", "New clusters", "To merge")
    )
    return "\n".join([_RULE, "Memory Distill: scan for candidates", _RULE, heading, *rows, _RULE, _LEGEND])


def describe(cluster: Cluster, owner: Lesson | None) -> Json:
    """Describe a cluster for JSON output. `owner` is its lesson, if it has one."""
    description: Json = {
        "id": cluster.id,
        "type": cluster.type,
        "signal": cluster.signal,
        "template": cluster.template,
        "subject": cluster.subject,
        "count": cluster.count,
        "conversations": cluster.conversations,
        "confidence": confidence(cluster.count),
    }
    if cluster.days:
        description["first_seen"] = cluster.days[0]
        description["last_seen"] = cluster.days[-1]
    description["fixes"] = list(cluster.fixes)
    if cluster.variants:
        description["variants"] = list(cluster.variants)
    description["lesson"] = owner.id if owner else None
    return description
