"""The sections of research.md: their names in either language, and which worker writes each."""

from __future__ import annotations

import re
from dataclasses import dataclass

from pathfinder.text.markdown import MarkdownText, parse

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

_TITLES = {
    "summary": ("Executive Summary", "요약"),
    "findings": ("Key Findings", "핵심 발견"),
    "risks": ("Risk & Blockers", "리스크와 차단 요인"),
    "architecture": ("1. Architecture & Structure", "1. 아키텍처와 구조"),
    "patterns": ("2. Relevant Patterns", "2. 관련 패턴"),
    "data": ("3. Data Layer", "3. 데이터 계층"),
    "api": ("4. API & Integration", "4. API와 연동"),
    "infrastructure": ("5. Shared Infrastructure", "5. 공통 인프라"),
    "dependencies": ("6. Dependencies & Risk Assessment", "6. 의존성과 리스크 평가"),
    "files": ("Key Files", "주요 파일"),
    "map": ("Dependencies Map", "의존성 맵"),
    "constraints": ("Constraints", "제약 사항"),
    "testing": ("Testing Patterns", "테스트 패턴"),
    MEMORY: ("Cross-project Memory", "Cross-project Memory"),
}
_ZERO_BASE_TITLES = {
    "architecture": ("1. Tech Stack & Architecture", "1. 기술 스택과 아키텍처"),
    "patterns": ("2. Conventions", "2. 컨벤션"),
    "data": ("3. Data Model & Storage", "3. 데이터 모델과 저장소"),
    "api": ("4. API & External Services", "4. API와 외부 서비스"),
    "infrastructure": ("5. Scaffolding & CI", "5. 스캐폴딩과 CI"),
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


def title(key: str, *, zero_base: bool = False, korean: bool = False) -> str:
    titles = _TITLES | _ZERO_BASE_TITLES if zero_base else _TITLES
    return titles[key][korean] if key in titles else key


def key_of(heading: str) -> str:
    numbered = re.match(r"[\W_]{0,5}([1-6])[.)]", heading)
    named = [key for key, words in _KEYWORDS if re.search(words, heading.lower())]
    area = SCOPES[int(numbered[1]) - 1] if numbered else None
    # The number settles a title that names two things, such as "1. Architecture & Data Flow".
    if area and (named[:1] in ([], ["risks"]) or (area in named and not _is_a_title(heading))):
        return area
    return named[0] if named else heading


def _is_a_title(heading: str) -> bool:
    """Whether this is one of our own titles, whatever number it was given."""
    return any(heading.partition(" ")[2] in titles for titles in _TITLES.values())


def has_subheading(text: str, key: str) -> bool:
    """Whether a heading inside one of the sections has this key."""
    page = parse(text)
    rows = (row for section in sections(text) if section.key not in ("", MEMORY) for row in section.rows[1:])
    return any(key_of(heading[1]) == key for row in rows if (heading := page.heading(row)))


def sections(text: str) -> list[DocumentSection]:
    """Every section in order. What stands above the first heading has the key ""."""
    page = parse(text)
    starts = [(0, "", "")]
    for row in range(len(page.lines)):
        heading = page.heading(row)
        if heading and heading[0] == 2:
            starts.append((row, key_of(heading[1]) or "untitled", heading[1]))
    starts = sorted(starts + _nested_areas(page, starts))
    stops = [row for row, _, _ in starts[1:]] + [len(page.lines)]
    return [
        DocumentSection(key, name, range(row, stop))
        for (row, key, name), stop in zip(starts, stops, strict=True)
    ]


def _nested_areas(page: MarkdownText, starts: list[tuple[int, str, str]]) -> list[tuple[int, str, str]]:
    """The areas of a document that has them one level down, under a heading like "Detailed Analysis"."""
    if any(key in SCOPES for _, key, _ in starts):
        return []
    parents = {row: key for row, key, _ in starts}
    areas: dict[str, tuple[int, str, str]] = {}
    parent = ""
    for row in range(len(page.lines)):
        parent, heading = parents.get(row, parent), page.heading(row)
        if heading and heading[0] == 3 and parent not in ORDER and (key := key_of(heading[1])) in SCOPES:
            areas.setdefault(key, (row, key, heading[1]))
    return list(areas.values()) if 2 * len(areas) > len(SCOPES) else []


def body(text: str, section: DocumentSection) -> str:
    """A section without its heading and without the refinement log."""
    page = parse(text)
    rows = section.rows[1:] if section.key else section.rows
    kept = (row for row in rows if row in page.code_rows or not LOG_LINE.fullmatch(page.lines[row]))
    return "\n".join(page.lines[row] for row in kept).strip("\n")


def bodies(text: str) -> dict[str, str]:
    """The body of each key, in order. Sections that share a key are read as one."""
    said: dict[str, list[str]] = {}
    for section in sections(text):
        said.setdefault(section.key, []).append(body(text, section))
    return {key: "\n\n".join(filter(None, each)) for key, each in said.items()}


def log(text: str) -> list[str]:
    page = parse(text)
    return [
        line.strip()
        for row, line in enumerate(page.lines)
        if row not in page.code_rows and LOG_LINE.fullmatch(line)
    ]


def with_section(text: str, key: str, heading: str, content: str | None) -> str:
    """The text with the section of this key replaced, added at its place or, for None, removed."""
    pieces = [(each.key, each.title, body(text, each)) for each in sections(text)]
    at = next((index for index, piece in enumerate(pieces) if piece[0] == key), None)
    if at is None:
        later = ORDER[ORDER.index(key) + 1 :]
        at = next((index for index, piece in enumerate(pieces) if piece[0] in later), len(pieces))
    else:
        heading = pieces.pop(at)[1]
    if content is not None:
        pieces.insert(at, (key, heading, content))
    return assemble([(name if piece_key else None, said) for piece_key, name, said in pieces], log(text))


def assemble(pieces: list[tuple[str | None, str]], log_lines: list[str]) -> str:
    """A document from titles and bodies. The title None stands for the text above the first section."""
    chunks = [chunk for name, said in pieces for chunk in ("" if name is None else f"## {name}", said)]
    return "\n\n".join(chunk for chunk in [*chunks, "\n".join(log_lines)] if chunk.strip()) + "\n"
