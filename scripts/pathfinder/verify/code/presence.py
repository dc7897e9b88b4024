"""Tell whether a name, a piece of code or a quotation stands at the lines that a citation gives."""

from __future__ import annotations

import re

from pathfinder.core.redact import MARK
from pathfinder.verify.code import excerpts, signatures
from pathfinder.verify.code.results import CodeLocation
from pathfinder.verify.code.source import normalize_whitespace

_NEARBY_LINES = 3
NAME = re.compile(r"[@:$]{0,2}((?:[\w$]+(?:\.|::|#|->))*[^\W\d][\w$]*)[?!]?(?:<.*>)?(\(.*\))?")
ASSIGNMENT = re.compile(r"(?:\w+ )*([\w$.@]+)(?:: [^=]+)? :?= .+")
_LITERAL = re.compile(r"(?<![\w.])[0-9]+(?:\.[0-9]+)?(?![\w.])")


def stands_at(code: str, location: CodeLocation) -> bool:
    """Tell whether a name or a piece of code is in the cited lines or in the definition around them."""
    text = surroundings(location)
    if NAME.fullmatch(code):
        names = [symbol.name for symbol in location.file.symbols_at(location.start)]
        is_named = has_name(" ".join([text, location.file.path, *names]), last_name(code))
        return is_named and all(number in text.replace("_", "") for number in _LITERAL.findall(code))
    first, last = _surrounding_lines(location)
    for number in range(first, last + 1):
        line = normalize_whitespace(location.file.code_of(number))
        if code in line and not excerpts.is_whole_part(code, line):
            continue
        if line and signatures.is_abridged_from(code, signatures.statement_at(location.file, number, number)):
            return True
    return signatures.is_abridged_from(code, cited_text(location)) and code not in text


def assigns_same_name(code: str, location: CodeLocation) -> bool:
    """Tell whether some code is an assignment to a name that the cited lines assign too."""
    assignment = ASSIGNMENT.fullmatch(code)
    if assignment is None:
        return False
    return bool(re.search(rf"(?<![\w$]){re.escape(assignment[1])}(?:: [^=]+)? :?= ", cited_text(location)))


def _surrounding_lines(location: CodeLocation) -> tuple[int, int]:
    """Return the range of the cited lines, their neighbours, and their definition with its comment."""
    file = location.file
    first, last = location.start - _NEARBY_LINES, location.end + _NEARBY_LINES
    for symbol in file.symbols_at(location.start)[-1:]:
        if file.function_at(location.start) or location.start <= file.head_of(symbol):
            first, last = min(first, symbol.start), max(last, symbol.end)
    for block in file.blocks:
        if block.start == location.start:
            last = max(last, block.end)
    while first - 1 in file.skippable_lines:
        first -= 1
    while last + 1 in file.skippable_lines:
        last += 1
    statement = signatures.statement_at(file, location.start, location.end)
    return max(1, first), min(len(file.lines), max(last, location.start + statement.count("\n")))


def surroundings(location: CodeLocation) -> str:
    """Return the text in which a name or a quotation counts as standing at a citation."""
    first, last = _surrounding_lines(location)
    return "\n".join(location.file.lines[first - 1 : last])


def cited_text(location: CodeLocation) -> str:
    """Return the cited lines alone."""
    return "\n".join(location.file.lines[location.start - 1 : location.end])


def last_name(code: str) -> str:
    """Return `total` for `Cart.total(items)`, or "" if the code is no name or call."""
    name = NAME.fullmatch(code)
    return re.split(r"[^\w$]+", name[1])[-1] if name else ""


def has_name(text: str, name: str) -> bool:
    """Tell whether a text has a name in any convention: frameworks make `HiddenStory` `hidden_stories`."""
    stem = re.sub(r"(?:ies|y|s)$", "", name.lower().replace("_", "")) or name
    words = re.findall(r"[\w$]+", text.lower().replace("_", ""))
    return any(
        re.fullmatch(rf"(?:get|set|is)?{re.escape(stem)}(?:y|ies|e?s|attribute)?", word) for word in words
    )


def has_words(text: str, quotation: str) -> bool:
    """Tell whether a text has a quotation's words in order, whatever the marks, wrapping and case."""
    # In a doc comment, `<paramref name="x"/>` reads as "x".
    without_tags = re.sub(r'</?[a-z]+(?: \w+="([^"]*)")? ?/?>', r" \1 ", text)
    written = f" {_words(without_tags)} | {_words(text)} "
    parts = re.split(rf"\.{{3}}|…|\[[^\]]*\]|<[^>]*>|{re.escape(MARK)}", quotation)
    return all(f" {_words(part)} " in written for part in parts if _words(part))


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", normalize_whitespace(text).casefold()))
