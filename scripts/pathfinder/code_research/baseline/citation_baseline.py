"""research-findings.json: what the code looked like when the document was last found true."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

from pathfinder.code_research import verification
from pathfinder.code_research.document import references
from pathfinder.code_research.document.numbering import FindingHistory, wording
from pathfinder.code_research.verification import VerificationResult
from pathfinder.core import files
from pathfinder.core.errors import Refusal
from pathfinder.store import FORMAT, frontmatter
from pathfinder.verify.code import anchors
from pathfinder.verify.code.anchors import Anchor, digest
from pathfinder.verify.code.searches import SearchHit
from pathfinder.verify.code.snippet_location import CodeLocation
from pathfinder.verify.code.source import SourceTree

NAME = "research-findings.json"
_PATH_DIGEST = 8


@dataclass(frozen=True)
class AnchoredCitation:
    """One citation or snippet of a finding or section. `written` is the path as cited; a snippet has none."""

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
    owner: str
    text: str
    glob: str
    hits: list[SearchHit]


@dataclass(frozen=True)
class CitationBaseline:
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
        known = {self.inventory[at : at + _PATH_DIGEST] for at in range(0, len(self.inventory), _PATH_DIGEST)}
        return [path for path in paths if digest(path)[:_PATH_DIGEST] not in known] if known else []

    def dump(self) -> str:
        """JSON with one line for each pin and search, so that a diff shows what moved."""
        lines = []
        for key, value in {"format": FORMAT, **asdict(self)}.items():
            listed = key in ("pins", "searches") and value
            lines.append(f' "{key}": ' + (_lines(value) if listed else json.dumps(value, ensure_ascii=False)))
        return "{\n" + ",\n".join(lines) + "\n}\n"


def load(text: str, where: str) -> CitationBaseline:
    try:
        data: Any = files.parse_json(text, where)
        frontmatter.check(data, where, "findings")
    except Refusal as refusal:
        remedy = f"If you move {NAME} away, the next code_finish records the document afresh."
        raise Refusal(*refusal.problems[:3], remedy) from None
    del data["format"]
    pins = [AnchoredCitation(**pin | {"anchor": Anchor(**pin["anchor"])}) for pin in data["pins"]]
    searches = [
        RecordedSearch(**each | {"hits": [SearchHit(**hit) for hit in each["hits"]]})
        for each in data["searches"]
    ]
    return CitationBaseline(**data | {"pins": pins, "searches": searches})


def record(
    text: str, verdict: VerificationResult, source: SourceTree, before: FindingHistory
) -> CitationBaseline:
    """The ledger of a verified document. Its caller adds the fingerprint, the commit and the log."""
    history = before.including(text)
    pins = [
        AnchoredCitation(each.owner, each.written, each.start, each.end, anchor)
        for each in verdict.verified
        if (anchor := anchors.create_anchor(each.file, each.start, each.end))
    ]
    return CitationBaseline(
        findings=dict(history.texts),
        highest=dict(history.highest),
        wordings={owner: digest(wording(said)) for owner, said in references.read(text).statements.items()},
        pins=pins,
        searches=[
            RecordedSearch(owner, search.text, search.glob, hits) for owner, search, hits in verdict.searches
        ],
        inventory="".join(digest(path)[:_PATH_DIGEST] for path in source.paths),
    )


def adopt(text: str, then: SourceTree, before: FindingHistory) -> CitationBaseline:
    """A ledger for a document that was completed elsewhere, from its citations in the tree as it was then."""
    found, verdict = references.read(text), VerificationResult()
    for citation in found.citations:
        if isinstance(located := verification.locate(citation, then, text), CodeLocation):
            verdict.add(found, citation.row, located)
    return record(text, verdict, then, before)


def _lines(items: list[object]) -> str:
    return "[\n" + ",\n".join(f"  {json.dumps(item, ensure_ascii=False)}" for item in items) + "\n ]"
