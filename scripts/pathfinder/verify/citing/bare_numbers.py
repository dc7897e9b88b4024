"""Citations that lost their raised type in an export, as in `identical.12 The next`.

They look like data, so a number counts only where a quantity would make no sense, and if it has an entry.
"""

import re
from collections.abc import Iterator

from pathfinder.verify.citing.labels import FindEntry, cited_by_numbers
from pathfinder.verify.citing.models import Marker

_NUMBERS = r"(?P<numbers>[1-9]\d{0,2}(?:,[1-9]\d{0,2})*)"
_AFTER_STOP = re.compile(
    r"(?:(?<=[^\d\s.])(?<!\bNo)(?<!\bFig)(?<!\b[Vv]ol)(?<!\b[pv])(?<!\bpp)[.!?]|(?<=\d\\)\.|。|(?<=\d)\.(?=[\"”)*]))"
    rf"[\"”’')*_]*{_NUMBERS}(?=\s|\Z|\*|\||(?<=。\d)|(?<=。\d\d))(?!\d)"
)
_AFTER_FIGURE = re.compile(r"(?P<figure>\d[\d,.]{0,20})\.(?P<number>[1-9]\d{0,2})(?= *$| [\"“*]*[A-Z])", re.M)
_BEFORE_COMMA = re.compile(r"\b(?P<word>[^\W\d]{3,}) ?(?P<number>[1-9]\d{0,2})(?=, [a-z])")
# A figure that can have no further decimals, and words that begin a sentence and never continue a name.
_WHOLE_FIGURE = re.compile(r"(?:1[6-9]|20)\d\d|\d+\.\d+")
_NEW_SENTENCE = re.compile(r" (?:The|This|These|That|It|Its|In|An|By|For|However|While|When|They|If|As)\b")
_LINE_END = re.compile(r" *$", re.M)
_MIN_WORDS_BEFORE, _MIN_WORDS_IN_PROSE = 2, 8
_AFTER_COMMA = re.compile(rf"[a-z)\"”][,;:]{_NUMBERS}(?= [a-z]| *$)", re.M)
_BEFORE_STOP = re.compile(rf"(?:\b[a-z]{{3,}}|[a-z][)\"”*]+){_NUMBERS}(?=[.,;:](?!\d))")
_BEFORE_WIDE_STOP = re.compile(rf"[^\x00-\x7f] {_NUMBERS}(?=[。，；])")
_SPACED = re.compile(
    rf"(?:\b(?P<word>[a-z]{{2,}}|[A-Z]{{2,}}s?)|[^\s:][)\"”]|[^\s:*]\*\*?) {_NUMBERS}"
    r"(?=[,;:](?!\d| \d)|\)| \|| (?:and|or|but|that|which|is|are|was|were|can|has|have|with)\b(?! \d))"
)
_TAKES_A_NUMBER = re.compile(
    "about|above|after|age|aged|all|almost|and|approximately|are|around|at|be|been|before|below|between|"
    "by|chapter|class|day|equals|every|exactly|figure|first|for|from|grade|had|has|have|in|is|item|just|"
    "last|layer|least|level|line|month|most|nearly|number|of|on|only|option|or|over|page|part|per|phase|"
    "point|rank|reached|reaches|roughly|round|row|score|scored|section|size|stage|step|table|than|the|"
    "tier|to|top|type|under|until|up|version|versus|vs|was|week|were|with|within|year"
)
SOURCE_COLUMN = re.compile(r"(?i)\b(?:sources?|ref(?:erence)?s?|citations?|snippets?)\b|출처|来源")
_CELL = re.compile(r"(?<=\|)[^|\n]*(?=\|)")


def find_bare_numbers(text: str, find_entry: FindEntry) -> list[Marker]:
    """Return the bare numbers that cite, in no particular order."""

    def find(pattern: re.Pattern[str]) -> list[Marker]:
        markers = []
        for match in pattern.finditer(text):
            in_heading = _line_before(text, match.start()).startswith("#")
            if in_heading or _TAKES_A_NUMBER.fullmatch((match.groupdict().get("word") or "").lower()):
                continue
            if citations := cited_by_numbers(match["numbers"], match.start(), find_entry):
                markers.append(Marker(*match.span("numbers"), citations))
        return markers

    after_stop = find(_AFTER_STOP) + find(_AFTER_COMMA)
    before_stop = find(_BEFORE_STOP)
    # An export keeps to one side of the stop. On the other, the digits end a name such as base64.
    if 4 * len(before_stop) > len(after_stop):
        after_stop += before_stop
    sure = [*after_stop, *find(_SPACED), *find(_BEFORE_WIDE_STOP), *_in_source_columns(text, find_entry)]
    return [*sure, *_find_doubtful(text, find_entry, sure)]


def _find_doubtful(text: str, find_entry: FindEntry, sure: list[Marker]) -> Iterator[Marker]:
    """Yield the citations that look like a decimal (`rose to 35.12 Later`) or a name (`in Paris 12, where`).

    Sources are numbered in the order of first use, so the number that is due next is likely to be one.
    """
    named = (
        match
        for match in _BEFORE_COMMA.finditer(text)
        if not _TAKES_A_NUMBER.fullmatch(match["word"].lower())
    )
    waiting = sorted(sure, key=lambda marker: -marker.start)
    highest = 0
    for match in sorted([*_AFTER_FIGURE.finditer(text), *named], key=lambda match: match.start()):
        while waiting and waiting[-1].start <= match.start("number"):
            highest = max(highest, *(int(citation.label) for citation in waiting.pop().citations))
        line = _line_before(text, match.start())
        if line.startswith("#") or len(line.split()) < _MIN_WORDS_BEFORE:
            continue
        number = int(match["number"])
        is_due = number == highest + 1 and highest > 0
        cites = is_due or (match.re is _AFTER_FIGURE and _is_no_decimal(match, line))
        if cites and (citations := cited_by_numbers(match["number"], match.start(), find_entry)):
            highest = max(highest, number)
            yield Marker(*match.span("number"), citations)


def _is_no_decimal(match: re.Match[str], line: str) -> bool:
    """Tell whether the stop after a figure must end a sentence."""
    if len(line.split()) >= _MIN_WORDS_IN_PROSE and _LINE_END.match(match.string, match.end()):
        return True
    return bool(_NEW_SENTENCE.match(match.string, match.end()) or _WHOLE_FIGURE.fullmatch(match["figure"]))


def _line_before(text: str, offset: int) -> str:
    """Return the line up to an offset, or as much of its end as any heading has."""
    return text[max(0, offset - 300) : offset].rpartition("\n")[2]


def _in_source_columns(text: str, find_entry: FindEntry) -> Iterator[Marker]:
    """Yield the cells that hold only numbers, in a table's column of sources."""
    for table in re.finditer(r"(?m)^(?: *\|.*\n?)+", text):
        header, *rows = re.compile(".+").finditer(text, *table.span())
        is_source = [bool(SOURCE_COLUMN.search(name)) for name in _CELL.findall(header[0])]
        for row in rows:
            for cell, cites in zip(_CELL.finditer(text, *row.span()), is_source, strict=False):
                if cites and (citations := cited_by_numbers(cell[0].strip(), cell.start(), find_entry)):
                    yield Marker(*cell.span(), citations)
