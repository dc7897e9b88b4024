"""Check the names, code and quotations of a sentence against the places that it cites.

What is tied to a citation, as in "`total()` in `cart.py:8`", must stand there. The rest of a sentence may be
about other code, so it is refused only if it contradicts the cited lines or nothing else explains them.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pathfinder.core.redact import redact
from pathfinder.core.strings import clip
from pathfinder.verify.code import citations, presence, signatures
from pathfinder.verify.code.citations import CodeCitation, format_location
from pathfinder.verify.code.prose import CODE_SPAN, Sentence, is_factual, mask_code
from pathfinder.verify.code.results import CodeLocation, CodeProblem, ProblemCode
from pathfinder.verify.code.source import SourceTree

_EXPRESSION = re.compile(r"(?:return|raise|throw|if) .+|.+ (?:[<>]=?|[=!]==?|[+*/%]|//) .+")
_QUOTATION = re.compile(r"\"([^\"]{8,400})\"|“([^”]{8,400})”|(?<!\w)'([^']{8,400})'(?!\w)")
_COMMENT = re.compile(r"(?:#|//|/\*) (.{8,})")
_QUOTING = re.compile(r"(?i)\b(?:comment\w*|docstring|says|reads|notes|warns|states|explains|todo)\b|주석")
_SUPPOSING = re.compile(
    r"\bWith\b|(?i:\b(?:if|when|unless|once|setting|passing|overrid\w+|becomes?|means)\b)"
)
# "A new order is priced by `total()`" says that `total` exists, whatever else the sentence has.
_ATTRIBUTED = re.compile(r"\b(?:is|are) (?:\w+ly )?\w+ed (?:by|in|through|with) $")
_CALLED_ABSENT = re.compile(
    r"[`*)]* (?:is|are|does|do|would|will|should|must|needs?|has)(?:n't| not| yet| to| be| still)* "
    r"(?:missing|absent|exist|new|added|needed|written|go|gone|removed|the (?:new|natural)|never|called)"
    r"|[^.]*[가-힣]"
)
_COMPARISON = re.compile(r" (?:[<>]=?|[=!]==?) ")
# Words that describe code without having to be written in it.
_DESCRIPTIVE = re.compile(
    r"(?i)public|private|protected|internal|static|async|void|true|false|null|nil|none|undefined|infinity|nan"
)
_TIE_BEFORE = re.compile(
    r"\**(?: (?:function|method|class|constant|helper))?,? ?"
    r"(?:[(\[—–]|\(?(?:(?:is )?(?:defined|declared|implemented|set|called) )?(?:in|at)|\(see) ?[`*\[]*"
)
_TIE_AFTER = re.compile(r"[`*)]* ?(?:defines|declares|calls|sets|has|contains|holds|reads|says|의|에서):? ")
_OPENS_WITH_PLACE = re.compile(r"(?:^|\] |[-*] )(?:In|At) `?$")


class CitedPlace(NamedTuple):
    """A true citation, with its offsets in the sentence."""

    start: int
    end: int
    citation: CodeCitation
    location: CodeLocation


def check_mentions(
    sentence: Sentence, cited: Mapping[int, Sequence[tuple[CodeCitation, CodeLocation]]], source: SourceTree
) -> Iterator[CodeProblem]:
    """Yield what is wrong in a sentence. `cited` has the true citations of each row.

    A problem with the code LIKELY_SLIP is only a warning.
    """
    places = []
    for row, offset in sentence.starts.items():
        for citation, location in cited.get(row, ()):
            start, end = (offset + column for column in citation.columns)
            if 0 <= start < len(sentence.text):
                places.append(CitedPlace(start, end, citation, location))
    if places:
        yield from _check_code(sentence, places, source)
        yield from _check_quotations(sentence, places)


def _check_code(sentence: Sentence, places: list[CitedPlace], source: SourceTree) -> Iterator[CodeProblem]:
    spans = [span for span in CODE_SPAN.finditer(sentence.text) if _is_checkable(span[1])]
    absent = [
        span for span in spans if not any(presence.stands_at(span[1], place.location) for place in places)
    ]
    for span in absent:
        code, row = span[1], sentence.row_at(span.start())
        clause = _clause_around(sentence.text, span.start())
        place = _tied_place(sentence.text, span.span(), places)
        if not _is_asserted(sentence.text, span, place):
            continue
        if _SUPPOSING.search(mask_code(clause)):
            # "It is skipped when `a == b`" is a true reading of `if a != b`.
            if (
                place
                and _COMPARISON.search(code)
                and presence.stands_at(_COMPARISON.sub(" ", code), place.location)
            ):
                continue
        elif place is None:
            place = next((each for each in places if presence.assigns_same_name(code, each.location)), None)
        if place:
            kind = (
                ProblemCode.LIKELY_SLIP if _may_be_derived(code, place, source) else ProblemCode.CODE_MISMATCH
            )
            yield CodeProblem(kind, row, _describe_absent(code, place))
        elif (
            (name := presence.last_name(code)) and _looks_like_code(code) and not _is_in_project(name, source)
        ):
            message = f'`{code}` stands nowhere in the project. Correct it, or call it "new"'
            is_the_subject = len(absent) == len(spans) and (code.endswith(")") or len(spans) == 1)
            yield CodeProblem(
                ProblemCode.CODE_MISMATCH if is_the_subject else ProblemCode.LIKELY_SLIP, row, message
            )


def _is_asserted(text: str, span: re.Match[str], place: CitedPlace | None) -> bool:
    """Tell whether a sentence says that the code of a span exists. `place` is the citation tied to it."""
    if is_factual(_clause_around(text, span.start())):
        return True
    if place is None:
        return False
    before = text[mask_code(text).rfind(";", 0, span.start()) + 1 : span.start()]
    if _ATTRIBUTED.search(before):
        return True
    return is_factual(before) and not _CALLED_ABSENT.match(text, max(place.end, span.end()))


def _may_be_derived(code: str, place: CitedPlace, source: SourceTree) -> bool:
    """Tell whether a framework may make this name from the cited line, as `story_hide_path` from `hide`."""
    name, file = presence.last_name(code), place.location.file
    if "_" not in name or name in file.text:
        return False
    parts = [part for part in name.split("_") if len(part) > 2]
    is_declaration = file.function_at(place.location.start) is None
    shares_a_word = any(presence.has_name(presence.cited_text(place.location), part) for part in parts)
    return is_declaration and shares_a_word and _is_in_project(name, source)


def _check_quotations(sentence: Sentence, places: list[CitedPlace]) -> Iterator[CodeProblem]:
    masked = mask_code(sentence.text)
    quoted = [match.span() for match in _QUOTATION.finditer(masked)]
    quoted += [span.span() for span in CODE_SPAN.finditer(sentence.text) if _COMMENT.fullmatch(span[1])]
    for start, end in quoted:
        words = sentence.text[start + 1 : end - 1]
        # The quotation's own words, such as "never", say nothing of how the sentence is meant.
        around = masked[:start] + "X" * (end - start) + masked[end:]
        clause = _clause_around(around, start)
        if len(words.split()) < 2 or not is_factual(clause[: clause.find("X" * (end - start))]):
            continue
        if any(presence.has_words(presence.surroundings(place.location), words) for place in places):
            continue
        is_tied = _tied_place(sentence.text, (start, end), places)
        if _QUOTING.search(clause) or (is_tied and _COMMENT.fullmatch(words)):
            code = ProblemCode.CODE_MISMATCH
        elif is_tied:
            code = ProblemCode.LIKELY_SLIP  # It may be a label or a message that is put together elsewhere.
        else:
            continue
        location = min(places, key=lambda place: abs(place.start - start)).location
        where = "elsewhere in" if presence.has_words(location.file.text, words) else "nowhere in"
        message = f'{_format(location)}: "{clip(words, 80)}" is {where} that file. Copy the words exactly'
        yield CodeProblem(code, sentence.row_at(start), message)


def _is_checkable(code: str) -> bool:
    if citations.find(code) or citations.looks_like_file(code) or code.startswith("search"):
        return False
    if _DESCRIPTIVE.fullmatch(code):
        return False
    return bool(
        presence.NAME.fullmatch(code) or presence.ASSIGNMENT.fullmatch(code) or _EXPRESSION.fullmatch(code)
    )


def _clause_around(text: str, offset: int) -> str:
    """Return the part of a sentence around an offset, up to a semicolon or a "so" or "but" after it."""
    masked = mask_code(text)
    end = re.compile(r";|, (?:so|but|which|and)\b| because\b|$").search(masked, offset)
    return text[masked.rfind(";", 0, offset) + 1 : end.start() if end else None]


def _tied_place(text: str, span: tuple[int, int], places: list[CitedPlace]) -> CitedPlace | None:
    """Return the citation that the sentence gives as the place of this span, if there is one."""
    for place in places:
        if place.start >= span[1] and _TIE_BEFORE.fullmatch(text, span[1], place.start):
            return place
        if place.end <= span[0]:
            between = text[place.end : span[0]]
            if _TIE_AFTER.fullmatch(between):
                return place
            if between.strip("` ") == "," and _OPENS_WITH_PLACE.search(text[: place.start]):
                return place
    return None


def _looks_like_code(code: str) -> bool:
    """Tell whether text has a call's parenthesis, snake_case or camelCase, and so is no plain word."""
    return bool(re.search(r"\(|[a-zA-Z]_[a-zA-Z]|[a-z][A-Z]", code))


def _is_in_project(name: str, source: SourceTree) -> bool:
    return any(name in path for path in source.paths) or any(source.files_containing(name, source.paths))


def _describe_absent(code: str, place: CitedPlace) -> str:
    location = place.location
    name = presence.last_name(code)
    if name and not presence.has_name(presence.surroundings(location), name):
        return signatures.describe_misplaced(name, place.citation, location.file)
    actual = clip(redact(location.file.lines[location.start - 1].strip()), 160)
    return f"{_format(location)}: `{code}` is not what stands there: `{actual}`"


def _format(location: CodeLocation) -> str:
    return format_location(location.file.path, location.start, location.end)
