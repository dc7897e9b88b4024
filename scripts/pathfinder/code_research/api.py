"""What the rest of Pathfinder may call. The write guard alone imports `permits`, which needs no library."""

from pathfinder.code_research.check import all_findings, check, is_stale
from pathfinder.code_research.lookup import find_if_code, readable

__all__ = ["all_findings", "check", "find_if_code", "is_stale", "readable"]
