"""What the rest of Pathfinder may use of web research."""

from typing import TYPE_CHECKING

from pathfinder.core.lazy import import_on_use

if TYPE_CHECKING:
    from pathfinder.research.answer.standing import doubtful_sentences
    from pathfinder.research.check import check_session
    from pathfinder.research.cleanup import is_empty_session
    from pathfinder.research.conversations import (
        begin_in_conversation,
        find_session,
        find_session_by_full_id,
        resume_in_conversation,
        similar_sessions,
        switch_conversation,
    )
    from pathfinder.research.cycle.allowance import read
    from pathfinder.research.cycle.briefing import brief, matching_claims, step_subject
    from pathfinder.research.cycle.no_model import gather_passages
    from pathfinder.research.cycle.progress import progress_after_step
    from pathfinder.research.cycle.record import record_step
    from pathfinder.research.cycle.saving import pause, write_ledger
    from pathfinder.research.cycle.search_pause import paused_for_search, paused_reply
    from pathfinder.research.cycle.steps import LEASE_SECONDS, Action, Step, release_steps, take_step
    from pathfinder.research.document_check.follow_up import research_failures
    from pathfinder.research.document_check.listing import list_citations
    from pathfinder.research.document_check.preparing import (
        OpenedDocument,
        find_or_begin,
        open_document,
        prepare,
    )
    from pathfinder.research.document_check.record import record_verdicts
    from pathfinder.research.document_check.reports import write_reports
    from pathfinder.research.document_check.results import full_result, progress_line
    from pathfinder.research.document_check.standing import check_document_session, reported_statements
    from pathfinder.research.document_check.state import read_check
    from pathfinder.research.document_check.steps import brief_check, check_status, take_check_step
    from pathfinder.research.follow_ups import ask
    from pathfinder.research.ledger.audit import read_audit
    from pathfinder.research.ledger.depth import DEFAULT_DEPTH, DEPTHS
    from pathfinder.research.ledger.ledger import Ledger
    from pathfinder.research.ledger.load import read_ledger
    from pathfinder.research.ledger.models import Agenda, Claim, Evidence, Hole, Link, Quote, id_number
    from pathfinder.research.lifecycle import MAX_ITERATIONS, SessionOptions, add_cost, begin, resume
    from pathfinder.research.merge.session import finish_join, has_misfits, is_joined, join_session
    from pathfinder.research.reading.request import ReadRequest
    from pathfinder.research.reading.sharing import SharingRules
    from pathfinder.research.refresh import refresh_session
    from pathfinder.research.report.formats import REPORT_FORMATS
    from pathfinder.research.report.write import write_report
    from pathfinder.research.status import read_record, session_status
    from pathfinder.research.steer import SteerRequest, steer_session
    from pathfinder.research.web_search.outage import (
        THE_WEB,
        catch_up_on_searches,
        check_search_settings,
        search_notice,
    )
    from pathfinder.research.web_search.transcripts import EVENTS_VARIABLE, read_search_log
else:
    __getattr__ = import_on_use(__name__)

__all__ = [
    "DEFAULT_DEPTH",
    "DEPTHS",
    "EVENTS_VARIABLE",
    "LEASE_SECONDS",
    "MAX_ITERATIONS",
    "REPORT_FORMATS",
    "THE_WEB",
    "Action",
    "Agenda",
    "Claim",
    "Evidence",
    "Hole",
    "Ledger",
    "Link",
    "OpenedDocument",
    "Quote",
    "ReadRequest",
    "SessionOptions",
    "SharingRules",
    "SteerRequest",
    "Step",
    "add_cost",
    "ask",
    "begin",
    "begin_in_conversation",
    "brief",
    "brief_check",
    "catch_up_on_searches",
    "check_document_session",
    "check_search_settings",
    "check_session",
    "check_status",
    "doubtful_sentences",
    "find_or_begin",
    "find_session",
    "find_session_by_full_id",
    "finish_join",
    "full_result",
    "gather_passages",
    "has_misfits",
    "id_number",
    "is_empty_session",
    "is_joined",
    "join_session",
    "list_citations",
    "matching_claims",
    "open_document",
    "pause",
    "paused_for_search",
    "paused_reply",
    "prepare",
    "progress_after_step",
    "progress_line",
    "read",
    "read_audit",
    "read_check",
    "read_ledger",
    "read_record",
    "read_search_log",
    "record_step",
    "record_verdicts",
    "refresh_session",
    "release_steps",
    "reported_statements",
    "research_failures",
    "resume",
    "resume_in_conversation",
    "search_notice",
    "session_status",
    "similar_sessions",
    "steer_session",
    "step_subject",
    "switch_conversation",
    "take_check_step",
    "take_step",
    "write_ledger",
    "write_report",
    "write_reports",
]
