"""The model's memory tools. Code groups and counts; the model words the lessons and judges what is noise."""

from dataclasses import asdict

from pathfinder.core.errors import Refusal
from pathfinder.core.redact import redact
from pathfinder.core.strings import clip
from pathfinder.memory.distillation import apply, handoff, ownership, scan
from pathfinder.memory.distillation.decisions import Decisions
from pathfinder.memory.grouping.cluster import Cluster
from pathfinder.memory.lessons import builder, examples, recall_index
from pathfinder.memory.lessons.lesson import Lesson
from pathfinder.store import Json
from pathfinder.tools.table import Call

CANDIDATES_A_PAGE, LESSONS_A_PAGE = 20, 50
_NEVER_MATCHED = (
    "No failure or command recalls this lesson. It is in the indexes and in search, and its title may be "
    "listed when a conversation starts."
)


def memory_scan(call: Call, args: Json) -> Json:
    found = scan.scan(call.project, _selection(args))
    if "cluster" not in args:
        return _page(found, args.get("page", 1))
    for cluster in found.clusters:
        if cluster.id == args["cluster"]:
            return _candidate(
                cluster, ownership.owners(found.lesson_store.lessons, [cluster]).get(cluster.id), 15
            )
    raise Refusal(
        f'cluster: no cluster "{args["cluster"]}". Use the same type, since and min_cluster as before.'
    )


def memory_write(call: Call, args: Json) -> Json:
    found = scan.scan(call.project, _selection(args))
    decisions = Decisions(
        **{key: args[key] for key in ("lessons", "reject", "merge", "supersede") if key in args}
    )
    rebuilding = args.get("rebuild", False)
    outcome = apply.apply(found, decisions, rebuilding=rebuilding, drafts=False)
    after = scan.after_saving(found)
    saved = {after.lesson_store.path(lesson): lesson for lesson in after.lesson_store.lessons}
    return {
        "report": apply.report(outcome, rebuilding=rebuilding),
        **{
            key: asdict(outcome)[key][:50]
            for key in ("written", "merged", "superseded", "promotion_candidates")
        },
        "rejected": len(outcome.rejected),
        "recall": [_matches(path, saved[path]) for path in outcome.written[:50] if path in saved],
        "candidates_left": len(_candidates(after)),
    }


def memory_handoff(call: Call, args: Json) -> Json:
    path = handoff.write_note(call.project, args["title"], args["state"], args["context"], args["next_steps"])
    try:
        found = scan.scan(call.project, scan.Selection())
        outcome = apply.apply(found, Decisions(), rebuilding=True, drafts=False)
    except Refusal as refusal:
        # The note matters most when a conversation is about to end, and it is saved.
        return {"path": path, "rebuild_problems": refusal.problems}
    first = _page(scan.after_saving(found), 1)
    return {
        "path": path,
        "rebuild": apply.report(outcome, rebuilding=True),
        "promotion_candidates": outcome.promotion_candidates[:50],
        **{key: value for key, value in first.items() if key not in ("page", "pages", "preview")},
    }


def _matches(path: str, lesson: Lesson) -> Json:
    return {
        "path": path,
        **lesson.recall,
        **({} if any(lesson.recall.values()) else {"note": _NEVER_MATCHED}),
    }


def _selection(args: Json) -> scan.Selection:
    return scan.Selection(**{key: args[key] for key in ("type", "since", "min_cluster") if key in args})


def _candidates(found: scan.Scan) -> list[tuple[Cluster, Lesson | None]]:
    """The clusters that still need words: those with no lesson, or with a draft that nobody has edited."""
    owners = ownership.owners(found.lesson_store.lessons, found.clusters)
    pairs = [(cluster, owners.get(cluster.id)) for cluster in scan.sort_by_priority(found.clusters)]
    return [
        (one, owner)
        for one, owner in pairs
        if owner is None or (owner.status == "draft" and owner.is_unedited)
    ]


def _page(found: scan.Scan, page: int) -> Json:
    candidates = _candidates(found)
    lessons = [
        one
        for one in found.lesson_store.lessons
        if one.status == "active" and one.type in found.selection.types
    ]
    notes = [
        note for note in found.lesson_store.notes if note.is_current and note.type in found.selection.types
    ]
    overlaps = ownership.overlapping(lessons)
    first, first_lesson = (page - 1) * CANDIDATES_A_PAGE, (page - 1) * LESSONS_A_PAGE
    return {
        "preview": scan.preview(found),
        "page": page,
        "pages": max(1, -(-len(candidates) // CANDIDATES_A_PAGE), -(-len(lessons) // LESSONS_A_PAGE)),
        "candidates_in_all": len(candidates),
        "candidates": [_candidate(*pair, 3) for pair in candidates[first : first + CANDIDATES_A_PAGE]],
        "lessons": [
            _lesson(found, lesson, overlaps[lesson.id])
            for lesson in lessons[first_lesson : first_lesson + LESSONS_A_PAGE]
        ],
        "notes_by_people": [
            clip(redact(note.title), 100) for note in notes[first_lesson : first_lesson + LESSONS_A_PAGE]
        ],
        "problems": [*found.lesson_store.unreadable, *found.logs.problems][:20],
    }


def _candidate(cluster: Cluster, owner: Lesson | None, max_examples: int) -> Json:
    described = scan.describe(cluster, owner)
    described |= {
        "examples": examples.recent_examples(cluster, max_examples),
        "suggested_triggers": builder.suggested_triggers(cluster),
    }
    return {key: value for key, value in described.items() if value}


def _lesson(found: scan.Scan, lesson: Lesson, overlaps: list[str]) -> Json:
    return {
        "id": lesson.id,
        "path": found.lesson_store.path(lesson),
        "title": redact(lesson.title),
        "fix": clip(redact(recall_index.advice(lesson.document.body, lesson.parts)), 160),
        "last_seen": lesson.date_field("last_seen") or lesson.date_field("date"),
        "by_hand": not lesson.is_unedited,
        **({"overlaps": overlaps} if overlaps else {}),
    }
