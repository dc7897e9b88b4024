"""What the rest of Pathfinder may call. The write guard alone imports `permits`, which needs no library."""

from typing import TYPE_CHECKING

from pathfinder.core.lazy import import_on_use

if TYPE_CHECKING:
    from pathfinder.code_research.check import FindingStatus, ListedFinding, all_findings, check, is_stale
    from pathfinder.code_research.lookup import find_if_code, readable
    from pathfinder.code_research.merge import join_research
    from pathfinder.code_research.workflow.plan import assess_impact
    from pathfinder.code_research.workflow.start_request import StartRequest
    from pathfinder.code_research.workflow.steps import (
        finish_research,
        list_usages,
        record_decision,
        review_research,
        run_cross_reviews,
        start_research,
        verify_document,
    )
else:
    __getattr__ = import_on_use(__name__)

__all__ = [
    "FindingStatus",
    "ListedFinding",
    "StartRequest",
    "all_findings",
    "assess_impact",
    "check",
    "find_if_code",
    "finish_research",
    "is_stale",
    "join_research",
    "list_usages",
    "readable",
    "record_decision",
    "review_research",
    "run_cross_reviews",
    "start_research",
    "verify_document",
]
