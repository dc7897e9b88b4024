"""Compare a baseline with the source as it is now, and update the citations of code that only moved."""

from __future__ import annotations

from dataclasses import dataclass, replace

from pathfinder import git
from pathfinder.code_research.baseline import unwatched
from pathfinder.code_research.baseline.citation_baseline import AnchoredCitation, CitationBaseline
from pathfinder.code_research.document.research_document import ResearchDocument
from pathfinder.code_research.session import is_commit
from pathfinder.verify.code import anchors, citations, searches
from pathfinder.verify.code.anchors import AnchorStatus
from pathfinder.verify.code.citation_location import locate_citation
from pathfinder.verify.code.citations import CodeCitation, format_location
from pathfinder.verify.code.searches import SearchHit, TextSearch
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
    """How a document compares with the source as it is now."""

    items: list[DriftItem]
    new_files: list[str]
    document: ResearchDocument
    baseline: CitationBaseline
    """In `document` and `baseline`, each moved citation has its new location."""

    @property
    def stale(self) -> list[DriftItem]:
        return [item for item in self.items if item.status.state in STALE]


def measure(document: ResearchDocument, baseline: CitationBaseline, source: SourceTree) -> Drift:
    """Find out what became of each citation, snippet and search since the baseline. Nothing is saved."""
    new_files = baseline.new_among(source.paths)
    touched = _touched_files(source, baseline.commit, new_files)
    pins, unpaired_pins = _pair_with_pins(document, baseline.pins)
    statuses = {cited: anchors.trace(pin.anchor, source, touched, new_files) for cited, pin in pins.items()}
    items = []
    moves = []
    for cited in document.references.citations:
        if cited in pins:
            pin = pins[cited]
            item = _drift_item(pin, _changed_if_split(cited, pin, statuses))
            items.append(item)
            if item.updated and item.updated is not pin:
                new_path = None if item.updated.written == pin.written else item.updated.written
                moves.append(
                    (replace(cited, spellings=(pin.written,)), new_path, item.updated.start, item.updated.end)
                )
        elif status := _status_without_anchor(cited, source, document):
            items.append(DriftItem(document.owner_of_row[cited.row], status))
    for pin in unpaired_pins:
        is_snippet = not pin.written
        if is_snippet and pin.owner in document.statements:
            items.append(_drift_item(pin, anchors.trace(pin.anchor, source, touched, new_files)))
    for recorded in baseline.searches:
        for search in searches.stated_in(document.statements.get(recorded.owner, "")):
            if (search.text, search.glob) == (recorded.text, recorded.glob):
                items.append(DriftItem(recorded.owner, _search_again(search, recorded.hits, source)))
    for owner, statement in document.statements.items():
        if newer := unwatched.newer_file(statement, new_files, source):
            items.append(DriftItem(owner, AnchorStatus("changed", newer, 1, 1, f"{newer} is newer")))
    if moves:
        document = ResearchDocument.parse(citations.rewrite(document.text, moves))
    updated = {id(item.pin): item.updated for item in items}
    updated_pins = [updated.get(id(pin)) or pin for pin in baseline.pins]
    return Drift(items, new_files, document, replace(baseline, pins=updated_pins))


def _pair_with_pins(
    document: ResearchDocument, pins: list[AnchoredCitation]
) -> tuple[dict[CodeCitation, AnchoredCitation], list[AnchoredCitation]]:
    """Match each citation that is unchanged since the baseline to its pin. Also return the other pins."""
    waiting: dict[tuple[str, str, int, int], list[AnchoredCitation]] = {}
    for pin in pins:
        waiting.setdefault(pin.key, []).append(pin)
    pinned = {}
    for cited in document.references.citations:
        keys = (
            (document.owner_of_row[cited.row], written, cited.start, cited.end) for written in cited.spellings
        )
        if same := next(filter(None, map(waiting.get, keys)), None):
            pinned[cited] = same.pop(0)
    return pinned, [pin for same in waiting.values() for pin in same]


def _changed_if_split(
    cited: CodeCitation, pin: AnchoredCitation, statuses: dict[CodeCitation, AnchorStatus]
) -> AnchorStatus:
    """Return a citation's status, as "changed" if it shares its path with lines that went elsewhere.

    `cart.py:8,13` spells its path once, so it can't be updated when its lines move to different files.
    """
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


def _drift_item(pin: AnchoredCitation, status: AnchorStatus) -> DriftItem:
    if status.state != "moved":
        return DriftItem(pin.owner, status, pin, pin)
    moved = _moved_pin(pin, status)
    old_location = format_location(pin.anchor.path, pin.start, pin.end)
    detail = f"from {old_location} to {format_location(status.path, moved.start, moved.end)}"
    return DriftItem(pin.owner, replace(status, detail=detail), pin, moved)


def _touched_files(source: SourceTree, commit: str | None, new: list[str]) -> list[str]:
    """Return the files that code can have moved into. If a rebase lost the commit, that is all of them."""
    arguments = ("diff", "--name-only", "--no-ext-diff", "--relative", "-z", str(commit), "--")
    listed = git.attempt(source.root, *arguments) if is_commit(commit) else None
    if listed is None:
        return source.paths
    differing = {*listed.split("\0"), *new}
    return [path for path in source.paths if path in differing]


def _moved_pin(pin: AnchoredCitation, status: AnchorStatus) -> AnchoredCitation:
    """Return a pin with the path and lines that its code has moved to."""
    start = max(1, pin.start + status.first - pin.anchor.first)
    end = start if pin.end == pin.start else max(start, pin.end + status.last - pin.anchor.last)
    written = status.path if pin.written and status.path != pin.anchor.path else pin.written
    anchor = replace(pin.anchor, path=status.path, first=status.first, last=status.last)
    return AnchoredCitation(pin.owner, written, start, end, anchor)


def _status_without_anchor(
    citation: CodeCitation, source: SourceTree, document: ResearchDocument
) -> AnchorStatus | None:
    """Judge a citation that the baseline lacks, by whether its lines exist."""
    result = locate_citation(citation, source, document.text)
    if result.location:
        detail = "the line exists, but there is no record of what it said"
        return AnchorStatus("holds", result.location.file.path, citation.start, citation.end, detail)
    if result.problem:
        return AnchorStatus("gone", citation.path, citation.start, citation.end, result.problem.message)
    return None


def _search_again(search: TextSearch, before: list[SearchHit], source: SourceTree) -> AnchorStatus:
    """Run a recorded search, and report it as changed if it has a new hit or no longer fits its list."""
    hits = searches.run(search, source)
    if arrived := searches.new_hits(before, hits):
        hit = arrived[0]
        more = f" and {len(arrived) - 1} more" if len(arrived) > 1 else ""
        detail = f'"{search.text}" now also stands at {hit.path}:{hit.line}{more}'
        return AnchorStatus("changed", hit.path, hit.line, hit.line, detail)
    mismatches = searches.mismatches(search, hits, source) if search.expected is not None else []
    return AnchorStatus("changed" if mismatches else "holds", "", 0, 0, "; ".join(mismatches))
