"""Apply and rebuild: from a scan and a model's decisions to one save that is all or nothing."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pathfinder import store
from pathfinder.core import clock, files
from pathfinder.core.errors import Refusal
from pathfinder.core.redact import redact
from pathfinder.core.strings import counted
from pathfinder.memory.capture import log, status
from pathfinder.memory.distillation import ownership, scan
from pathfinder.memory.distillation.decisions import Decisions, Desk
from pathfinder.memory.grouping import observations
from pathfinder.memory.lessons import indexes, lesson_store, rebuild, saving
from pathfinder.memory.lessons.lesson import Lesson
from pathfinder.memory.storage import paths
from pathfinder.store import Json

PROMOTIONS = {
    "habit": "a guardrail in CLAUDE.md: the model knows better, but habit leads it here",
    "repository": "a guardrail in CLAUDE.md: nothing public could teach it",
    "competing": "the skill for that task: another rule pushes towards this trap",
}


@dataclass
class Outcome:
    """Paths in the project, by what happened to them."""

    written: list[str] = field(default_factory=list)
    merged: list[str] = field(default_factory=list)
    superseded: list[str] = field(default_factory=list)
    renumbered: list[str] = field(default_factory=list)
    archived: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    # The ids of clusters.
    rejected: list[str] = field(default_factory=list)
    promotion_candidates: list[Json] = field(default_factory=list)


def apply(found: scan.Scan, decisions: Decisions, *, rebuilding: bool, drafts: bool) -> Outcome:
    """Write what was decided, with a draft for each cluster left over if `drafts`, and rebuild if asked."""
    root, now = found.shelf.root, clock.now()
    raw_counts = (observations.read(root) if found.selection.since else found.logs).counts
    with store.transaction(root) as save:
        # Grouping is slow and is done unlocked, so the lessons are read again now.
        before = lesson_store.load(root)
        if rebuilding and before.unreadable:
            raise Refusal(*before.unreadable, "Nothing was rebuilt: a rebuild has to read every lesson.")
        desk = Desk(before, found, now)
        desk.decide(decisions)
        if drafts:
            desk.draft_the_rest()
        lessons, mend = _rebuilt(desk, found) if rebuilding else (desk.lessons, _mender(desk, desk.lessons))
        lessons = [lesson.changed(mend(lesson.document.body, lesson.type)) for lesson in lessons]
        to_lessons = saving.lesson_changes(before, lessons)
        if rebuilding and (to_lessons or not saving.is_as_rebuilt(before)):
            replaced = [lesson for lesson in before.lessons if lesson.type in found.selection.types]
        else:
            replaced = []
        replaced += [old for old in before.lessons if before.path(old) in to_lessons and old not in replaced]
        archived = saving.archive_changes(before, replaced, now[:10])
        changes = archived | to_lessons | saving.index_changes(before, lessons, raw_counts, mend)
        changes |= _rejections(before, desk.rejections, now)
        record = saving.undo_record(before, changes, to_lessons)
        saving.stage(save, changes)
    if changes:
        if rebuilding:
            saving.remember(root, record)
        saving.let_indexes_merge(root, before.folder)
        if raw_counts:
            # Lessons are about to be committed, and logs that mnemo left may hold secrets.
            log.keep_out_of_git(paths.raw_folder(root))
    status.note_distilled(root)
    return _outcome(before, lessons, desk, list(archived), sorted(changes))


def _rebuilt(desk: Desk, found: scan.Scan) -> tuple[list[Lesson], saving.Mender]:
    clusters = {cluster.id: cluster for cluster in found.clusters}
    chosen = [rebuild.refreshed(one, clusters) for one in desk.lessons if one.type in found.selection.types]
    others = [lesson for lesson in desk.lessons if lesson.type not in found.selection.types]
    kept, gone = rebuild.reconciled(chosen)
    desk.gone += gone
    # A merge brings clusters together, and their evidence is counted afresh.
    desk.lessons = [*rebuild.in_order([rebuild.refreshed(lesson, clusters) for lesson in kept]), *others]
    lessons = [*rebuild.renumbered(desk.lessons[: len(kept)]), *others]
    return lessons, _mender(desk, lessons)


def _mender(desk: Desk, final: list[Lesson]) -> saving.Mender:
    """`final` is the desk's lessons, in the same order, under the names that they end with."""
    moved = {(old.type, old.stem): new.stem for old, new in zip(desk.lessons, final, strict=True)}
    stems = {old.id: new.stem for old, new in zip(desk.lessons, final, strict=True)}
    for lesson, heir in reversed(desk.gone):
        stems.setdefault(lesson.id, stems[heir])
        moved.setdefault((lesson.type, lesson.stem), stems[heir])
    return rebuild.link_mender(moved)


