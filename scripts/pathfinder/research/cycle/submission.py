"""What a worker sends to `record`, as typed values. Field names are those of the tool's schema."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Any, TypeVar

from pathfinder.core.errors import Problem
from pathfinder.store import Json

Item = TypeVar("Item")


class Verdict(StrEnum):
    """What a worker judges a passage to do."""

    NEW = "NEW"
    SUPPORTS = "SUPPORTS"
    REBUTS = "REBUTS"
    QUALIFIES = "QUALIFIES"
    SKIP = "SKIP"


@dataclass
class EvidenceSubmission:
    """One entry of `findings`: a passage of a source, and what it does to a claim."""

    verdict: Verdict
    statement: str = ""
    claim: str = ""
    condition: str = ""
    reason: str = ""
    source: str = ""
    quote: str = ""
    passage: int | None = None
    source_type: str = ""
    authority: float | None = None
    summary: str = ""
    # The source's own words for its `title`, `published` or `status`.
    about: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.verdict = Verdict(self.verdict)


@dataclass(frozen=True)
class HoleSubmission:
    """One entry of `holes`: a question for a later iteration."""

    type: str
    question: str
    target_claim: str = ""
    interest: str = "medium"


@dataclass(frozen=True)
class AuditSubmission:
    """One entry of `audits`: whether a quotation really does what its link says."""

    evidence: str
    holds: bool
    reason: str = ""


@dataclass(frozen=True)
class RevisionSubmission:
    """One entry of `revisions`: a change to an existing claim."""

    # reword, merge, split or answer
    change: str
    claim: str
    statement: str = ""
    into: str = ""
    # The claims that a split makes, each a `statement` and optionally its `evidence`.
    parts: Sequence[Json] = ()
    evidence: str = ""
    condition: str = ""
    reason: str = ""


@dataclass(frozen=True)
class EditSubmission:
    """One entry of `edits`: words that stand once in the last answer, and what takes their place."""

    old: str
    new: str


@dataclass(frozen=True)
class VerdictSubmission:
    """One entry of `verdicts`: the auditor's verdict on a sentence."""

    id: str
    verdict: str
    reason: str = ""
    # Each is a `source` and a `quote`.
    quotes: Sequence[Json] = ()
    # The few words of the sentence's own quotations that show it.
    words: Sequence[str] = ()


@dataclass(frozen=True)
class Submission:
    """One call of `record`. Lists are kept by position, so that a problem can name its entry."""

    step: str
    findings: dict[int, EvidenceSubmission]
    holes: dict[int, HoleSubmission]
    audits: dict[int, AuditSubmission]
    revisions: dict[int, RevisionSubmission]
    edits: dict[int, EditSubmission]
    verdicts: dict[int, VerdictSubmission]
    notes: dict[int, str]
    # A list of lines, though a text or nested objects are taken too.
    outline: object
    title: str
    answered: str
    missing: str
    search_error: str
    report: str
    queries: list[str]
    draft: bool
    # The names of the arguments that were sent at all, and of those that were not empty.
    given: frozenset[str]
    nonempty: frozenset[str]


def parse(arguments: Json, malformed: Sequence[Problem] = ()) -> Submission:
    """Read the tool's arguments, leaving out the list entries that the schema found `malformed`."""
    if isinstance(arguments.get("notes"), str):
        arguments = arguments | {"notes": [arguments["notes"]] if arguments["notes"] else []}
    left_out = {problem.place[:2] for problem in malformed}

    def entries(name: str) -> dict[int, Any]:
        numbered = enumerate(arguments.get(name, ()))
        return {position: entry for position, entry in numbered if (name, position) not in left_out}

    return Submission(
        step=arguments["step"],
        findings=_typed(EvidenceSubmission, entries("findings")),
        holes=_typed(HoleSubmission, entries("holes")),
        audits=_typed(AuditSubmission, entries("audits")),
        revisions=_typed(RevisionSubmission, entries("revisions")),
        edits=_typed(EditSubmission, entries("edits")),
        verdicts=_typed(VerdictSubmission, entries("verdicts")),
        notes=entries("notes"),
        outline=arguments.get("outline"),
        title=arguments.get("title", ""),
        answered=arguments.get("answered", ""),
        missing=arguments.get("missing", ""),
        search_error=arguments.get("search_error", "").strip(),
        report=arguments.get("report", ""),
        queries=list(entries("queries").values()),
        draft=arguments.get("draft", False),
        given=frozenset(arguments),
        nonempty=frozenset(name for name, value in arguments.items() if value),
    )


def _typed(entry_type: type[Item], entries: dict[int, Json]) -> dict[int, Item]:
    """Build a dataclass from each entry. The schema lets an entry have other keys, which mean nothing."""
    names = {each.name for each in fields(entry_type)}  # type: ignore[arg-type]
    typed = {}
    for position, entry in entries.items():
        typed[position] = entry_type(**{name: entry[name] for name in names & entry.keys()})
    return typed


def problems_at(place: tuple[str | int, ...], problems: Sequence[Problem]) -> list[Problem]:
    """Return the problems with `place` put in front of their own places."""
    return [Problem(problem.code, (*place, *problem.place), problem.message) for problem in problems]
