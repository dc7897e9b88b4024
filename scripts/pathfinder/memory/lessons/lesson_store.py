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
from pathfinder.memory.lessons import indexes, recall_index
from pathfinder.memory.lessons.lesson import BACKTICK_LINE, LINK, Lesson, split_name
from pathfinder.memory.storage import paths as place
from pathfinder.store import FORMAT, Json, frontmatter

_CODE = re.compile(r"```[\s\S]*?```|`[^`\n]*`")
_CONFLICT = re.compile(r"^<{7} [\s\S]*?^>{7} ", re.M)
_MEND = "`pathfinder distill --rebuild` mends"


@dataclass
class Shelf:
    root: Path
    folder: str
    lessons: list[Lesson] = field(default_factory=list)
    # The entries that people wrote in gotchas.md and learned.md. They are read, and never rewritten.
    notes: list[Lesson] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    # Counting unreadable files too, so that a new lesson never takes one's number.
    highest: dict[str, int] = field(default_factory=lambda: dict.fromkeys(place.TYPES, 0))

    def path(self, lesson: Lesson) -> str:
        return f"{self.folder}/{lesson.type}/{lesson.file_name}"


def load(root: Path) -> Shelf:
    shelf = Shelf(root, place.folder(root))
    for kind in place.TYPES:
        for name in recall_index.names(os.path.join(root, shelf.folder, kind)):
            shelf.highest[kind] = max(shelf.highest[kind], split_name(name)[0] or 0)
            try:
                shelf.lessons.append(_read(root, f"{shelf.folder}/{kind}/{name}", kind))
            except (OSError, Refusal) as error:
                shelf.unreadable += explain(error)
        try:
            shelf.notes += _notes(root, f"{shelf.folder}/{kind}.md", kind)
        except (OSError, Refusal) as error:
            shelf.unreadable += explain(error)
    return shelf


def _read(root: Path, path: str, kind: str) -> Lesson:
    raw = files.read_bytes(files.inside(root, path), recall_index.MAX_BYTES)
    text = files.decode(raw, path)
    if _CONFLICT.search(_CODE.sub("", text)):
        raise Refusal(
            f"{path} holds an unresolved git conflict. Keep one side, or save each as its own file."
        )
    lesson = Lesson(kind, Path(path).stem, store.parse(text, path), (path, raw))
    version = lesson.meta.get("format")
    if isinstance(version, int) and version > FORMAT:
        frontmatter.check(lesson.meta, path, "lesson")
    return lesson


def _notes(root: Path, path: str, kind: str) -> list[Lesson]:
    if not (root / path).exists():
        return []
    text = indexes.without_block(files.read_text(files.inside(root, path)))
    entries = re.split(r"(?m)^### +", text)[1:]
    return [Lesson(kind, "", store.Document({}, f"# {entry}", None)) for entry in entries]


def find(lessons: list[Lesson], name: str) -> Lesson:
    """The lesson that an id, a file's name or `gotchas/7` stands for."""
    kind, _, stem = re.sub(r"(?i)\.md$", "", composed(name)).rpartition("/")
    found = [
        lesson
        for lesson in lessons
        if kind.rpartition("/")[2] in ("", lesson.type)
        and (stem in (lesson.id, composed(lesson.stem)) or (stem.isdecimal() and lesson.number == int(stem)))
    ]
    if len(found) != 1:
        trouble = "names more than one lesson" if found else "names no lesson"
        raise Refusal(f'"{name}" {trouble}. Use an id from `pathfinder lessons`.')
    return found[0]


def composed(name: str) -> str:
    """macOS hands out Korean file names decomposed, while text is composed when read."""
    return unicodedata.normalize("NFC", name)


def listing(root: Path) -> list[Json]:
    """Every lesson, and every entry that people wrote in the category files, for searching."""
    shelf = load(root)
    placed = [(lesson, shelf.path(lesson)) for lesson in shelf.lessons]
    placed += [(note, f"{shelf.folder}/{note.type}.md") for note in shelf.notes]
    return [
        {
            "id": lesson.id,
            "title": redact(lesson.title),
            "text": redact(_words_of(lesson)),
            "tags": lesson.listed("tags"),
            "path": path,
            "type": lesson.type,
            "status": lesson.status,
            "draft": lesson.status == "draft",
            "superseded": lesson.status == "superseded",
            "observations": lesson.count,
            "files": lesson.listed("files"),
            "commands": list(dict.fromkeys([*lesson.listed("commands"), *lesson.recall["commands"]])),
        }
        for lesson, path in placed
    ]


def _words_of(lesson: Lesson) -> str:
    if lesson.is_untouched:
        return "\n".join(lesson.parts.get(part, "") for part in recall_index.LABELS)
    return re.sub(r"\A\s*# .*", "", BACKTICK_LINE.sub("", lesson.document.body)).strip()


def problems(root: Path) -> list[str]:
    """Unreadable files, bad fields and `recall:` lines, numbers and ids used twice, and broken links."""
    shelf = load(root)
    found = list(shelf.unreadable)
    stems = {composed(lesson.stem) for lesson in shelf.lessons}
    holders: dict[str, list[str]] = defaultdict(list)
    for lesson in shelf.lessons:
        path = shelf.path(lesson)
        found += _field_problems(lesson, path)
        holders[f"the id {lesson.id}"].append(path)
        if lesson.number is not None:
            holders[f"number {lesson.number} in {lesson.type}"].append(path)
    found += [
        f"{' and '.join(paths)} share {what}. {_MEND} that." for what, paths in holders.items() if paths[1:]
    ]
    slugs = {split_name(stem)[1] for stem in stems}
    for lesson in [*shelf.lessons, *shelf.notes]:
        path = shelf.path(lesson) if lesson.origin else f"{shelf.folder}/{lesson.type}.md"
        for link in LINK.findall(_CODE.sub("", lesson.document.body)):
            stem = link.strip().rpartition("/")[2].removesuffix(".md")
            number, slug = split_name(stem)
            if number is not None and stem not in stems:
                advice = f"{_MEND} it" if slug in slugs else "Correct or remove it"
                found.append(f"{path}: the link [[{link}]] leads to no lesson. {advice}.")
    return found


def _field_problems(lesson: Lesson, path: str) -> list[str]:
    found = []
    try:
        frontmatter.check(
            {key: value for key, value in lesson.meta.items() if key != "recall"}, path, "lesson"
        )
    except Refusal as refusal:
        found += refusal.problems
    line = recall_index.header_line(lesson.document.text, "recall")
    if line is not None and recall_index.parse_recall(line) is None:
        found.append(
            f"{path}: hooks can't read `recall:`, so this lesson is silent. "
            f"Write {recall_index.RECALL_SHAPE}."
        )
    return found


def lesson_files(root: Path) -> list[Path]:
    memory = root / place.folder(root)
    return [memory / kind / name for kind in place.TYPES for name in recall_index.names(str(memory / kind))]


def searchable_files(root: Path) -> list[Path]:
    return lesson_files(root) + [root / place.folder(root) / f"{kind}.md" for kind in place.TYPES]
