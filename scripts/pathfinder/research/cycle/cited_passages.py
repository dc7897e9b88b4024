"""Citations of the form `[passage 12 of manual.md]`, which code turns into findings.

A writer who had to fill in a finding for each would cite only what others had found already.
"""

import re
from dataclasses import replace

from pathfinder.core.errors import Problem, Refusal
from pathfinder.core.strings import clip, one_line
from pathfinder.research.answer.citations import cited_claims
from pathfinder.research.cycle import findings
from pathfinder.research.cycle.submission import EvidenceSubmission, Submission, Verdict
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.ledger.models import Evidence
from pathfinder.research.ledger.scoring import MIN_AUTHORITY
from pathfinder.research.reading.source_loader import SourceLoader
from pathfinder.research.report.answer_markdown import find_outside_code, replace_outside_code

# A path, or `findings[0]`, may have brackets of its own.
_BRACKETS = re.compile(r"\[(?:[^\[\]\n]|\[[^\[\]\n]*\])*\]")
_PASSAGE_NUMBER = re.compile(r"[\[,;] *[Pp]assages? \d")
_SEPARATOR = re.compile(r" *; *| *, *(?=[Pp]assages? \d|claim_\d|findings\[)")
_CITATION = re.compile(r"[Pp]assages? (?P<numbers>\d(?:[\d ,–-]|and)*?) of (?P<source>.+)")
_OTHER_CITATION = re.compile(r"claim_\d+|findings\[\d+\]")
_EXAMPLE = "[passages 3, 12-13 of a.md]"
_RANGE = re.compile(r"\s*(\d{1,9})(?:\s*[-–]\s*(\d{1,9}))?\s*")
_MAX_PASSAGES = 4
# No finding that a worker sends has a position this high.
_FIRST_POSITION = 10_000


class CitedPassages:
    """Finds the passages that a writer cites, and makes a finding of each."""

    def __init__(self, ledger: Ledger, loader: SourceLoader) -> None:
        self._ledger = ledger
        self._loader = loader
        self._judged = {evidence.source: evidence for evidence in ledger.evidence.values() if evidence.links}
        self._positions: dict[tuple[str, int], int] = {}
        self._findings: dict[int, EvidenceSubmission] = {}
        self.evidence: dict[int, Evidence] = {}
        self.problems: list[Problem] = []

    def as_findings(self, submitted: Submission) -> Submission:
        """Return the submission with a finding for each cited passage, and citations of those findings."""
        report = self._rewrite(submitted.report, ("report",))
        edits = {
            position: replace(edit, new=self._rewrite(edit.new, ("edits", position, "new")))
            for position, edit in submitted.edits.items()
        }
        return replace(submitted, report=report, edits=edits, findings=submitted.findings | self._findings)

    def _rewrite(self, text: str, place: tuple[str | int, ...]) -> str:
        def rewrite_brackets(brackets: re.Match[str]) -> str:
            if not _PASSAGE_NUMBER.search(brackets[0]):
                return brackets[0]
            try:
                parts = _SEPARATOR.split(brackets[0][1:-1].strip())
                return f"[{', '.join(map(self._rewrite_part, parts))}]"
            except Refusal as refusal:
                self.problems.append(Problem("bad_citation", place, f"{clip(brackets[0], 200)}: {refusal}"))
                return brackets[0]

        rewritten = replace_outside_code(_BRACKETS, rewrite_brackets, text)
        # A guessed id must not turn into that of a claim which this very call makes.
        for name in dict.fromkeys(cited_claims(text) if self._findings else ()):
            if not self._ledger.resolve(name):
                self.problems.append(Problem("unknown_claim", place, f"there is no {name}"))
        return rewritten

    def _rewrite_part(self, part: str) -> str:
        if _OTHER_CITATION.fullmatch(part):
            return part
        citation = _CITATION.fullmatch(part)
        if not citation:
            raise Refusal(f"write each citation as in {_EXAMPLE}")
        source = self._loader.whole_name(citation["source"].strip("`"))
        positions = [self._position_of(source, number) for number in _numbers(citation["numbers"])]
        return ", ".join(f"findings[{position}]" for position in positions)

    def _position_of(self, source: str, number: int) -> int:
        """Return the position of a passage's finding, and make the finding when it is first cited."""
        snapshot = self._loader.open(source)
        if (snapshot.address, number) not in self._positions:
            match = findings.find_quote(snapshot, "", number)
            # A source that no worker has judged gets the least weight that counts.
            judged = self._judged.get(snapshot.address) or Evidence("", "", "unknown", MIN_AUTHORITY)
            draft = Evidence("", snapshot.address, judged.source_type, judged.authority)
            position = _FIRST_POSITION + len(self._positions)
            self._positions[snapshot.address, number] = position
            # The claim is in the source's own words, since the writer's have not been audited. The same
            # words under another title or heading are another claim.
            subject = " › ".join(dict.fromkeys(filter(None, [snapshot.title, *match.heading.split(" › ")])))
            statement = one_line(f"{subject}: {match.text}" if subject else match.text)
            self._findings[position] = EvidenceSubmission(Verdict.NEW, statement)
            self.evidence[position] = findings.with_quotes(draft, snapshot, [match])
        return self._positions[snapshot.address, number]


def _numbers(ranges: str) -> list[int]:
    """Return the numbers that a text such as "3, 12-13" names."""
    numbers: list[int] = []
    for piece in re.split(r",? and |,", ranges):
        match = _RANGE.fullmatch(piece)
        named = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
        if not named or len(numbers) + len(named) > _MAX_PASSAGES:
            raise Refusal(f"cite 1 to {_MAX_PASSAGES} passages at once, as in {_EXAMPLE}")
        numbers += named
    return numbers


def unconverted(answer: str) -> list[Problem]:
    """Name each citation of a passage that is left in an answer, as when an edit wrote only a part of it."""
    problems = []
    for brackets in find_outside_code(_BRACKETS, answer):
        if _PASSAGE_NUMBER.search(brackets[0]):
            message = f"{clip(brackets[0], 200)}: give the whole citation, with its brackets, in `new`"
            problems.append(Problem("bad_citation", ("edits",), message))
    return problems
