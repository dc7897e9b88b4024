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
from pathfinder.memory.lessons.lesson_store import Shelf
from pathfinder.memory.storage import json_cache, paths

# A file's new bytes by its path in the project; None deletes it.
Changes = dict[str, bytes | None]
Mender = Callable[[str, str], str]


def current(root: Path, path: str) -> bytes | None:
    return files.read_bytes(files.inside(root, path)) if os.path.lexists(root / path) else None


def lesson_changes(shelf: Shelf, lessons: list[Lesson]) -> Changes:
    """What makes the shelf hold exactly `lessons`. One that only moves keeps its bytes."""
    before = {lesson.origin: lesson for lesson in shelf.lessons if lesson.origin}
    changes: Changes = {path: None for path, _ in before}
    for lesson in lessons:
        is_same = lesson.origin and lesson.document.text == before[lesson.origin].document.text
        changes[shelf.path(lesson)] = (
            lesson.origin[1] if lesson.origin and is_same else files.encode(lesson.document.text)
        )
    old = dict(before.keys())
    return {path: data for path, data in changes.items() if old.get(path) != data}


def index_changes(
    shelf: Shelf, lessons: list[Lesson], raw_counts: Mapping[str, int], mend: Mender
) -> Changes:
    """The marked blocks brought in step. Outside them only links to lessons that moved are changed."""
    lessons = sorted(lessons, key=lambda lesson: (lesson.number is None, lesson.number, lesson.stem))
    changes: Changes = {}

    def keep(path: str, kind: str, heading: str, lines: Callable[[int], list[str]]) -> None:
        def change(text: str) -> str:
            room = indexes.OVERVIEW_LINES - len(indexes.without_block(text).splitlines()) - 3
            return indexes.with_block(mend(text, kind), lines(room), path)

        old = current(shelf.root, path)
        if (new := indexes.edited(old or f"# {heading}\n".encode(), path, change)) != old:
            changes[path] = new

    counts = {}
    for kind in paths.TYPES:
        own = [lesson for lesson in lessons if lesson.type == kind]
        counts[kind] = (raw_counts.get(kind, 0), len(own) + sum(note.type == kind for note in shelf.notes))
        index = f"{shelf.folder}/{kind}/index.md"
        if counts[kind][1] or (shelf.root / index).exists():
            keep(index, kind, f"Index of {kind}", partial(_whole, indexes.index(own)))
            keep(f"{shelf.folder}/{kind}.md", kind, kind.title(), partial(_whole, indexes.category(own)))
    if any(kept for _, kept in counts.values()):
        keep(
            indexes.OVERVIEW,
            "gotchas",
            "Project memory",
            partial(indexes.overview, lessons, counts, shelf.folder),
        )
    return changes


def _whole(lines: list[str], room: int) -> list[str]:
    return lines


def archive_changes(shelf: Shelf, lessons: list[Lesson], today: str) -> Changes:
    """A dated copy of each of these lessons, unless the archive holds those very bytes already."""
    changes: Changes = {}
    for kind in paths.TYPES:
        folder = f"{shelf.folder}/{kind}/.archive"
        origins = [lesson.origin for lesson in lessons if lesson.origin and lesson.type == kind]
        archive = Path(files.inside(shelf.root, folder))
        held = (
            {files.read_bytes(path) for path in archive.glob("*.md") if path.is_file()} if origins else set()
        )
        for path, raw in origins:
            name, copy = f"{folder}/{today}-{Path(path).stem}", 1
            while raw not in held:
                free = f"{name}.md" if copy == 1 else f"{name}.{copy}.md"
                copy += 1
                if not os.path.lexists(shelf.root / free):
                    changes[free] = raw
                    break
    return changes


def stage(save: store.Save, changes: Changes) -> None:
    for path, data in changes.items():
        if data is None:
            save.delete(path)
        else:
            save.write(path, data)


def let_indexes_merge(root: Path, folder: str) -> None:
    """Have git keep both sides of a marked block, so that two branches that added lessons merge.

    MEMORY.md is outside the memory folder, so its rule goes in this clone's own attributes file.
    """
    _add_lines(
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
            _add_lines(path, f"/{prefix}{indexes.OVERVIEW}")


def _add_lines(path: Path, *patterns: str) -> None:
    text = path.read_bytes() if path.is_file() else b""
    lines = [files.encode(f"{pattern} merge=union") for pattern in patterns]
    if missing := [line for line in lines if line not in text.splitlines()]:
        files.replace(path, b"\n".join([*text.splitlines(), *missing, b""]))


def _record_path(root: Path) -> str:
    # In the cache, because a record that came with a clone could have `--undo` write anything.
    return os.path.join(project.project_cache(root), "last-rebuild.json")


def _checksum(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


def _outline(shelf: Shelf, changes: Changes) -> str:
    after = dict(lesson.origin for lesson in shelf.lessons if lesson.origin) | changes
    return digest({path: _checksum(data) for path, data in after.items() if data is not None})


def is_as_rebuilt(shelf: Shelf) -> bool:
    """Whether the lessons are just as the last rebuild left them."""
    return json_cache.read(_record_path(shelf.root)).get("outline") == _outline(shelf, {})


def undo_record(shelf: Shelf, changes: Changes, to_lessons: Changes) -> dict[str, object]:
    """What `remember` keeps of `changes`, which have not been made yet."""
    before = {path: current(shelf.root, path) for path in changes}
    return {
        "before": {
            path: data if data is None else base64.b64encode(data).decode() for path, data in before.items()
        },
        "after": {path: _checksum(data) for path, data in changes.items()},
        "outline": _outline(shelf, to_lessons),
    }


def remember(root: Path, record: dict[str, object]) -> None:
    json_cache.write(_record_path(root), record)


def undo(root: Path) -> list[str]:
    """Put back every file that the last rebuild changed, and return their paths. Undoing again redoes it."""
    with store.transaction(root) as save:
        record = json_cache.read(_record_path(root))
        if not record.get("before"):
            raise Refusal(
                "There is no rebuild to undo. Earlier versions of lessons are in their .archive/ folders."
            )
        edited = [
            path for path, checksum in record["after"].items() if _checksum(current(root, path)) != checksum
        ]
        if edited:
            raise Refusal(
                *(f"{path} has changed since the rebuild." for path in edited[:10]),
                "Nothing was undone, as that would lose those changes. The earlier lessons are in .archive/.",
            )
        changes = {
            path: data if data is None else base64.b64decode(data) for path, data in record["before"].items()
        }
        reverse = undo_record(Shelf(root, ""), changes, {})
        stage(save, changes)
    remember(root, reverse)
    return sorted(changes)
