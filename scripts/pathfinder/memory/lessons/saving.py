"""Turn lessons into changes to files, keep a copy of whatever is replaced, and undo a rebuild."""

import base64
import hashlib
import os
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from pathfinder import git, store
from pathfinder.core import files, project
from pathfinder.core.errors import Refusal
from pathfinder.memory.lessons import indexes
from pathfinder.memory.lessons.lesson import Lesson, digest
from pathfinder.memory.lessons.lesson_store import LessonStore
from pathfinder.memory.storage import json_cache, paths

# A file's new bytes by its path in the project; None deletes it.
Changes = dict[str, bytes | None]
LinkFixer = Callable[[str, str], str]


def current_bytes(root: Path, path: str) -> bytes | None:
    """Return the bytes of a project file, or None if it doesn't exist."""
    return files.read_bytes(files.inside(root, path)) if os.path.lexists(root / path) else None


def lesson_changes(stored: LessonStore, lessons: list[Lesson]) -> Changes:
    """Return the file changes that leave exactly `lessons` on disk. One that only moves keeps its bytes."""
    before = {lesson.origin: lesson for lesson in stored.lessons if lesson.origin}
    changes: Changes = {path: None for path, _ in before}
    for lesson in lessons:
        is_same = lesson.origin and lesson.document.text == before[lesson.origin].document.text
        changes[stored.path(lesson)] = (
            lesson.origin[1] if lesson.origin and is_same else files.encode(lesson.document.text)
        )
    old = dict(before.keys())
    return {path: data for path, data in changes.items() if old.get(path) != data}


def index_changes(
    stored: LessonStore, lessons: list[Lesson], raw_counts: Mapping[str, int], fix_links: LinkFixer
) -> Changes:
    """Return the file changes that bring the indexes' marked blocks and links up to date."""
    lessons = sorted(lessons, key=lambda lesson: (lesson.number is None, lesson.number, lesson.stem))
    changes: Changes = {}

    def keep(path: str, kind: str, heading: str, lines: Callable[[int], list[str]]) -> None:
        def change(text: str) -> str:
            max_lines = indexes.OVERVIEW_LINES - len(indexes.without_block(text).splitlines()) - 3
            return indexes.with_block(fix_links(text, kind), lines(max_lines), path)

        old = current_bytes(stored.root, path)
        if (new := indexes.edit_keeping_encoding(old or f"# {heading}\n".encode(), path, change)) != old:
            changes[path] = new

    counts = {}
    for kind in paths.TYPES:
        own = [lesson for lesson in lessons if lesson.type == kind]
        counts[kind] = (raw_counts.get(kind, 0), len(own) + sum(note.type == kind for note in stored.notes))
        index = f"{stored.folder}/{kind}/index.md"
        if counts[kind][1] or (stored.root / index).exists():
            keep(index, kind, f"Index of {kind}", partial(_all_lines, indexes.index_lines(own)))
            keep(
                f"{stored.folder}/{kind}.md",
                kind,
                kind.title(),
                partial(_all_lines, indexes.category_lines(own)),
            )
    if any(kept for _, kept in counts.values()):
        keep(
            indexes.OVERVIEW,
            "gotchas",
            "Project memory",
            partial(indexes.overview_lines, lessons, counts, stored.folder),
        )
    return changes


def _all_lines(lines: list[str], max_lines: int) -> list[str]:
    return lines


def archive_changes(stored: LessonStore, lessons: list[Lesson], today: str) -> Changes:
    """Return the file changes that put a dated copy of each lesson in .archive/, unless one is there."""
    changes: Changes = {}
    for kind in paths.TYPES:
        folder = f"{stored.folder}/{kind}/.archive"
        origins = [lesson.origin for lesson in lessons if lesson.origin and lesson.type == kind]
        archive = Path(files.inside(stored.root, folder))
        archived = (
            {files.read_bytes(path) for path in archive.glob("*.md") if path.is_file()} if origins else set()
        )
        for path, raw in origins:
            name, copy = f"{folder}/{today}-{Path(path).stem}", 1
            while raw not in archived:
                free = f"{name}.md" if copy == 1 else f"{name}.{copy}.md"
                copy += 1
                if not os.path.lexists(stored.root / free):
                    changes[free] = raw
                    break
    return changes


