"""The keys that code research writes to a session's state file. Their names are deep-work's."""

from __future__ import annotations

from typing import Literal, TypedDict

from pathfinder.store import Json

ReviewState = Literal["idle", "in_progress", "completed", "skipped"]


class StateChanges(TypedDict, total=False):
    """New values for some keys of the state file."""

    status: Literal["running", "completed"]
    current_phase: str
    research_options: Json
    research_run: Json
    research_started_at: str
    iteration_count: int
    """The number of the latest backup, research.vN.md."""

    # What is known before the workers start.
    topology: object
    health_report: object
    fitness_baseline: object
    unresolved_required_issues: object
    evolve_insights_run_id: str
    cross_project_memory: Json

    # Completion: every citation and snippet was found true.
    research_complete: bool
    research_completed_at: str
    last_research_commit: str | None

    review_state: ReviewState
    research_review_round: int
    phase_review: Json
    review_results: Json

    # Approval: the user accepted the text that has this SHA-256.
    research_approved: bool
    research_approved_at: str | None
    research_approved_hash: str | None


NOT_APPROVED = StateChanges(research_approved=False, research_approved_at=None, research_approved_hash=None)
NOT_REVIEWED = StateChanges(review_state="idle", research_review_round=0)
