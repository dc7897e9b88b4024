"""Check the citations, signatures and snippets of any Markdown document against a source tree.

page = markdown.parse(text)
result = check_code(page, find_references(page), SourceTree(root, document.parent))
"""

from __future__ import annotations

from collections.abc import Container
from dataclasses import dataclass, field

from pathfinder.text.markdown import MarkdownText
from pathfinder.verify.code import citations, mentions, named_files, prose, signatures, snippets
from pathfinder.verify.code.citation_location import locate_citation
from pathfinder.verify.code.citations import CodeCitation
from pathfinder.verify.code.results import CodeLocation, CodeProblem, ProblemCode
from pathfinder.verify.code.snippet_location import check_unplaced_data, locate_snippet
from pathfinder.verify.code.snippets import Snippet
from pathfinder.verify.code.source import SourceTree


@dataclass(frozen=True)
class CodeReferences:
    """The citations, snippets and sentences of a document, each in the order in which they are written."""

    citations: list[CodeCitation]
    snippets: list[Snippet]
    sentences: list[prose.Sentence]


@dataclass
class CodeCheck:
    """The result of `check_code`. A problem is false for certain, and a warning only may be."""

    problems: list[CodeProblem] = field(default_factory=list)
    warnings: list[CodeProblem] = field(default_factory=list)
    locations: list[tuple[int, CodeLocation]] = field(default_factory=list)
    """The row of each citation and snippet that was found, with its location in the source."""
    snippet_rows: list[int] = field(default_factory=list)
    """The row of each snippet that claims to be source code, whether it is true or false."""


def find_references(page: MarkdownText, ignored_rows: Container[int] = ()) -> CodeReferences:
    """Collect the citations in a page's prose, labels and drawings, and the snippets in its code blocks."""
    cited: set[CodeCitation] = set()
    for row, line in enumerate(page.lines):
        if row not in page.code_rows and row not in ignored_rows:
            cited.update(citations.find(line, row))
    quoted: list[Snippet] = []
    for block in page.blocks:
        if block.rows.start in ignored_rows:
            continue
        in_block = snippets.read(page, block)
        quoted += in_block
        for snippet in in_block:
            cited.update(snippet.label)
        if all(snippet.is_drawing for snippet in in_block):
            for row in range(block.body_row, block.body_row + len(block.body)):
                cited.update(citations.find(page.lines[row], row))
    in_order = sorted(cited, key=lambda citation: (citation.row, citation.start_at))
    return CodeReferences(in_order, quoted, list(prose.find_sentences(page, ignored_rows)))


def check_code(
    page: MarkdownText,
    references: CodeReferences,
    source: SourceTree,
    *,
    interface_rows: Container[int] = (),
    new_project: bool = False,
) -> CodeCheck:
    """Check each of a page's references against the source.

    In `interface_rows`, the code beside a citation must be the signature that is defined there.
    In a `new_project`, a snippet that cites no line may show code that is yet to be written.
    """
    result = CodeCheck()
    for block in page.blocks:
        if not block.closed:
            message = "this code block is never closed"
            result.problems.append(CodeProblem(ProblemCode.UNCLOSED_BLOCK, block.rows.start, message))
    cited = _check_citations(page, references.citations, source, interface_rows, result)
    _check_prose(references.sentences, cited, source, result)
    if not new_project:
        result.problems += named_files.check_named_files(references.sentences, source)
    for snippet in references.snippets:
        located = locate_snippet(snippet, cited, source, new_project=new_project)
        if located.problem:
            result.snippet_rows.append(snippet.row)
            result.problems.append(located.problem)
        elif located.location:
            result.snippet_rows.append(snippet.row)
            result.locations.append((snippet.row, located.location))
        elif not new_project and (warning := check_unplaced_data(snippet, source)):
            result.warnings.append(warning)
    refusals = {(problem.row, problem.message) for problem in result.problems}
    result.warnings = [each for each in result.warnings if (each.row, each.message) not in refusals]
    return result


def _check_prose(
    sentences: list[prose.Sentence],
    cited: dict[CodeCitation, CodeLocation],
    source: SourceTree,
    result: CodeCheck,
) -> None:
    """Add what is wrong with the names, code and quotations of each sentence, unless its row is refused."""
    by_row: dict[int, list[tuple[CodeCitation, CodeLocation]]] = {}
    for citation, location in cited.items():
        by_row.setdefault(citation.row, []).append((citation, location))
    refused_rows = {problem.row for problem in result.problems}
    for sentence in sentences:
        for problem in mentions.check_mentions(sentence, by_row, source):
            if problem.row in refused_rows:
                continue
            if problem.code == ProblemCode.LIKELY_SLIP:
                result.warnings.append(problem)
            else:
                result.problems.append(problem)


def _check_citations(
    page: MarkdownText,
    cited: list[CodeCitation],
    source: SourceTree,
    interface_rows: Container[int],
    result: CodeCheck,
) -> dict[CodeCitation, CodeLocation]:
    """Add what is found of each citation to `result`, and return the locations of those that exist."""
    text = "\n".join(page.lines)
    locations = {}
    for citation in cited:
        located = locate_citation(citation, source, text)
        if located.problem:
            result.problems.append(located.problem)
        if located.location is None:
            continue
        row, file = citation.row, located.location.file
        locations[citation] = located.location
        result.locations.append((row, located.location))
        if mismatch := signatures.find_mismatch(
            page.lines[row], citation, file, interface=row in interface_rows
        ):
            result.problems.append(CodeProblem(ProblemCode.CODE_MISMATCH, row, mismatch))
        elif slip := signatures.find_likely_slip(page.lines[row], citation, file):
            result.warnings.append(CodeProblem(ProblemCode.LIKELY_SLIP, row, slip))
    return locations