def _rejections(before: lesson_store.Shelf, rejections: Sequence[Json], now: str) -> saving.Changes:
    if not rejections:
        return {}
    path = f"{before.folder}/{ownership.REJECTED}"
    lines = files.decode(saving.current(before.root, path) or b"", path).split("\n")
    lines += [
        json.dumps({**one, "reason": redact(one["reason"]), "date": now[:10]}, ensure_ascii=False)
        for one in rejections
    ]
    return {path: files.encode("".join(f"{line}\n" for line in lines if line.strip()))}


def _outcome(
    before: lesson_store.Shelf, lessons: list[Lesson], desk: Desk, archived: list[str], changed: list[str]
) -> Outcome:
    was = {lesson.origin: lesson for lesson in before.lessons}
    outcome = Outcome(
        archived=archived, changed=changed, rejected=[one["cluster"] for one in desk.rejections]
    )
    outcome.merged = [lesson.origin[0] for lesson, _ in desk.gone if lesson.origin]
    for lesson in lessons:
        path, old = before.path(lesson), was.get(lesson.origin)
        if old is None:
            outcome.written.append(path)
        elif old.stem != lesson.stem:
            outcome.renumbered.append(path)
        if lesson.status == "superseded" and (old is None or old.status != "superseded"):
            outcome.superseded.append(path)
        if lesson.status == "active" and (target := PROMOTIONS.get(str(lesson.meta.get("promotion")))):
            outcome.promotion_candidates.append({"path": path, "title": lesson.title, "to": target})
    return outcome


def report(outcome: Outcome, *, rebuilding: bool) -> str:
    """What happened, for a person."""
    if not outcome.changed:
        opening = "The rebuild changed nothing" if rebuilding else "Nothing to write"
        return f"{opening}: the lessons are up to date."
    lines = [f"{counted(len(outcome.written), 'lesson')} written."]
    lines += [f"  {path}" for path in outcome.written[:20]]
    if len(outcome.written) > 20:
        lines.append(f"  and {len(outcome.written) - 20} more")
    if outcome.rejected:
        lines.append(f"{counted(len(outcome.rejected), 'cluster')} rejected.")
    counts = {name: len(getattr(outcome, name)) for name in ("merged", "superseded", "renumbered")}
    if rebuilding or any(counts.values()):
        lines.append(", ".join(f"{count} {name}" for name, count in counts.items()) + ".")
    if outcome.archived:
        lines.append(f"{counted(len(outcome.archived), 'lesson')} backed up in .archive/ first.")
    if indexes.OVERVIEW in outcome.changed:
        lines.append(f"The marked block of {indexes.OVERVIEW} was brought up to date.")
    return "\n".join(lines)


def set_status(root: Path, names: Sequence[str] | None, new: str) -> list[str]:
    """Accept or retire the named lessons, or with no names every draft. Returns the paths that changed."""
    raw_counts = observations.read(root).counts
    with store.transaction(root) as save:
        before = lesson_store.load(root)
        drafts = [lesson for lesson in before.lessons if lesson.status == "draft"]
        chosen = {
            one.origin
            for one in (
                drafts if names is None else (lesson_store.find(before.lessons, name) for name in names)
            )
        }
        lessons = [_with_status(one, new) if one.origin in chosen else one for one in before.lessons]
        changes = saving.lesson_changes(before, lessons)
        saving.stage(save, changes | saving.index_changes(before, lessons, raw_counts, lambda text, _: text))
    return sorted(changes)


def _with_status(lesson: Lesson, new: str) -> Lesson:
    if lesson.status != "draft" or new != "active":
        return lesson.changed(status=new)
    lines = lesson.document.body.split("\n\n")
    body = "\n\n".join(line for line in lines if not line.startswith("> DRAFT"))
    # Recurrences are counted from when a lesson could first speak.
    return lesson.changed(body, status=new, created=clock.now())
