"""Read a checkout's lessons, and say what is wrong with them."""

import os
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from pathfinder import store
from pathfinder.core import files
from pathfinder.core.errors import Refusal, explain
from pathfinder.core.redact import redact
from pathfinder.memory.lessons import indexes, recall_index, syntax
from pathfinder.memory.lessons.lesson import BACKTICK_LINE, LINK, Lesson, split_number
from pathfinder.memory.storage import paths
from pathfinder.store import FORMAT, Json, frontmatter

_CODE = re.compile(syntax.CODE)
_REBUILD_FIXES = "`pathfinder distill --rebuild` mends"


@dataclass
class LessonStore:
    """A checkout's lessons as they were on disk when they were loaded."""

    root: Path
    folder: str
    lessons: list[Lesson] = field(default_factory=list)
    # The entries that people wrote in gotchas.md and learned.md. They are read, and never rewritten.
    notes: list[Lesson] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    # Counting unreadable files too, so that a new lesson never takes one's number.
    highest: dict[str, int] = field(default_factory=lambda: dict.fromkeys(paths.TYPES, 0))

    def path(self, lesson: Lesson) -> str:
        """Return a lesson's path, relative to the project."""
        return f"{self.folder}/{lesson.type}/{lesson.file_name}"


def load_lessons(root: Path) -> LessonStore:
    """Read every lesson and note of a checkout. Files that can't be read are listed in `unreadable`."""
    stored = LessonStore(root, paths.folder(root))
    for kind in paths.TYPES:
        for name in recall_index.lesson_file_names(os.path.join(root, stored.folder, kind)):
            stored.highest[kind] = max(stored.highest[kind], split_number(name)[0] or 0)
            try:
                stored.lessons.append(_read(root, f"{stored.folder}/{kind}/{name}", kind))
            except (OSError, Refusal) as error:
                stored.unreadable += explain(error)
        try:
            stored.notes += _read_notes(root, f"{stored.folder}/{kind}.md", kind)
        except (OSError, Refusal) as error:
            stored.unreadable += explain(error)
    return stored


def load_whole(root: Path) -> LessonStore:
    """Load the lessons, having first finished any save that was cut short. The caller holds no lock."""
    if not store.is_unfinished(root):
        return load_lessons(root)
    with store.reading(root):
        return load_lessons(root)


def _read(root: Path, path: str, kind: str) -> Lesson:
    raw = files.read_bytes(files.inside(root, path), recall_index.MAX_BYTES)
    text = files.decode(raw, path)
    if syntax.has_conflict(text):
        raise Refusal(
            f"{path} holds an unresolved git conflict. Keep one side, or save each as its own file."
        )
    lesson = Lesson(kind, Path(path).stem, store.parse(text, path), (path, raw))
    version = lesson.meta.get("format")
    if isinstance(version, int) and version > FORMAT:
        frontmatter.check(lesson.meta, path, "lesson")
    return lesson


def _read_notes(root: Path, path: str, kind: str) -> list[Lesson]:
    """Return the `###` entries that people wrote in gotchas.md or learned.md."""
    if not (root / path).exists():
        return []
    text = indexes.without_block(files.read_text(files.inside(root, path)))
    entries = re.split(r"(?m)^### +", text)[1:]
    return [Lesson(kind, "", store.Document({}, f"# {entry}", None)) for entry in entries]


def find(lessons: list[Lesson], name: str) -> Lesson:
    """Return the one lesson that an id, a file name or `gotchas/7` names, or refuse."""
    kind, _, stem = re.sub(r"(?i)\.md$", "", normalize_name(name)).rpartition("/")
    matches = [
        lesson
        for lesson in lessons
        if kind.rpartition("/")[2] in ("", lesson.type)
        and (
            stem in (lesson.id, normalize_name(lesson.stem))
            or (stem.isdecimal() and lesson.number == int(stem))
        )
    ]
    if len(matches) != 1:
        trouble = "names more than one lesson" if matches else "names no lesson"
        raise Refusal(f'"{name}" {trouble}. Use an id from `pathfinder lessons`.')
    return matches[0]


