"""research-findings.json: what the code looked like when the document was last found true."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

from pathfinder.code_research.document.numbering import FindingHistory, normalize_finding
from pathfinder.code_research.document.research_document import ResearchDocument
from pathfinder.code_research.verification import VerificationResult
from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.store import FORMAT, frontmatter
from pathfinder.verify.code import anchors
from pathfinder.verify.code.anchors import Anchor, digest
from pathfinder.verify.code.citation_location import locate_citation
from pathfinder.verify.code.searches import SearchHit
from pathfinder.verify.code.source import SourceTree

NAME = "research-findings.json"
_PATH_DIGEST = 8


@dataclass(frozen=True)
class AnchoredCitation:
    """A citation or snippet with its anchor. `written` is the path as cited, and empty for a snippet."""

    owner: str
    written: str
    start: int
    end: int
    anchor: Anchor

    @property
    def key(self) -> tuple[str, str, int, int]:
        return self.owner, self.written, self.start, self.end


@dataclass(frozen=True)
class RecordedSearch:
    """A search of a finding or section, with the hits that it had at completion."""

    owner: str
    text: str
    glob: str
    hits: list[SearchHit]


@dataclass(frozen=True)
class CitationBaseline:
    """The content of research-findings.json. The field names are those of the file.

    `pins` are the anchored citations, `wordings` holds a digest of the prose of each finding and section,
    and `highest` is the highest number ever given to each kind of finding.
    """

    document: str = ""
    """The SHA-256 of research.md as it was accepted."""
    commit: str | None = None
    findings: dict[str, str] = field(default_factory=dict)
    highest: dict[str, int] = field(default_factory=dict)
    wordings: dict[str, str] = field(default_factory=dict)
    log: list[str] = field(default_factory=list)
    pins: list[AnchoredCitation] = field(default_factory=list)
    searches: list[RecordedSearch] = field(default_factory=list)
    inventory: str = ""
    """A short digest of each source path, so that new files are known without git."""

    @property
    def history(self) -> FindingHistory:
        return FindingHistory(self.findings, self.highest)

    def new_among(self, paths: Iterable[str]) -> list[str]:
        """Return those of the paths that did not exist when the baseline was recorded."""
        known = {self.inventory[at : at + _PATH_DIGEST] for at in range(0, len(self.inventory), _PATH_DIGEST)}
        return [path for path in paths if digest(path)[:_PATH_DIGEST] not in known] if known else []

    def dump(self) -> str:
        """Serialise as JSON with one line for each citation and search, so that a diff shows what moved."""
        lines = []
        for key, value in {"format": FORMAT, **asdict(self)}.items():
            if key in ("pins", "searches") and value:
                lines.append(f' "{key}": {_one_item_per_line(value)}')
            else:
                lines.append(f' "{key}": {json.dumps(value, ensure_ascii=False)}')
        return "{\n" + ",\n".join(lines) + "\n}\n"


def load(text: str, where: str) -> CitationBaseline:
    """Parse and validate research-findings.json. `where` names the file in a refusal."""
    try:
        data: Any = files.parse_json(text, where)
        frontmatter.check(data, where, "findings")
    except Refusal as refusal:
        remedy = f"If you move {NAME} away, the next code_finish records the document afresh."
        raise Refusal(*refusal.problems[:3], remedy) from None
    del data["format"]
    pins = [AnchoredCitation(**pin | {"anchor": Anchor(**pin["anchor"])}) for pin in data["pins"]]
    searches = [
        RecordedSearch(**search | {"hits": [SearchHit(**hit) for hit in search["hits"]]})
        for search in data["searches"]
    ]
    return CitationBaseline(**data | {"pins": pins, "searches": searches})


def record(
    document: ResearchDocument, result: VerificationResult, source: SourceTree, before: FindingHistory
) -> CitationBaseline:
    """Build the baseline of a verified document. The caller adds its fingerprint, commit and log."""
    history = before.including(document)
    pins = []
    for lines in result.verified:
        if anchor := anchors.create_anchor(lines.file, lines.start, lines.end):
            pins.append(AnchoredCitation(lines.owner, lines.written, lines.start, lines.end, anchor))
    return CitationBaseline(
        findings=dict(history.texts),
        highest=dict(history.highest),
        wordings={owner: digest(normalize_finding(text)) for owner, text in document.statements.items()},
        pins=pins,
        searches=[
            RecordedSearch(run.owner, run.search.text, run.search.glob, run.hits) for run in result.searches
        ],
        inventory="".join(digest(path)[:_PATH_DIGEST] for path in source.paths),
    )


def rebuild(document: ResearchDocument, old_source: SourceTree, before: FindingHistory) -> CitationBaseline:
    """Build a baseline for a document that another tool completed, from the source as it was then."""
    result = VerificationResult()
    for citation in document.references.citations:
        if location := locate_citation(citation, old_source, document.text).location:
            result.add_location(document, citation.row, location)
    return record(document, result, old_source, before)


def _one_item_per_line(items: list[object]) -> str:
    return "[\n" + ",\n".join(f"  {json.dumps(item, ensure_ascii=False)}" for item in items) + "\n ]"
