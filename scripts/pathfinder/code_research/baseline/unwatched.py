"""Statements that new code can make false without touching a cited line: an absence, or a "newest"."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence

from pathfinder.verify.code import citations, named_files, searches
from pathfinder.verify.code.prose import mask_code
from pathfinder.verify.code.source import SourceTree

_NEWEST = re.compile(
    r"(?i)\b(?:newest|latest|most recent|highest[- ]numbered|last (?:migration|version|release))\b"
    r"|최신|가장 최근|마지막 마이그레이션"
)
_ABSENCE = re.compile(
    r"(?i)\b(?:there (?:is|are) no|(?:has|have) no|no other|nothing|nowhere|nobody|none of|the only|the sole"
    r"|only (?:place|one|in|from|by)|unused|untested|never (?:called|used|read|tested)"
    r"|(?:is|are|does|do)(?: not|n['’]t) (?:exist|used|called|tested|covered)"
    r"|no (?:\S+ ){1,3}(?:exists?|covers?|calls?|uses?|checks?))\b|없다|없음|없습니다|유일"
)


def says_newest(statement: str) -> bool:
    """Tell whether a statement calls something the newest of its kind."""
    return bool(_NEWEST.search(mask_code(statement)))


def unwatched_claims(statement: str) -> list[str]:
    """Describe what a statement claims that neither an anchor nor a stored search keeps watch on."""
    claims = []
    if newest := _NEWEST.search(mask_code(statement)):
        claims.append(f'whether it is still the "{newest[0]}"')
    if absence := absence_without_search(statement):
        claims.append(f'an absence ("{absence}") with no search to run again')
    return claims


def absence_without_search(statement: str) -> str | None:
    """Return the words by which a statement claims an absence, unless it states a search."""
    absence = _ABSENCE.search(mask_code(statement))
    return absence[0] if absence and not searches.stated_in(statement) else None


def newer_file(statement: str, new_files: Sequence[str], source: SourceTree) -> str | None:
    """Return a new file that is numbered after the one which a statement calls the newest, or None."""
    for sentence in filter(says_newest, re.split(r"(?<=[.!?]) ", statement)):
        written = [match[1] for match in named_files.paths_in(sentence)]
        written += [citation.path for citation in citations.find(sentence)]
        named = [path for each in written for path in source.resolve(each)]
        for path in new_files:
            series = [each for each in named if _series(each) and _series(each) == _series(path)]
            if series and _numbers(path) > max(map(_numbers, series)):
                return path
    return None


def _series(path: str) -> tuple[str, str] | None:
    """Return what numbered files have in common: all before the number, and the extension."""
    folder, name = posixpath.split(path)
    numbered = re.match(r"(\D{0,12})[0-9]", name)
    return (f"{folder}/{numbered[1]}", posixpath.splitext(name)[1]) if numbered else None


def _numbers(path: str) -> list[int]:
    return [int(digits) for digits in re.findall(r"[0-9]+", posixpath.basename(path))]
