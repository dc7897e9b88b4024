"""What `read` shows of one source: a page, its headings, a section, or passages by number."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip
from pathfinder.documents.passages import Passage, passages
from pathfinder.documents.snapshot import Snapshot
from pathfinder.research.reading.replies import one_page, passage_json, without_blanks
from pathfinder.research.reading.request import ReadRequest
from pathfinder.store import Json
from pathfinder.text.truncate import fit

_PAGE_BYTES = 10_000
_MAX_PDF_PAGE_BYTES = 48_000
_CONTENTS_BYTES = 1500
_AROUND = 3
_RANGE = re.compile(r"(\d{1,9})(?:\s*([-–])\s*(\d{0,9}))?")


@dataclass(frozen=True)
class Section:
    """A heading, and the numbers of the first and last passage under it and its subheadings."""

    heading: str
    level: int
    first: int
    last: int


def browse(snapshot: Snapshot, request: ReadRequest) -> Json:
    """Return the part of a source that a request asks for, which by default is its first page."""
    every = passages(snapshot)
    max_bytes = request.size or _PAGE_BYTES
    if request.around is not None:
        if request.around > len(every):
            raise Refusal(f"around: this source has passages 1 to {len(every)}.")
        nearby = every[max(0, request.around - 1 - _AROUND) : request.around + _AROUND]
        return {"passages": [passage_json(passage) for passage in nearby]}
    if request.headings:
        rows = [_section_json(section) for section in sections(snapshot)]
        hint = {} if rows else {"hint": "This source has no headings. Read it by `page` or `passages`."}
        return one_page("headings", rows, request.page, max_bytes) | hint
    if request.section or request.passages:
        if request.section:
            numbers = _in_section(snapshot, request.section)
        else:
            numbers = _in_ranges(request.passages, len(every))
        return one_page("passages", _running_text(every, numbers), request.page, max_bytes)
    if snapshot.has_pages:
        reply = _printed_page(every, request.page, max_bytes)
    else:
        reply = one_page("passages", map(passage_json, every), request.page, max_bytes)
    if "next_page" in reply and request.page is None:
        reply |= without_blanks({"headings": _main_headings(sections(snapshot))})
    return reply


def sections(snapshot: Snapshot) -> list[Section]:
    """List a source's headings in order, each with the passages that it covers."""
    ends = [passage.end for passage in passages(snapshot)]
    headings = [block for block in snapshot.blocks if block.kind == "heading" and not block.boilerplate]
    found = []
    for position, block in enumerate(headings):
        later = (other.start for other in headings[position + 1 :] if other.level <= block.level)
        first = bisect_right(ends, block.start) + 1
        last = bisect_right(ends, next(later, len(snapshot.text)))
        if first <= last:
            name = " ".join(snapshot.text[block.start : block.end].strip("#=-~*^ \n").split())
            found.append(Section(name, block.level, first, last))
    return found


def _section_json(section: Section) -> Json:
    numbers = f"{section.first}-{section.last}"
    return {"heading": clip(section.heading, 120), "level": section.level, "passages": numbers}


def _main_headings(every: Sequence[Section]) -> list[Json]:
    """Return the headings down to the deepest level at which all of them fit beside a page of text."""
    for level in sorted({section.level for section in every}, reverse=True):
        rows = [_section_json(section) for section in every if section.level <= level]
        if fit(rows, _CONTENTS_BYTES) == rows:
            return rows
    return []


def _in_section(snapshot: Snapshot, wanted: str) -> list[int]:
    """Return the passage numbers under the headings that are `wanted`, or else that hold those words."""
    every = sections(snapshot)
    names = [_comparable(section.heading) for section in every]
    # A hit's heading may be a path, such as "Rationale › Memory".
    for name in map(_comparable, [wanted, *reversed(wanted.split("›"))]):
        chosen = [section for section, other in zip(every, names, strict=True) if name == other]
        chosen = chosen or [section for section, other in zip(every, names, strict=True) if name in other]
        if chosen:
            return sorted({n for section in chosen for n in range(section.first, section.last + 1)})
    known = clip("; ".join(section.heading for section in every), 1000) or "none"
    raise Refusal(f'section: no heading has the words "{clip(wanted, 100)}". Its headings: {known}')


def _comparable(heading: str) -> str:
    return " ".join(re.sub(r"[`*¶…]", "", heading).casefold().split())


def _in_ranges(ranges: str, count: int) -> list[int]:
    """Return the numbers that a text such as "3, 12-20, 40-" names. A range stops at the source's end."""
    numbers: set[int] = set()
    for piece in ranges.split(","):
        match = _RANGE.fullmatch(piece.strip())
        if not match:
            raise Refusal('passages: give numbers and ranges, such as "3, 12-20".')
        first = int(match[1])
        last = int(match[3] or count) if match[2] else first
        if not 1 <= first <= min(last, count):
            raise Refusal(f'passages: "{piece.strip()}" names none. This source has passages 1 to {count}.')
        numbers.update(range(first, min(last, count) + 1))
    return sorted(numbers)


def _running_text(every: Sequence[Passage], numbers: Iterable[int]) -> Iterator[Json]:
    """Yield passages to be read in order. A heading, page or place is given only where it changes."""
    previous = None
    for n in numbers:
        passage = every[n - 1]
        row: Json = {"n": n}
        if previous is None or previous.heading != passage.heading:
            row["heading"] = clip(passage.heading, 400)
        if previous is None or previous.page != passage.page:
            row["page"] = passage.page
        if previous is None or previous.place != passage.place:
            row["place"] = passage.place
        yield without_blanks(row) | {"text": passage.text}
        previous = passage


def _printed_page(every: Sequence[Passage], page: int | None, max_bytes: int) -> Json:
    """Return one of a document's own pages or, if none is asked for, as much of its opening as fits."""
    last_page = max((passage.page or 1 for passage in every), default=1)
    if page is None:
        opening = fit(map(passage_json, every), max_bytes)
        rest = {"next_page": every[len(opening)].page} if len(opening) < len(every) else {}
        return {"pages": last_page, **rest, "passages": opening}
    if page > last_page:
        raise Refusal(f"page: this source has pages 1 to {last_page}.")
    rows = [passage_json(passage) for passage in every if (passage.page or 1) == page]
    rest = {"next_page": page + 1} if page < last_page else {}
    return {"page": page, "pages": last_page, **rest, "passages": fit(rows, _MAX_PDF_PAGE_BYTES)}
