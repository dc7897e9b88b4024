"""Check the code that stands beside a citation, as in "`cart.py:38` — `total(items) -> Decimal`"."""

from __future__ import annotations

import re

from pathfinder.core.redact import redact
from pathfinder.core.strings import clip
from pathfinder.languages.api import Symbol
from pathfinder.verify.code import citations, excerpts
from pathfinder.verify.code.citations import CodeCitation, format_location
from pathfinder.verify.code.source import SourceFile, normalize_whitespace

_AFTER = re.compile(r"[`*)]{0,4}\s?(?:[—–:]|--?)\s?`([^`]{1,300})`(?=\s?(?:$|[—–.;(|]|- ))")
_ENTRY = re.compile(r"[`*)]{0,4}\s?(?:[—–:|]|--?)?\s?`([^`(]{1,100}\([^`]{0,200})`")
_STATEMENT = re.compile(r"(?:return|raise) |[\w$.]+ = ")
_TOKEN = re.compile(r"[0-9]+\.[0-9]+|\w+|[=!<>]=|(?<= )[<>](?= )|[-+*/%$]|[^\x00-\x7f\s…→“”‘’]")
_LONGEST_STATEMENT = 40
_BEFORE = re.compile(
    r"`([^`]{1,300})`[*]{0,2}\s?(?:[—–:(-]|at|in|((?:is )?(?:defined|declared) (?:at|in)))\s?`?$"
)
_DEFINED = re.compile(
    r"(?:class|interface|type|struct|enum|trait|const|let|var)\s+([\w$]+)"
    r"|([\w$]+)(?:<[^()]*>|\[[^()]*\]|[?!])?\("
)


def find_mismatch(line: str, citation: CodeCitation, file: SourceFile, *, interface: bool) -> str | None:
    """Explain why the code written beside a citation is not at the cited lines, or return None.

    Code may be abridged, but nothing may be added to it. Code before a citation counts only in an
    `interface` entry or after "defined at", because other prose may name what the cited line fails to call.
    """
    before = _code_before(line, citation)
    beside = [
        _AFTER.match(line, citation.columns[1])
        or (_ENTRY.match(line, citation.columns[1]) if interface else None),
        before if before and (interface or before[2]) else None,
    ]
    mismatches = [
        _mismatch(code[1], citation, file, interface) for code in beside if code and _required_names(code[1])
    ]
    return mismatches[0] if mismatches and all(mismatches) else None


def _mismatch(code: str, citation: CodeCitation, file: SourceFile, interface: bool) -> str | None:
    names = _required_names(code)
    if absent := [name for name in names if not _is_at_citation(name, citation, file)]:
        return describe_misplaced(absent[0], citation, file)
    if _STATEMENT.match(code):
        is_true = is_abridged_from(code, statement_at(file, citation.start, citation.end))
        line = normalize_whitespace(file.code_of(citation.start))
        is_true = is_true and (code not in line or excerpts.is_whole_part(code, line))
    else:
        is_true = not interface or _fits_definition(code, names[0], citation, file)
    if is_true:
        return None
    actual = clip(redact(file.lines[citation.start - 1].strip()), 160)
    location = format_location(file.path, citation.start, citation.end)
    return f"{location}: `{code}` is not what stands there: `{actual}`"


def statement_at(file: SourceFile, start: int, end: int) -> str:
    """Return the cited lines, joined with the following lines that continue their statement."""
    text = "\n".join(file.lines[start - 1 : end])
    for line in file.lines[end : end + _LONGEST_STATEMENT]:
        is_open = sum(map(text.count, "([{")) > sum(map(text.count, ")]}"))
        if not (is_open or text.endswith(tuple("=>+-*&|?\\")) or line.lstrip().startswith(tuple(".?:+-&|"))):
            break
        text += f"\n{line}"
    return text


def is_abridged_from(code: str, actual: str) -> bool:
    """Tell whether every token of `code` occurs in the source text, in the same order."""
    # A word cut short by dots, or a masked secret, is no word of the source.
    quoted = _TOKEN.findall(re.sub(r"\w*(?:\.{3}|…)|\[REDACTED\]|\*{3,}|<\w+>", " ", code))
    left = iter(_TOKEN.findall(actual))
    return all(token in left for token in quoted)


