"""Times as they are stored: in UTC, to the second."""

from datetime import UTC, datetime


def stamp(moment: datetime) -> str:
    """Write a moment as it is stored, such as `2026-03-31T12:00:00Z`."""
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def now() -> str:
    """Return the present moment as it is stored."""
    return stamp(datetime.now(UTC))
