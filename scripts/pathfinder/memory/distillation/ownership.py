"""Decide which clusters have a lesson or were rejected, whatever `--min-cluster` and `--since` are.

A subject with its own cluster under one threshold is pooled with other rare subjects under another. So a
lesson or a rejection of a pooled cluster applies to every subject of its template. There are two exceptions:
subjects that had their own cluster when the decision was made, which are listed under `except`, and subjects
with a lesson or a rejection of their own. A lesson that lists its `subjects` applies to those alone.
"""

import json
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.memory.grouping.cluster import Cluster, cluster_id
from pathfinder.memory.lessons.lesson import Lesson, as_list
from pathfinder.store import Json

REJECTED = "rejected.jsonl"


@dataclass
class Rejections:
    """The ids of the rejected clusters."""

    names: set[str] = field(default_factory=set)
    # By a pool's id, the clusters that were not rejected with it.
    exceptions: dict[str, set[str]] = field(default_factory=dict)


def read_rejections(root: Path, path: str) -> Rejections:
    """Read rejected.jsonl, and refuse if one of its lines is not a rejection."""
    text = files.read_text(files.inside(root, path)) if (root / path).exists() else ""
    rejected = Rejections()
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
        rejected.names |= {name, *as_list(record.get("variants"))}
        rejected.exceptions[name] = set(as_list(record.get("except")))
    return rejected


def sibling_clusters(clusters: list[Cluster]) -> dict[str, list[str]]:
    """Map each pooled cluster's id to the ids of the clusters with the same template and one subject."""
    siblings: dict[str, list[str]] = defaultdict(list)
    for cluster in clusters:
        if cluster.subject:
            siblings[cluster.pooled_id].append(cluster.id)
    return dict(siblings)


def scope_fields(clusters: list[Cluster], siblings: dict[str, list[str]]) -> Json:
    """Return the `except` and `variants` fields that say how far a decision about these clusters applies."""
    own = {cluster.id for cluster in clusters}
    fields = {
        "except": [name for cluster in clusters for name in siblings.get(cluster.id, ()) if name not in own],
        "variants": [
            cluster_id(cluster.signal, variant, "") for cluster in clusters for variant in cluster.variants
        ],
    }
    return {key: names for key, names in fields.items() if names}


def _lessons_by_cluster(lessons: list[Lesson]) -> dict[str, list[Lesson]]:
    """Map cluster ids to the lessons that name them by id or by signature, active lessons first."""
    by_cluster: dict[str, list[Lesson]] = defaultdict(list)
    for lesson in sorted(lessons, key=lambda one: (one.is_current, one.status == "active")):
        typed = [
            cluster_id("error", one["template"], one.get("subject", "")) for one in lesson.recall["errors"]
        ]
        for name in {*lesson.list_field("clusters"), *lesson.list_field("variants"), *typed}:
            by_cluster[name].insert(0, lesson)
    return dict(by_cluster)


def owners(
    lessons: list[Lesson], clusters: list[Cluster], *, through_pools: bool = True
) -> dict[str, Lesson]:
    """Map each cluster's id to its lesson, or else to the lesson of its pooled cluster, if there is one."""
    by_cluster = _lessons_by_cluster(lessons)
    owned = {}
    for cluster in clusters if by_cluster else ():
        general = by_cluster.get(cluster.pooled_id, ()) if through_pools and cluster.subject else ()
        holders = by_cluster.get(cluster.id) or [one for one in general if _covers_subject(one, cluster)]
        if holders:
            owned[cluster.id] = holders[0]
    return owned


def _covers_subject(lesson: Lesson, cluster: Cluster) -> bool:
    """Return whether the lesson of a pooled cluster is also about this cluster's subject."""
    if cluster.id in lesson.list_field("except"):
        return False
    errors = [error for error in lesson.recall["errors"] if error["template"] == cluster.template]
    subjects = [subject for error in errors for subject in error.get("subjects", ["*"])]
    return not errors or "*" in subjects or cluster.subject in subjects


def without_rejected(
    clusters: list[Cluster], lessons: list[Lesson], rejected: Rejections, min_count: int
) -> tuple[list[Cluster], set[str]]:
    """Return the clusters that are not rejected, and the ids of those that are."""
    by_cluster = _lessons_by_cluster(lessons)
    if not by_cluster and not rejected.names:
        return clusters, set()
    decided = {
        *by_cluster,
        *rejected.names,
        *(name for lesson in lessons for name in lesson.list_field("except")),
    }
    decided = decided.union(*rejected.exceptions.values())
    kept, rejected_ids = [], set(rejected.names)
    for cluster in clusters:
        exceptions = rejected.exceptions.get(cluster.pooled_id) if cluster.subject else None
        if exceptions is not None and cluster.id not in exceptions and cluster.id not in by_cluster:
            rejected_ids.add(cluster.id)
        if (
            cluster.id not in rejected_ids
            and (rest := _without_decided_subjects(cluster, decided)).count >= min_count
        ):
            kept.append(rest)
    return kept, rejected_ids


def _without_decided_subjects(cluster: Cluster, decided: set[str]) -> Cluster:
    """Remove from a pooled cluster the subjects that have a decision of their own."""
    if cluster.signal != "error" or cluster.subject:
        return cluster
    subjects = {episode[0].raw_subject for episode in cluster.episodes} - {""}
    removed = {subject for subject in subjects if cluster_id("error", cluster.template, subject) in decided}
    if not removed:
        return cluster
    return replace(
        cluster, episodes=[episode for episode in cluster.episodes if episode[0].raw_subject not in removed]
    )


def overlapping(lessons: list[Lesson]) -> dict[str, list[str]]:
    """Map each lesson's id to the other lessons that cover every subject of one of its templates."""
    general = defaultdict(list)
    for lesson in lessons:
        for error in lesson.recall["errors"]:
            if not error.get("subject") and "*" in error.get("subjects", ["*"]):
                general[error["template"]].append(lesson.id)
    return {
        lesson.id: sorted(
            {name for error in lesson.recall["errors"] for name in general[error["template"]]} - {lesson.id}
        )
        for lesson in lessons
    }
