"""Compare a ledger with the source as it is now, and mend what only moved."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from pathfinder import git
from pathfinder.code_research import verification
from pathfinder.code_research.baseline.citation_baseline import Ledger, Pin
from pathfinder.code_research.document import references
from pathfinder.code_research.document.references import References
from pathfinder.verify.code import anchors, citations, searches
from pathfinder.verify.code.anchors import Fate
from pathfinder.verify.code.citations import Citation, place
from pathfinder.verify.code.searches import Hit, Search
from pathfinder.verify.code.snippet_location import Located
from pathfinder.verify.code.source import Source

STALE = ("changed", "gone")


@dataclass(frozen=True)
class Observation:
    """What became of one citation, snippet or search. A search or an unrecorded citation has no pins."""

    owner: str
    fate: Fate
    pin: Pin | None = None
    mended: Pin | None = None


@dataclass(frozen=True)
class Drift:
    observations: list[Observation]
    new_files: list[str]
    text: str
    ledger: Ledger
    """`text` and `ledger` are mended: each moved citation has its new place."""

    @property
    def stale(self) -> list[Observation]:
        return [each for each in self.observations if each.fate.state in STALE]


def is_commit(value: object) -> bool:
    """State files come with a clone, so only an object name is ever handed to git."""
    return bool(re.fullmatch(r"[0-9a-f]{7,64}", str(value)))


def measure(text: str, ledger: Ledger, source: Source) -> Drift:
    found = references.read(text)
    new = ledger.new_among(source.paths)
    touched = _touched(source, ledger.commit, new)
    pinned, spare = _pair(found, ledger.pins)
    fates = {cited: anchors.trace(pin.anchor, source, touched, new) for cited, pin in pinned.items()}
    observations, moves = [], []
    for cited in found.citations:
        if cited in pinned:
            pin = pinned[cited]
            seen = _observe(pin, _unless_split(cited, pin, fates))
            observations.append(seen)
            if (now := seen.mended) and now is not pin:
                path = None if now.written == pin.written else now.written
                moves.append((replace(cited, spellings=(pin.written,)), path, now.start, now.end))
        elif fate := _unrecorded(cited, source, text):
            observations.append(Observation(found.owners[cited.row], fate))
    quoted = [pin for pin in spare if not pin.written and pin.owner in found.statements]
    observations += [_observe(pin, anchors.trace(pin.anchor, source, touched, new)) for pin in quoted]
    for searched in ledger.searches:
        for search in searches.stated_in(found.statements.get(searched.owner, "")):
            if (search.text, search.glob) == (searched.text, searched.glob):
                observations.append(Observation(searched.owner, _again(search, searched.hits, source)))
    mended = {id(each.pin): each.mended for each in observations}
    pins = [mended.get(id(pin)) or pin for pin in ledger.pins]
    return Drift(observations, new, citations.rewrite(text, moves), replace(ledger, pins=pins))


def _pair(found: References, pins: list[Pin]) -> tuple[dict[Citation, Pin], list[Pin]]:
    """The pin of each citation that still reads as it was recorded, and the pins that are left."""
    waiting: dict[tuple[str, str, int, int], list[Pin]] = {}
    for pin in pins:
        waiting.setdefault(pin.key, []).append(pin)
    pinned = {}
    for cited in found.citations:
        keys = ((found.owners[cited.row], written, cited.start, cited.end) for written in cited.spellings)
        if same := next(filter(None, map(waiting.get, keys)), None):
            pinned[cited] = same.pop(0)
    return pinned, [pin for same in waiting.values() for pin in same]


def _unless_split(cited: Citation, pin: Pin, fates: dict[Citation, Fate]) -> Fate:
    """`cart.py:8,13` spells its path once, so it can't be mended when its lines part for different files."""
    fate = fates[cited]
    if fate.state != "moved" or fate.path == pin.anchor.path:
        return fate
    sharing = (
        other for each, other in fates.items() if (each.row, each.columns[0]) == (cited.row, cited.columns[0])
    )
    if all(other.state == "moved" and other.path == fate.path for other in sharing):
        return fate
    return replace(fate, state="changed", detail=f"now at {fate.path}:{fate.first}; cite it on its own")


def _observe(pin: Pin, fate: Fate) -> Observation:
    if fate.state != "moved":
        return Observation(pin.owner, fate, pin, pin)
    now = _follow(pin, fate)
    detail = f"from {place(pin.anchor.path, pin.start, pin.end)} to {place(fate.path, now.start, now.end)}"
    return Observation(pin.owner, replace(fate, detail=detail), pin, now)


def _touched(source: Source, commit: str | None, new: list[str]) -> list[str]:
    """The files that code can have moved into. If the commit is lost, as in a rebase, that is any file."""
    arguments = ("diff", "--name-only", "--no-ext-diff", "--relative", "-z", str(commit), "--")
    listed = git.attempt(source.root, *arguments) if is_commit(commit) else None
    if listed is None:
        return source.paths
    differing = {*listed.split("\0"), *new}
    return [path for path in source.paths if path in differing]


def _follow(pin: Pin, fate: Fate) -> Pin:
    start = max(1, pin.start + fate.first - pin.anchor.first)
    end = start if pin.end == pin.start else max(start, pin.end + fate.last - pin.anchor.last)
    written = fate.path if pin.written and fate.path != pin.anchor.path else pin.written
    anchor = replace(pin.anchor, path=fate.path, first=fate.first, last=fate.last)
    return Pin(pin.owner, written, start, end, anchor)


def _unrecorded(citation: Citation, source: Source, text: str) -> Fate | None:
    outcome = verification.locate(citation, source, text)
    if isinstance(outcome, Located):
        detail = "the line exists, but there is no record of what it said"
        return Fate("holds", outcome.file.path, outcome.start, outcome.end, detail)
    return Fate("gone", citation.path, citation.start, citation.end, outcome) if outcome else None


def _again(search: Search, before: list[Hit], source: Source) -> Fate:
    hits = searches.run(search, source)
    if arrived := searches.arrivals(before, hits):
        hit = arrived[0]
        more = f" and {len(arrived) - 1} more" if len(arrived) > 1 else ""
        detail = f'"{search.text}" now also stands at {hit.path}:{hit.line}{more}'
        return Fate("changed", hit.path, hit.line, hit.line, detail)
    faults = verification.search_faults(search, hits, source) if search.expected is not None else []
    return Fate("changed" if faults else "holds", "", 0, 0, "; ".join(faults))
