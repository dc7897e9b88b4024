"""What code can check of a model's words: numbers, citations and paragraphs that cite nothing."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from pathfinder.core import addresses
from pathfinder.core.strings import clip, one_line
from pathfinder.research.ledger.ledger import Ledger, ScoredClaim
from pathfinder.text import sentences
from pathfinder.verify.numbers import find_numbers, unquoted_numbers

# `[claim_3]`, or several in one pair of brackets.
CITATION = re.compile(r"\[\s*claim_\d+(?:\s*[,;]\s*claim_\d+)*\s*\]")
BRACKETS = re.compile(r"\[[^\[\]\n]*\]")
CLAIM_ID = re.compile(r"(?<![A-Za-z0-9_])claim_\d+")
_DOUBT = re.compile(
    r"refut|rebut|unverif|unconfirm|unsupport|unproven|disput|contradict|contest|alleg|debunk|disprov|"
    r"\bfalse\b|\bwrong\b|\bmyth\b|(not|n't|never) (be |been )?(verif|confirm|support|check|hold|true)|"
    r"반박|미확인|확인(되지|하지|할 수 없)|검증되지|근거가 없|사실이 아니|未確認|反証|未经证实|驳",
    re.IGNORECASE,
)
_NOT_FOUND = re.compile(
    r"^(no|none of the) (sources?|evidence)\b|^nothing was found|^this research (did|could) not\b|"
    r"\b(was|were) not (examined|explored|researched)( here)?\.?$|(찾지|조사하지|탐색하지) (못했|않았)",
    re.IGNORECASE,
)
# A citation after a full stop belongs to the sentence before it.
_TRAILING_CITATIONS = re.compile(r"(?:\s*\[[^\[\]\n]*\])+")


@dataclass(frozen=True)
class Flag:
    """Something doubtful in a model's words: its kind, and the number, claim or text concerned."""

    # number, uncited, refuted, unverified, missing or address
    kind: str
    subject: str
    # Its offset in the answer, or -1 if it is about a claim.
    start: int = -1

    def describe(self, label: Mapping[str, str]) -> str:
        """Say what is doubtful, in the language of `label`."""
        return label[f"flag_{self.kind}"].format(self.subject)


@dataclass
class AnswerCheck:
    """An answer's flags, and how many citations, paragraphs and numbers were checked."""

    flags: list[Flag] = field(default_factory=list)
    citations: int = 0
    paragraphs: int = 0
    numbers: int = 0

    def failed(self, *kinds: str) -> int:
        """Count the flags of these kinds."""
        return sum(flag.kind in kinds for flag in self.flags)


def cited_claims(text: str) -> list[str]:
    """Return the ids of the claims that the text names in brackets, in order."""
    return [name for group in BRACKETS.findall(text) for name in CLAIM_ID.findall(group)]


def unquoted_claim_numbers(scored: ScoredClaim) -> list[str]:
    """Return the numbers in a claim that none of its supporting or qualifying quotations has."""
    return unquoted_numbers(scored.claim.statement, _quotations([scored], "supports", "qualifies"))


def check_answer(ledger: Ledger, answer: str) -> AnswerCheck:
    """Flag unknown addresses, uncited paragraphs, unquoted numbers and doubtful citations in an answer."""
    check = AnswerCheck()
    scored_claims = ledger.scored_claims()
    sources = {evidence.source.partition("#")[0] for evidence in ledger.evidence.values()}
    for address in dict.fromkeys(addresses.find_all(answer)):
        if address.partition("#")[0] not in sources:
            check.flags.append(Flag("address", address))
    for paragraph in _paragraphs(answer):
        names = cited_claims(paragraph)
        prose = re.sub(r"https?://\S+", "", CLAIM_ID.sub("", CITATION.sub("", paragraph)))
        if names or _needs_citation(prose):
            check.paragraphs += 1
            if not names:
                check.flags.append(Flag("uncited", clip(one_line(paragraph), 100)))
        claims = [scored_claims[current] for name in names for current in ledger.resolve(name)]
        check.numbers += len(set(find_numbers(prose)))
        quotations = _quotations(claims, "supports", "qualifies", "rebuts")
        check.flags += [Flag("number", value) for value in unquoted_numbers(prose, quotations)]
        check.citations += len(names)
        check.flags += _citation_flags(ledger, paragraph)
    return check


def _citation_flags(ledger: Ledger, paragraph: str) -> Iterator[Flag]:
    """Flag citations of missing claims, and of refuted or unverified ones with no word of doubt."""
    for sentence in sentences.split(paragraph, trailing=_TRAILING_CITATIONS):
        for name in cited_claims(sentence):
            standings = {ledger.scored_claims()[current].score.standing for current in ledger.resolve(name)}
            doubtful = sorted(standings & {"refuted", "unverified"})
            if not standings:
                yield Flag("missing", name)
            elif doubtful and not _DOUBT.search(sentence):
                yield Flag(doubtful[0], name)


def _quotations(claims: Iterable[ScoredClaim], *sides: str) -> Iterator[str]:
    for scored in claims:
        for scored_link in scored.links:
            if scored_link.side in sides and scored_link.discounted != "struck":
                yield from (f"{quote.heading}\n{quote.whole}" for quote in scored_link.evidence.checked)


def _paragraphs(answer: str) -> Iterator[str]:
    """Yield the paragraphs, list items and table rows, without headings, code and list numbers."""
    from pathfinder.text.markdown import new_parser

    row: list[str] = []
    tokens = new_parser().parse(answer)
    for opening, token in pairwise(tokens):
        if token.type == "inline" and opening.type == "paragraph_open":
            yield token.content
        elif token.type == "inline" and opening.type == "td_open":
            row.append(token.content)
        elif token.type == "tr_close" and row:
            yield " | ".join(row)
            row = []


def _needs_citation(prose: str) -> bool:
    """Tell a statement from a lead-in, a label, a question or one sentence on what wasn't found."""
    prose = prose.strip(" *_")
    if _NOT_FOUND.search(prose) and len(sentences.split(prose)) == 1:
        return False
    return len(prose.encode()) >= 25 and not prose.endswith((":", "?", "：", "？"))
