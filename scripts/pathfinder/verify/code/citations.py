"""Find `path:line` in a line of text, however it is spelled, and rewrite its numbers in place."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pathfinder.languages.file_types import BY_EXTENSION

Columns = tuple[int, int]

# Files that are cited, though they are of no language.
_OTHER_EXTENSIONS = ("env", "example", "gql", "lock")
_BARE_NAMES = ("Makefile", "Dockerfile", "Gemfile", "Rakefile", "Procfile", "Jenkinsfile", "Justfile")

_THROUGH = r"(?:[-–—~]|\.\.| (?:[-–]|to) (?=[0-9]{1,18}(?:[`)]|[.,;:]?$)))"
_RANGE = rf"L?([0-9]{{1,18}})(?:{_THROUGH}L?([0-9]{{1,18}}))?"
_FIRST = re.compile(
    r"(?:`?:|: (?=[0-9-]{1,15}`)|#(?=L)|[`*]{0,3}[,:]? \(?(?:(?:at |on )?[Ll]ines? |(?=L[0-9])"
    r"|(?=[0-9~-]{1,15}(?:행|번째 줄))))"
    rf"{_RANGE}"
)
_NEXT = re.compile(rf",( ?){_RANGE}")
_BACKWARDS = re.compile(rf"\b[Ll]ines? {_RANGE} (?:of|in) (?:`([^`]{{1,300}})`|([^\s`,;:)]{{1,300}}))")
_ADDRESS = re.compile(r"\b(?!file:)[a-z]{2,12}://[^\s`)\]>]*")
_NOT_IN_A_PATH = frozenset(" \t`\"'“”‘’<>|*,;:=#—–→←·")
_LONGEST_PATH = 300


@dataclass(frozen=True)
class CodeCitation:
    """Text shaped like `path:line`. Only the source tree can tell `cart.py:80` from `db.local:80`."""

    spellings: tuple[str, ...]
    """The path, longest reading first: inside backticks it may hold spaces."""
    start: int
    end: int
    row: int
    columns: Columns
    start_at: Columns
    end_at: Columns | None

    @property
    def path(self) -> str:
        return self.spellings[-1]


def format_location(path: str, start: int, end: int) -> str:
    """Format a line range as `path:8` or `path:8-13`."""
    return f"{path}:{start}" if end == start else f"{path}:{start}-{end}"


def looks_like_file(path: str) -> bool:
    """Tell whether a path ends in a known extension or a known name such as Makefile."""
    name = path.replace("\\", "/").rpartition("/")[2]
    if "." not in name:
        return name in _BARE_NAMES
    extension = name.rpartition(".")[2].lower()
    return extension in BY_EXTENSION or extension in _OTHER_EXTENSIONS


def find(line: str, row: int = 0) -> list[CodeCitation]:
    """Return the citations in one line of a document, from left to right. Web addresses are ignored."""
    line = _ADDRESS.sub(lambda address: " " * len(address[0]), line)
    citations: list[CodeCitation] = []
    for match in _FIRST.finditer(line):
        if spellings := _path_before(line, match.start()):
            citations += _with_further_lines(line, row, match, spellings, match.start() - len(spellings[-1]))
        elif citations and match[0].startswith("`:"):  # `cart.py:41` and `:50`
            citations += _with_further_lines(
                line, row, match, citations[-1].spellings, citations[-1].columns[0]
            )
    for match in _BACKWARDS.finditer(line):
        path = match[3] or match[4].rstrip(".")
        if looks_like_file(path):
            citations.append(_citation((path,), row, match, 1, match.start()))
    return sorted(
        {citation.start_at: citation for citation in citations}.values(),
        key=lambda citation: citation.start_at,
    )


def _path_before(line: str, column: int) -> tuple[str, ...]:
    """Return the possible readings of the path that ends at this column, the longest first."""
    before = line[max(0, column - _LONGEST_PATH) : column]
    at, depth = len(before), 0
    while at and before[at - 1] not in _NOT_IN_A_PATH:
        # Brackets belong to a path only in pairs, as in app/(shop)/[id]/page.tsx.
        if before[at - 1] in ")]}":
            depth += 1
        elif before[at - 1] in "([{":
            depth -= 1
        if depth < 0:
            break
        at -= 1
    word = before[at:]
    if not any(map(str.isalpha, word)):
        return ()
    wide = re.split(r"[`\"]|^\s*(?:#|//|--|/\*|<!--)\s*(?:\w+: )?", before)[-1].strip()
    return (wide, word) if wide != word and wide.endswith(word) else (word,)


def _with_further_lines(
    line: str, row: int, match: re.Match[str], spellings: tuple[str, ...], column: int
) -> Iterator[CodeCitation]:
    """Yield the matched citation, then one for each further range in a list like `cart.py:8,13`."""
    yield _citation(spellings, row, match, 1, column)
    # In prose, "cart.py:41, 3 times" goes on with a count; inside backticks it goes on with a line.
    quoted = line.count("`", 0, match.end()) % 2 == 1
    while (further := _NEXT.match(line, match.end())) and (quoted or not further[1]):
        match = further
        yield _citation(spellings, row, match, 2, column)


def _citation(
    spellings: tuple[str, ...], row: int, match: re.Match[str], group: int, column: int
) -> CodeCitation:
    start, end = match[group], match[group + 1]
    end_at = match.span(group + 1) if end else None
    columns = (column, match.end())
    return CodeCitation(spellings, int(start), int(end or start), row, columns, match.span(group), end_at)


def rewrite(text: str, moves: Iterable[tuple[CodeCitation, str | None, int, int]]) -> str:
    """Give each citation its new lines and, unless None, its new path. All else stays as written."""
    lines = text.split("\n")
    edits: dict[tuple[int, Columns], str] = {}
    for citation, path, start, end in moves:
        edits[citation.row, citation.start_at] = str(start)
        if citation.end_at:
            edits[citation.row, citation.end_at] = str(end)
        if path and (columns := _path_columns(lines[citation.row], citation)):
            edits[citation.row, columns] = path
    for (row, (left, right)), new in sorted(edits.items(), reverse=True):
        lines[row] = lines[row][:left] + new + lines[row][right:]
    return "\n".join(lines)


def _path_columns(line: str, citation: CodeCitation) -> Columns | None:
    at = line.rfind(citation.path, 0, citation.columns[1])
    return (at, at + len(citation.path)) if at >= 0 else None
