"""The sections of research.md: their names in either language, and which worker writes each."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import NamedTuple

from pathfinder.text.labels import Language, labels
from pathfinder.text.markdown import MarkdownText

SCOPES = ("architecture", "patterns", "data", "api", "infrastructure", "dependencies")
OPENING = ("summary", "findings", "risks")
CLOSING = ("files", "map", "constraints", "testing")
MEMORY = "memory"
ORDER = (*OPENING, *SCOPES, *CLOSING, MEMORY)

TEAM = {
    "architecture": ("architecture", "data", "api"),
    "patterns": ("patterns", "infrastructure", "testing"),
    "risks": ("dependencies", "map", "constraints"),
}
ZERO_BASE_TEAM = {
    "tech-stack": ("architecture", "infrastructure", "dependencies", "constraints"),
    "conventions": ("patterns", "testing"),
    "data-model": ("data", "api"),
}

# The first match wins: "Testing Patterns" is not "Patterns", and "Dependencies & Risk" is not "Risks".
_KEYWORDS = (
    (MEMORY, r"^cross-project memory$"),
    ("summary", r"summary|요약"),
    ("findings", r"findings|발견"),
    ("map", r"dependenc\w+ (?:map|graph|diagram)|의존\S* ?(?:맵|지도|그래프)"),
    ("files", r"key files|(?:주요|핵심) 파일"),
    ("testing", r"\btest|테스[트팅]"),
    ("constraints", r"constraint|제약"),
    ("dependencies", r"dependenc|의존"),
    ("risks", r"\brisk|blocker|리스크|위험"),
    ("data", r"\bdata|데이터"),
    ("infrastructure", r"infra|scaffold|인프라|스캐폴딩"),
    ("architecture", r"architect|stack|아키텍처|스택"),
    ("patterns", r"pattern|convention|패턴|컨벤션"),
    ("api", r"\bapis?(?![a-z])|integration|연동"),
)
LOG_LINE = re.compile(r"\s*<!--\s*v\[?([0-9]{1,6})\]?:.*-->\s*")


@dataclass(frozen=True)
class DocumentSection:
    """A `##` heading and its lines. `key` is one of ORDER, or the title of a section of the author's own."""

    key: str
    title: str
    rows: range


class _Heading(NamedTuple):
    row: int
    key: str
    title: str


def title(key: str, *, zero_base: bool = False, language: Language = Language.ENGLISH) -> str:
    """Return the standard title of a section. A key that has none is its own title."""
    titles = labels(language)
    if zero_base and f"code_zero_base_section_{key}" in titles:
        return titles[f"code_zero_base_section_{key}"]
    return titles.get(f"code_section_{key}", key)


def key_of(heading: str) -> str:
    """Return the key of the section that a heading opens, or the heading itself if it is not a known one."""
    numbered = re.match(r"[\W_]{0,5}([1-6])[.)]", heading)
    named = [key for key, words in _KEYWORDS if re.search(words, heading.lower())]
    area = SCOPES[int(numbered[1]) - 1] if numbered else None
    # The number settles a title that names two things, such as "1. Architecture & Data Flow".
    if area and (named[:1] in ([], ["risks"]) or (area in named and not _is_standard_title(heading))):
        return area
    return named[0] if named else heading


def _is_standard_title(heading: str) -> bool:
    """Tell whether a heading is a standard title in any language, whatever number it was given."""
    unnumbered = heading.partition(" ")[2]
    return any(unnumbered == title(key, language=language) for key in ORDER for language in Language)


def split(page: MarkdownText) -> list[DocumentSection]:
    """Split a page into its sections. The text above the first heading is a section with the key ""."""
    headings = [_Heading(0, "", "")]
    for row in range(len(page.lines)):
        heading = page.heading(row)
        if heading and heading[0] == 2:
            headings.append(_Heading(row, key_of(heading[1]) or "untitled", heading[1]))
    headings = sorted(headings + _nested_areas(page, headings))
    stops = [heading.row for heading in headings[1:]] + [len(page.lines)]
    return [
        DocumentSection(heading.key, heading.title, range(heading.row, stop))
        for heading, stop in zip(headings, stops, strict=True)
    ]


def _nested_areas(page: MarkdownText, headings: list[_Heading]) -> list[_Heading]:
    """Find the six areas where they are `###` headings, under one such as "Detailed Analysis"."""
    if any(heading.key in SCOPES for heading in headings):
        return []
    key_at_row = {heading.row: heading.key for heading in headings}
    areas: dict[str, _Heading] = {}
    parent = ""
    for row in range(len(page.lines)):
        parent = key_at_row.get(row, parent)
        heading = page.heading(row)
        if heading and heading[0] == 3 and parent not in ORDER and (key := key_of(heading[1])) in SCOPES:
            areas.setdefault(key, _Heading(row, key, heading[1]))
    if len(areas) <= len(SCOPES) / 2:
        return []
    return list(areas.values())
