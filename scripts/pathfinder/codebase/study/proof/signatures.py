"""Check the code that stands beside a citation, as in "`cart.py:38` — `total(items) -> Decimal`"."""

from __future__ import annotations

import re

from pathfinder.codebase.study.document import citations
from pathfinder.codebase.study.document.citations import Citation, place
from pathfinder.codebase.study.proof.source import File

_AFTER = re.compile(r"[`*)]{0,4}\s?(?:[—–:]|--?)\s?`([^`]{1,300})`(?=\s?(?:$|[—–.;(|]|- ))")
_BEFORE = re.compile(
    r"`([^`]{1,300})`[*]{0,2}\s?(?:[—–:(-]|at|in|((?:is )?(?:defined|declared) (?:at|in)))\s?`?$"
)
_DEFINED = re.compile(
    r"(?:class|interface|type|struct|enum|trait|const|let|var)\s+([\w$]+)|([\w$]+)(?:<[^()]*>|\[[^()]*\])?\("
)


def fault(line: str, citation: Citation, file: File, *, interface: bool) -> str | None:
    """Why the code written beside a citation is not at the cited place, if it is not.

    Only the name is compared, since a signature is rightly abridged. Code before a citation counts only in an
    `interface` entry or as "defined at": other prose may as well name what the cited line fails to call.
    """
    before = _before(line, citation)
    beside = [
        _AFTER.match(line, citation.columns[1]),
        before if before and (interface or before[2]) else None,
    ]
    claims = [names for code in beside if code and (names := _names(code[1]))]
    if not claims or any(all(_stands(name, citation, file) for name in names) for names in claims):
        return None
    return _misplaced(next(name for name in claims[0] if not _stands(name, citation, file)), citation, file)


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
