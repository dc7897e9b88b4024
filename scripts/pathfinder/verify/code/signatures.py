"""Check the code that stands beside a citation, as in "`cart.py:38` — `total(items) -> Decimal`"."""

from __future__ import annotations

import re

from pathfinder.core.redact import redact
from pathfinder.core.strings import clip
from pathfinder.verify.code import citations
from pathfinder.verify.code.citations import Citation, place
from pathfinder.verify.code.source import File

_AFTER = re.compile(r"[`*)]{0,4}\s?(?:[—–:]|--?)\s?`([^`]{1,300})`(?=\s?(?:$|[—–.;(|]|- ))")
_ENTRY = re.compile(r"[`*)]{0,4}\s?(?:[—–:|]|--?)?\s?`([^`(]{1,100}\([^`]{0,200})`")
_STATEMENT = re.compile(r"(?:return|raise) |[\w$.]+ = ")
_TOKEN = re.compile(r"[0-9]+\.[0-9]+|\w+|[-+*/%]")
_LONGEST_STATEMENT = 40
_BEFORE = re.compile(
    r"`([^`]{1,300})`[*]{0,2}\s?(?:[—–:(-]|at|in|((?:is )?(?:defined|declared) (?:at|in)))\s?`?$"
)
_DEFINED = re.compile(
    r"(?:class|interface|type|struct|enum|trait|const|let|var)\s+([\w$]+)|([\w$]+)(?:<[^()]*>|\[[^()]*\])?\("
)


def fault(line: str, citation: Citation, file: File, *, interface: bool) -> str | None:
    """Why the code written beside a citation is not at the cited place, if it is not.

    Code may be abridged, but nothing may be added to it. Code before a citation counts only in an
    `interface` entry or as "defined at": other prose may as well name what the cited line fails to call.
    """
    before = _before(line, citation)
    beside = [
        _AFTER.match(line, citation.columns[1])
        or (_ENTRY.match(line, citation.columns[1]) if interface else None),
        before if before and (interface or before[2]) else None,
    ]
    faults = [_fault(code[1], citation, file, interface) for code in beside if code and _names(code[1])]
    return faults[0] if faults and all(faults) else None


def _fault(code: str, citation: Citation, file: File, interface: bool) -> str | None:
    names = _names(code)
    if absent := [name for name in names if not _stands(name, citation, file)]:
        return _misplaced(absent[0], citation, file)
    if _STATEMENT.match(code):
        is_true = _is_abridged_from(code, _statement(citation, file))
    else:
        is_true = not interface or _fits_definition(code, names[0], citation, file)
    if is_true:
        return None
    real = clip(redact(file.lines[citation.start - 1].strip()), 160)
    return f"{place(file.path, citation.start, citation.end)}: `{code}` is not what stands there: `{real}`"


def _statement(citation: Citation, file: File) -> str:
    """The cited lines, and those over which their statement runs on."""
    text = " ".join(file.lines[citation.start - 1 : citation.end])
    for line in file.lines[citation.end : citation.end + _LONGEST_STATEMENT]:
        is_open = sum(map(text.count, "([{")) > sum(map(text.count, ")]}"))
        if not (is_open or text.endswith(tuple("=>+-*&|?\\")) or line.lstrip().startswith(tuple(".?:+-&|"))):
            break
        text += f" {line}"
    return text


def _is_abridged_from(code: str, real: str) -> bool:
    # A word cut short by dots, or a masked secret, is no word of the source.
    quoted = _TOKEN.findall(re.sub(r"\w*(?:\.{3}|…)|\[REDACTED\]|\*{3,}|<\w+>", " ", code))
    left = iter(_TOKEN.findall(real))
    return all(token in left for token in quoted)


def _fits_definition(code: str, name: str, citation: Citation, file: File) -> bool:
    """Whether a signature's parameters are the function's. A type that the source leaves out may be added."""
    homes = [
        symbol
        for symbol in file.around(citation.start)
        if symbol.kind in ("function", "method") and symbol.name.rpartition(".")[2] == name
    ]
    signature = re.search(rf"{re.escape(name)}\(([^()]*)\)(?:\s*->(.*))?", code)
    if not homes or not signature:
        return True
    real = "\n".join(file.lines[homes[-1].start - 1 : homes[-1].end])
    flat = re.sub(r"\[.*\]|<.*>|\{.*\}|\".*\"|'.*'", "", signature[1])
    parts = [re.split(r"[:=]", parameter)[0] for parameter in flat.split(",")]
    if signature[2] and re.search(r"\)\s*->", real):
        parts.append(signature[2])
    worded = filter(None, (re.findall(r"[\w$]+", part) for part in parts))
    return all(any(_has_word(real, word) for word in words) for words in worded)


def doubt(line: str, citation: Citation, file: File) -> str | None:
    """What makes a citation that is not provably false look like a slip."""
    if not "".join(file.lines[citation.start - 1 : citation.end]).strip():
        return f"{place(file.path, citation.start, citation.end)} is blank"
    before = _before(line, citation)
    for name in _names(before[1])[:1] if before else ():
        if _definitions(name, file) and not _stands(name, citation, file):
            return _misplaced(name, citation, file)
    return None


def _before(line: str, citation: Citation) -> re.Match[str] | None:
    return _BEFORE.search(line[max(0, citation.columns[0] - 320) : citation.columns[0]])


def _definitions(name: str, file: File) -> list[int]:
    return [symbol.start for symbol in file.symbols if symbol.name.rpartition(".")[2] == name]


def _misplaced(name: str, citation: Citation, file: File) -> str:
    lines = _definitions(name, file) or [number for number, text in file.said if _has_word(text, name)]
    where = f"it is at {file.path}:{lines[0]}" if lines else "it is nowhere in that file"
    return f"{place(file.path, citation.start, citation.end)}: `{name}` does not stand there; {where}"


def _names(code: str) -> list[str]:
    """The words that must be at the place: a definition's name, or all those of a statement."""
    if citations.find(code) or citations.looks_like_a_file(code) or re.match(r"search\b|[A-Z]+ /|/", code):
        return []
    if re.fullmatch(r"[\w$.:]+", code):
        return re.findall(r"[\w$]+", code)[-1:]
    if not code.startswith(("return ", "raise ", "if ")) and (defined := _DEFINED.search(code)):
        return [defined[1] or defined[2]]
    return re.findall(r"[\w$]+", re.sub(r":[^=]*|\{.*|\[REDACTED\]", " ", code))


def _stands(name: str, citation: Citation, file: File) -> bool:
    if any(name in re.split(r"\W", symbol.name) for symbol in file.around(citation.start)):
        return True
    # Where no definitions are known, the cited line may be an annotation just above the name.
    reach = 0 if file.symbols else 2
    return any(_has_word(line, name) for line in file.lines[citation.start - 1 : citation.end + reach])


def _has_word(line: str, word: str) -> bool:
    return bool(re.search(rf"(?<![\w$]){re.escape(word)}(?![\w$])", line))
