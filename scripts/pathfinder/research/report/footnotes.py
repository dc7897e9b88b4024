"""An audited answer as Markdown, with footnotes for its citations and for the sentences that failed."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from pathfinder.core.strings import printable
from pathfinder.research.answer.citations import BRACKETS, CITATION, CLAIM_ID, cited_claims
from pathfinder.research.report import brief
from pathfinder.research.report.answer_markdown import (
    find_outside_code,
    literal,
    make_inert,
    replace_outside_code,
)
from pathfinder.research.report.models import Report, SentenceRow
from pathfinder.research.report.references import Reference, References
from pathfinder.research.report.source_notes import SourceNotes
from pathfinder.verify.verdicts import SentenceVerdict

# A run of citations with the space before it and the stop after it, or other brackets that may name a claim.
_CITATIONS = re.compile(
    rf"(?P<space> *\n? *)(?P<marks>{CITATION.pattern}(?:,? *{CITATION.pattern})*)"
    rf"(?P<stop>[.,;。](?![.\w]))?|{BRACKETS.pattern}"
)
# The start of a line, list item, heading or cell, where a citation has no word to lean on.
_NO_WORDS_YET = re.compile(r"[\s>#*+-]*(\d+[.)])?|.*\|")
# These stand in for a failed sentence's mark while the answer is escaped.
_FAILURE_TAG = re.compile("\ue002([0-9]+)\ue003")
# A mark followed by one of these would be a link, or the definition of a footnote.
_AFTER_MARK = re.compile(r"(\[\^[\w-]+\])(?=\()|^([\s>*+\d.)-]*\[\^[\w-]+\])(?=:)", re.MULTILINE)


# An answer's text, and its sentences with their verdicts.
Answer = tuple[str, Sequence[SentenceRow]]


class Footnotes:
    """Rewrites the answers of one report, and then gives the footnotes that they refer to."""

    def __init__(self, report: Report, answers: Sequence[Answer], label: Mapping[str, str]) -> None:
        self._label = label
        self._references = References(report)
        self._failed: list[SentenceRow] = []
        # By reference number, the sentences that cite it, or rest on it with no citation of their own.
        self._citing: dict[int, list[SentenceRow]] = defaultdict(list)
        # The references of each citation, in order.
        self._citations_made: list[list[Reference]] = []
        # A mark depends on how often its source is cited in all, so every citation is counted first.
        self._answers = [self._count_citations(text, sentences) for text, sentences in answers]
        for row in self._failed:
            self._citations_made += [self._cite([name]) for name in CLAIM_ID.findall(row["reason"])]
        self._notes = SourceNotes(self._citations_made, label)

    def answers(self) -> list[str]:
        """Return the answers with numbered citations, a warning on each failure, and no live markup."""
        rewritten = []
        for answer in self._answers:
            marked = _FAILURE_TAG.sub(
                self._warning, replace_outside_code(_CITATIONS, self._citations, answer)
            )
            rewritten.append(replace_outside_code(_AFTER_MARK, lambda match: match[0] + "\\", marked))
        return rewritten

    def definitions(self) -> list[str]:
        """Return the footnotes: the reasons of failed sentences, then the sources."""
        reasons = [f"[^audit-{number}]: {self._reason(row)}" for number, row in enumerate(self._failed, 1)]
        return [*reasons, *self._notes.definitions(self._citing)]

    def _count_citations(self, answer: str, sentences: Sequence[SentenceRow]) -> str:
        """Note what an answer cites and what failed in it. Return it inert, with a tag on each failure."""
        answer = re.sub("[\ue002\ue003]", "?", answer)
        failed = list(enumerate(brief.failed_sentences(sentences), len(self._failed) + 1))
        self._failed += [row for _, row in failed]
        for number, row in reversed(failed):
            answer = f"{answer[: row['end']]} \ue002{number}\ue003{answer[row['end'] :]}"
        answer = make_inert(printable(answer))
        citations = [_named_claims(match) for match in find_outside_code(_CITATIONS, answer)]
        self._citations_made += [self._cite(names) for names in citations]
        named = {name for names in citations for name in names}
        for row in sentences:
            rests_on_neighbour = row["verdict"] == SentenceVerdict.SUPPORTED and row["kind"] != "heading"
            names = [name for name in cited_claims(row["text"]) if name in named]
            if rests_on_neighbour and not names:
                names = row["claims"]
            for reference in self._cite(names):
                self._citing[reference.number].append(row)
        return answer

    def _cite(self, names: Sequence[str]) -> list[Reference]:
        return [reference for name in names for reference in self._references.cite(name)]

    def _citations(self, match: re.Match[str]) -> str:
        if not match["marks"]:
            return CLAIM_ID.sub(lambda name: self._marks([name[0]]), match[0])
        marks, stop = self._marks(_named_claims(match)), match["stop"] or ""
        line_so_far = match.string[: match.start()].rpartition("\n")[2]
        begins_line = "\n" in match["space"] and not stop
        if begins_line or _NO_WORDS_YET.fullmatch(line_so_far):
            return match["space"] + marks + stop
        return stop + marks

    def _marks(self, names: Sequence[str]) -> str:
        unknown = [name for name in dict.fromkeys(names) if not self._references.cite(name)]
        warnings = "".join(f" (⚠ {self._label['flag_missing'].format(name)})" for name in unknown)
        return self._notes.marks(self._cite(names)) + warnings

    def _warning(self, match: re.Match[str]) -> str:
        verdict = self._failed[int(match[1]) - 1]["verdict"]
        return f"**⚠ {self._label[f'verdict_{verdict}']}**[^audit-{match[1]}]"

    def _reason(self, row: SentenceRow) -> str:
        reason = literal(self._references.with_titles(row["reason"] or self._label["no_reason"]))
        reason = CLAIM_ID.sub(lambda name: self._marks([name[0]]), reason)
        reason = _AFTER_MARK.sub(lambda match: match[0] + "\\", reason)
        verdict = self._label["verdict_" + row["verdict"]]
        return f"⚠ {verdict.capitalize()}: {reason}"


def _named_claims(match: re.Match[str]) -> list[str]:
    """Return the claims that a match of `_CITATIONS` names."""
    return cited_claims(match["marks"]) if match["marks"] else CLAIM_ID.findall(match[0])
