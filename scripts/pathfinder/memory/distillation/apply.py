"""Apply and rebuild: from a scan and a model's decisions to one save that is all or nothing."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pathfinder import store
from pathfinder.core import clock, files
from pathfinder.core.errors import Refusal
from pathfinder.core.redact import redact
from pathfinder.core.strings import counted
from pathfinder.memory.capture import log, status
from pathfinder.memory.distillation import ownership, scan
from pathfinder.memory.distillation.decisions import Decisions, LessonEditor
from pathfinder.memory.grouping import observations
from pathfinder.memory.lessons import indexes, lesson_store, rebuild, saving
from pathfinder.memory.lessons.lesson import Lesson
from pathfinder.memory.models import PromotionCandidate
from pathfinder.memory.storage import paths
from pathfinder.store import Json

PROMOTIONS = {
    "habit": "a guardrail in CLAUDE.md: the model knows better, but habit leads it here",
    "repository": "a guardrail in CLAUDE.md: nothing public could teach it",
    "competing": "the skill for that task: another rule pushes towards this trap",
}


@dataclass
class ApplyResult:
    """Paths in the project, by what happened to them."""

    written: list[str] = field(default_factory=list)
    merged: list[str] = field(default_factory=list)
    superseded: list[str] = field(default_factory=list)
    renumbered: list[str] = field(default_factory=list)
    archived: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    # The ids of clusters.
    rejected: list[str] = field(default_factory=list)
    promotion_candidates: list[PromotionCandidate] = field(default_factory=list)


def apply_decisions(
    scanned: scan.Scan, decisions: Decisions, *, rebuilding: bool, drafts: bool, is_distillation: bool = True
) -> ApplyResult:
    """Save a model's decisions about a scan in one transaction, and return what changed.

    With `drafts`, each cluster that is left over gets a draft. With `rebuilding`, the lessons are also
    archived, reconciled and renumbered. Unless `is_distillation`, the reminder to distil keeps counting.
    """
    root, now = scanned.lesson_store.root, clock.now()
    raw_counts = (observations.read(root) if scanned.selection.since else scanned.logs).counts
    if decisions.reject or any("instructions" in rule for rule in decisions.rules):
        _ = scanned.said  # read the transcripts before the lock is taken
    with store.transaction(root) as save:
        # Grouping is slow and is done unlocked, so the lessons are read again now.
        before = lesson_store.load_lessons(root)
        if rebuilding and before.unreadable:
            raise Refusal(*before.unreadable, "Nothing was rebuilt: a rebuild has to read every lesson.")
        editor = LessonEditor(before, scanned, now)
        editor.decide(decisions)
        if drafts:
            editor.draft_remaining_clusters()
        if rebuilding:
            lessons, fix_links = _rebuild_lessons(editor, scanned)
        else:
            lessons, fix_links = editor.lessons, _link_fixer(editor, editor.lessons)
        lessons = [lesson.changed(fix_links(lesson.document.body, lesson.type)) for lesson in lessons]
        to_lessons = saving.lesson_changes(before, lessons)
        if rebuilding and (to_lessons or not saving.is_as_rebuilt(before)):
            replaced = [lesson for lesson in before.lessons if lesson.type in scanned.selection.types]
        else:
            replaced = []
        replaced += [old for old in before.lessons if before.path(old) in to_lessons and old not in replaced]
        archived = saving.archive_changes(before, replaced, now[:10])
        changes = archived | to_lessons | saving.index_changes(before, lessons, raw_counts, fix_links)
        changes |= _rejection_changes(before, editor.rejections, now)
        record = saving.undo_record(before, changes, to_lessons)
        saving.stage(save, changes)
    if changes:
        if rebuilding:
            saving.save_undo_record(root, record)
        saving.let_indexes_merge(root, before.folder)
        if raw_counts:
            # Lessons are about to be committed, and logs that mnemo left may hold secrets.
            log.keep_out_of_git(paths.log_folder(root))
    if is_distillation:
        status.note_distilled(root)
    return _summarize(before, lessons, editor, list(archived), sorted(changes))


def _rebuild_lessons(editor: LessonEditor, scanned: scan.Scan) -> tuple[list[Lesson], saving.LinkFixer]:
    """Refresh, reconcile and renumber the chosen types' lessons. Returns all lessons and a link fixer."""
    clusters = {cluster.id: cluster for cluster in scanned.clusters}
    chosen = [
        rebuild.refresh(lesson, clusters)
        for lesson in editor.lessons
        if lesson.type in scanned.selection.types
    ]
    others = [lesson for lesson in editor.lessons if lesson.type not in scanned.selection.types]
    kept, merged_away = rebuild.reconcile(chosen)
    editor.merged_away += merged_away
    # A merge brings clusters together, and their evidence is counted afresh.
    editor.lessons = [
        *rebuild.sort_by_number([rebuild.refresh(lesson, clusters) for lesson in kept]),
        *others,
    ]
    lessons = [*rebuild.renumber(editor.lessons[: len(kept)]), *others]
    return lessons, _link_fixer(editor, lessons)


