"""The shape of a report. It is saved as `report.json`, and every other format is drawn from it."""

from typing import TypedDict

from pathfinder.store import Json


class FlagRow(TypedDict):
    kind: str
    subject: str
    text: str


class CheckRow(TypedDict):
    check: str
    passed: int
    total: int
    # For a check of quotations or claims, the claims where it failed.
    failed_claims: list[str]


class LinkRow(TypedDict):
    """How one piece of evidence, named by `id`, counts for a claim."""

    id: str
    verdict: str
    side: str
    condition: str
    holds: bool | None
    reason: str
    discounted: str


class ClaimRow(TypedDict):
    id: str
    statement: str
    strength: float
    band: str
    standing: str
    conditions: list[str]
    supporting_works: int
    rebutting_works: int
    publishers: list[str]
    # False if a supporting file names no publisher, so that their number can't be told.
    publishers_known: bool
    counter_searched: bool
    iteration: int
    history: list[Json]
    flags: list[FlagRow]
    evidence: list[LinkRow]


class QuoteRow(TypedDict):
    text: str
    sentence: str
    before: str
    after: str
    page: int | None
    line: int | None
    place: str
    struck_out: bool
    heading: str
    columns: list[str]
    checked: bool


class EvidenceRow(TypedDict):
    id: str
    # The `n` of its source.
    source: int
    address: str
    source_type: str
    authority: float
    primary: bool
    summary: str
    iteration: int
    note: str
    quotes: list[QuoteRow]


class SourceRow(TypedDict):
    n: int
    address: str
    title: str
    authors: list[str]
    site: str
    publisher: str
    published: str
    age_days: int | None
    fetched_at: str
    sha256: str
    source_type: str
    abstract_only: bool
    status: str
    # Which copy was read, if the address itself could not be. `read_at` is then that copy's address.
    via: str
    read_at: str
    # Those of `title`, `published` and `status` that a worker took from the source's text.
    supplied: list[str]
    works: list[str]
    # The `n` of the first source that is the same work: its own, unless it is a copy.
    work: int
    struck: bool


class GapRow(TypedDict):
    id: str
    question: str
    explored: bool


class UnreadRow(TypedDict):
    """A file, folder or address that was not read, or of which a part was not."""

    source: str
    reason: str


class GrowthRow(TypedDict):
    """How many claims and pieces of evidence there were after an iteration."""

    iteration: int
    claims: int
    evidence: int
    question: str


class SentenceRow(TypedDict):
    """A sentence, table cell or heading of an answer. `start` and `end` are offsets in that answer."""

    id: str
    text: str
    kind: str
    start: int
    end: int
    # The claims that it cites or, if it cites none, those that are cited beside it.
    claims: list[str]
    verdict: str
    reason: str
    # The sources' words that the auditor picked to show its verdict.
    shown_by: list[str]


class UnknownRow(TypedDict):
    """An explored hole that its worker could not answer in full."""

    id: str
    question: str
    answered: str
    missing: str


class FollowUpRow(TypedDict):
    question: str
    answer: str
    missing: str
    sentences: list[SentenceRow]


class Report(TypedDict):
    format: int
    session: str
    question: str
    title: str
    language: str
    status: str
    stop_reason: str | None
    iteration: int
    budget: int
    cost: float
    updated_at: str
    answer: str
    answer_iteration: int | None
    flags: list[FlagRow]
    # None for a session whose answer is not audited. Its sentences are all `unchecked`.
    depth: str | None
    sentences: list[SentenceRow]
    outline: list[str]
    unknowns: list[UnknownRow]
    follow_ups: list[FollowUpRow]
    checks: list[CheckRow]
    claims: list[ClaimRow]
    # For each claim that was merged or split, the ids of the claims that took its place.
    replaced: dict[str, list[str]]
    evidence: list[EvidenceRow]
    # The ids of the passages that were gathered without a model.
    unjudged: list[str]
    sources: list[SourceRow]
    unread: list[UnreadRow]
    gaps: list[GapRow]
    growth: list[GrowthRow]
    import_notes: list[str]
