"""Citations by a label that the reference list explains: `[3]`, `[^note]`, `[guide:10-12]` and `³`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from pathfinder.verify.citing.models import Citation, Marker
from pathfinder.verify.citing.references import FROM_SUPERSCRIPT, SUPERSCRIPTS, Entry

# Gives the entry that a label at an offset of the text means.
FindEntry = Callable[[str, int], Entry | None]

# What is left of a citation when a chat is copied as text. None of these has an address.
_LOST = re.compile(
    r"【[^【】\n]{0,40}†[^【】\n]{0,200}】|\ue200(?:file)?cite[^\ue201\n]{0,400}\ue201|"
    r"(?:file)?cite(?:\W?turn\d+[a-z]+\d+)+|:?contentReference\[oaicite:\d+\](?:\{index=\d+\})?|"
    r"\\?\[(?:(?:web|page|file|attached_file):\d+|@[^\[\]\n]{1,100})\\?\]"
)
_BRACKETS = re.compile(
    r"\\?[\[【［](?P<double>\[)?(?P<inside>[^\[\]【】［］\n]{1,300}?)\\?[\]】］](?(double)\])"
    r"(?:\(#[^()\s]*\)|\[\])?"
    r"[ᵃ-ᶻʰ-ʸˡ-ˣⁱⁿ]*"  # raised letters, which name a part of a footnote in Pathfinder's own reports
)
_REFERENCE_LINK = re.compile(r"\[(?P<words>[^\[\]]{1,300})\]\[(?P<label>[^\[\]\n^]{1,100})\]")
_RANGE = re.compile(r"(\d{1,7}) ?(?:[-–—] ?(\d{1,7}))?")
_PAGE = re.compile(r",? (?:pp?\.|§|ch\.|sec\.) ?[\d–-]+")
_RAISED = re.compile(
    rf"[{SUPERSCRIPTS}]+(?:[,˒⁻–-] ?[{SUPERSCRIPTS}]+)*(?![A-Za-z])|\^\((?P<listed>\d[\d, –-]*)\)|"
    r"\^(?P<pandoc>\d[\d,–-]*)\^"
)
# A raised number after one of these is a power.
_BASE = re.compile(r"(?:(?<!\d{3})\d|(?<![^\W\d])(?:[^\W\d]|[kcmµn]m|ft|mi|mc))\Z")
# The characters on either side of a link that only names its source.
_ASIDES = ("()", "(,")
_MAX_RANGE = 50


def find_lost(text: str) -> Iterator[Marker]:
    """Yield each marker whose address was lost when the text was copied."""
    for match in _LOST.finditer(text):
        yield Marker(*match.span(), (Citation("?"),))


def find_reference_links(text: str, find_entry: FindEntry) -> Iterator[Marker]:
    """Yield each `[words][label]` whose words are a part of the sentence."""
    for match in _REFERENCE_LINK.finditer(text):
        words = match["words"]
        entry = find_entry(match["label"], match.start())
        if entry and not _cited_in(words, match.start(), find_entry):
            is_aside = (
                text[match.start() - 1 : match.start()] + text[match.end() : match.end() + 1] in _ASIDES
            )
            yield Marker(*match.span(), entry.citations(), "" if is_aside else words)


def find_brackets(text: str, find_entry: FindEntry) -> Iterator[Marker]:
    """Yield each pair of brackets that holds labels. A number with no entry cites without an address."""
    for match in _BRACKETS.finditer(text):
        inside = re.sub(r"\A(?:cite: |(?:sources?|refs?\.?):? ?(?=\d))", "", match["inside"], flags=re.I)
        citations = _cited_in(inside, match.start(), find_entry)
        if not citations and match["inside"].startswith("cite: "):
            citations = (Citation(inside),)
        is_index = text[match.start() - 1 : match.start()].isalnum() and not inside.startswith("^")
        has_entry = any(citation.address or citation.description for citation in citations)
        if citations and (has_entry or not is_index):
            is_wording = re.fullmatch(r"[^\W\d]+(?: \w+)+", inside)
            yield Marker(*match.span(), citations, inside if is_wording else "")


def find_superscripts(text: str, find_entry: FindEntry) -> Iterator[Marker]:
    """Yield each raised number that has an entry and is no power."""
    for match in _RAISED.finditer(text):
        if _BASE.search(text[max(0, match.start() - 4) : match.start()]):
            continue
        numbers = match["listed"] or match["pandoc"] or match[0].translate(FROM_SUPERSCRIPT)
        if citations := cited_by_numbers(numbers, match.start(), find_entry):
            yield Marker(*match.span(), citations)


def cited_by_numbers(numbers: str, offset: int, find_entry: FindEntry) -> tuple[Citation, ...]:
    """Return the citations that a list such as `1, 3-5` makes, or none unless each number has an entry."""
    citations = _cited_in(numbers, offset, find_entry)
    return citations if all(each.address or each.description for each in citations) else ()


def _cited_in(inside: str, offset: int, find_entry: FindEntry) -> tuple[Citation, ...]:
    """Return what the text between two brackets cites, or nothing if any part of it is no label."""
    if entry := find_entry(inside, offset):
        return entry.citations()
    citations: list[Citation] = []
    for group in _PAGE.sub("", inside).split(";"):
        key, colon, places = group.strip().partition(":")
        if colon and (entry := find_entry(key, offset)):
            lines = tuple((int(first), int(last or first)) for first, last in _RANGE.findall(places))
            citations += [replace(citation, lines=lines) for citation in entry.citations()]
            continue
        for label in _labels(group):
            if entry := find_entry(label, offset):
                citations += entry.citations()
            elif re.fullmatch(r"[1-9]\d{0,2}|\^[\w-]+", label):
                citations.append(Citation(label.lstrip("^")))
            else:
                return ()
    return tuple(citations)


def _labels(group: str) -> Iterator[str]:
    for label in re.split("[,，、]", group):
        span = _RANGE.fullmatch(label.strip())
        if span and span[2] and 0 < int(span[2]) - int(span[1]) <= _MAX_RANGE:
            yield from map(str, range(int(span[1]), int(span[2]) + 1))
        else:
            yield label.strip()
