"""A title, date or status that a worker supplies for a source, from words that code finds in it."""

from collections.abc import Mapping
from dataclasses import replace

from pathfinder.core.errors import Problem, Refusal
from pathfinder.core.strings import clip
from pathfinder.documents.formats.metadata import clean_label
from pathfinder.documents.head import fields, statuses
from pathfinder.documents.snapshot import Snapshot
from pathfinder.research.ledger.models import Evidence
from pathfinder.verify.quotations import quotes

_READERS = {"title": clean_label, "published": fields.stated_date, "status": statuses.from_words}
_EXPECTED = {
    "title": "a title",
    "published": 'a date, such as "4 March 2021"',
    "status": 'one status, such as "draft", "superseded" or "retracted"',
}


def with_supplied(evidence: Evidence, snapshot: Snapshot, about: Mapping[str, str]) -> Evidence:
    """Fill what the source's own head left unknown. `about` holds the source's words for each detail."""
    values = {}
    problems = []
    for name, read in _READERS.items():
        words = about.get(name, "").strip()
        if not words or _has_detail(snapshot, name):
            continue
        match = quotes.find(snapshot, words)
        if match is None:
            message = (
                f'"{clip(words, 80)}" was not found in {snapshot.address}. Copy it exactly, or leave it out'
            )
            problems.append(Problem("quote_not_found", ("about", name), message))
        elif value := read(match.text):
            values[name] = value
        else:
            message = (
                f'"{clip(words, 80)}" does not give {_EXPECTED[name]}. Leave it out if the source has none'
            )
            problems.append(Problem("not_a_detail", ("about", name), message))
    if problems:
        raise Refusal(*problems)
    return _with_values(evidence, values)


def inherit(evidence: Evidence, other: Evidence) -> Evidence:
    """Give evidence the details that were supplied with other evidence from the same text."""
    if evidence.sha256 != other.sha256:
        return evidence
    missing = [name for name in other.supplied if name in _READERS and name not in evidence.supplied]
    return _with_values(evidence, {name: getattr(other, name) for name in missing})


def _has_detail(snapshot: Snapshot, name: str) -> bool:
    """Tell whether the source's own metadata already gives the detail of this name, such as `title`."""
    return snapshot.has_title if name == "title" else bool(getattr(snapshot, name))


def _with_values(evidence: Evidence, values: Mapping[str, str]) -> Evidence:
    if not values:
        return evidence
    return replace(
        evidence,
        title=values.get("title", evidence.title),
        published=values.get("published", evidence.published),
        status=values.get("status", evidence.status),
        supplied=(*evidence.supplied, *values),
    )
