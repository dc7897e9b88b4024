"""An audited answer as Markdown, with footnotes for its citations and for the sentences that failed."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from pathfinder.core.strings import clip, one_line, printable
from pathfinder.research.answer.citations import BRACKETS, CITATION, CLAIM_ID, cited_claims
from pathfinder.research.report import brief
from pathfinder.research.report.answer_markdown import code_span, literal, make_inert, replace_outside_code
from pathfinder.research.report.excerpts import cited_rows, excerpt, picked_words
from pathfinder.research.report.models import Report, SentenceRow
from pathfinder.research.report.references import (
    CitedEvidence,
    Reference,
    References,
    caveat_of,
    dated_status,
    places_of,
    quotation_link,
    quoted_words,
)
from pathfinder.verify.verdicts import SentenceVerdict

_TITLE_LENGTH = 90
_PASSED = (SentenceVerdict.SUPPORTED, SentenceVerdict.REASONING)
# A run of citations with the space before it and the stop after it, or other brackets that may name a claim.
_CITATIONS = re.compile(
    rf"(?P<space> *\n? *)(?P<marks>{CITATION.pattern}(?:,? *{CITATION.pattern})*)"
    rf"(?P<stop>[.,;。](?![.\w]))?|{BRACKETS.pattern}"
)
_NUMBER = re.compile(r"\d+(?:\.\d+)+|\d{4}")
# The start of a line, list item, heading or cell, where a citation has no word to lean on.
_NO_WORDS_YET = re.compile(r"[\s>#*+-]*(\d+[.)])?|.*\|")
# These stand in for a failed sentence's mark while the answer is escaped.
_FAILURE_TAG = re.compile("\ue002([0-9]+)\ue003")
# A mark followed by one of these would be a link, or the definition of a footnote.
_AFTER_MARK = re.compile(r"(\[\^[\w-]+\])(?=\()|^([\s>*+\d.)-]*\[\^[\w-]+\])(?=:)", re.MULTILINE)


class Footnotes:
    """Rewrites the answers of one report, and then gives the footnotes that they refer to."""

    def __init__(self, report: Report, label: Mapping[str, str]) -> None:
        self._label = label
        self._references = References(report)
        self._failed: list[SentenceRow] = []
        # By reference number, the sentences that cite it, or rest on it with no citation of their own.
        self._citing: dict[int, list[SentenceRow]] = defaultdict(list)

    def rewrite(self, answer: str, sentences: Sequence[SentenceRow]) -> str:
        """Return an answer with numbered citations, a warning on each failed sentence, and no live markup."""
        answer = re.sub("[\ue002\ue003]", "?", answer)
        failed = list(enumerate(brief.failed_sentences(sentences), len(self._failed) + 1))
        self._failed += [row for _, row in failed]
        for number, row in reversed(failed):
            answer = f"{answer[: row['end']]} \ue002{number}\ue003{answer[row['end'] :]}"
        answer = replace_outside_code(_CITATIONS, self._citations, make_inert(printable(answer)))
        answer = _FAILURE_TAG.sub(self._warning, answer)
        for row in sentences:
            rests_on_neighbour = row["verdict"] == SentenceVerdict.SUPPORTED and row["kind"] != "heading"
            for name in cited_claims(row["text"]) or (row["claims"] if rests_on_neighbour else ()):
                for reference in self._references.cite(name):
                    self._citing[reference.number].append(row)
        return replace_outside_code(_AFTER_MARK, lambda match: match[0] + "\\", answer)

    def definitions(self) -> list[str]:
        """Return the footnotes: the reasons of failed sentences, then the references."""
        reasons = [f"[^audit-{number}]: {self._reason(row)}" for number, row in enumerate(self._failed, 1)]
        references = self._references.cited
        return [*reasons, *(f"[^{item.number}]: {self._reference(item)}" for item in references)]

    def _citations(self, match: re.Match[str]) -> str:
        if not match["marks"]:
            return CLAIM_ID.sub(lambda name: self._marks([name[0]]), match[0])
        marks, stop = self._marks(cited_claims(match["marks"])), match["stop"] or ""
        line_so_far = match.string[: match.start()].rpartition("\n")[2]
        begins_line = "\n" in match["space"] and not stop
        if begins_line or _NO_WORDS_YET.fullmatch(line_so_far):
            return match["space"] + marks + stop
        return stop + marks

    def _marks(self, names: Sequence[str]) -> str:
        marks = []
        for name in names:
            references = self._references.cite(name)
            marks += [f"[^{reference.number}]" for reference in references]
            if not references:
                marks.append(f" (⚠ {self._label['flag_missing'].format(name)})")
        return "".join(dict.fromkeys(marks))

    def _warning(self, match: re.Match[str]) -> str:
        verdict = self._failed[int(match[1]) - 1]["verdict"]
        return f"**⚠ {self._label[f'verdict_{verdict}']}**[^audit-{match[1]}]"

    def _reason(self, row: SentenceRow) -> str:
        reason = literal(self._references.with_titles(row["reason"] or self._label["no_reason"]))
        reason = CLAIM_ID.sub(lambda name: self._marks([name[0]]), reason)
        reason = _AFTER_MARK.sub(lambda match: match[0] + "\\", reason)
        verdict = self._label["verdict_" + row["verdict"]]
        return f"⚠ {verdict.capitalize()}: {reason}"

    def _reference(self, reference: Reference) -> str:
        rows = self._citing[reference.number]
        citing = " ".join(BRACKETS.sub("", row["text"]) for row in rows)
        lines = [self._evidence(cited, citing, _picks(cited, rows)) for cited in reference.shown]
        lines = list(dict.fromkeys(lines)) or [self._label["html_none"]]
        if reference.claim["standing"] != "supported":
            lines[0] = f"**{self._label[reference.claim['standing']]}.** {lines[0]}"
        if reference.omitted:
            lines.append(self._label["more_in_ledger"].format(reference.omitted))
        return "\n    ".join(lines)

    def _evidence(self, cited: CitedEvidence, citing: str, picks: Sequence[str]) -> str:
        """Write one piece of evidence on one line: its words, then its title, date, status and place."""
        label, source, quotes = self._label, cited.source, cited.evidence["quotes"]
        shown: list[str] = []
        for quote in quotes:
            quotation = quoted_words(quote)
            if cited.link["side"] != "supports":
                shown.append(quotation)
            elif quote["columns"]:
                shown += cited_rows(quotation, citing)
            else:
                shown.append(picked_words(quote, picks) or excerpt(quotation, citing))
        words = " ".join(dict.fromkeys(f"“{literal(quotation)}”" for quotation in shown))
        if not quotes:
            words = f"{label['html_no_quote']} {literal(cited.evidence['summary'])}"
        if columns := next((quote["columns"] for quote in quotes if quote["columns"]), None):
            words += f" ({label['columns'].format(literal(' | '.join(columns)))})"
        if cited.link["side"] != "supports":
            words = f"{label['side_' + cited.link['side']]}: {words}"
        about = ", ".join(map(literal, dated_status(source, label)))
        if not source["address"].endswith(source["title"]):
            about = f"*{literal(clip(one_line(source['title']), _TITLE_LENGTH))}*, {about}"
        line = f"{words} — {about}, {self._place(cited, citing)}"
        if caveat := caveat_of(cited.link, cited.evidence, label):
            line += f" **⚠ {literal(caveat)}**"
        return line

    def _place(self, cited: CitedEvidence, citing: str) -> str:
        address, quotes = cited.source["address"], cited.evidence["quotes"]
        link = quotation_link(cited.source, next(iter(quotes), None))
        places, heading = places_of(quotes, self._label), _heading_of(cited)
        parts = [f"<{link}>" if link else code_span(address), literal(places)]
        if heading and (not places or _gives_a_cited_number(heading, citing)):
            parts.append(literal(self._label["under_heading"].format(heading)))
        return ", ".join(filter(None, parts))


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
