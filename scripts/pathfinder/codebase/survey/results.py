"""The shape that every check of a survey reports in."""

from enum import StrEnum

from pathfinder.languages.manifests import Table


class CheckStatus(StrEnum):
    """How a check, or one fitness rule, came out. A check that did not run is never `PASS`."""

    PASS = "pass"
    FAIL = "fail"
    ADVISORY = "advisory"
    REQUIRED_FAIL = "required_fail"
    NOT_APPLICABLE = "not_applicable"
    NOT_CHECKED = "not_checked"
    TIMEOUT = "timeout"
    ERROR = "error"


def not_checked(reason: str, status: CheckStatus = CheckStatus.NOT_CHECKED) -> Table:
    """Return the result of a check that did not run, with the reason as its note."""
    return {"status": status.value, "note": f"not checked: {reason}"}


def issue_list(items: list[Table]) -> Table:
    """Return the result of a check that ran and found these issues. It passes if there are none."""
    status = CheckStatus.ADVISORY if items else CheckStatus.PASS
    return {"status": status.value, "count": len(items), "items": items}
