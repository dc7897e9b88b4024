"""The scan: group the observations, and set each cluster beside its lesson. It writes nothing."""

import gc
import json
from dataclasses import dataclass
from pathlib import Path

from pathfinder import store
from pathfinder.core import clock, files
from pathfinder.core.errors import Refusal
from pathfinder.memory import place
from pathfinder.memory.grouping import observations, signals
from pathfinder.memory.grouping.cluster import Cluster, confidence
from pathfinder.memory.lessons import shelf, wording
from pathfinder.memory.lessons.lesson import Lesson
from pathfinder.store import Json

REJECTED = "rejected.jsonl"
_RULE = "━" * 62


@dataclass(frozen=True)
class Selection:
    """The flags that choose what is distilled."""

    type: str = "both"
    since: str | None = None
    min_cluster: int = 2

    @property
    def types(self) -> tuple[str, ...]:
        return place.TYPES if self.type == "both" else (self.type,)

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
        clusters = signals.clusters(logs.observations, selection.types, selection.min_cluster)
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
        rejected = _rejected(root, f"{lessons.folder}/{REJECTED}")
    return Scan(
        selection, logs, lessons, [cluster for cluster in clusters if cluster.id not in rejected], rejected
    )


def _rejected(root: Path, path: str) -> set[str]:
    text = files.read_text(files.inside(root, path)) if (root / path).exists() else ""
    found = set()
    for number, line in enumerate(text.split("\n"), 1):
        try:
            found |= {str(json.loads(line)["cluster"])} if line.strip() else set()
        except (ValueError, LookupError, TypeError, RecursionError):
            raise Refusal(
                f'{path}, line {number}: not a {{"cluster": ...}} record. Correct or remove it.'
            ) from None
    return found


def owners(lessons: list[Lesson], clusters: list[Cluster]) -> dict[str, Lesson]:
    """The lesson of each cluster that has one, by the cluster's id or by a signature that someone typed."""
    known: dict[object, Lesson] = {}
    for lesson in sorted(lessons, key=lambda lesson: (lesson.is_current, lesson.status == "active")):
        signatures = [(error["template"], error.get("subject", "")) for error in lesson.recall["errors"]]
        known |= dict.fromkeys([*lesson.listed("clusters"), *signatures], lesson)
    found = {one.id: known.get(one.id) or known.get((one.template, one.subject)) for one in clusters}
    return {name: lesson for name, lesson in found.items() if lesson}


def totals(found: Scan) -> dict[str, Json]:
    owned = owners(found.shelf.lessons, found.clusters)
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
    return "\n".join([_RULE, "Memory Distill: scan for candidates", _RULE, heading, *rows, _RULE])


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
        **{key: value for key, value in wording.evidence([cluster]).items() if key != "observations"},
        "fixes": list(cluster.fixes),
        "lesson": owner.id if owner else None,
    }


def examples(cluster: Cluster, most: int) -> list[str]:
    """The latest occurrences that differ, one line each."""
    lines = (
        " ; ".join(call.summary for call in (episode if cluster.signal == "sequence" else episode[:1]))
        for episode in reversed(cluster.episodes[-10 * most :])
    )
    return list(dict.fromkeys(lines))[:most]
