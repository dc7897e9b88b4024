"""Which clusters have a lesson or were rejected. The answer is the same under any threshold or first date.

A subject that stands alone under one threshold is pooled with the other rare ones under another. So a
decision about a pool holds for its whole template, as recall does, except for the subjects that stood beside
it when it was made and those with a decision of their own.
"""

import json
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.memory.grouping.cluster import Cluster, cluster_id
from pathfinder.memory.lessons.lesson import Lesson, words
from pathfinder.store import Json

REJECTED = "rejected.jsonl"


@dataclass
class Rejections:
    names: set[str] = field(default_factory=set)
    # By a pool's id, the clusters that were not rejected with it.
    spared: dict[str, set[str]] = field(default_factory=dict)


def rejections(root: Path, path: str) -> Rejections:
    text = files.read_text(files.inside(root, path)) if (root / path).exists() else ""
    found = Rejections()
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            name = str(record["cluster"])
        except (ValueError, LookupError, TypeError, RecursionError):
            raise Refusal(
                f'{path}, line {number}: not a {{"cluster": ...}} record. Correct or remove it.'
            ) from None
        found.names |= {name, *words(record.get("variants"))}
        found.spared[name] = set(words(record.get("except")))
    return found


def beside_pools(clusters: list[Cluster]) -> dict[str, list[str]]:
    """By a pool's id, the ids of the clusters of its template that stand alone."""
    found: dict[str, list[str]] = defaultdict(list)
    for cluster in clusters:
        if cluster.subject:
            found[cluster.pool].append(cluster.id)
    return dict(found)


def reach(clusters: list[Cluster], beside: dict[str, list[str]]) -> Json:
    """What a decision about these clusters has to record beside their ids."""
    own = {cluster.id for cluster in clusters}
    fields = {
        "except": [name for one in clusters for name in beside.get(one.id, ()) if name not in own],
        "variants": [cluster_id(one.signal, variant, "") for one in clusters for variant in one.variants],
    }
    return {key: names for key, names in fields.items() if names}


def _named(lessons: list[Lesson]) -> dict[str, list[Lesson]]:
    """The lessons that name each cluster, by its id or by a signature that someone typed; the best first."""
    found: dict[str, list[Lesson]] = defaultdict(list)
    for lesson in sorted(lessons, key=lambda one: (one.is_current, one.status == "active")):
        typed = [
            cluster_id("error", one["template"], one.get("subject", "")) for one in lesson.recall["errors"]
        ]
        for name in {*lesson.listed("clusters"), *lesson.listed("variants"), *typed}:
            found[name].insert(0, lesson)
    return dict(found)


def owners(
    lessons: list[Lesson], clusters: list[Cluster], *, through_pools: bool = True
) -> dict[str, Lesson]:
    """The lesson of each cluster that has one: its own, or else its pool's."""
    named = _named(lessons)
    found = {}
    for cluster in clusters if named else ():
        general = named.get(cluster.pool, ()) if through_pools and cluster.subject else ()
        holders = named.get(cluster.id) or [one for one in general if cluster.id not in one.listed("except")]
        if holders:
            found[cluster.id] = holders[0]
    return found


def sifted(
    clusters: list[Cluster], lessons: list[Lesson], rejected: Rejections, least: int
) -> tuple[list[Cluster], set[str]]:
    """The clusters that are not rejected, and the ids of those that are."""
    named = _named(lessons)
    if not named and not rejected.names:
        return clusters, set()
    apart = {*named, *rejected.names, *(name for lesson in lessons for name in lesson.listed("except"))}
    apart = apart.union(*rejected.spared.values())
    kept, out = [], set(rejected.names)
    for cluster in clusters:
        spared = rejected.spared.get(cluster.pool) if cluster.subject else None
        if spared is not None and cluster.id not in spared and cluster.id not in named:
            out.add(cluster.id)
        if cluster.id not in out and (rest := _without(cluster, apart)).count >= least:
            kept.append(rest)
    return kept, out


def _without(cluster: Cluster, apart: set[str]) -> Cluster:
    """A pool without the subjects that have been treated on their own."""
    if cluster.signal != "error" or cluster.subject:
        return cluster
    subjects = {episode[0].raw_subject for episode in cluster.episodes} - {""}
    gone = {subject for subject in subjects if cluster_id("error", cluster.template, subject) in apart}
    if not gone:
        return cluster
    return replace(cluster, episodes=[one for one in cluster.episodes if one[0].raw_subject not in gone])


def overlapping(lessons: list[Lesson]) -> dict[str, list[str]]:
    """For each lesson, the ids of the others that speak for the whole of one of its templates."""
    general = defaultdict(list)
    for lesson in lessons:
        for error in lesson.recall["errors"]:
            if not error.get("subject"):
                general[error["template"]].append(lesson.id)
    return {
        lesson.id: sorted(
            {name for error in lesson.recall["errors"] for name in general[error["template"]]} - {lesson.id}
        )
        for lesson in lessons
    }
