"""The shapes of the JSON values that memory stores and returns.

Hooks import this module only for type checking, because importing `typing` would slow each of them.
"""

from typing import Literal, NotRequired, TypedDict

ResultKind = Literal["success", "failure", "refusal", "cancellation"]
Signal = Literal["error", "area", "keyword", "sequence"]


class PendingCall(TypedDict):
    """What is kept of a tool call until its result arrives. It holds no secrets."""

    tool: str
    input: dict[str, str | int | float]


class LogRecord(TypedDict):
    """An observation as it stands on one line of a log. docs/formats.md describes the fields."""

    timestamp: str
    event: Literal["tool_success", "tool_error", "turn_error"]
    tool: str
    input: str  # a JSON object, as text
    output: str
    session: str
    tool_use_id: str
    format: int
    agent: NotRequired[str]
    kind: NotRequired[ResultKind]
    by: NotRequired[Literal["user", "rule"]]
    reason: NotRequired[str]
    hidden: NotRequired[bool]
    error: NotRequired[str]
    cwd: NotRequired[str]


class Cursor(TypedDict):
    """How far a transcript file has been captured."""

    offset: int
    before: int  # a checksum of the bytes just before the offset
    waiting: dict[str, PendingCall]
    listed: NotRequired[bool]  # whether the list of transcripts has it
    read: list[int] | None  # the file's size and time, if it was read to its end


class CaptureStatus(TypedDict):
    """How capture is doing. `drops` counts the captures that failed since the last good one."""

    enabled: bool
    folder: str
    observations: int
    undistilled: int
    last_capture: str | None
    last_distilled: str | None
    drops: int
    last_drop: str | None
    skipped_lines: int
    due: bool


class ErrorSignature(TypedDict):
    """An error that recalls a lesson. With no subjects, or "*", it stands for every error of the template."""

    template: str
    subject: NotRequired[str]
    subjects: NotRequired[list[str]]


class RecallRules(TypedDict):
    """A lesson's `recall:` line: the errors, command triggers and edited paths that bring the lesson back."""

    errors: list[ErrorSignature]
    commands: list[str]
    paths: NotRequired[list[str]]


class LessonSummary(RecallRules):
    """What a hook needs of a lesson. `weight` is its number of occurrences."""

    id: str
    path: str
    active: bool
    is_rule: bool
    weight: int
    title: str
    fix: str
    lesson: str


class Occurrences(TypedDict):
    """How often something occurred, and on which dates first and last."""

    observations: int
    first_seen: NotRequired[str]
    last_seen: NotRequired[str]


class LessonUsage(TypedDict):
    """How often a lesson's error or sequence occurred before and after the lesson was written."""

    id: str
    path: str
    title: str
    status: str
    before: int
    after: int
    last_seen: str | None
    idle: bool
    # Only for a rule, whose `before` and `after` count how often the user said it.
    said_again: NotRequired[int]
    contradicted: NotRequired[bool]


class PromotionCandidate(TypedDict):
    """A lesson that may belong in CLAUDE.md or a skill. `to` says which, and why."""

    path: str
    title: str
    to: str