def _link_fixer(editor: LessonEditor, final: list[Lesson]) -> saving.LinkFixer:
    """Return a link fixer, given the editor's lessons in the same order under their final names."""
    moved = {(old.type, old.stem): new.stem for old, new in zip(editor.lessons, final, strict=True)}
    stems = {old.id: new.stem for old, new in zip(editor.lessons, final, strict=True)}
    for lesson, successor in reversed(editor.merged_away):
        stems.setdefault(lesson.id, stems[successor])
        moved.setdefault((lesson.type, lesson.stem), stems[successor])
    return rebuild.link_fixer(moved)


def _rejection_changes(
    before: lesson_store.LessonStore, rejections: Sequence[Json], now: str
) -> saving.Changes:
    """Return the file change that appends these rejections to rejected.jsonl."""
    if not rejections:
        return {}
    path = f"{before.folder}/{ownership.REJECTED}"
    lines = files.decode(saving.current_bytes(before.root, path) or b"", path).split("\n")
    lines += [
        json.dumps({**rejection, "reason": redact(rejection["reason"]), "date": now[:10]}, ensure_ascii=False)
        for rejection in rejections
    ]
    return {path: files.encode("".join(f"{line}\n" for line in lines if line.strip()))}


def _summarize(
    before: lesson_store.LessonStore,
    lessons: list[Lesson],
    editor: LessonEditor,
    archived: list[str],
    changed: list[str],
) -> ApplyResult:
    """Compare the lessons before and after a save, and list what happened to them."""
    by_origin = {lesson.origin: lesson for lesson in before.lessons}
    result = ApplyResult(
        archived=archived, changed=changed, rejected=[rejection["cluster"] for rejection in editor.rejections]
    )
    result.merged = [lesson.origin[0] for lesson, _ in editor.merged_away if lesson.origin]
    for lesson in lessons:
        path, old = before.path(lesson), by_origin.get(lesson.origin)
        if old is None:
            result.written.append(path)
        elif old.stem != lesson.stem:
            result.renumbered.append(path)
        if lesson.status == "superseded" and (old is None or old.status != "superseded"):
            result.superseded.append(path)
        if lesson.status == "active" and (target := PROMOTIONS.get(str(lesson.meta.get("promotion")))):
            result.promotion_candidates.append({"path": path, "title": lesson.title, "to": target})
    return result


def describe_result(result: ApplyResult, *, rebuilding: bool) -> str:
    """Describe for a person what a save changed."""
    if not result.changed:
        opening = "The rebuild changed nothing" if rebuilding else "Nothing to write"
        return f"{opening}: the lessons are up to date."
    lines = [f"{counted(len(result.written), 'lesson')} written."]
    lines += [f"  {path}" for path in result.written[:20]]
    if len(result.written) > 20:
        lines.append(f"  and {len(result.written) - 20} more")
    if result.rejected:
        lines.append(f"{counted(len(result.rejected), 'cluster')} rejected.")
    counts = {name: len(getattr(result, name)) for name in ("merged", "superseded", "renumbered")}
    if rebuilding or any(counts.values()):
        lines.append(", ".join(f"{count} {name}" for name, count in counts.items()) + ".")
    if result.archived:
        lines.append(f"{counted(len(result.archived), 'lesson')} backed up in .archive/ first.")
    if indexes.OVERVIEW in result.changed:
        lines.append(f"The marked block of {indexes.OVERVIEW} was brought up to date.")
    return "\n".join(lines)


def set_status(root: Path, names: Sequence[str] | None, new: Literal["active", "retired"]) -> list[str]:
    """Accept or retire the named lessons, or with no names every draft. Returns the paths that changed."""
    raw_counts = observations.read(root).counts
    with store.transaction(root) as save:
        before = lesson_store.load_lessons(root)
        if names is None:
            chosen = {lesson.origin for lesson in before.lessons if lesson.status == "draft"}
        else:
            chosen = {lesson_store.find(before.lessons, name).origin for name in names}
        lessons = [
            _with_status(lesson, new) if lesson.origin in chosen else lesson for lesson in before.lessons
        ]
        changes = saving.lesson_changes(before, lessons)
        saving.stage(save, changes | saving.index_changes(before, lessons, raw_counts, lambda text, _: text))
    return sorted(changes)


def _with_status(lesson: Lesson, new: str) -> Lesson:
    """Return the lesson with a new status. An accepted draft loses its banner."""
    if new == "active" and "superseded_by" in lesson.meta:
        lesson = lesson.changed(superseded_by=None)
    if lesson.status != "draft" or new != "active":
        return lesson.changed(status=new)
    lines = lesson.document.body.split("\n\n")
    body = "\n\n".join(line for line in lines if not line.startswith("> DRAFT"))
    # Recurrences are counted from when a lesson could first be recalled.
    return lesson.changed(body, status=new, created=clock.now())