def normalize_name(name: str) -> str:
    """Return a file name in composed Unicode, since macOS hands out Korean names decomposed."""
    return unicodedata.normalize("NFC", name)


def list_lessons(root: Path) -> list[Json]:
    """Describe every lesson and every note, without secrets, for searching."""
    stored = load_whole(root)
    with_paths = [(lesson, stored.path(lesson)) for lesson in stored.lessons]
    with_paths += [(note, f"{stored.folder}/{note.type}.md") for note in stored.notes]
    return [
        {
            "id": lesson.id,
            "title": redact(lesson.title),
            "text": redact(_searchable_text(lesson)),
            "tags": lesson.list_field("tags"),
            "path": path,
            "type": lesson.type,
            "rule": lesson.is_rule,
            "status": lesson.status,
            "draft": lesson.status == "draft",
            "superseded": lesson.status == "superseded",
            "observations": lesson.count,
            "files": lesson.list_field("files"),
            "commands": list(dict.fromkeys([*lesson.list_field("commands"), *lesson.recall["commands"]])),
        }
        for lesson, path in with_paths
    ]


def _searchable_text(lesson: Lesson) -> str:
    """Return a lesson's text for the search index, without the examples of a generated one."""
    if lesson.is_unedited:
        return "\n".join(lesson.parts.get(part, "") for part in syntax.LABELS)
    return re.sub(r"\A\s*# .*", "", BACKTICK_LINE.sub("", lesson.document.body)).strip()


def lesson_problems(root: Path) -> list[str]:
    """List unreadable files, bad fields and `recall:` lines, repeated numbers and ids, and broken links."""
    stored = load_whole(root)
    problems = list(stored.unreadable)
    stems = {normalize_name(lesson.stem) for lesson in stored.lessons}
    holders: dict[str, list[str]] = defaultdict(list)
    for lesson in stored.lessons:
        path = stored.path(lesson)
        problems += _field_problems(lesson, path)
        holders[f"the id {lesson.id}"].append(path)
        if lesson.number is not None:
            holders[f"number {lesson.number} in {lesson.type}"].append(path)
    problems += [
        f"{' and '.join(paths)} share {what}. {_REBUILD_FIXES} that."
        for what, paths in holders.items()
        if paths[1:]
    ]
    slugs = {split_number(stem)[1] for stem in stems}
    for lesson in [*stored.lessons, *stored.notes]:
        path = stored.path(lesson) if lesson.origin else f"{stored.folder}/{lesson.type}.md"
        for link in LINK.findall(_CODE.sub("", lesson.document.body)):
            stem = link.strip().rpartition("/")[2].removesuffix(".md")
            number, slug = split_number(stem)
            if number is not None and stem not in stems:
                advice = f"{_REBUILD_FIXES} it" if slug in slugs else "Correct or remove it"
                problems.append(f"{path}: the link [[{link}]] leads to no lesson. {advice}.")
    return problems


def _field_problems(lesson: Lesson, path: str) -> list[str]:
    """List what is wrong with a lesson's fields."""
    problems = []
    try:
        frontmatter.check(
            {key: value for key, value in lesson.meta.items() if key != "recall"}, path, "lesson"
        )
    except Refusal as refusal:
        problems += refusal.problems
    line = lesson.recall_line
    if line is not None and syntax.parse_recall(line) is None:
        problems.append(
            f"{path}: hooks can't read `recall:`, so this lesson is silent. Write {syntax.RECALL_SHAPE}."
        )
    return problems


def lesson_files(root: Path) -> list[Path]:
    """Return the paths of a checkout's lesson files, without reading them."""
    memory = root / paths.folder(root)
    return [
        memory / kind / name
        for kind in paths.TYPES
        for name in recall_index.lesson_file_names(str(memory / kind))
    ]


def count_rules(root: Path) -> int:
    """Count the user's rules that are in force, from the summaries that the hooks keep."""
    return sum(lesson["is_rule"] for lesson in recall_index.active_lessons(str(root)))


def searchable_files(root: Path) -> list[Path]:
    """Return the paths of every file that `list_lessons` reads."""
    return lesson_files(root) + [root / paths.folder(root) / f"{kind}.md" for kind in paths.TYPES]
