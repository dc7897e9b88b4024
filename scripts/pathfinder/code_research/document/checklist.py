"""The part of the quality checklist that code can decide."""

from __future__ import annotations

import re
from collections.abc import Collection

from pathfinder.code_research.document import sections
from pathfinder.code_research.document.research_document import ResearchDocument
from pathfinder.core import addresses

_NOTHING_TO_SHOW = re.compile(
    r"(?im)^\W*(?:n/a\b|none\b|no\b|there (?:is|are) no\b)"
    r"|not applicable|\bha(?:s|ve) no\b|해당 (?:사항 )?없|없음"
)
_ZERO_BASE_NEEDS = (*sections.OPENING, "architecture", "patterns", "data")


def gaps(
    document: ResearchDocument,
    *,
    with_snippet: Collection[str],
    with_citation: Collection[str],
    zero_base: bool,
) -> list[str]:
    """Describe what a whole document lacks, given the keys of the sections that quote and that cite code."""
    messages = _outline_gaps(document, zero_base)
    kinds = {finding.kind for finding in document.findings}
    if "RF" not in kinds:
        messages.append(
            '"Key Findings" has no finding: write each as "- [RF-new] statement, with `path:line`"'
        )
    if zero_base:
        stack = document.section_text("architecture")
        if stack and not addresses.find_all(stack):
            messages.append("the choice of stack cites no source: compare alternatives, each with a URL")
        return messages
    if "RA" not in kinds:
        messages.append(
            '"Key Interfaces & Signatures" has no entry: write "- [RA-new] `path:line` — `signature`"'
        )
    if not any(key in with_snippet for key in sections.SCOPES):
        messages.append("no numbered section has a code snippet copied from the source")
    return messages + snippet_gaps(document, with_snippet=with_snippet, with_citation=with_citation)


def _outline_gaps(document: ResearchDocument, zero_base: bool) -> list[str]:
    """Describe the required sections that are missing, empty or out of order."""
    required = _ZERO_BASE_NEEDS if zero_base else (*sections.OPENING, *sections.SCOPES, "testing")
    messages = []
    for key in required:
        if document.section_text(key).strip() or (key == "testing" and _has_subheading(document, key)):
            continue
        state = "empty" if key in document.bodies else "missing"
        messages.append(f'"## {sections.title(key, zero_base=zero_base)}" is {state}')
    keys = list(document.bodies)
    if "summary" in keys and "findings" in keys and not _opens_with_the_answer(keys):
        messages.append('"Executive Summary" and "Key Findings" must be the first sections')
    return messages


def _has_subheading(document: ResearchDocument, key: str) -> bool:
    """Tell whether a heading inside one of the sections has this key."""
    for section in document.sections:
        if section.key in ("", sections.MEMORY):
            continue
        for row in section.rows[1:]:
            heading = document.page.heading(row)
            if heading and sections.key_of(heading[1]) == key:
                return True
    return False


def snippet_gaps(
    document: ResearchDocument, *, with_snippet: Collection[str], with_citation: Collection[str]
) -> list[str]:
    """Describe the numbered sections that show no code, and don't say that there is none to show."""
    messages = []
    for key in sections.SCOPES:
        body = document.section_text(key)
        if body and key not in with_snippet and not _has_nothing_to_show(body, key in with_citation):
            messages.append(
                f'"{sections.title(key)}" has no code snippet: copy one under its `path:line`, '
                'or open the section with "Not applicable:" and the reason'
            )
    return messages


def _has_nothing_to_show(body: str, cites_code: bool) -> bool:
    """Tell whether a section's first line says "not applicable". One that cites code must start so."""
    first_line = body.partition("\n")[0]
    if cites_code:
        return bool(_NOTHING_TO_SHOW.match(first_line.lstrip("-*_ ")))
    return bool(_NOTHING_TO_SHOW.search(first_line))


def _opens_with_the_answer(keys: list[str]) -> bool:
    known = [key for key in keys if key in sections.ORDER and key != sections.MEMORY]
    return set(known[:2]) == {"summary", "findings"}
