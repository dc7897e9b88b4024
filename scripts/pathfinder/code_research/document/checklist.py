"""The part of the quality checklist that code can decide."""

from __future__ import annotations

import re
from collections.abc import Collection

from pathfinder.code_research.document import findings, sections

_NOTHING_TO_SHOW = re.compile(
    r"(?im)^\W*(?:n/a\b|none\b|no\b|there (?:is|are) no\b)"
    r"|not applicable|\bha(?:s|ve) no\b|해당 (?:사항 )?없|없음"
)
_ZERO_BASE_NEEDS = (*sections.OPENING, "architecture", "patterns", "data")


def gaps(text: str, *, shown: Collection[str], cited: Collection[str], zero_base: bool) -> list[str]:
    """What the document lacks. `shown` and `cited` are the sections with a snippet and with a citation."""
    said = sections.bodies(text)
    needed = _ZERO_BASE_NEEDS if zero_base else (*sections.OPENING, *sections.SCOPES, "testing")
    found = [
        f'"## {sections.title(key, zero_base=zero_base)}" is {"empty" if key in said else "missing"}'
        for key in needed
        if not said.get(key, "").strip() and not (key == "testing" and sections.has_subheading(text, key))
    ]
    if {"summary", "findings"} <= set(said) and not _opens_with_the_answer(list(said)):
        found.append('"Executive Summary" and "Key Findings" must be the first sections')
    kinds = {finding.kind for finding in findings.read(text)}
    if "RF" not in kinds:
        found.append('"Key Findings" has no finding: write each as "- [RF-new] statement, with `path:line`"')
    if zero_base:
        if said.get("architecture") and not re.search(r"https?://\S", said["architecture"]):
            found.append("the choice of stack cites no source: compare alternatives, each with a URL")
        return found
    if "RA" not in kinds:
        found.append(
            '"Key Interfaces & Signatures" has no entry: write "- [RA-new] `path:line` — `signature`"'
        )
    if not any(key in shown for key in sections.SCOPES):
        found.append("no numbered section has a code snippet copied from the source")
    return found + section_gaps(text, shown=shown, cited=cited)


def section_gaps(text: str, *, shown: Collection[str], cited: Collection[str]) -> list[str]:
    """Numbered sections that show no code, and don't say that there is none to show."""
    said = sections.bodies(text)
    return [
        f'"{sections.title(key)}" has no code snippet: copy one under its `path:line`, '
        'or open the section with "Not applicable:" and the reason'
        for key in sections.SCOPES
        if said.get(key) and key not in shown and not _has_nothing_to_show(said[key], key in cited)
    ]


def _has_nothing_to_show(body: str, cites_code: bool) -> bool:
    opening = body.partition("\n")[0]
    return bool(
        _NOTHING_TO_SHOW.match(opening.lstrip("-*_ ")) if cites_code else _NOTHING_TO_SHOW.search(opening)
    )


def _opens_with_the_answer(keys: list[str]) -> bool:
    known = [key for key in keys if key in sections.ORDER and key != sections.MEMORY]
    return set(known[:2]) == {"summary", "findings"}
