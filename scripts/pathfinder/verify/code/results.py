"""What checking a document against source code gives: locations in the source, and problems."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from pathfinder.core.errors import Problem
from pathfinder.verify.code.source import SourceFile

# The first and the last line, counted from 1.
LineRange = tuple[int, int]


class ProblemCode(StrEnum):
    """The ways in which a document can be wrong about source code."""

    UNCLOSED_BLOCK = "unclosed_block"
    NO_SUCH_FILE = "no_such_file"
    AMBIGUOUS_PATH = "ambiguous_path"
    UNREADABLE_FILE = "unreadable_file"
    NO_SUCH_LINE = "no_such_line"
    CODE_MISMATCH = "code_mismatch"
    LIKELY_SLIP = "likely_slip"
    SNIPPET_MISPLACED = "snippet_misplaced"
    SNIPPET_NOT_FOUND = "snippet_not_found"
    MALFORMED_SEARCH = "malformed_search"
    SEARCH_MISMATCH = "search_mismatch"


class CodeProblem(Problem):
    """A problem at one row of a document. Rows count from 0, and the line number in `place` from 1."""

    def __init__(self, code: str, row: int, message: str, document: str = "") -> None:
        super().__init__(code, (document, row + 1), message)
        self.row = row

    def __str__(self) -> str:
        document, line = self.place
        return f"{document} line {line}: {self.message}".lstrip()


@dataclass(frozen=True)
class CodeLocation:
    """The lines of a source file that a citation or snippet was found to mean."""

    written: str
    """The path as the document spells it. It is empty for a snippet."""
    file: SourceFile
    start: int
    end: int
    shown_ranges: tuple[LineRange, ...] = ()
    """For a snippet, the lines that it shows, without those that its gaps leave out."""


@dataclass(frozen=True)
class LocateResult:
    """Where a citation or snippet is, or what is wrong with it. With neither, it made no claim to check."""

    location: CodeLocation | None = None
    problem: CodeProblem | None = None


NO_CLAIM = LocateResult()


def failure(code: ProblemCode, row: int, message: str) -> LocateResult:
    """Build the result for a citation or snippet that is false."""
    return LocateResult(problem=CodeProblem(code, row, message))
