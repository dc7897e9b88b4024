"""Compare a ledger with the source as it is now, and mend what only moved."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from pathfinder import git
from pathfinder.code_research import verification
from pathfinder.code_research.baseline.citation_baseline import AnchoredCitation, CitationBaseline
from pathfinder.code_research.document import references
from pathfinder.code_research.document.references import References
from pathfinder.verify.code import anchors, citations, searches
from pathfinder.verify.code.anchors import AnchorStatus
from pathfinder.verify.code.citations import CodeCitation, format_location
from pathfinder.verify.code.searches import SearchHit, TextSearch
from pathfinder.verify.code.snippet_location import CodeLocation
from pathfinder.verify.code.source import SourceTree

STALE = ("changed", "gone")


@dataclass(frozen=True)
class DriftItem:
    """What became of one citation, snippet or search. A search or an unrecorded citation has no pins."""

    owner: str
    status: AnchorStatus
    pin: AnchoredCitation | None = None
    updated: AnchoredCitation | None = None


@dataclass(frozen=True)
class Drift:
    observations: list[DriftItem]
    new_files: list[str]
    text: str
    baseline: CitationBaseline
    """`text` and `ledger` are mended: each moved citation has its new place."""

    @property
    def stale(self) -> list[DriftItem]:
        return [each for each in self.observations if each.status.state in STALE]


def is_commit(value: object) -> bool:
    """State files come with a clone, so only an object name is ever handed to git."""
    return bool(re.fullmatch(r"[0-9a-f]{7,64}", str(value)))


def measure(text: str, baseline: CitationBaseline, source: SourceTree) -> Drift:
    found = references.read(text)
    new = baseline.new_among(source.paths)
    touched = _touched(source, baseline.commit, new)
    pinned, spare = _pair(found, baseline.pins)
    statuses = {cited: anchors.trace(pin.anchor, source, touched, new) for cited, pin in pinned.items()}
    observations, moves = [], []
    for cited in found.citations:
        if cited in pinned:
            pin = pinned[cited]
            seen = _observe(pin, _unless_split(cited, pin, statuses))
            observations.append(seen)
            if (now := seen.updated) and now is not pin:
                path = None if now.written == pin.written else now.written
                moves.append((replace(cited, spellings=(pin.written,)), path, now.start, now.end))
        elif status := _unrecorded(cited, source, text):
            observations.append(DriftItem(found.owners[cited.row], status))
    quoted = [pin for pin in spare if not pin.written and pin.owner in found.statements]
    observations += [_observe(pin, anchors.trace(pin.anchor, source, touched, new)) for pin in quoted]
    for searched in baseline.searches:
        for search in searches.stated_in(found.statements.get(searched.owner, "")):
            if (search.text, search.glob) == (searched.text, searched.glob):
                observations.append(DriftItem(searched.owner, _again(search, searched.hits, source)))
    updated = {id(each.pin): each.updated for each in observations}
    pins = [updated.get(id(pin)) or pin for pin in baseline.pins]
    return Drift(observations, new, citations.rewrite(text, moves), replace(baseline, pins=pins))


def _pair(
    found: References, pins: list[AnchoredCitation]
) -> tuple[dict[CodeCitation, AnchoredCitation], list[AnchoredCitation]]:
    """The pin of each citation that still reads as it was recorded, and the pins that are left."""
    waiting: dict[tuple[str, str, int, int], list[AnchoredCitation]] = {}
    for pin in pins:
        waiting.setdefault(pin.key, []).append(pin)
    pinned = {}
    for cited in found.citations:
        keys = ((found.owners[cited.row], written, cited.start, cited.end) for written in cited.spellings)
        if same := next(filter(None, map(waiting.get, keys)), None):
            pinned[cited] = same.pop(0)
    return pinned, [pin for same in waiting.values() for pin in same]


def _unless_split(
    cited: CodeCitation, pin: AnchoredCitation, statuses: dict[CodeCitation, AnchorStatus]
) -> AnchorStatus:
    """`cart.py:8,13` spells its path once, so it can't be mended when its lines part for different files."""
    status = statuses[cited]
    if status.state != "moved" or status.path == pin.anchor.path:
        return status
    sharing = (
        other
        for each, other in statuses.items()
        if (each.row, each.columns[0]) == (cited.row, cited.columns[0])
    )
    if all(other.state == "moved" and other.path == status.path for other in sharing):
        return status
    return replace(status, state="changed", detail=f"now at {status.path}:{status.first}; cite it on its own")


def _observe(pin: AnchoredCitation, status: AnchorStatus) -> DriftItem:
    if status.state != "moved":
        return DriftItem(pin.owner, status, pin, pin)
    now = _follow(pin, status)
    old_location = format_location(pin.anchor.path, pin.start, pin.end)
    detail = f"from {old_location} to {format_location(status.path, now.start, now.end)}"
    return DriftItem(pin.owner, replace(status, detail=detail), pin, now)


def _touched(source: SourceTree, commit: str | None, new: list[str]) -> list[str]:
    """The files that code can have moved into. If the commit is lost, as in a rebase, that is any file."""
    arguments = ("diff", "--name-only", "--no-ext-diff", "--relative", "-z", str(commit), "--")
    listed = git.attempt(source.root, *arguments) if is_commit(commit) else None
    if listed is None:
        return source.paths
    differing = {*listed.split("\0"), *new}
    return [path for path in source.paths if path in differing]


def _follow(pin: AnchoredCitation, status: AnchorStatus) -> AnchoredCitation:
    start = max(1, pin.start + status.first - pin.anchor.first)
    end = start if pin.end == pin.start else max(start, pin.end + status.last - pin.anchor.last)
    written = status.path if pin.written and status.path != pin.anchor.path else pin.written
    anchor = replace(pin.anchor, path=status.path, first=status.first, last=status.last)
    return AnchoredCitation(pin.owner, written, start, end, anchor)


def _unrecorded(citation: CodeCitation, source: SourceTree, text: str) -> AnchorStatus | None:
    outcome = verification.locate(citation, source, text)
    if isinstance(outcome, CodeLocation):
        detail = "the line exists, but there is no record of what it said"
        return AnchorStatus("holds", outcome.file.path, outcome.start, outcome.end, detail)
    return AnchorStatus("gone", citation.path, citation.start, citation.end, outcome) if outcome else None


def _again(search: TextSearch, before: list[SearchHit], source: SourceTree) -> AnchorStatus:
    hits = searches.run(search, source)
    if arrived := searches.new_hits(before, hits):
        hit = arrived[0]
        more = f" and {len(arrived) - 1} more" if len(arrived) > 1 else ""
        detail = f'"{search.text}" now also stands at {hit.path}:{hit.line}{more}'
        return AnchorStatus("changed", hit.path, hit.line, hit.line, detail)
    faults = verification.search_faults(search, hits, source) if search.expected is not None else []
    return AnchorStatus("changed" if faults else "holds", "", 0, 0, "; ".join(faults))