def _fits_definition(code: str, name: str, citation: CodeCitation, file: SourceFile) -> bool:
    """Whether a signature's parameters are the function's. A type that the source leaves out may be added."""
    definitions = [
        symbol
        for symbol in file.symbols_at(citation.start)
        if symbol.kind in ("function", "method") and _plain_name(symbol) == name
    ]
    signature = re.search(rf"{re.escape(name)}[?!]?\(([^()]*)\)(?:\s*->(.*))?", code)
    if not definitions or not signature:
        return True
    actual = "\n".join(file.lines[definitions[-1].start - 1 : definitions[-1].end])
    flat = re.sub(r"\[.*\]|<.*>|\{.*\}|\".*\"|'.*'", "", signature[1])
    parts = [re.split(r"[:=]", parameter)[0] for parameter in flat.split(",")]
    if signature[2] and re.search(r"\)\s*->", actual):
        parts.append(signature[2])
    worded = filter(None, (re.findall(r"[\w$]+", part) for part in parts))
    return all(any(_has_word(actual, word) for word in words) for words in worded)


def find_likely_slip(line: str, citation: CodeCitation, file: SourceFile) -> str | None:
    """Describe a citation that may be a mistake, such as one of a blank line, or return None."""
    if not "".join(file.lines[citation.start - 1 : citation.end]).strip():
        return f"{format_location(file.path, citation.start, citation.end)} is blank"
    before = _code_before(line, citation)
    for name in _required_names(before[1])[:1] if before else ():
        if _definitions(name, file) and not _is_at_citation(name, citation, file):
            return describe_misplaced(name, citation, file)
    return None


def _code_before(line: str, citation: CodeCitation) -> re.Match[str] | None:
    return _BEFORE.search(line[max(0, citation.columns[0] - 320) : citation.columns[0]])


def _definitions(name: str, file: SourceFile) -> list[int]:
    return [symbol.start for symbol in file.symbols if _plain_name(symbol) == name]


def _plain_name(symbol: Symbol) -> str:
    """Return a definition's name without its owner, and without the `?` or `!` that Ruby may end it with."""
    return symbol.name.rpartition(".")[2].rstrip("?!")


def describe_misplaced(name: str, citation: CodeCitation, file: SourceFile) -> str:
    """Say that a name is not at the cited lines, and where in the file it is."""
    lines = _definitions(name, file) or [
        number for number, text in file.nonblank_lines if _has_word(text, name)
    ]
    where = f"it is at {file.path}:{lines[0]}" if lines else "it is nowhere in that file"
    return (
        f"{format_location(file.path, citation.start, citation.end)}: `{name}` does not stand there; {where}"
    )


def _required_names(code: str) -> list[str]:
    """The words that must be at the place: a definition's name, or all those of a statement."""
    if citations.find(code) or citations.looks_like_file(code) or re.match(r"search\b|[A-Z]+ /|/", code):
        return []
    if re.fullmatch(r"[\w$.:]+", code):
        return re.findall(r"[\w$]+", code)[-1:]
    if not code.startswith(("return ", "raise ", "if ")) and (defined := _DEFINED.search(code)):
        return [defined[1] or defined[2]]
    return re.findall(r"[\w$]+", re.sub(r":[^=]*|\{.*|\[REDACTED\]", " ", code))


def _is_at_citation(name: str, citation: CodeCitation, file: SourceFile) -> bool:
    """Tell whether a name is in the cited lines, or names a definition around them."""
    if any(name in re.split(r"\W", symbol.name) for symbol in file.symbols_at(citation.start)):
        return True
    # Where no definitions are known, the cited line may be an annotation just above the name.
    reach = 0 if file.symbols else 2
    return any(_has_word(line, name) for line in file.lines[citation.start - 1 : citation.end + reach])


def _has_word(line: str, word: str) -> bool:
    return bool(re.search(rf"(?<![\w$]){re.escape(word)}(?![\w$])", line))
