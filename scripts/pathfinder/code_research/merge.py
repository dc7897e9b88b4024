"""Joining the files of a codebase research that both sides of a git merge have changed."""

import re
from collections.abc import Mapping
from dataclasses import replace

from pathfinder import store
from pathfinder.code_research.baseline import citation_baseline
from pathfinder.code_research.baseline.citation_baseline import AnchoredCitation, CitationBaseline
from pathfinder.code_research.document import findings
from pathfinder.code_research.document.numbering import normalize_finding
from pathfinder.code_research.document.research_document import ResearchDocument
from pathfinder.code_research.session import DOCUMENT
from pathfinder.core import files
from pathfinder.sessions.catalog import STATE_FILE
from pathfinder.store import three_way
from pathfinder.store.merging import Files, Sides, merge_files

_FINDING_ID = re.compile(r"\bR[FA]-\d+\b")
_LINE_NUMBERS = re.compile(r"(?<=\w)(?::|#L)\d[\dL,–-]*")


def join_research(sides: Sides[Files]) -> tuple[dict[str, bytes], dict[str, str]]:
    """Return the merged files of a research, and the ids of their findings that had to change."""
    base, ours, theirs = (files.decode(side.get(DOCUMENT, b""), DOCUMENT) for side in sides)
    base_record, our_record, their_record = map(_baseline, sides)
    renaming = _renaming(Sides(base, ours, theirs), our_record.highest, their_record.highest)
    theirs = _renamed(theirs, renaming)
    merged = merge_files(Sides(*map(_other_files, sides)))
    if ours or theirs:
        merged[DOCUMENT] = files.encode(three_way.merge_markdown(base, ours, theirs, _gist))
    if any(citation_baseline.NAME in side for side in sides[1:]):
        record = _join_baselines(base_record, our_record, _renamed_baseline(their_record, renaming))
        merged[citation_baseline.NAME] = files.encode(record.dump())
    if _gist(base) not in (_gist(ours), _gist(theirs)) and _gist(ours) != _gist(theirs):
        # No one has read the joined document.
        state = store.parse(files.decode(merged[STATE_FILE], STATE_FILE), STATE_FILE, "session")
        merged[STATE_FILE] = files.encode(state.changed(research_approved=False).text)
    return merged, renaming


def _other_files(side: Files) -> Files:
    return {name: data for name, data in side.items() if name not in (DOCUMENT, citation_baseline.NAME)}


def _baseline(side: Files) -> CitationBaseline:
    name = citation_baseline.NAME
    return (
        citation_baseline.load(files.decode(side[name], name), name) if name in side else CitationBaseline()
    )


def _gist(block: str) -> str:
    """Reduce a block to what it says. Moved line numbers and a redrawn diagram say nothing new."""
    return "diagram" if block.startswith("```mermaid") else _LINE_NUMBERS.sub("", block)


def _renaming(documents: Sides[str], *highest_numbers: Mapping[str, int]) -> dict[str, str]:
    """Give a new id to each finding of theirs whose id our side has used for something else."""
    base, ours, theirs = (
        {
            each.id: normalize_finding(each.text)
            for each in ResearchDocument.parse(text).findings
            if each.number
        }
        for text in documents
    )
    highest = {kind: max(numbers.get(kind, 0) for numbers in highest_numbers) for kind in ("RF", "RA")}
    for name in (*ours, *theirs):
        kind, _, number = name.partition("-")
        highest[kind] = max(highest[kind], int(number))
    renaming = {}
    for name, text in theirs.items():
        if name in ours and ours[name] != text and base.get(name) not in (text, ours[name]):
            kind = name.partition("-")[0]
            highest[kind] += 1
            renaming[name] = findings.tag(kind, highest[kind])
    return renaming


def _renamed(text: str, renaming: Mapping[str, str]) -> str:
    return _FINDING_ID.sub(lambda match: renaming.get(match[0], match[0]), text)


def _renamed_baseline(record: CitationBaseline, renaming: Mapping[str, str]) -> CitationBaseline:
    return citation_baseline.load(_renamed(record.dump(), renaming), citation_baseline.NAME)


def _join_baselines(
    base: CitationBaseline, ours: CitationBaseline, theirs: CitationBaseline
) -> CitationBaseline:
    """Keep the anchors of both sides. Where both moved one citation, ours is kept, as in the document."""
    our_new = {_cited_code(pin) for pin in ours.pins if pin not in base.pins}
    their_pins = [
        pin for pin in theirs.pins if pin in base.pins or pin in ours.pins or _cited_code(pin) not in our_new
    ]
    versions = vars(base), vars(ours), vars(replace(theirs, pins=their_pins))
    joined = CitationBaseline(**three_way.merge_values(*versions))
    highest = {kind: max(number, theirs.highest.get(kind, 0)) for kind, number in joined.highest.items()}
    for name in joined.findings:
        kind, _, number = name.partition("-")
        highest[kind] = max(highest.get(kind, 0), int(number))
    return replace(joined, highest=highest)


def _cited_code(pin: AnchoredCitation) -> tuple[str, str, str]:
    return pin.owner, pin.written, pin.anchor.text
