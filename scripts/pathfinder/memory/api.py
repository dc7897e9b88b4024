"""What the rest of Pathfinder may call. Hooks use `hook_api` instead, which needs no libraries."""

from pathfinder.memory.capture.status import summary as capture_status
from pathfinder.memory.lessons.lesson_store import (
    lesson_files,
    lesson_problems,
    list_lessons,
    searchable_files,
)
from pathfinder.memory.lessons.lesson_store import load as load_lessons

__all__ = [
    "capture_status",
    "lesson_files",
    "lesson_problems",
    "list_lessons",
    "load_lessons",
    "searchable_files",
]
