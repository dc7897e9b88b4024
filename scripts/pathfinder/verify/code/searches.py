"""Statements that something is absent ("nothing else calls X"), kept as searches that can be run again."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from pathfinder.languages.file_types import Category, file_type
from pathfinder.verify.code.anchors import digest
from pathfinder.verify.code.source import SourceTree

_STATED = re.compile(r'`search:? "(.{1,200}?)"(?: in ([^\s`]{1,200}))? (?:=>|->|→) ([^`]*)`')
_ATTEMPTED = re.compile(r"""`search:? ["'“][^`]{0,500}?(?:=>|->|→)[^`]*`""")
_NAME = r"`([A-Za-z_$][\w$.]{0,99})(?:\([^`]{0,200}\))?`"
_USES = r"(?:call|use|usage|import|reference|read|write)"
_USED = r"(?:called|used|imported|referenced|read|written)"
_IMPLIED = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b(?:nothing|nobody|no one|no other \w+|no code|only \S+)(?: else)? {_USES}s {_NAME}",
        rf"\b(?:no(?: other)?|only|sole) {_USES}e?r?s?(?: sites?)? (?:of|to) {_NAME}",
        rf"{_NAME}[^.;]{{0,80}}?\b(?:(?:only|never) {_USED}|{_USED} (?:only|nowhere)|no(?: other)? callers?)",
        rf"{_NAME}[^;]{{0,120}}?\b(?:nothing|nobody)(?: else)? {_USES}s it\b",
        rf"{_NAME}[^;]{{0,80}}?(?:에서만 (?:호출|사용)|(?:호출|사용)하는 곳[은이] 없)",
    )
)


@dataclass(frozen=True)
class TextSearch:
    """Literal text, matched as whole words, in the files of a glob or else in all but prose."""

    text: str
    glob: str = ""
    expected: tuple[str, ...] | None = None
    """The files that the document says hold it; None where the search is only implied by a sentence."""


@dataclass(frozen=True)
class SearchHit:
    """A line that holds the searched text."""

    path: str
    line: int
    digest: str


def stated_in(text: str) -> list[TextSearch]:
    """Return the searches that a text spells out or, if there is none, implies ("nothing calls `x`")."""
    stated = [
        TextSearch(match[1], match[2] or "", tuple(_files(match[3]))) for match in _STATED.finditer(text)
    ]
    if stated:
        return stated
    names = (match[1].rpartition(".")[2] for pattern in _IMPLIED for match in pattern.finditer(text))
    return [TextSearch(name) for name in dict.fromkeys(names) if name]


def malformed_in(text: str) -> list[str]:
    """Return the code spans that look like a search but can't be run."""
    return _ATTEMPTED.findall(_STATED.sub("", text))


def run(search: TextSearch, source: SourceTree) -> list[SearchHit]:
    """Return every line outside comments that holds the search's text."""
    before = r"(?<!\w)" if re.match(r"\w", search.text) else ""
    after = r"(?!\w)" if re.match(r"\w", search.text[-1]) else ""
    pattern = re.compile(before + re.escape(search.text) + after)
    return [
        SearchHit(file.path, number, digest(line))
        for file in source.files_containing(search.text, paths_in_scope(search, source))
        for number, line in enumerate(map(str.strip, file.lines), 1)
        if pattern.search(line) and number not in file.comment_lines
    ]


def paths_in_scope(search: TextSearch, source: SourceTree) -> list[str]:
    """Return the files that a search covers."""
    if not search.glob:
        return [path for path in source.paths if not _is_prose(path)]
    from wcmatch import glob

    written = search.glob.removeprefix("./").rstrip("/")
    # In the routes of web frameworks, such as app/[id], brackets are part of the name.
    globs = [each + below for each in (written, written.replace("[", r"\[")) for below in ("", "/**")]
    flags = glob.GLOBSTAR | glob.DOTGLOB | glob.MATCHBASE | glob.BRACE
    try:
        return list(glob.globfilter(source.paths, globs, flags=flags))
    except Exception:  # Braces that expand without end; wcmatch keeps that error's class private.
        return []


def new_hits(before: list[SearchHit], now: list[SearchHit]) -> list[SearchHit]:
    """Return the hits that are new. A line that was only moved, or edited within its file, is not."""
    identities: list[Callable[[SearchHit], object]] = [
        lambda hit: (hit.path, hit.digest),
        lambda hit: hit.digest,
        lambda hit: hit.path,
    ]
    for key in identities:
        before, now = _unmatched(before, now, key), _unmatched(now, before, key)
    return now


def _unmatched(
    hits: list[SearchHit], others: list[SearchHit], key: Callable[[SearchHit], object]
) -> list[SearchHit]:
    spare = Counter(map(key, others))
    left = []
    for hit in hits:
        spare[key(hit)] -= 1
        if spare[key(hit)] < 0:
            left.append(hit)
    return left


def _files(listed: str) -> list[str]:
    names = (re.sub(r":[0-9-]+$", "", name.strip()) for name in listed.split(","))
    return [name for name in names if name and name.lower() not in ("none", "nothing", "0")]


def mismatches(search: TextSearch, hits: list[SearchHit], source: SourceTree) -> list[str]:
    """Describe each difference between the files that a search lists and the files that hold its text."""
    if search.glob and not paths_in_scope(search, source):
        return [f'search "{search.text}": no file matches {search.glob}']
    with_hits = {hit.path for hit in hits}
    listed: set[str] = set()
    messages = []
    for name in dict.fromkeys(search.expected or ()):
        paths = source.resolve(name)
        listed.update(paths)
        if with_hits.isdisjoint(paths):
            messages.append(f'search "{search.text}": it does not stand in {name}')
    if unlisted := [hit for hit in hits if hit.path not in listed]:
        messages.append(f'search "{search.text}": it also stands at {format_hits(unlisted)}')
    return messages


def unmentioned_hits(hits: list[SearchHit], statement: str) -> list[SearchHit]:
    """Return the hits in files that the statement does not name."""
    unmentioned = []
    for hit in hits:
        name = re.escape(posixpath.basename(hit.path))
        if not re.search(rf"(?<![\w-]){name}", statement):
            unmentioned.append(hit)
    return unmentioned


def format_hits(hits: list[SearchHit]) -> str:
    """List the first five hits as `path:line`, and count the others."""
    text = ", ".join(f"{hit.path}:{hit.line}" for hit in hits[:5])
    if len(hits) > 5:
        text += f" and {len(hits) - 5} more"
    return text


def _is_prose(path: str) -> bool:
    known_type = file_type(path)
    return known_type is not None and known_type.category is Category.PROSE
