"""The clusters that still need a lesson, and the pages in which a model reads them."""

import math
from collections import Counter
from dataclasses import dataclass

from pathfinder.core.errors import Refusal
from pathfinder.core.redact import redact
from pathfinder.core.strings import clip
from pathfinder.memory.distillation import context, offers, ownership, priority, scan
from pathfinder.memory.grouping.cluster import Cluster
from pathfinder.memory.lessons import builder, examples, syntax
from pathfinder.memory.lessons.lesson import Lesson
from pathfinder.store import Json

CANDIDATES_PER_PAGE, LESSONS_PER_PAGE = 20, 50
INSTRUCTIONS_PER_PAGE = 40
_EXAMPLES_ON_A_PAGE, _EXAMPLES_IN_DETAIL = 3, 15


@dataclass(frozen=True)
class Candidate:
    """A cluster, with the lesson that covers it if there is one."""

    cluster: Cluster
    lesson: Lesson | None

    @property
    def needs_lesson(self) -> bool:
        """Whether the cluster has no lesson, or only a draft that nobody has edited."""
        return self.lesson is None or (self.lesson.status == "draft" and self.lesson.is_unedited)


def all_candidates(scanned: scan.Scan) -> list[Candidate]:
    """Pair each cluster of a scan with its lesson, in the scan's order."""
    owners = ownership.owners(scanned.lesson_store.lessons, scanned.clusters)
    return [Candidate(cluster, owners.get(cluster.id)) for cluster in scanned.clusters]


def open_candidates(scanned: scan.Scan, *, with_routine: bool = False) -> list[Candidate]:
    """Return the candidates that still need a lesson, those most likely to teach something first."""
    candidates = [
        candidate
        for candidate in all_candidates(scanned)
        if candidate.needs_lesson and (with_routine or not priority.is_routine(candidate.cluster))
    ]
    return sorted(candidates, key=lambda candidate: priority.sort_key(candidate.cluster))


def count_routine(scanned: scan.Scan) -> dict[str, int]:
    """Count by signal the candidates that are left out as routine."""
    clusters = [candidate.cluster for candidate in open_candidates(scanned, with_routine=True)]
    return dict(Counter(cluster.signal for cluster in clusters if priority.is_routine(cluster)))


def open_instructions(scanned: scan.Scan) -> offers.Offers:
    """Describe the user's instructions that still need a lesson, the best first."""
    return offers.open_instructions(scanned.said, scanned.lesson_store.lessons, scanned.rejected)


def instruction_page(scanned: scan.Scan, page: int) -> Json:
    """Return one page, counted from 1, of the user's instructions, with what could not be read."""
    offered = open_instructions(scanned)
    instructions = offered.instructions
    return {
        "instructions": instructions[(page - 1) * INSTRUCTIONS_PER_PAGE : page * INSTRUCTIONS_PER_PAGE],
        "instruction_pages": math.ceil(len(instructions) / INSTRUCTIONS_PER_PAGE),
        "instructions_left_out": offered.left_out,
        "transcripts": {"read": scanned.said.read, "gone": scanned.said.gone},
        "transcript_problems": scanned.said.problems[-20:],
    }


def describe_clusters(scanned: scan.Scan) -> list[Json]:
    """Describe every cluster of a scan, with the ids of its observations."""
    descriptions = []
    for candidate in all_candidates(scanned):
        description = scan.describe(candidate.cluster, candidate.lesson)
        description["routine"] = priority.is_routine(candidate.cluster)
        description["observations"] = [call.id for call in candidate.cluster.observations]
        descriptions.append(description)
    return descriptions


def candidate_details(scanned: scan.Scan, cluster_id: str) -> Json:
    """Describe one cluster or instruction more fully than a page does, or refuse if there is no such one."""
    for candidate in all_candidates(scanned):
        if candidate.cluster.id == cluster_id:
            description = _describe_candidate(candidate, _EXAMPLES_IN_DETAIL)
            if commands := context.commands_that_followed(candidate.cluster, scanned.logs.observations):
                description["worked_next"] = commands
            return description
    if details := context.instruction_details(scanned, cluster_id):
        return details
    raise Refusal(f'cluster: no cluster "{cluster_id}". Use the same type, since and min_cluster as before.')


def candidate_page(scanned: scan.Scan, page: int, *, with_routine: bool = False) -> Json:
    """Return one page, counted from 1, of the open candidates, the active lessons and people's notes."""
    stored, types = scanned.lesson_store, scanned.selection.types
    candidates = open_candidates(scanned, with_routine=with_routine)
    lessons = [lesson for lesson in stored.lessons if lesson.status == "active" and lesson.type in types]
    notes = [note for note in stored.notes if note.is_current and note.type in types]
    overlaps = ownership.overlapping(lessons)
    candidate_rows = slice((page - 1) * CANDIDATES_PER_PAGE, page * CANDIDATES_PER_PAGE)
    lesson_rows = slice((page - 1) * LESSONS_PER_PAGE, page * LESSONS_PER_PAGE)
    pages = max(1, len(candidates) / CANDIDATES_PER_PAGE, len(lessons) / LESSONS_PER_PAGE)
    return {
        "preview": scan.scan_preview(scanned),
        "page": page,
        "pages": math.ceil(pages),
        "candidates_in_all": len(candidates),
        "routine_left_out": {} if with_routine else count_routine(scanned),
        "candidates": [
            _describe_candidate(candidate, _EXAMPLES_ON_A_PAGE) for candidate in candidates[candidate_rows]
        ],
        "lessons": [
            _describe_lesson(lesson, stored.path(lesson), overlaps[lesson.id])
            for lesson in lessons[lesson_rows]
        ],
        "notes_by_people": [clip(redact(note.title), 100) for note in notes[lesson_rows]],
        "problems": [*stored.unreadable, *scanned.logs.problems][:20],
    }


def _describe_candidate(candidate: Candidate, max_examples: int) -> Json:
    description = scan.describe(candidate.cluster, candidate.lesson)
    description["examples"] = examples.recent_examples(candidate.cluster, max_examples)
    if not candidate.cluster.subject:
        subjects = Counter(episode[0].subject for episode in candidate.cluster.episodes)
        description["subjects"] = [name for name, _ in subjects.most_common(max_examples * 3) if name]
    description["suggested_triggers"] = builder.suggested_triggers(candidate.cluster)
    return {key: value for key, value in description.items() if value}


def _describe_lesson(lesson: Lesson, path: str, overlaps: list[str]) -> Json:
    description: Json = {
        "id": lesson.id,
        "path": path,
        "title": redact(lesson.title),
        "fix": clip(redact(syntax.advice(lesson.document.body, lesson.parts)), 160),
        "last_seen": lesson.date_field("last_seen") or lesson.date_field("date"),
        "by_hand": not lesson.is_unedited,
    }
    if overlaps:
        description["overlaps"] = overlaps
    return description
