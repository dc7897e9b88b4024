"""The verdict on each sentence of an answer, from its stored judgement and from what code flags in it.

A judgement is stored with a seal of the evidence that its auditor saw. So when a claim is edited, or a source
is refreshed or struck, exactly the sentences that rest on it become `unchecked`.
"""

import hashlib
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pathfinder.research.answer import checks, citations
from pathfinder.research.answer.flags import Flag
from pathfinder.research.ledger.audit import Judgement
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.ledger.scoring import ScoredLink
from pathfinder.text.labels import labels
from pathfinder.text.truncate import size
from pathfinder.verify.statements import Statement
from pathfinder.verify.verdicts import SentenceVerdict

# An auditor is shown this much. Long sentences are divided, but a longer table cell cannot pass.
MAX_SENTENCE_BYTES = 5000
# An auditor who sees a sentence's evidence knows better than these flags do.
_FLAGS_THAT_AN_AUDIT_SETTLES = ("uncited", "unchecked_quotation")
# The writer's own reasoning may assume numbers and work them out, and a signpost may give a date.
_FLAGS_THAT_REASONING_SETTLES = ("number",)


@dataclass(frozen=True)
class Sentence:
    """A sentence, table cell or heading of an answer, with the claims that it rests on and its verdict."""

    id: str
    statement: Statement
    # The claims that it cites or, if it cites none, those that its paragraph or row cites.
    claims: list[str]
    # Equal for sentences with the same words in the same setting.
    words_key: str
    # Equal only if they also rest on the same claims. "Yes" may stand beside different citations.
    key: str
    # A checksum of its evidence as that is now.
    seal: str
    # None until an auditor has judged it on that evidence.
    judgement: Judgement | None
    flags: list[Flag]
    verdict: SentenceVerdict
    reason: str

    @property
    def needs_mending(self) -> bool:
        """Whether the audit found a fault in it that the writer can mend."""
        return self.verdict.is_mismatch or self.verdict is SentenceVerdict.UNCITED


def judged_sentences(ledger: Ledger, answer: str) -> list[Sentence]:
    """Split an answer into sentences, cells and headings, and give each its verdict as things stand."""
    statements = citations.split_answer(answer)
    flags = sorted(checks.check_answer(ledger, answer).flags, key=lambda flag: flag.start)
    starts = [flag.start for flag in flags]
    sentences = []
    for position, claims in enumerate(citations.claims_behind(ledger, statements)):
        statement = statements[position]
        setting = (statement.heading, statement.lead_in, statement.row, statement.column)
        key = words_key = _digest(statement.text, *setting)
        if not citations.cited_claims(statement.text):
            key = _digest(words_key, *claims)
        seal = _evidence_seal(ledger, claims)
        stored = ledger.audit.judgements.get(key) or ledger.audit.judgements.get(words_key)
        judgement = stored if stored and _still_holds(stored, statement, seal) else None
        own_flags = flags[bisect_left(starts, statement.start) : bisect_left(starts, statement.end)]
        own_flags = _unsettled_flags(own_flags, judgement)
        verdict, reason = _verdict(ledger, claims, judgement, own_flags)
        if verdict.is_sound and size(statement.text) > MAX_SENTENCE_BYTES:
            verdict, reason = SentenceVerdict.PARTLY, labels(ledger.language)["too_long_to_audit"]
        if stored and not judgement:
            reason = labels(ledger.language)["evidence_changed"]
        name = f"s{position + 1}"
        sentences.append(
            Sentence(name, statement, claims, words_key, key, seal, judgement, own_flags, verdict, reason)
        )
    return sentences


def awaiting_audit(sentences: Iterable[Sentence]) -> list[Sentence]:
    """Return the sentences that have no judgement. One that stands twice is listed once."""
    waiting: dict[str, Sentence] = {}
    for sentence in sentences:
        if sentence.judgement is None:
            waiting.setdefault(sentence.key, sentence)
    return list(waiting.values())


def links_of(ledger: Ledger, claims: Iterable[str]) -> list[ScoredLink]:
    """Return the links to evidence of all these claims."""
    return [link for name in claims for link in ledger.scored_claims()[name].links]


def _evidence_seal(ledger: Ledger, claims: Sequence[str]) -> str:
    """Return a checksum of all that a verdict on a sentence with these claims depends on."""
    parts = [ledger.scored_claims()[name].full_statement for name in claims]
    for link in links_of(ledger, claims):
        parts += [link.side, link.discounted, link.evidence.note, link.evidence.status]
        parts += [quote.whole for quote in link.evidence.checked]
    return _digest(*parts)


def _digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:16]


def _still_holds(judgement: Judgement, statement: Statement, seal: str) -> bool:
    """Tell whether a stored judgement applies. One that never rested on evidence can't lapse with it."""
    if judgement.seal == seal:
        return True
    rests_on_nothing = judgement.verdict in (SentenceVerdict.NO_CLAIM, SentenceVerdict.REASONING)
    return rests_on_nothing and not citations.cited_claims(statement.text)


def _unsettled_flags(flags: list[Flag], judgement: Judgement | None) -> list[Flag]:
    if judgement is None:
        return flags
    settled: tuple[str, ...] = _FLAGS_THAT_AN_AUDIT_SETTLES
    if judgement.verdict in (SentenceVerdict.REASONING, SentenceVerdict.NO_CLAIM):
        settled += _FLAGS_THAT_REASONING_SETTLES
    return [flag for flag in flags if flag.kind not in settled]


def _verdict(
    ledger: Ledger, claims: Sequence[str], judgement: Judgement | None, flags: Sequence[Flag]
) -> tuple[SentenceVerdict, str]:
    """Return a sentence's verdict and its reason. Code overrules an auditor who passes what it can't."""
    label = labels(ledger.language)
    if judgement is None:
        return SentenceVerdict.UNCHECKED, ""
    links = links_of(ledger, claims)
    nothing_was_read = bool(links) and not any(link.evidence.checked for link in links)
    if nothing_was_read and judgement.verdict in (SentenceVerdict.SUPPORTED, SentenceVerdict.UNSUPPORTED):
        return SentenceVerdict.UNREADABLE, links[0].evidence.note
    if not judgement.verdict.is_sound:
        return judgement.verdict, judgement.reason
    if judgement.verdict is SentenceVerdict.SUPPORTED and not claims:
        return SentenceVerdict.UNCITED, label["cites_nothing"]
    if judgement.verdict is SentenceVerdict.SUPPORTED and all(link.discounted for link in links):
        return SentenceVerdict.UNSUPPORTED, label["evidence_has_no_weight"]
    if flags:
        return SentenceVerdict.PARTLY, "; ".join(flag.describe(label, with_place=False) for flag in flags)
    return judgement.verdict, judgement.reason
