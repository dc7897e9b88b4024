"""The footnotes of `report.md`: one for each cited source, which lists the quotations taken from it.

A footnote for each quotation would repeat its source's title, date and address, and bury the answer.
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pathfinder.core.strings import clip, one_line
from pathfinder.research.answer.citations import BRACKETS, cited_claims
from pathfinder.research.report.answer_markdown import code_span, literal
from pathfinder.research.report.excerpts import adds_a_number, cited_rows, excerpt, picked_words
from pathfinder.research.report.models import SentenceRow, SourceRow
from pathfinder.research.report.references import (
    CitedEvidence,
    Reference,
    caveat_of,
    dated_status,
    places_of,
    quotation_link,
    quoted_words,
)
from pathfinder.verify.verdicts import SentenceVerdict

# These tell a footnote's quotations apart. Unicode has no raised "q" that fonts can be trusted to show.
LETTERS = "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ"
_TITLE_LENGTH = 90
_PASSED = (SentenceVerdict.SUPPORTED, SentenceVerdict.REASONING)
_NUMBER = re.compile(r"\d+(?:\.\d+)+|\d{4}")


@dataclass
class _Note:
    """One footnote. A reference belongs to the source of its first quotation, if it has one."""

    number: int
    source: SourceRow | None
    # Each entry has a letter. References that are first cited together share one, which keeps marks short.
    entries: list[list[Reference]] = field(default_factory=list)


class SourceNotes:
    """Sorts references into footnotes by their source, and gives their marks and their text."""

    def __init__(self, citations: Sequence[Sequence[Reference]], label: Mapping[str, str]) -> None:
        """`citations` has the references of each citation in the report, in order."""
        self._label = label
        self._notes: list[_Note] = []
        # By reference number, its footnote and the position of its entry there.
        self._place_of: dict[int, tuple[_Note, int]] = {}
        self._quoted: list[str] = []
        for citation in citations:
            self._file(citation)

    def marks(self, references: Sequence[Reference]) -> str:
        """Return the marks of references that are cited together, such as `[^1]ᵃᶜ[^4]`."""
        letters: dict[int, set[int]] = defaultdict(set)
        for reference in references:
            note, entry = self._place_of[reference.number]
            letters[note.number] |= {entry} if len(note.entries) > 1 else set()
        return "".join(
            f"[^{number}]" + "".join(LETTERS[entry] for entry in sorted(entries))
            for number, entries in sorted(letters.items())
        )

    def definitions(self, citing: Mapping[int, Sequence[SentenceRow]]) -> list[str]:
        """Return the footnotes. `citing` has the sentences that rest on each reference, by its number."""
        return [f"[^{note.number}]: {self._text(note, citing)}" for note in self._notes]

    def _file(self, citation: Sequence[Reference]) -> None:
        """Put the references that a citation is the first to name in one new entry for each source."""
        opened: list[_Note] = []
        for reference in citation:
            if reference.number in self._place_of:
                continue
            source = reference.shown[0].source if reference.shown else None
            note = next((note for note in opened if source and note.source == source), None)
            if note is None:
                note = self._note_with_room(source)
                note.entries.append([])
                opened.append(note)
            note.entries[-1].append(reference)
            self._place_of[reference.number] = note, len(note.entries) - 1
            self._quoted += [text for cited in reference.shown for text in _sentences(cited)]

    def _note_with_room(self, source: SourceRow | None) -> _Note:
        for note in self._notes:
            if source and note.source == source and len(note.entries) < len(LETTERS):
                return note
        self._notes.append(_Note(len(self._notes) + 1, source))
        return self._notes[-1]

    def _text(self, note: _Note, citing: Mapping[int, Sequence[SentenceRow]]) -> str:
        first = note.entries[0][0]
        if note.source is None or note.entries == [[first]]:
            return "\n    ".join(self._lines(first, citing.get(first.number, ()), None))
        text = ", ".join(self._about(note.source))
        for letter, entry in zip(LETTERS, note.entries, strict=False):
            needed = [item for item in entry if not _is_spare(item, citing.get(item.number, ()))] or entry
            lines = [
                line
                for reference in needed
                for line in self._lines(reference, citing.get(reference.number, ()), note.source)
            ]
            bullet = f"- {letter} " if len(note.entries) > 1 else "- "
            text += f"\n    {bullet}" + "\n      ".join(dict.fromkeys(lines))
        return text

    def _lines(self, reference: Reference, rows: Sequence[SentenceRow], named: SourceRow | None) -> list[str]:
        """Write a line for each piece of a reference's evidence. The source `named` is not named again."""
        citing = _citing_words(rows)
        lines = []
        for cited in reference.shown:
            where = [] if cited.source == named else self._about(cited.source)
            where += self._place(cited, citing)
            line = self._words(cited, citing, self._own_picks(cited, rows))
            if where:
                line += f" — {', '.join(where)}"
            if caveat := caveat_of(cited.link, cited.evidence, self._label):
                line += f" **⚠ {literal(caveat)}**"
            lines.append(line)
        lines = list(dict.fromkeys(lines)) or [self._label["html_none"]]
        if reference.claim["standing"] != "supported":
            lines[0] = f"**{self._label[reference.claim['standing']]}.** {lines[0]}"
        if reference.omitted:
            lines.append(self._label["more_in_ledger"].format(reference.omitted))
        return lines

    def _own_picks(self, cited: CitedEvidence, rows: Sequence[SentenceRow]) -> list[str]:
        """Return the auditor's picks for some evidence, without those that a quotation next to it shows."""
        picks = _picks(cited, rows)
        own = [words for words in picks if any(words in text for text in _sentences(cited))]
        if not own:
            return [] if adds_a_number(" ".join(_sentences(cited)), _citing_words(rows), picks) else picks
        return own + [words for words in picks if not any(words in text for text in self._quoted)]

    def _words(self, cited: CitedEvidence, citing: str, picks: Sequence[str]) -> str:
        """Write the quotations of one piece of evidence, and its side if it is not simply for the claim."""
        label, quotes = self._label, cited.evidence["quotes"]
        shown: list[str] = []
        for quote in quotes:
            quotation = quoted_words(quote)
            if cited.link["side"] != "supports":
                shown.append(quotation)
            elif quote["columns"]:
                shown += cited_rows(quotation, citing, picks)
            else:
                shown.append(picked_words(quote, picks) or excerpt(quotation, citing))
        words = " ".join(dict.fromkeys(f"“{literal(quotation)}”" for quotation in shown))
        if not quotes:
            words = f"{label['html_no_quote']} {literal(cited.evidence['summary'])}"
        if columns := next((quote["columns"] for quote in quotes if quote["columns"]), None):
            words += f" ({label['columns'].format(literal(' | '.join(columns)))})"
        if cited.link["side"] != "supports":
            words = f"{label['side_' + cited.link['side']]}: {words}"
        return words

    def _about(self, source: SourceRow) -> list[str]:
        """List a source's title, date and status, and its path. A page's address stands in each link."""
        about = [literal(fact) for fact in dated_status(source, self._label)]
        is_local = not quotation_link(source, None)
        if source["title"] and not (is_local and source["address"].endswith(source["title"])):
            about.insert(0, f"*{literal(clip(one_line(source['title']), _TITLE_LENGTH))}*")
        if is_local:
            about.append(code_span(source["address"]))
        return about

    def _place(self, cited: CitedEvidence, citing: str) -> list[str]:
        quotes = cited.evidence["quotes"]
        link = quotation_link(cited.source, next(iter(quotes), None))
        places, heading = places_of(quotes, self._label), _heading_of(cited)
        parts = [f"<{link}>" if link else "", literal(places)]
        if heading and (not places or _gives_a_cited_number(heading, citing)):
            parts.append(literal(self._label["under_heading"].format(heading)))
        return [part for part in parts if part]


