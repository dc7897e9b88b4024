"""What code can check of a model's words: numbers, citations and paragraphs that cite nothing."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import pairwise

from pathfinder.core.strings import clip, one_line, web_addresses
from pathfinder.research.ledger.ledger import Ledger, ScoredClaim

# `[claim_3]`, or several in one pair of brackets.
CITATION = re.compile(r"\[\s*claim_\d+(?:\s*[,;]\s*claim_\d+)*\s*\]")
_CLAIM = re.compile(r"(?<![A-Za-z0-9_])claim_\d+")
_NUMBER = re.compile(
    r"(?<![A-Za-z0-9_.])(?:(?<![\w)%])([-+]))?[$€£₩]?(\d+(?:,\d{3}(?!\d))*(?:\.\d+)*)", re.ASCII
)
_SPELLED = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve"),
)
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
_SENTENCE_END = re.compile(r"(?<=[.!?。\]])\s+(?=[^\[a-z])")


@dataclass(frozen=True)
class Flag:
    # number, uncited, refuted, unverified, missing or address
    kind: str
    subject: str


@dataclass
class AnswerCheck:
    flags: list[Flag] = field(default_factory=list)
    citations: int = 0
    paragraphs: int = 0
    numbers: int = 0

    def failed(self, *kinds: str) -> int:
        return sum(flag.kind in kinds for flag in self.flags)


def cited(text: str) -> list[str]:
    """The claims named in brackets, in order."""
    return [name for group in re.findall(r"\[[^\[\]\n]*\]", text) for name in _CLAIM.findall(group)]


def numbers(text: str) -> list[str]:
    """The numbers in `text`, each with the sign that it was given, in one spelling."""
    plain = unicodedata.normalize("NFKC", re.sub(r"−|(?<![\w%])–(?=\d)", "-", text))
    found = []
    for sign, digits in _NUMBER.findall(plain):
        digits = digits.replace(",", "")
        found.append(sign + (f"{Decimal(digits).normalize():f}" if digits.count(".") == 1 else digits))
    return found


def unquoted_numbers(text: str, quotations: Iterable[str]) -> list[str]:
    """The numbers in `text` that no quotation has. A number with no sign matches either sign."""
    if not (used := numbers(text)):
        return []
    quoted = " \n ".join(quotations)
    spoken = set(re.findall("[a-z]+", quoted.lower()))
    there = {*numbers(quoted), *(str(value) for value, word in enumerate(_SPELLED) if word in spoken)}
    there |= {value.lstrip("+-") for value in there} | {f"+{value}" for value in there}
    return [value for value in dict.fromkeys(used) if value not in there]


def claim_numbers(one: ScoredClaim) -> list[str]:
    return unquoted_numbers(one.claim.statement, _quotations([one], "supports", "qualifies"))


def check_answer(ledger: Ledger, answer: str) -> AnswerCheck:
    check = AnswerCheck()
    weighed = ledger.scored_claims()
    sources = {evidence.source.partition("#")[0] for evidence in ledger.evidence.values()}
    for address in dict.fromkeys(web_addresses(answer)):
        if address.partition("#")[0] not in sources:
            check.flags.append(Flag("address", address))
    for paragraph in _paragraphs(answer):
        names = cited(paragraph)
        prose = re.sub(r"https?://\S+", "", _CLAIM.sub("", CITATION.sub("", paragraph)))
        if names or _is_finding(prose):
            check.paragraphs += 1
            check.flags += [] if names else [Flag("uncited", clip(one_line(paragraph), 100))]
        claims = [weighed[current] for name in names for current in ledger.resolve(name)]
        check.numbers += len(set(numbers(prose)))
        quotations = _quotations(claims, "supports", "qualifies", "rebuts")
        check.flags += [Flag("number", value) for value in unquoted_numbers(prose, quotations)]
        check.citations += len(names)
        check.flags += _misused(ledger, paragraph)
    return check


def _misused(ledger: Ledger, paragraph: str) -> Iterator[Flag]:
    for sentence in _SENTENCE_END.split(paragraph):
        for name in cited(sentence):
            standings = {ledger.scored_claims()[current].score.standing for current in ledger.resolve(name)}
            doubtful = sorted(standings & {"refuted", "unverified"})
            if not standings:
                yield Flag("missing", name)
            elif doubtful and not _DOUBT.search(sentence):
                yield Flag(doubtful[0], name)


def _quotations(claims: Iterable[ScoredClaim], *sides: str) -> Iterator[str]:
    for one in claims:
        for bearing in one.links:
            if bearing.side in sides and bearing.discounted != "struck":
                yield from (f"{quote.heading}\n{quote.whole}" for quote in bearing.evidence.checked)


def _paragraphs(answer: str) -> Iterator[str]:
    """Paragraphs, list items and table rows, without headings, code and list numbers."""
    from markdown_it import MarkdownIt

    row: list[str] = []
    tokens = MarkdownIt("commonmark", {"html": False}).enable("table").parse(answer)
    for opening, token in pairwise(tokens):
        if token.type == "inline" and opening.type == "paragraph_open":
            yield token.content
        elif token.type == "inline" and opening.type == "td_open":
            row.append(token.content)
        elif token.type == "tr_close" and row:
            yield " | ".join(row)
            row = []


def _is_finding(prose: str) -> bool:
    """A lead-in, a label, a question or one sentence on what wasn't found has nothing to cite."""
    prose = prose.strip(" *_")
    if _NOT_FOUND.search(prose) and len(_SENTENCE_END.split(prose)) == 1:
        return False
    return len(prose.encode()) >= 25 and not prose.endswith((":", "?", "：", "？"))
