"""Check that a snippet is where the document says, and if it is not, say where it is."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from rapidfuzz import fuzz, process

from pathfinder.core.redact import redact
from pathfinder.core.strings import clip
from pathfinder.verify.code import snippet_match
from pathfinder.verify.code.citations import CodeCitation, format_location, looks_like_file
from pathfinder.verify.code.results import (
    NO_CLAIM,
    CodeLocation,
    CodeProblem,
    LocateResult,
    ProblemCode,
    failure,
)
from pathfinder.verify.code.snippets import Snippet
from pathfinder.verify.code.source import SourceFile, SourceTree, normalize_whitespace

_SHELLS = ("sh", "bash", "zsh", "shell")
_SETTINGS = ("yaml", "yml", "toml", "ini", "env")
_DATA = (*_SETTINGS, "json", "jsonc", "xml", "sql")
# Blocks in these languages may show commands, output or payloads, unless they are given a place.
_ILLUSTRATIVE = (
    *_SHELLS,
    *("", "text", "txt", "plaintext", "console", "shell-session", "output", "log", "http", "powershell"),
    *(*_DATA, "csv", "markdown", "md"),
)
_SCHEMA = re.compile(r"(?i)\s*(?:create|alter)\s")
_USAGE = re.compile(r"(?i)\b(?:usage|example (?:call|use))\b|사용 예")


def locate_snippet(
    snippet: Snippet, cited: Mapping[CodeCitation, CodeLocation], source: SourceTree, *, new_project: bool
) -> LocateResult:
    """Find a snippet in the source. `cited` gives the location of each true citation of the document.

    Commands, drawings and proposals make no claim. In a `new_project`, whose code is yet to be written,
    neither does a snippet that cites no line.
    """
    if snippet_match.is_empty(snippet.lines):
        return NO_CLAIM
    label = [cited[citation] for citation in snippet.label if citation in cited]
    if label:
        return _locate_at(snippet, label, source, exact=True)
    if any(looks_like_file(citation.path) for citation in snippet.label):
        return _misplaced(snippet, "the snippet's place is wrong", source, [])
    result = _locate_unlabelled(snippet, cited, source, new_project=new_project)
    if result.problem and snippet.proposed:
        return NO_CLAIM
    return result


def check_unplaced_data(snippet: Snippet, source: SourceTree) -> CodeProblem | None:
    """Warn of JSON or other data that reads like the project's own, but is in none of its files."""
    if snippet.language not in _DATA or snippet.example or snippet.proposed:
        return None
    if snippet_match.is_empty(snippet.lines) or _search(snippet, [], source):
        return None
    return _not_found(snippet).problem


def _locate_unlabelled(
    snippet: Snippet, cited: Mapping[CodeCitation, CodeLocation], source: SourceTree, *, new_project: bool
) -> LocateResult:
    """Look in the file that the snippet names, else at the lines that its caption cites, else anywhere."""
    caption = [cited[citation] for citation in snippet.caption if citation in cited]
    if snippet.named:
        return _locate_in_named_file(snippet, caption, source, new_project=new_project)
    if caption:
        result = _locate_at(snippet, caption, source, exact=False)
        if result.location or _claims_to_be_cited_code(snippet, caption):
            return result
        return NO_CLAIM
    if snippet.is_drawing:
        return NO_CLAIM
    if location := _search(snippet, [location.file for location in cited.values()], source):
        return LocateResult(location)
    if new_project or _is_illustration(snippet):
        return NO_CLAIM
    return _not_found(snippet)


def _locate_at(
    snippet: Snippet, candidates: list[CodeLocation], source: SourceTree, *, exact: bool
) -> LocateResult:
    """Look for the snippet at each of the cited locations or, unless `exact`, near one."""
    for cited in candidates:
        for occurrence in _occurrences(snippet, cited.file):
            if _starts_at(occurrence, cited) or (not exact and _is_near(occurrence, cited)):
                return LocateResult(occurrence)
    last = candidates[-1]
    message = f"the snippet does not stand at {format_location(last.file.path, last.start, last.end)}"
    if reason := snippet_match.explain_distortion(snippet.lines, last.file, last.start):
        return failure(ProblemCode.SNIPPET_MISPLACED, snippet.row, f"{message} as shown: {reason}")
    return _misplaced(snippet, message, source, [cited.file for cited in reversed(candidates)])


def _misplaced(snippet: Snippet, message: str, source: SourceTree, files: list[SourceFile]) -> LocateResult:
    hint = _describe_actual_location(snippet, source, files)
    return failure(ProblemCode.SNIPPET_MISPLACED, snippet.row, message + hint)


def _occurrences(snippet: Snippet, file: SourceFile) -> Iterator[CodeLocation]:
    is_other_text = snippet.language in (*_ILLUSTRATIVE, "html", "graphql", "css")
    as_code = not is_other_text or (not snippet.language and not snippet.is_drawing)
    for spans in snippet_match.find(snippet.lines, file, as_code=as_code):
        yield CodeLocation("", file, spans[0][0], spans[-1][1], tuple(spans))


