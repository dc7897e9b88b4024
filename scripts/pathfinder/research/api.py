"""What the rest of Pathfinder may use of web research."""

from pathfinder.research.check import check_session
from pathfinder.research.cycle.briefing import step_subject
from pathfinder.research.cycle.no_model import gather_passages
from pathfinder.research.cycle.saving import write as write_ledger
from pathfinder.research.cycle.steps import LEASE_SECONDS, Action, Step, release_steps, take_step
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.ledger.load import read_ledger
from pathfinder.research.ledger.models import Agenda, Claim, Evidence, Hole, Link, Quote, id_number
from pathfinder.research.lifecycle import MAX_ITERATIONS, SessionOptions, add_cost, begin, pause, resume
from pathfinder.research.reading.sharing import SharingRules
from pathfinder.research.report.summary import status_block
from pathfinder.research.report.write import write_report
from pathfinder.research.status import session_status

__all__ = [
    "LEASE_SECONDS",
    "MAX_ITERATIONS",
    "Action",
    "Agenda",
    "Claim",
    "Evidence",
    "Hole",
    "Ledger",
    "Link",
    "Quote",
    "SessionOptions",
    "SharingRules",
    "Step",
    "add_cost",
    "begin",
    "check_session",
    "gather_passages",
    "id_number",
    "pause",
    "read_ledger",
    "release_steps",
    "resume",
    "session_status",
    "status_block",
    "step_subject",
    "take_step",
    "write_ledger",
    "write_report",
]
