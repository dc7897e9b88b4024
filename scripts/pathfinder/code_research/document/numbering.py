"""Hand out RF and RA numbers. Plans cite them, so a number never changes its meaning or comes back."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rapidfuzz import fuzz, process

from pathfinder.code_research.document import findings
from pathfinder.code_research.document.findings import TAG, TaggedFinding
from pathfinder.code_research.document.research_document import ResearchDocument

_KINDS = ("RF", "RA")
_IDENTICAL = 98
_SAME = 90
_REWORDED = 60


@dataclass(frozen=True)
class FindingHistory:
    """The findings of the last completed version by id, and the highest number ever given to each kind."""

    texts: Mapping[str, str]
    highest: Mapping[str, int]

    def including(self, document: ResearchDocument) -> FindingHistory:
        """Return the history as it is once this numbered document is the last version."""
        stated = [finding for finding in document.findings if finding.number is not None]
        highest = dict(self.highest)
        for finding in stated:
            highest[finding.kind] = max(highest.get(finding.kind, 0), finding.number or 0)
        return FindingHistory({finding.id: finding.text for finding in stated}, highest)


def normalize_finding(text: str) -> str:
    """Reduce a finding to its lower-case words, without line numbers or punctuation."""
    return " ".join(re.findall(r"\w+", re.sub(r"(?::|#L)[0-9][0-9L,–-]*", " ", text.lower())))


def assign_numbers(
    documents: Sequence[ResearchDocument], history: FindingHistory, *, revising: bool
) -> list[ResearchDocument]:
    """Number the findings of a document, or of the parts that will become one.

    When `revising`, the writer had the numbers in view, so a number in use means that finding, however it is
    reworded. Otherwise a finding gets an earlier number only if it says much the same.
    """
    stated: list[TaggedFinding] = []
    document_index: list[int] = []
    for index, document in enumerate(documents):
        stated += document.findings
        document_index += [index] * len(document.findings)
    ids = _inherited_ids(stated, history, revising)
    highest = {kind: history.highest.get(kind, 0) for kind in _KINDS}
    if len(documents) == 1:
        # A sole author keeps a number that was never given out.
        for position, finding in enumerate(stated):
            unused = (finding.number or 0) > history.highest.get(finding.kind, 0)
            if position not in ids and unused and finding.id not in ids.values():
                ids[position] = finding.id
                highest[finding.kind] = max(highest[finding.kind], finding.number or 0)
    first_positions: dict[tuple[str, str], int] = {}
    for position, finding in enumerate(stated):
        first = first_positions.setdefault((finding.kind, " ".join(finding.text.lower().split())), position)
        if position in ids:
            continue
        if document_index[first] != document_index[position]:
            ids[position] = ids[first]  # Two workers wrote the same, and the merge keeps one.
        else:
            highest[finding.kind] += 1
            ids[position] = findings.tag(finding.kind, highest[finding.kind])
    ids_by_document: list[list[str]] = [[] for _ in documents]
    for position, index in enumerate(document_index):
        ids_by_document[index].append(ids[position])
    return list(map(_retag, documents, ids_by_document))


class _IdCandidate(NamedTuple):
    """An earlier id that the finding at `position` could take. Better candidates sort first."""

    needs_similarity: bool
    distance: float
    is_renumbered: bool
    position: int
    id: str


def _inherited_ids(
    stated: Sequence[TaggedFinding], history: FindingHistory, revising: bool
) -> dict[int, str]:
    """Match findings to earlier ones, and return the earlier id for the position of each that matches."""
    earlier: dict[str, dict[str, str]] = {kind: {} for kind in _KINDS}
    for finding_id, text in history.texts.items():
        earlier.setdefault(finding_id.partition("-")[0], {})[finding_id] = normalize_finding(text)
    cutoff = _IDENTICAL if revising else _SAME
    candidates = []
    for position, finding in enumerate(stated):
        text = normalize_finding(finding.text)
        same_kind = earlier[finding.kind]
        if finding.id in same_kind:
            similarity = fuzz.ratio(text, same_kind[finding.id])
            if revising or similarity >= _REWORDED:
                candidates.append(_IdCandidate(not revising, 100 - similarity, False, position, finding.id))
        similar = process.extract(text, same_kind, scorer=fuzz.ratio, limit=5, score_cutoff=cutoff)
        for _, similarity, finding_id in similar:
            candidates.append(_IdCandidate(True, 100 - similarity, True, position, finding_id))
    ids: dict[int, str] = {}
    taken = set()
    for candidate in sorted(candidates):
        if candidate.position not in ids and candidate.id not in taken:
            ids[candidate.position] = candidate.id
            taken.add(candidate.id)
    return ids


def _retag(document: ResearchDocument, ids: Sequence[str]) -> ResearchDocument:
    """Give the document's findings these ids, and update its references to them."""
    id_at_row = {}
    renamed: dict[str, str] = {}
    for finding, new_id in zip(document.findings, ids, strict=True):
        id_at_row[finding.rows.start] = new_id
        if finding.number is not None:
            renamed.setdefault(finding.id, new_id)

    def rename(match: re.Match[str]) -> str:
        if match[2].isdigit() and (new_id := renamed.get(findings.tag(match[1], int(match[2])))):
            return f"[{new_id}]"
        return match[0]

    lines = list(document.lines)
    for row in document.section_of_row:
        text = lines[row].text
        if row not in document.page.code_rows:
            text = TAG.sub(rename, text)
        if row in id_at_row:
            text = TAG.sub(f"[{id_at_row[row]}]", text, count=1)
        lines[row] = lines[row]._replace(text=text)
    if tuple(lines) == document.lines:
        return document
    return ResearchDocument(lines)