def _starts_at(occurrence: CodeLocation, cited: CodeLocation) -> bool:
    """Tell whether a citation gives the snippet's first line, or a range around it or inside it."""
    first, last = occurrence.start, occurrence.end
    low, high = sorted((first, cited.start))
    between = enumerate(cited.file.lines[low - 1 : high - 1], low)
    if all(
        not line.strip() or line.lstrip().startswith(("@", "#[")) or number in cited.file.comment_lines
        for number, line in between
    ):
        return True
    return cited.start < cited.end and (
        cited.start <= first <= last <= cited.end or first <= cited.start <= cited.end <= last
    )


def _is_near(occurrence: CodeLocation, cited: CodeLocation) -> bool:
    """Tell whether a citation gives a line of the snippet, or the head of the definition around it."""
    first, last = occurrence.start, occurrence.end
    if first <= cited.start <= cited.end <= last:
        return True
    return cited.start == cited.end and any(
        definition.start <= first <= last <= definition.end
        and definition.name.rpartition(".")[2] in cited.file.lines[cited.start - 1]
        for definition in cited.file.symbols_at(cited.start)[-1:]
    )


def _claims_to_be_cited_code(snippet: Snippet, caption: list[CodeLocation]) -> bool:
    """Tell whether a block under a citation is offered as the cited code, not as a command or drawing."""
    if snippet.language not in _ILLUSTRATIVE or snippet.is_unmarked_code:
        return True
    if snippet.is_drawing:
        return False
    if not snippet.language or not re.search(r"\w{3}", re.sub(r"`[^`]*`|\S+:[0-9]\S*", "", snippet.lead)):
        return not any(line.startswith("$ ") for line in snippet.lines)
    kinds = (*_SHELLS, "") if snippet.language in _SHELLS else (snippet.language.replace("yaml", "yml"),)
    names = (cited.file.path.rpartition("/")[2].replace("yaml", "yml") for cited in caption)
    return any((name.rpartition(".")[2] if "." in name else "") in kinds for name in names)


def _locate_in_named_file(
    snippet: Snippet, caption: list[CodeLocation], source: SourceTree, *, new_project: bool
) -> LocateResult:
    name = snippet.named[0]
    files = [file for path in source.resolve(name) if (file := source.file(path))]
    if in_same_file := [cited for cited in caption if cited.file in files]:
        return _locate_at(snippet, in_same_file, source, exact=False)
    if location := _first_occurrence(snippet, files):
        return LocateResult(location)
    if new_project:
        return NO_CLAIM
    if files:
        return _misplaced(snippet, f"the snippet does not stand in {name}", source, files)
    if caption:
        result = _locate_at(snippet, caption, source, exact=False)
        if result.location:
            return result  # The comment was part of the code, and only looked like a label.
    return _misplaced(snippet, f"the snippet is labelled with a file that does not exist, {name}", source, [])


def _not_found(snippet: Snippet) -> LocateResult:
    opening, language = _for_message(next(filter(str.strip, snippet.lines))), snippet.language or "text"
    if_example = f", or ```{language} example" if language in _DATA else ""
    message = (
        f"the snippet that starts `{opening}` stands nowhere in the project. "
        f"Copy the code under its `path:line`, or open the block with ```{language} proposed{if_example}"
    )
    return failure(ProblemCode.SNIPPET_NOT_FOUND, snippet.row, message)


def _is_illustration(snippet: Snippet) -> bool:
    """Whether a block with no place shows a command, data or how to call something, rather than source."""
    shows_a_call = _USAGE.search(snippet.lead) or snippet.lines[0].startswith(">>> ")
    if shows_a_call and not snippet.defines:
        return True
    is_schema = snippet.language == "sql" and any(map(_SCHEMA.match, snippet.lines))
    if is_schema or snippet.language in _SETTINGS:
        return snippet.example  # A plan relies on these as it does on code.
    return snippet.language in _ILLUSTRATIVE and not snippet.is_unmarked_code


def _search(snippet: Snippet, first: list[SourceFile], source: SourceTree) -> CodeLocation | None:
    """Look for the snippet in the `first` files, and then in the whole project."""
    return _first_occurrence(
        snippet,
        chain(first, source.files_containing(snippet_match.longest_word(snippet.lines), source.paths)),
    )


def _first_occurrence(snippet: Snippet, files: Iterable[SourceFile]) -> CodeLocation | None:
    tried = set()
    for file in files:
        if file.path not in tried and (occurrence := next(_occurrences(snippet, file), None)):
            return occurrence
        tried.add(file.path)
    return None


def _describe_actual_location(snippet: Snippet, source: SourceTree, files: list[SourceFile]) -> str:
    """Say where a misplaced snippet really is, or which of its lines is not in the file."""
    if occurrence := _search(snippet, files, source):
        return f"; it stands at {format_location(occurrence.file.path, occurrence.start, occurrence.end)}"
    if not files:
        return "; its text stands nowhere in the project"
    file = files[0]
    if reason := snippet_match.explain_distortion(snippet.lines, file, 1):
        return f"; {reason}"
    missing = snippet_match.first_missing_line(snippet.lines, file)
    if missing is None:
        return "; its lines are in that file, but not in this order: mark each gap with a line of `...`"
    close = process.extractOne(
        normalize_whitespace(missing), dict(file.nonblank_lines), scorer=fuzz.ratio, score_cutoff=50
    )
    nearest = f". Nearest: {file.path}:{close[2]} `{_for_message(close[0])}`" if close else ""
    return f"; the file has no line `{_for_message(missing)}`{nearest}"


def _for_message(line: str) -> str:
    return clip(redact(line.strip()), 160)
