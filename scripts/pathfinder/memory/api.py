"""What the rest of Pathfinder may call. Hooks use `hook_api` instead, which needs no libraries."""

from typing import TYPE_CHECKING

from pathfinder.core.lazy import import_on_use

if TYPE_CHECKING:
    from pathfinder.memory.capture.backfill import backfill
    from pathfinder.memory.capture.status import capture_status
    from pathfinder.memory.distillation.apply import apply_decisions, describe_result, set_status
    from pathfinder.memory.distillation.candidates import (
        candidate_details,
        candidate_page,
        count_routine,
        describe_clusters,
        instruction_page,
        open_candidates,
        open_instructions,
    )
    from pathfinder.memory.distillation.decisions import Decisions
    from pathfinder.memory.distillation.scan import (
        Scan,
        Selection,
        after_saving,
        scan,
        scan_preview,
        scan_totals,
    )
    from pathfinder.memory.distillation.usefulness import IDLE_DAYS, lesson_usage
    from pathfinder.memory.distillation.workflow import hand_off, remember, write_lessons
    from pathfinder.memory.lessons.lesson_store import (
        count_rules,
        lesson_files,
        lesson_problems,
        list_lessons,
        load_whole,
        searchable_files,
    )
    from pathfinder.memory.lessons.saving import undo_rebuild
    from pathfinder.memory.models import CaptureStatus, LessonUsage
    from pathfinder.memory.storage.paths import HOW_TO_STOP
else:
    __getattr__ = import_on_use(__name__)

__all__ = [
    "HOW_TO_STOP",
    "IDLE_DAYS",
    "CaptureStatus",
    "Decisions",
    "LessonUsage",
    "Scan",
    "Selection",
    "after_saving",
    "apply_decisions",
    "backfill",
    "candidate_details",
    "candidate_page",
    "capture_status",
    "count_routine",
    "count_rules",
    "describe_clusters",
    "describe_result",
    "hand_off",
    "instruction_page",
    "lesson_files",
    "lesson_problems",
    "lesson_usage",
    "list_lessons",
    "load_whole",
    "open_candidates",
    "open_instructions",
    "remember",
    "scan",
    "scan_preview",
    "scan_totals",
    "searchable_files",
    "set_status",
    "undo_rebuild",
    "write_lessons",
]
