"""Hold a document against the source: every citation, signature, snippet and stated search."""

from __future__ import annotations

import posixpath
import re
from dataclasses import dataclass, field

from rapidfuzz import fuzz, process

from pathfinder.code_research.document import references
from pathfinder.code_research.document.references import References
from pathfinder.text.markdown import MarkdownText, parse
from pathfinder.verify.code import citations, searches, signatures, snippet_location
from pathfinder.verify.code.citations import CodeCitation, format_location
from pathfinder.verify.code.searches import SearchHit, TextSearch
from pathfinder.verify.code.snippet_location import CodeLocation
from pathfinder.verify.code.source import SourceFile, SourceTree

_PRODUCT = re.compile(r"(?:Node|Next|Nuxt|Vue|React|Express)\.js")
# A dot-file, or a file of any kind in a folder. A registry's image has its dot before the first slash.
_OTHER_FILE = re.compile(r"\.[a-z]{3,}|[\w-]+/(?:[\w.-]+/)*[\w-]*\.[a-z]+")
# The first word of a table's row or of a bullet.
_LISTED = re.compile(r"\s*[-*|]\s*[`*]*([^\s`*|:{<]+)[`*]*(?:[\s|]|$)")
_TO_BE_WRITTEN = re.compile(r"(?i)\b(?:new|creat\w+|propos\w+|to add|to be)\b|신규|새 |새로|생성")


@dataclass(frozen=True)
class Problem:
    row: int
    message: str


@dataclass(frozen=True)
class VerifiedRange:
    """Lines that the document rests on. `written` is the path as cited, and empty for a snippet."""

    owner: str
    section: str
    written: str
    file: SourceFile
    start: int
    end: int


@dataclass
class VerificationResult:
    problems: list[Problem] = field(default_factory=list)
    notes: list[Problem] = field(default_factory=list)
    shown: set[str] = field(default_factory=set)
    """The sections with a snippet, true or false: a false one is a fault, and not a gap as well."""
    verified: list[VerifiedRange] = field(default_factory=list)
    searches: list[tuple[str, TextSearch, list[SearchHit]]] = field(default_factory=list)

    def add(self, found: References, row: int, at: CodeLocation) -> None:
        self.verified += [
            VerifiedRange(found.owners[row], found.sections[row], at.written, at.file, start, end)
            for start, end in at.shown_ranges or [(at.start, at.end)]
        ]

    @property
    def cited(self) -> set[str]:
        return {each.section for each in self.verified if each.written}


def verify(text: str, source: SourceTree, *, zero_base: bool = False) -> VerificationResult:
    found, page, verdict = references.read(text), parse(text), VerificationResult()
    verdict.problems += [
        Problem(block.rows.start, "this code block is never closed")
        for block in page.blocks
        if not block.closed
    ]
    located: dict[CodeCitation, CodeLocation] = {}
    for citation in found.citations:
        outcome = locate(citation, source, text)
        if isinstance(outcome, str):
            verdict.problems.append(Problem(citation.row, outcome))
        elif outcome:
            located[citation] = outcome
            verdict.add(found, citation.row, outcome)
            interface = found.owners[citation.row].startswith("RA-")
            if wrong := signatures.find_mismatch(
                page.lines[citation.row], citation, outcome.file, interface=interface
            ):
                verdict.problems.append(Problem(citation.row, wrong))
            elif slip := signatures.find_likely_slip(page.lines[citation.row], citation, outcome.file):
                verdict.notes.append(Problem(citation.row, slip))
    for snippet in found.snippets:
        standing = snippet_location.stand(snippet, located, source, zero_base=zero_base)
        if standing:
            verdict.shown.add(found.sections[snippet.row])
        if isinstance(standing, str):
            verdict.problems.append(Problem(snippet.row, standing))
        elif standing:
            verdict.add(found, snippet.row, standing)
        elif not zero_base and (doubt := snippet_location.doubt(snippet, source)):
            verdict.notes.append(Problem(snippet.row, doubt))
    _search(verdict, found, source)
    if not zero_base:
        verdict.notes += _unknown_key_files(page, found, source)
    verdict.problems.sort(key=lambda problem: problem.row)
    return verdict


