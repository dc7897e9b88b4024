"""Decide whether a snippet stands where the document says, and if not, say where it does."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain

from rapidfuzz import fuzz, process

from pathfinder.core.redact import redact
from pathfinder.core.strings import clip
from pathfinder.verify.code import snippet_match
from pathfinder.verify.code.citations import CodeCitation, format_location, looks_like_file
from pathfinder.verify.code.snippet_match import LineRange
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


@dataclass(frozen=True)
class CodeLocation:
    written: str
    file: SourceFile
    start: int
    end: int
    shown_ranges: tuple[LineRange, ...] = ()
    """For a snippet, the lines that it really shows: what stands in its gaps may change."""


def stand(
    snippet: Snippet, located: Mapping[CodeCitation, CodeLocation], source: SourceTree, *, zero_base: bool
) -> CodeLocation | str | None:
    """Where the snippet stands, or why it is refused, or None if it makes no claim about the source."""
    if snippet_match.is_empty(snippet.lines):
        return None
    label = [located[each] for each in snippet.label if each in located]
    if not label and any(looks_like_file(each.path) for each in snippet.label):
        return f"the snippet's place is wrong{_whereabouts(snippet, source, [])}"
    if label:
        return _at(snippet, label, source, exact=True)
    standing = _unlabelled(snippet, located, source, zero_base=zero_base)
    return None if snippet.proposed and isinstance(standing, str) else standing


def doubt(snippet: Snippet, source: SourceTree) -> str | None:
    """A note on unplaced data that a reader would take for the project's own, though it is not there."""
    is_offered_as_real = snippet.language in _DATA and not (snippet.example or snippet.proposed)
    if not is_offered_as_real or snippet_match.is_empty(snippet.lines) or _search(snippet, [], source):
        return None
    return _nowhere(snippet)


def _unlabelled(
    snippet: Snippet, located: Mapping[CodeCitation, CodeLocation], source: SourceTree, *, zero_base: bool
) -> CodeLocation | str | None:
    caption = [located[each] for each in snippet.caption if each in located]
    if snippet.named:
        return _in_named_file(snippet, caption, source, zero_base=zero_base)
    if caption:
        standing = _at(snippet, caption, source, exact=False)
        return standing if isinstance(standing, CodeLocation) or _claims_to_be(snippet, caption) else None
    return _anywhere(snippet, [each.file for each in located.values()], source, zero_base=zero_base)


def _at(
    snippet: Snippet, places: list[CodeLocation], source: SourceTree, *, exact: bool
) -> CodeLocation | str:
    for at in places:
        for found in _places(snippet, at.file):
            if _starts_at(found, at) or (not exact and _is_near(found, at)):
                return found
    at = places[-1]
    whereabouts = _whereabouts(snippet, source, [each.file for each in reversed(places)])
    return f"the snippet does not stand at {format_location(at.file.path, at.start, at.end)}{whereabouts}"


def _places(snippet: Snippet, file: SourceFile) -> Iterator[CodeLocation]:
    for spans in snippet_match.find(snippet.lines, file):
        yield CodeLocation("", file, spans[0][0], spans[-1][1], tuple(spans))


def _starts_at(found: CodeLocation, at: CodeLocation) -> bool:
    """Whether the citation gives the snippet's start, or a range that holds it or that it fills."""
    first, last = found.start, found.end
    low, high = sorted((first, at.start))
    between = at.file.lines[low - 1 : high - 1]
    if all(
        not line.strip() or line.lstrip().startswith(("@", "#[")) or at.file.is_comment(line)
        for line in between
    ):
        return True
    return at.start < at.end and (at.start <= first <= last <= at.end or first <= at.start <= at.end <= last)


