"""A document's status: one known word, such as "Draft", and for a superseded one perhaps its successor."""

import re

from pathfinder.text.negation import negations

DRAFT = "Draft"
SUPERSEDED = "Superseded"
RETRACTED = "Retracted"
WITHDRAWN = "Withdrawn"

_SYNONYMS = {
    "superceded": SUPERSEDED,
    "replaced": SUPERSEDED,
    "obsoleted": SUPERSEDED,
    "wip": DRAFT,
    "초안": DRAFT,
    "철회": RETRACTED,
}
_NO_LONGER_HOLDS = (SUPERSEDED, RETRACTED, WITHDRAWN, "Obsolete", "Deprecated", "Rejected")
_OTHERS = (DRAFT, "Proposed", "Provisional", "Deferred", "Accepted", "Approved", "Active", "Final")
_WORDS = {word.lower(): word for word in (*_NO_LONGER_HOLDS, *_OTHERS)} | _SYNONYMS
_FIELD = re.compile(
    r"\W*(?:(?:working|internet|editor.s|first|final)[ -](?=draft))?(\w+)(?: by:? (.+))?", re.I
)
_SELF = (
    r"this (?:article|paper|preprint|manuscript|study|document|page|specification|report|proposal|version)"
)
_NOTICE = re.compile(
    rf"\W*(?:(?:note|notice|warning|important)\W+)?{_SELF} (?:has been|was|is(?: now)?) "
    r"(retracted|withdrawn|superseded|obsoleted?|deprecated|replaced(?= by)|(?:a |still a )draft)\b",
    re.I,
)
_TITLE_MARK = re.compile(r"\[?(retracted|withdrawn)(?: article| paper)?(?::|\])|(?-i:\[?(DRAFT)[:\]])", re.I)
_BANNER = re.compile(
    r"\W*(draft|retracted|superseded|withdrawn)(?: article)?(?:\W*| ?[-–—:] (?:do )?not .*)", re.I
)
_MAX_LENGTH = 80


def from_field(value: str) -> str:
    """Return the status that a `Status:` field gives, or "" if it starts with no known word."""
    match = _FIELD.match(value)
    status = _WORDS.get(match[1].lower(), "") if match else ""
    if match and match[2] and status == SUPERSEDED:
        return f"{status} by {match[2]}"[:_MAX_LENGTH].rstrip(". ")
    return status


def from_notice(paragraph: str) -> str:
    """Return the status that a banner or a notice such as "This article has been retracted" gives, or ""."""
    match = _BANNER.fullmatch(paragraph) or _NOTICE.match(paragraph)
    return _WORDS[match[1].split()[-1].lower()] if match else ""


def from_words(words: str) -> str:
    """Return the one status that some words of a document name, or "" if they name none, or deny it."""
    named = {_WORDS[word] for word in re.findall(r"\w+", words.lower()) if word in _WORDS}
    if len(named) != 1 or negations(words):
        return from_notice(words)
    return named.pop()


def from_title(title: str) -> str:
    """Return the status that a publisher put before a title, as in "RETRACTED: Herons", or ""."""
    match = _TITLE_MARK.match(title)
    return _WORDS[(match[1] or match[2]).lower()] if match else ""


def is_retracted(status: str) -> bool:
    """Tell whether a status is that of a retracted work."""
    return status.lower().startswith(RETRACTED.lower())


def is_superseded(status: str) -> bool:
    """Tell whether a status says that another document has taken this one's place."""
    return status.lower().startswith((SUPERSEDED.lower(), "obsolete"))