def locate(citation: CodeCitation, source: SourceTree, document: str) -> CodeLocation | str | None:
    """The cited lines, or what is wrong with the citation, or None if it is a port, a tag or the like."""
    written, paths = next(
        ((spelling, paths) for spelling in citation.spellings if (paths := source.resolve(spelling))),
        (citation.path, []),
    )
    shown = format_location(written, citation.start, citation.end)
    is_path = _is_path(written, source)
    if not paths:
        return f"{shown}: no such file in the project{_nearest(written, source)}" if is_path else None
    if not is_path and paths != [written]:
        return None  # `redis:7` does not mean scripts/redis
    if len(paths) > 1:
        spelled_out = [path for path in paths if path in document]
        if len(spelled_out) != 1:
            return f"{shown}: several files have this name ({', '.join(paths[:4])}); write the whole path"
        paths = spelled_out
    file = source.file(paths[0])
    if file is None:
        reason = source.why_unreadable(paths[0])
        return f"{shown}: the file has no lines to cite ({reason}); name it without a line"
    if not 1 <= citation.start <= citation.end <= len(file.lines):
        return f"{shown}: no such line; {file.path} has lines 1 to {len(file.lines)}"
    return CodeLocation(written, file, citation.start, citation.end)


def _is_path(written: str, source: SourceTree) -> bool:
    if _PRODUCT.fullmatch(written):
        return False
    if citations.looks_like_file(written) or _OTHER_FILE.fullmatch(written):
        return True
    return "/" in written and source.has_folder(written.split("/")[0])


def _nearest(written: str, source: SourceTree) -> str:
    namesakes = source.resolve(posixpath.basename(written))[:3]
    close = process.extract(written, source.paths, scorer=fuzz.ratio, limit=2, score_cutoff=75)
    near = namesakes or [path for path, _, _ in close]
    return (
        f". Nearest: {', '.join(near)}" if near else ". Name a file that is yet to be written without a line"
    )


def _unknown_key_files(page: MarkdownText, found: References, source: SourceTree) -> list[Problem]:
    """A file named without a line may be yet to be written, so these are doubts and not faults."""
    rows = [row for row, key in found.sections.items() if key == "files" and row not in page.code_rows]
    return [
        Problem(row, f'{listed[1]} is not in the project. Correct it, or say "new" in its row')
        for row in rows
        if (listed := _LISTED.match(page.lines[row]))
        and citations.looks_like_file(listed[1])
        and not source.resolve(listed[1])
        and not _TO_BE_WRITTEN.search(page.lines[row], listed.end(1))
    ]


def _search(verdict: VerificationResult, found: References, source: SourceTree) -> None:
    first_rows = {owner: row for row, owner in sorted(found.owners.items(), reverse=True)}
    for owner, statement in found.statements.items():
        row = first_rows[owner]
        verdict.problems += [
            Problem(row, f'{attempt} cannot be run. Write `search "text" in glob => files`, with one glob')
            for attempt in searches.malformed_in(statement)
        ]
        for search in searches.stated_in(statement):
            hits = searches.run(search, source)
            verdict.searches.append((owner, search, hits))
            if search.expected is not None:
                verdict.problems += [Problem(row, fault) for fault in search_faults(search, hits, source)]
            elif others := [hit for hit in hits if not _mentions(statement, hit.path)]:
                message = f"{owner} limits who uses `{search.text}`, which also stands at {_places(others)}"
                verdict.notes.append(Problem(row, message))


def search_faults(search: TextSearch, hits: list[SearchHit], source: SourceTree) -> list[str]:
    """Where the files that a stated search lists are not those that hold its text."""
    if search.glob and not searches.paths_in_scope(search, source):
        return [f'search "{search.text}": no file matches {search.glob}']
    expected = {name: source.resolve(name) for name in search.expected or ()}
    listed = {path for paths in expected.values() for path in paths}
    paths_with_hits = {hit.path for hit in hits}
    faults = [
        f'search "{search.text}": it does not stand in {name}'
        for name, paths in expected.items()
        if paths_with_hits.isdisjoint(paths)
    ]
    if others := [hit for hit in hits if hit.path not in listed]:
        faults.append(f'search "{search.text}": it also stands at {_places(others)}')
    return faults


def _mentions(statement: str, path: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(posixpath.basename(path))}", statement))


def _places(hits: list[SearchHit]) -> str:
    more = f" and {len(hits) - 5} more" if len(hits) > 5 else ""
    return ", ".join(f"{hit.path}:{hit.line}" for hit in hits[:5]) + more
