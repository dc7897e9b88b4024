"""Citations by author and year: `(Kim et al., 2021; Lee 2020a)` and `Kim and Lee (2021)`."""

import re
from collections.abc import Iterator, Sequence

from pathfinder.text.normalize import fold
from pathfinder.verify.citing.models import Citation, Marker
from pathfinder.verify.citing.references import YEAR, Entry

_NAME = r"(?:(?:van|von|de[rnl]?|da|di) )*[^\W\d_a-z][\w'’-]+"
_AUTHORS = rf"{_NAME}(?:(?:,?\s(?:and|\\?&)\s|,?\s){_NAME}){{0,5}}(?:,?\set\sal\.?)?"
_YEARS = rf"(?P<years>{YEAR}(?:,\s?{YEAR})*)(?:[,:]\s?(?:pp?\.\s?)?\d[\d–-]*)?"
_ASIDE = re.compile(r"\\?[(\[]([^()\[\]]{6,400}?)\\?[)\]]")
_PART = re.compile(rf"\s*(?:(?:see(?: also)?|e\.g\.|cf\.),? )?(?P<authors>{_AUTHORS}),?\s{_YEARS}\s*")
_NARRATIVE = re.compile(rf"(?<!\w)(?P<authors>{_AUTHORS})(?:['’]s)?\s\({_YEARS}\)")
# The authors of an entry stand within its first characters.
_AUTHORS_LENGTH = 150


def find_author_years(text: str, entries: Sequence[Entry]) -> Iterator[Marker]:
    """Yield each citation by author and year. One with "et al." but no entry cites without an address."""
    for aside in _ASIDE.finditer(text):
        parts = filter(None, map(_PART.fullmatch, aside[1].split(";")))
        if citations := tuple(citation for part in parts for citation in _cited(part, entries)):
            yield Marker(*aside.span(), citations)
    for match in _NARRATIVE.finditer(text):
        if citations := tuple(_cited(match, entries)):
            yield Marker(*match.span(), citations, match[0])


def _cited(match: re.Match[str], entries: Sequence[Entry]) -> Iterator[Citation]:
    authors = " ".join(match["authors"].replace("\\", "").split())
    names = [fold(re.sub("['’]s$", "", name)) for name in re.findall(_NAME, authors)]
    for year in re.findall(YEAR, match["years"]):
        label = f"{authors} {year}"
        if entry := _best_entry(names, year, entries):
            yield from entry.citations(label)
        elif "et al" in authors:
            yield Citation(label)


def _best_entry(names: Sequence[str], year: str, entries: Sequence[Entry]) -> Entry | None:
    """Return the entry of this year that has most of the names, and has one of them earliest."""
    ranked = []
    for position, entry in enumerate(entries):
        if year not in entry.text or not (dated := re.search(rf"(?<![\w/.]){year}\b", entry.text)):
            continue
        opening = fold(entry.text[: min(dated.start(), _AUTHORS_LENGTH)])
        found = (re.search(rf"(?<!\w){re.escape(name)}(?!\w)", opening) for name in names)
        if places := [match.start() for match in found if match]:
            ranked.append((-len(places), places[0], len(opening), position))
    return entries[min(ranked)[-1]] if ranked else None
