"""Verify a research document against the source, and note which finding or section rests on which lines."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from pathfinder.code_research.document.research_document import ResearchDocument
from pathfinder.verify.code import searches
from pathfinder.verify.code.checker import check_code
from pathfinder.verify.code.citations import looks_like_file
from pathfinder.verify.code.results import CodeLocation, CodeProblem, ProblemCode
from pathfinder.verify.code.searches import SearchHit, TextSearch
from pathfinder.verify.code.source import SourceFile, SourceTree

# The first word of a table's row or of a bullet.
_LISTED = re.compile(r"\s*[-*|]\s*[`*]*([^\s`*|:{<]+)[`*]*(?:[\s|]|$)")
_TO_BE_WRITTEN = re.compile(
    r"(?i)\b(?:new|creat\w+|propos\w+|add|to be|absent|missing|generated)\b|신규|새 |새로|생성"
)


@dataclass(frozen=True)
class VerifiedRange:
    """Lines that the document rests on. `written` is the path as cited, and is empty for a snippet."""

    owner: str
    section: str
    written: str
    file: SourceFile
    start: int
    end: int


@dataclass(frozen=True)
class VerifiedSearch:
    """A search that a finding or section states or implies, with the hits that it has now."""

    owner: str
    search: TextSearch
    hits: list[SearchHit]


@dataclass
class VerificationResult:
    """What `verify` found. A problem stops the research from completing, and a warning does not."""

    problems: list[CodeProblem] = field(default_factory=list)
    warnings: list[CodeProblem] = field(default_factory=list)
    sections_with_snippet: set[str] = field(default_factory=set)
    """False snippets count too, so that one is not also reported as missing."""
    verified: list[VerifiedRange] = field(default_factory=list)
    searches: list[VerifiedSearch] = field(default_factory=list)

    def add_location(self, document: ResearchDocument, row: int, location: CodeLocation) -> None:
        """Note that the citation or snippet at this row of the document rests on these source lines."""
        owner, section = document.owner_of_row[row], document.section_of_row[row]
        for start, end in location.shown_ranges or [(location.start, location.end)]:
            self.verified.append(VerifiedRange(owner, section, location.written, location.file, start, end))

    @property
    def sections_with_citation(self) -> set[str]:
        return {lines.section for lines in self.verified if lines.written}


def verify(document: ResearchDocument, source: SourceTree, *, zero_base: bool = False) -> VerificationResult:
    """Check every citation, signature, snippet, stated search and key file of a document."""
    interface_rows = {row for row, owner in document.owner_of_row.items() if owner.startswith("RA-")}
    checked = check_code(
        document.page, document.references, source, interface_rows=interface_rows, new_project=zero_base
    )
    result = VerificationResult(checked.problems, checked.warnings)
    result.sections_with_snippet = {document.section_of_row[row] for row in checked.snippet_rows}
    for row, location in checked.locations:
        result.add_location(document, row, location)
    _run_searches(document, source, result)
    if not zero_base:
        refused_rows = {problem.row for problem in result.problems}
        result.problems += [
            each for each in _unknown_key_files(document, source) if each.row not in refused_rows
        ]
    result.problems.sort(key=lambda problem: problem.row)
    return result


def _unknown_key_files(document: ResearchDocument, source: SourceTree) -> list[CodeProblem]:
    """Refuse each file under "Key Files" that is not in the project and is not called new."""
    problems = []
    for row, key in document.section_of_row.items():
        if key != "files" or row in document.page.code_rows:
            continue
        line = document.lines[row].text
        listed = _LISTED.match(line)
        if not listed or not looks_like_file(listed[1]) or "..." in listed[1] or source.resolve(listed[1]):
            continue
        if not _TO_BE_WRITTEN.search(line, listed.end(1)):
            message = f'{listed[1]} is not in the project. Correct it, or say "new" in its row'
            problems.append(CodeProblem(ProblemCode.NO_SUCH_FILE, row, message))
    return problems


def _run_searches(document: ResearchDocument, source: SourceTree, result: VerificationResult) -> None:
    """Run the searches of each finding and section, and add their hits and problems to `result`."""
    first_rows: dict[str, int] = {}
    for row, owner in document.owner_of_row.items():
        first_rows.setdefault(owner, row)
    for owner, statement in document.statements.items():
        row = first_rows[owner]
        for attempt in searches.malformed_in(statement):
            message = f'{attempt} cannot be run. Write `search "text" in glob => files`, with one glob'
            result.problems.append(CodeProblem(ProblemCode.MALFORMED_SEARCH, row, message))
        for search in searches.stated_in(statement):
            hits = searches.run(search, source)
            result.searches.append(VerifiedSearch(owner, search, hits))
            if search.expected is not None:
                for message in searches.mismatches(search, hits, source):
                    result.problems.append(CodeProblem(ProblemCode.SEARCH_MISMATCH, row, message))
            elif others := searches.unmentioned_hits(hits, statement):
                locations = searches.format_hits(others)
                message = f"{owner} limits who uses `{search.text}`, which also stands at {locations}"
                result.warnings.append(CodeProblem(ProblemCode.SEARCH_MISMATCH, row, message))