def stage(save: store.Save, changes: Changes) -> None:
    """Add the changes to a save. Deletions go last, so that a hook never finds a renamed lesson missing."""
    for path, data in sorted(changes.items(), key=lambda change: change[1] is None):
        if data is None:
            save.delete(path)
        else:
            save.write(path, data)


def let_indexes_merge(root: Path, folder: str) -> None:
    """Have git keep both sides of a marked block, so that two branches that added lessons merge.

    MEMORY.md is outside the memory folder, so its rule goes in this clone's own attributes file.
    """
    _add_union_rules(
        Path(files.inside(root, f"{folder}/.gitattributes")),
        "index.md",
        "/gotchas.md",
        "/learned.md",
        "/rejected.jsonl",
    )
    if git_folder := git.attempt(root, "rev-parse", "--git-path", "info/attributes"):
        prefix = (git.attempt(root, "rev-parse", "--show-prefix") or "").strip("\n").replace(" ", "?")
        path = root / git_folder.strip("\n")
        if not path.is_symlink() and not path.parent.is_symlink() and os.access(path.parent.parent, os.W_OK):
            _add_union_rules(path, f"/{prefix}{indexes.OVERVIEW}")


def _add_union_rules(path: Path, *patterns: str) -> None:
    """Add a `merge=union` rule for each pattern to a git attributes file, unless it has it."""
    text = path.read_bytes() if path.is_file() else b""
    lines = [files.encode(f"{pattern} merge=union") for pattern in patterns]
    if missing := [line for line in lines if line not in text.splitlines()]:
        files.replace(path, b"\n".join([*text.splitlines(), *missing, b""]))


def _record_path(root: Path) -> str:
    # In the cache, because a record that came with a clone could have `--undo` write anything.
    return os.path.join(project.project_cache(root), "last-rebuild.json")


def _checksum(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


def _lessons_digest(stored: LessonStore, changes: Changes) -> str:
    """Return a hash of all lesson files as they will be after `changes`."""
    after = dict(lesson.origin for lesson in stored.lessons if lesson.origin) | changes
    return digest({path: _checksum(data) for path, data in after.items() if data is not None})


def is_as_rebuilt(stored: LessonStore) -> bool:
    """Return whether the lessons are just as the last rebuild left them."""
    return json_cache.read(_record_path(stored.root)).get("outline") == _lessons_digest(stored, {})


def undo_record(stored: LessonStore, changes: Changes, to_lessons: Changes) -> dict[str, object]:
    """Return what is needed to undo `changes`. Call it before they are made."""
    before = {path: current_bytes(stored.root, path) for path in changes}
    return {
        "before": {
            path: data if data is None else base64.b64encode(data).decode() for path, data in before.items()
        },
        "after": {path: _checksum(data) for path, data in changes.items()},
        "outline": _lessons_digest(stored, to_lessons),
    }


def save_undo_record(root: Path, record: dict[str, object]) -> None:
    """Keep an undo record in the cache, in place of the last one."""
    json_cache.write(_record_path(root), record)


def undo_rebuild(root: Path) -> list[str]:
    """Put back every file that the last rebuild changed, and return their paths. Undoing again redoes it."""
    with store.transaction(root) as save:
        record = json_cache.read(_record_path(root))
        if not record.get("before"):
            raise Refusal(
                "There is no rebuild to undo. Earlier versions of lessons are in their .archive/ folders."
            )
        edited = [
            path
            for path, checksum in record["after"].items()
            if _checksum(current_bytes(root, path)) != checksum
        ]
        if edited:
            raise Refusal(
                *(f"{path} has changed since the rebuild." for path in edited[:10]),
                "Nothing was undone, as that would lose those changes. The earlier lessons are in .archive/.",
            )
        changes = {
            path: data if data is None else base64.b64decode(data) for path, data in record["before"].items()
        }
        reverse = undo_record(LessonStore(root, ""), changes, {})
        stage(save, changes)
    save_undo_record(root, reverse)
    return sorted(changes)
