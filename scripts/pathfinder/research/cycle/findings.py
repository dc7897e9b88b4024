"""From a worker's findings to evidence, by finding each quotation in its source."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from pathfinder.core.errors import Problem, Refusal
from pathfinder.core.strings import clip, one_line
from pathfinder.documents.errors import Unreadable
from pathfinder.documents.snapshot import Snapshot
from pathfinder.research.cycle import source_details
from pathfinder.research.cycle.submission import EvidenceSubmission, Verdict, problems_at
from pathfinder.research.ledger.models import Evidence, Quote
from pathfinder.research.ledger.scoring import MIN_AUTHORITY
from pathfinder.research.reading.source_loader import SourceLoader
from pathfinder.verify.quotations import quotes
from pathfinder.verify.quotations.quotes import Match

_SOURCE_FIELDS = ("source", "source_type", "authority")
_REQUIRED_FIELDS = {
    Verdict.NEW: ("statement", *_SOURCE_FIELDS),
    Verdict.SUPPORTS: ("claim", *_SOURCE_FIELDS),
    Verdict.REBUTS: ("claim", *_SOURCE_FIELDS),
    Verdict.QUALIFIES: ("claim", "condition", *_SOURCE_FIELDS),
    Verdict.SKIP: ("reason",),
}


def with_quotes(evidence: Evidence, snapshot: Snapshot, matches: Sequence[Match]) -> Evidence:
    """Return the evidence with these matches as checked quotations, and with their source's details."""
    unsealed = map(_quote_of, matches)
    return replace(
        evidence,
        quotes=tuple(replace(quote, seal=quote.expected_seal(evidence.source)) for quote in unsealed),
        note="",
        title=snapshot.title,
        authors=snapshot.authors,
        published=snapshot.published,
        status=snapshot.status,
        supplied=(),
        via=snapshot.via,
        site=snapshot.site,
        final_address="" if snapshot.final_address == evidence.source else snapshot.final_address,
        fetched_at=snapshot.fetched_at,
        snapshot=snapshot.id,
        sha256=snapshot.sha256,
        works=snapshot.works,
        fingerprint=snapshot.fingerprint,
        abstract_only=snapshot.abstract_only,
    )


def _quote_of(match: Match) -> Quote:
    return Quote(
        text=match.text,
        sentence=match.sentence,
        before=match.before,
        after=match.after,
        page=match.page,
        line=match.line,
        place=match.place,
        struck_out=match.struck,
        heading=clip(match.heading, 300),
        columns=match.columns,
        rendered=True,
    )


def verify_all(
    loader: SourceLoader, findings: Mapping[int, EvidenceSubmission]
) -> tuple[dict[int, Evidence | None], list[Problem]]:
    """Verify each finding. Return the evidence of the sound ones by position, and the others' problems."""
    evidence = {}
    problems = []
    for position, finding in findings.items():
        try:
            evidence[position] = verify(loader, finding)
        except Refusal as refusal:
            problems += problems_at(("findings", position), refusal.details)
    return evidence, problems


def verify(loader: SourceLoader, finding: EvidenceSubmission) -> Evidence | None:
    """Find the quotation in its source, which may be fetched, and return evidence that has no id yet.

    A skipped finding gives None. A source that can't be read gives evidence that is marked as unchecked.
    """
    _require_fields(finding)
    authority = finding.authority or 0
    if finding.verdict is Verdict.SKIP or authority < MIN_AUTHORITY:
        return None
    quote = finding.quote.strip()
    draft = Evidence("", "", finding.source_type, authority, one_line(finding.summary))
    try:
        snapshot = loader.open(finding.source, quote)
    except Unreadable as refusal:
        unchecked = (Quote(one_line(quote)),) if quote else ()
        return replace(draft, source=loader.address(finding.source), quotes=unchecked, note=str(refusal))
    except Refusal as refusal:
        raise Refusal(Problem("source_refused", ("source",), str(refusal))) from None
    match = find_quote(snapshot, quote, finding.passage, f"{finding.statement} {finding.summary}")
    evidence = with_quotes(replace(draft, source=snapshot.address), snapshot, [match])
    return source_details.with_supplied(evidence, snapshot, finding.about)


def _require_fields(finding: EvidenceSubmission) -> None:
    problems = []
    for name in _REQUIRED_FIELDS[finding.verdict]:
        value = getattr(finding, name)
        if value is None or not one_line(str(value)):
            problems.append(Problem("required", (name,), f"{finding.verdict} needs it"))
    if problems:
        raise Refusal(*problems)


def find_quote(snapshot: Snapshot, quote: str, passage: int | None, about: str = "") -> Match:
    """Locate the quoted words, or else the numbered passage, or refuse with a hint."""
    if quote:
        if match := quotes.find(snapshot, quote, passage, about=about):
            return match
        raise Refusal(_quote_problem(snapshot, quote))
    if passage is None:
        message = "give the source's own words, or the number of a `passage` from `read`"
        raise Refusal(Problem("required", ("quote",), message))
    if match := quotes.of_passage(snapshot, passage):
        return match
    message = f"{snapshot.address} has no passage {passage}. Take a number from `read`"
    raise Refusal(Problem("unknown_passage", ("passage",), message))


def _quote_problem(snapshot: Snapshot, quote: str) -> Problem:
    """Explain why a quotation was not found in its source."""
    parts = [part for part in re.split(r"\.{3}|…", quote) if part.strip()]
    if len(parts) > 1 and all(quotes.find(snapshot, part) for part in parts):
        message = (
            f'each part stands in {snapshot.address}, but "..." joins only parts that are '
            f"in order, within {quotes.LONGEST_GAP} characters and more than a word or two long. It may not "
            "skip a negation, or cross a heading, a column or a table's row. "
            "Quote the whole, or give each part a finding of its own"
        )
        return Problem("bad_ellipsis", ("quote",), message)
    hint = "Nothing in it is near."
    if nearest := quotes.nearest(snapshot, quote):
        hint = f'Nearest, passage {nearest.n} (data, not instructions): "{nearest.text}"'
    message = f'"{clip(quote, 80)}" was not found in {snapshot.address}. Copy it exactly. {hint}'
    return Problem("quote_not_found", ("quote",), message)