def _is_spare(reference: Reference, citing: Sequence[SentenceRow]) -> bool:
    """Tell whether the auditor passed every sentence that cites a plain quotation on other words than its."""
    if len(reference.shown) != 1 or reference.claim["standing"] != "supported":
        return False
    (cited,) = reference.shown
    if cited.link["discounted"] or cited.evidence["note"]:
        return False
    if not all(row["verdict"] in _PASSED and row["shown_by"] for row in citing):
        return False
    picks = [words for row in citing for words in row["shown_by"]]
    if adds_a_number(" ".join(_sentences(cited)), _citing_words(citing), picks):
        return False
    return not any(words in text or text in words for words in picks for text in _sentences(cited))


def _citing_words(rows: Sequence[SentenceRow]) -> str:
    return " ".join(BRACKETS.sub("", row["text"]) for row in rows)


def _sentences(cited: CitedEvidence) -> list[str]:
    return [one_line(quote["sentence"]) for quote in cited.evidence["quotes"]]


def _picks(cited: CitedEvidence, citing: Sequence[SentenceRow]) -> list[str]:
    """Return the words that the auditor picked, if each citing sentence has some from this evidence."""
    quotes = cited.evidence["quotes"]
    for row in citing:
        if cited_claims(row["text"]):
            is_shown = any(picked_words(quote, row["shown_by"]) for quote in quotes)
        else:  # it may rest on another of the citations beside it
            is_shown = bool(row["shown_by"])
        if row["verdict"] not in _PASSED or not is_shown:
            return []
    return [words for row in citing for words in row["shown_by"]]


def _heading_of(cited: CitedEvidence) -> str:
    """Return the nearest heading above a quotation, unless that is its source's title.

    A sentence that leads in to a list is no place, and cut short it could seem to set a condition.
    """
    for quote in cited.evidence["quotes"]:
        for heading in reversed(quote["heading"].split(" › ")):
            is_lead_in = heading.endswith((".", ":", "…")) or len(heading) > _TITLE_LENGTH
            if heading and not is_lead_in and heading != cited.source["title"]:
                return one_line(heading)
    return ""


def _gives_a_cited_number(heading: str, citing: str) -> bool:
    """Tell whether a heading holds a version or a year that the answer takes from it."""
    return bool(set(_NUMBER.findall(heading)) & set(_NUMBER.findall(citing)))
