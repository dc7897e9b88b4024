"""A cached summary of each lesson, from which hooks recall without loading YAML or reading every file."""

from __future__ import annotations

import os
import re
import time

from pathfinder.core import files, project
from pathfinder.core.errors import Refusal
from pathfinder.memory.storage import json_cache, paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from pathfinder.memory.models import ErrorSignature, LessonSummary

MAX_BYTES = 1024 * 1024
_YAML_NULLS = ("~", "null", "Null", "NULL")
_MAX_FIELD_LENGTH = 300
_SUBJECT_IS_CAUSE = ("command not found", "module", "package", "flag", "option")
# File times come from a coarser clock than ours.
_CLOCK_SLACK_NS = 20_000_000


def lesson_file_names(folder: str) -> list[str]:
    """Return the names of the lesson files in one type's folder, in order."""
    entries = os.listdir(folder) if os.path.isdir(folder) else []
    return sorted(
        name
        for name in entries
        if name.lower().endswith(".md") and name.lower() not in ("index.md", "readme.md") and name[0] != "."
    )


def active_lessons(root: str) -> list[LessonSummary]:
    """Return the active lessons of this checkout and the main one. Only changed files are read again."""
    began = time.time_ns()
    cache_path = os.path.join(project.project_cache(root), "lesson-summaries.json")
    cached = json_cache.read(cache_path)
    entries: dict[str, Any] = {}
    for checkout, path in _lesson_paths(root):
        stamp = files.change_stamp(os.lstat(path))
        entry = cached.get(path)
        if not entry or entry[0] != stamp:
            entry = [stamp, _summarize(checkout, path, root)]
        entries[path] = entry
    # A worktree's own copy of a lesson comes first, and decides.
    by_id: dict[str, LessonSummary] = {}
    for _, lesson in entries.values():
        if lesson:
            by_id.setdefault(lesson["id"], lesson)
    lessons = [lesson for lesson in by_id.values() if lesson["active"]]
    try:
        if entries != cached:
            json_cache.write(cache_path, entries)
        _write_gate_summary(root, lessons, began - _CLOCK_SLACK_NS)
    except OSError:
        return lessons  # without its cache, recall is only slower
    return lessons


def _lesson_paths(root: str) -> Iterator[tuple[str, str]]:
    """Yield the checkout and the path of each lesson file, this checkout's before the main one's."""
    for checkout in dict.fromkeys([root, project.main_checkout(root)]):
        for kind in paths.TYPES:
            folder = os.path.join(checkout, paths.folder(checkout), kind)
            if files.is_inside(checkout, folder):
                for name in lesson_file_names(folder):
                    yield checkout, os.path.join(folder, name)


def _summarize(checkout: str, path: str, root: str) -> LessonSummary | None:
    """Read what a hook needs of one lesson file, or return None if it can't be read."""
    from pathfinder.core import frontmatter
    from pathfinder.memory.lessons import syntax

    try:
        text = files.read_text(files.inside(checkout, path), MAX_BYTES)
    except (OSError, Refusal):
        return None  # `pathfinder check` names it
    if syntax.has_conflict(text):
        return None  # `pathfinder check` names this too
    header, body = frontmatter.split(text)
    header = header or ""
    # YAML lets a value, or a list's first item, stand on the line below its key.
    unfolded = re.sub(r":[ \t]*\n(?=[ -])", ": ", header)
    fields = syntax.backtick_fields(body)
    for key in ("id", "status", "superseded_by", "observations", "kind"):
        value = frontmatter.plain_value(unfolded, key)
        if value is not None:
            fields[key] = "" if value in _YAML_NULLS else value
    parts = syntax.sections(body)
    title = parts.get("title", "")
    count = fields.get("observations", "")
    rules = syntax.parse_recall(frontmatter.raw_value(header, "recall") or "")
    errors = rules["errors"] if rules else []
    if frontmatter.raw_value(header, "clusters") is not None:
        errors = [_kept_to_named_subjects(error, body) for error in errors]
    return {
        "id": fields.get("id") or os.path.basename(path),
        "path": os.path.relpath(path, root) if checkout == root else path,
        "active": syntax.status(fields.get("status", ""), fields.get("superseded_by", ""), title) == "active",
        "is_rule": fields.get("kind") == "rule",
        "weight": int(count[:9]) if count.isdecimal() else 0,
        "title": title[:_MAX_FIELD_LENGTH],
        "fix": syntax.advice(body, parts)[:_MAX_FIELD_LENGTH],
        "lesson": parts.get("lesson", "")[:_MAX_FIELD_LENGTH],
        "errors": errors,
        "commands": rules["commands"] if rules else [],
        "paths": rules.get("paths", []) if rules else [],
    }


def _kept_to_named_subjects(error: ErrorSignature, body: str) -> ErrorSignature:
    """Where the subject is the cause, keep a lesson that lists none to those that it mentions."""
    template = error["template"].lower()
    if error.keys() != {"template"} or not any(map(template.__contains__, _SUBJECT_IS_CAUSE)):
        return error
    words = re.findall(r"[\w@./-]+", body.replace("\\", ""))
    return {"template": error["template"], "subjects": sorted({word.rstrip(".") for word in words})}


def _write_gate_summary(root: str, lessons: list[LessonSummary], as_of: int) -> None:
    """Leave what the gates in `hooks/gates/` need to keep Python from starting when nothing can apply.

    The first line says whether any lesson has `errors`, `commands` and `paths`. Each other line is the words
    of one trigger, or in a second file of one path. Every line ends in ` ;`.
    """
    kinds = []
    if any(lesson["errors"] for lesson in lessons):
        kinds.append("errors")
    if any(lesson["commands"] for lesson in lessons):
        kinds.append("commands")
    patterns = sorted({pattern for lesson in lessons for pattern in lesson.get("paths", ())})
    if patterns:
        kinds.append("paths")
    triggers = sorted({command for lesson in lessons for command in lesson["commands"]})
    # The gate looks for the words in JSON, where only plain ones are surely spelled as they are.
    plain = [[word for word in trigger.split() if _is_plain(word)] for trigger in triggers]
    project_folder = os.environ.get("CLAUDE_PROJECT_DIR") or root
    if not os.path.isabs(project_folder) or ".." in project_folder.split(os.sep):
        return
    path = os.path.join(f"{project.cache_folder()}/gates{project_folder}", ".lessons")
    if patterns:
        pieces = [filter(_is_plain, re.split(r"[*?/]", pattern)) for pattern in patterns]
        files.replace(f"{path}-paths", _gate_lines([kinds, *pieces]))
    files.replace(path, _gate_lines([kinds, *plain]))
    os.utime(path, ns=(as_of, as_of))


def _gate_lines(rows: list[Iterable[str]]) -> str:
    return "".join(f"{' '.join(words)} ;\n" for words in rows)


def _is_plain(word: str) -> bool:
    return word.isascii() and all(character.isalnum() or character in "-_.:" for character in word)
