"""Hand out RF and RA numbers. Plans cite them, so a number never changes its meaning or comes back."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from pathfinder.code_research.document import findings, sections
from pathfinder.code_research.document.findings import TAG, TaggedFinding
from pathfinder.text.markdown import parse

_KINDS = ("RF", "RA")
_IDENTICAL = 98
_SAME = 90
_REWORDED = 60


@dataclass(frozen=True)
class FindingHistory:
    """The findings of the last completed version by id, and the highest number ever given to each kind."""

    texts: Mapping[str, str]
    highest: Mapping[str, int]

    def including(self, text: str) -> FindingHistory:
        """The history once a numbered document is its last version."""
        stated = [finding for finding in findings.read(text) if finding.number is not None]
        highest = dict(self.highest)
        for finding in stated:
            highest[finding.kind] = max(highest.get(finding.kind, 0), finding.number or 0)
        return FindingHistory({finding.id: finding.text for finding in stated}, highest)


def wording(text: str) -> str:
    """A statement without what changes when code moves or a sentence is tidied."""
    return " ".join(re.findall(r"\w+", re.sub(r"(?::|#L)[0-9][0-9L,–-]*", " ", text.lower())))


def number(texts: Sequence[str], history: FindingHistory, *, revising: bool) -> list[str]:
    """Number the findings of a document, or of the parts that will become one.

    When `revising`, the writer had the numbers in view, so a number in use means that finding, however it is
    reworded. Otherwise a finding earns an earlier number only by saying much the same.
    """
    written = [(index, finding) for index, text in enumerate(texts) for finding in findings.read(text)]
    stated = [finding for _, finding in written]
    ids = _inherited(stated, history, revising)
    highest = {kind: history.highest.get(kind, 0) for kind in _KINDS}
    if len(texts) == 1:
        for position, finding in enumerate(stated):
            unused = (finding.number or 0) > history.highest.get(finding.kind, 0)
            if position not in ids and unused and finding.id not in ids.values():
                ids[position] = finding.id
                highest[finding.kind] = max(highest[finding.kind], finding.number or 0)
    first_said: dict[tuple[str, str], int] = {}
    for position, finding in enumerate(stated):
        first = first_said.setdefault((finding.kind, " ".join(finding.text.lower().split())), position)
        if position in ids:
            continue
        if written[first][0] != written[position][0]:
            ids[position] = ids[first]  # two workers said the same; the merge keeps one
        else:
            highest[finding.kind] += 1
            ids[position] = findings.tag(finding.kind, highest[finding.kind])
    return [
        _retag(text, [(finding, ids[at]) for at, (origin, finding) in enumerate(written) if origin == index])
        for index, text in enumerate(texts)
    ]


def _inherited(stated: Sequence[TaggedFinding], history: FindingHistory, revising: bool) -> dict[int, str]:
    """Earlier ids by position, the best matches first."""
    earlier = {name: wording(text) for name, text in history.texts.items()}
    of_kind = {
        kind: {name: said for name, said in earlier.items() if name.startswith(kind)} for kind in _KINDS
    }
    offers = []
    for position, finding in enumerate(stated):
        said = wording(finding.text)
        if finding.id in earlier:
            likeness = fuzz.ratio(said, earlier[finding.id])
            if revising or likeness >= _REWORDED:
                offers.append((not revising, -likeness, False, position, finding.id))
        cutoff = _IDENTICAL if revising else _SAME
        alike = process.extract(said, of_kind[finding.kind], scorer=fuzz.ratio, limit=5, score_cutoff=cutoff)
        offers += [(True, -score, True, position, name) for _, score, name in alike]
    ids: dict[int, str] = {}
    taken = set()
    for *_, position, name in sorted(offers):
        if position not in ids and name not in taken:
            ids[position] = name
            taken.add(name)
    return ids


def _retag(text: str, given: Sequence[tuple[TaggedFinding, str]]) -> str:
    """Write the given ids, and make the text's references to its own findings follow them."""
    own = {finding.rows.start: name for finding, name in given}
    renamed = {finding.id: name for finding, name in reversed(given) if finding.number is not None}

    def follow(match: re.Match[str]) -> str:
        name = renamed.get(findings.tag(match[1], int(match[2]))) if match[2].isdigit() else None
        return f"[{name}]" if name else match[0]

    page = parse(text)
    lines = list(page.lines)
    for section in sections.sections(text):
        for row in section.rows:
            if section.key != sections.MEMORY and row not in page.code_rows:
                lines[row] = TAG.sub(follow, lines[row])
            if row in own:
                lines[row] = TAG.sub(f"[{own[row]}]", lines[row], count=1)
    return "\n".join(lines)
