"""Where the sentences of a paragraph begin and end."""

import re
from collections.abc import Iterator

from pathfinder.text.normalize import fold

MAX_LENGTH = 1200

_CLOSERS = r"[\"'’”»)\]」』）*_~]*"
_OPENERS = ' \n"“‘*_'
_NOTE_MARKS = r"(?:\[\d{1,3}\]|[⁰¹²³⁴-⁹])*"
# Group 1 is the character that follows, where the script leaves a space before it.
_END = re.compile(
    rf"[.!?…।؟]{_CLOSERS}{_NOTE_MARKS}(?=\s+(\S))|[。！？]+{_CLOSERS}|(?<=[가-힣])\.(?=[가-힣])"
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Z]|Mrs?|Ms|Dr|Prof|Sr|Jr|St|Mt|Sen|Rep|Gov|Gen|Lt|Col|Sgt|Capt|Rev|Inc|Ltd|Co|Corp|No|Nr|"
    r"[Ff]igs?|Eq|Sec|[Vv]ol|pp?|vs?|cf|ca|al|approx|e\.g|i\.e|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)"
    r"|(?:\A|\n) *[\d.]+)\Z"
)


def split(text: str, *, trailing: re.Pattern[str] | None = None) -> list[str]:
    """Return the sentences of a paragraph. `trailing` is as in `spans`."""
    return [text[start:end] for start, end in spans(text, trailing=trailing)]


def spans(text: str, *, trailing: re.Pattern[str] | None = None) -> list[tuple[int, int]]:
    r"""Return where each sentence of a paragraph starts and ends.

    What `trailing` matches straight after a sentence stays with it. For example, `(?:\s*\[claim_\d+\])+`
    keeps citations that follow the full stop.
    """
    ends = []
    for match in _END.finditer(text):
        attached = trailing.match(text, match.end()) if trailing else None
        # A citation and then a capital show that the stop of "the U.S." ends its sentence too.
        is_cited_end = attached and text[attached.end() : attached.end() + 6].lstrip(_OPENERS)[:1].isupper()
        if is_cited_end or _ends_sentence(text, match):
            ends.append(attached.end() if attached else match.end())
    return spans_between(text, sorted(ends))


def spans_between(text: str, ends: list[int]) -> list[tuple[int, int]]:
    """Cut `text` at these offsets. Each span is trimmed of spaces, and one over `MAX_LENGTH` is divided."""
    pieces: list[tuple[int, int]] = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        pieces.extend(_trim_and_divide(text, start, end))
    return pieces


def _ends_sentence(text: str, match: re.Match[str]) -> bool:
    """Return whether a match of `_END` really ends a sentence, and not an abbreviation or a list number."""
    next_character = match[1]
    if next_character is None:
        return True
    if next_character.islower():
        return False
    before = text[max(0, match.start() - 12) : match.start()]
    return not (match[0] == "." and _ABBREVIATION.search(before))


def _trim_and_divide(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    while start < end:
        cut = end if end - start <= MAX_LENGTH else _best_cut(text, start)
        piece = text[start:cut]
        if piece.strip():
            yield cut - len(piece.lstrip()), start + len(piece.rstrip())
        start = cut


def _best_cut(text: str, start: int) -> int:
    """Choose where to divide an overlong sentence: as late as possible, and where a quotation may begin."""
    from pathfinder.text import boundaries  # its patterns are slow to compile, and few sentences need them

    for mark in ("\n", "; ", ", ", " ", "，", "、"):
        limit = start + MAX_LENGTH
        while (limit := text.rfind(mark, start + MAX_LENGTH // 2, limit)) > 0:
            cut = limit + len(mark)
            before = fold(text[cut - 20 : cut])
            if boundaries.may_start(before + fold(text[cut : cut + 20]), len(before)):
                return cut
    return start + MAX_LENGTH