def _is_near(found: CodeLocation, at: CodeLocation) -> bool:
    """Prose may cite the telling line of a snippet, or the head of the definition that it comes from."""
    first, last = found.start, found.end
    if first <= at.start <= at.end <= last:
        return True
    return at.start == at.end and any(
        home.start <= first <= last <= home.end
        and home.name.rpartition(".")[2] in at.file.lines[at.start - 1]
        for home in at.file.symbols_at(at.start)[-1:]
    )


def _claims_to_be(snippet: Snippet, caption: list[CodeLocation]) -> bool:
    """Whether a block under a citation presents itself as the cited code, not as a command or a drawing."""
    if snippet.language not in _ILLUSTRATIVE or snippet.is_unmarked_code:
        return True
    if snippet.is_drawing:
        return False
    if not snippet.language or not re.search(r"\w{3}", re.sub(r"`[^`]*`|\S+:[0-9]\S*", "", snippet.lead)):
        return not any(line.startswith("$ ") for line in snippet.lines)
    kinds = (*_SHELLS, "") if snippet.language in _SHELLS else (snippet.language.replace("yaml", "yml"),)
    names = (at.file.path.rpartition("/")[2].replace("yaml", "yml") for at in caption)
    return any((name.rpartition(".")[2] if "." in name else "") in kinds for name in names)


def _in_named_file(
    snippet: Snippet, caption: list[CodeLocation], source: SourceTree, *, zero_base: bool
) -> CodeLocation | str | None:
    files = [file for path in source.resolve(snippet.named[0]) if (file := source.file(path))]
    if same_file := [at for at in caption if at.file in files]:
        return _at(snippet, same_file, source, exact=False)
    if found := _first(snippet, files):
        return found
    if zero_base:
        return None
    if (
        not files
        and caption
        and isinstance(found_at := _at(snippet, caption, source, exact=False), CodeLocation)
    ):
        return found_at  # the comment was the code's own, and only looked like a label
    fault = "does not stand in" if files else "is labelled with a file that does not exist,"
    return f"the snippet {fault} {snippet.named[0]}{_whereabouts(snippet, source, files)}"


def _anywhere(
    snippet: Snippet, cited: list[SourceFile], source: SourceTree, *, zero_base: bool
) -> CodeLocation | str | None:
    if snippet.is_drawing:
        return None
    if found := _search(snippet, cited, source):
        return found
    return None if zero_base or _is_illustration(snippet) else _nowhere(snippet)


def _nowhere(snippet: Snippet) -> str:
    opening, language = _shown(next(filter(str.strip, snippet.lines))), snippet.language or "text"
    if_example = f", or ```{language} example" if language in _DATA else ""
    return (
        f"the snippet that starts `{opening}` stands nowhere in the project. "
        f"Copy the code under its `path:line`, or open the block with ```{language} proposed{if_example}"
    )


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
    return _first(
        snippet,
        chain(first, source.files_containing(snippet_match.longest_word(snippet.lines), source.paths)),
    )


def _first(snippet: Snippet, files: Iterable[SourceFile]) -> CodeLocation | None:
    tried = set()
    for file in files:
        if file.path not in tried and (found := next(_places(snippet, file), None)):
            return found
        tried.add(file.path)
    return None


def _whereabouts(snippet: Snippet, source: SourceTree, files: list[SourceFile]) -> str:
    if found := _search(snippet, files, source):
        return f"; it stands at {format_location(found.file.path, found.start, found.end)}"
    if not files:
        return "; its text stands nowhere in the project"
    file = files[0]
    missing = snippet_match.first_missing_line(snippet.lines, file)
    if missing is None:
        return "; its lines are in that file, but not in this order: mark each gap with a line of `...`"
    close = process.extractOne(
        normalize_whitespace(missing), dict(file.nonblank_lines), scorer=fuzz.ratio, score_cutoff=50
    )
    nearest = f". Nearest: {file.path}:{close[2]} `{_shown(close[0])}`" if close else ""
    return f"; the file has no line `{_shown(missing)}`{nearest}"


def _shown(line: str) -> str:
    return clip(redact(line.strip()), 160)
