"""Entering verified findings in a ledger, without making the same claim or evidence twice."""

from collections import defaultdict
from dataclasses import replace

from pathfinder.core.strings import clip, one_line
from pathfinder.documents.head.statuses import is_retracted
from pathfinder.research.cycle import source_details
from pathfinder.research.cycle.submission import EvidenceSubmission, Verdict
from pathfinder.research.ledger.binding import Binding, binding_of
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.ledger.models import (
    SUPPORTING,
    Claim,
    Evidence,
    Link,
    id_number,
    normalize_statement,
)
from pathfinder.research.ledger.scoring import MIN_AUTHORITY
from pathfinder.store import Json
from pathfinder.text.negation import negations
from pathfinder.text.terms import similarity, term_set
from pathfinder.verify.numbers import find_numbers

_NEARLY_THE_SAME = 0.6


class FindingRecorder:
    """Enters one step's findings in order, and collects what became of each in `results`."""

    def __init__(self, ledger: Ledger, unseen_from: int) -> None:
        """Claims numbered `unseen_from` and above were made after this step's worker was briefed."""
        self.ledger = ledger
        self.results: list[Json] = []
        self.skipped: list[Json] = []
        self.new_evidence_count = 0
        claims = ledger.current_claims()
        self._claim_by_finding: dict[str, str] = {}
        self._claim_by_statement = {normalize_statement(claim.statement): claim.id for claim in claims}
        self._unseen_claims = {claim.id for claim in claims if id_number(claim.id) >= unseen_from}
        self._evidence_by_source: dict[str, list[str]] = defaultdict(list)
        for evidence in ledger.evidence.values():
            self._evidence_by_source[evidence.source].append(evidence.id)

    def resolve_claim(self, name: str, about: str) -> str:
        """Return the current id of a claim that is named by id, or as `findings[0]` of this same step."""
        return self.ledger.resolve_one(self._claim_by_finding.get(name, name), about)

    def claim_of(self, position: str) -> str | None:
        """Return the id of the claim that a finding of this step, such as `findings[0]`, was linked to."""
        return self._claim_by_finding.get(position)

    def add(self, position: int, finding: EvidenceSubmission, evidence: Evidence | None) -> None:
        """Link a finding's evidence to its claim, making the claim if it is new. None records a skip."""
        if evidence is None:
            reason = finding.reason or f"authority below {MIN_AUTHORITY}"
            skip = {"source": finding.source, "reason": one_line(reason)}
            self.skipped.append(skip)
            self.results.append({"verdict": Verdict.SKIP.value, **skip})
            return
        result: Json = {"verdict": finding.verdict.value}
        if finding.verdict is Verdict.NEW:
            result |= self._add_claim(one_line(finding.statement), evidence)
        else:
            result["claim"] = self.resolve_claim(finding.claim, finding.summary or finding.quote)
        self._claim_by_finding[f"findings[{position}]"] = result["claim"]
        condition = one_line(finding.condition) if finding.verdict is Verdict.QUALIFIES else ""
        result |= self._add_evidence(
            evidence, self.ledger.claims[result["claim"]].link(result["verdict"], condition)
        )
        self.results.append(result)

    def _add_claim(self, statement: str, evidence: Evidence) -> Json:
        """Make a claim of the statement, or turn the finding into support for one that already says it."""
        key = normalize_statement(statement)
        if existing := self._claim_by_statement.get(key) or self._concurrent_claim(statement, evidence):
            return {
                "verdict": Verdict.SUPPORTS.value,
                "claim": existing,
                "note": f"{existing} already says this",
            }
        others = self.ledger.current_claims()
        nearest = max(others, key=lambda other: similarity(statement, other.statement), default=None)
        claim = Claim(self.ledger.agenda.new_id("claim"), statement, self.ledger.agenda.iteration)
        self.ledger.put(claim)
        self._claim_by_statement[key] = claim.id
        result = {"claim": claim.id}
        if nearest and similarity(statement, nearest.statement) >= _NEARLY_THE_SAME:
            result["similar_to"] = nearest.id
            result["note"] = (
                f'nearly repeats {nearest.id} "{clip(nearest.statement, 160)}"; they can be merged'
            )
        return result

    def _concurrent_claim(self, statement: str, evidence: Evidence) -> str | None:
        """Find a claim that another worker has just made from the same sentence, in nearly the same words."""
        if not self._unseen_claims:
            return None
        sentences = {quote.whole for quote in evidence.checked}
        for other in self.ledger.evidence.values():
            for link in other.links:
                if link.claim not in self._unseen_claims or link.verdict not in SUPPORTING:
                    continue
                same_sentence = any(quote.whole in sentences for quote in other.checked)
                if same_sentence and _are_equivalent(statement, self.ledger.claims[link.claim].statement):
                    return link.claim
        return None

    def _add_evidence(self, evidence: Evidence, link: Link) -> Json:
        """Store the evidence with its link, unless the ledger already has the same."""
        others = [self.ledger.evidence[name] for name in self._evidence_by_source[evidence.source]]
        for other in others:
            evidence = source_details.inherit(evidence, other)
            if (completed := source_details.inherit(other, evidence)) is not other:
                self.ledger.put(completed)
        key = _duplicate_key(evidence, link)
        claim = self.ledger.claims[link.claim]
        for other in others:
            same = (old for old in other.links if old.claim == claim.id and _duplicate_key(other, old) == key)
            if any(binding_of(other.id, old, claim) is not Binding.FOREIGN for old in same):
                return {"evidence": other.id, "repeated": True}
        unjudged_id = next((other.id for other in others if _is_unjudged_copy(other, evidence)), None)
        name = unjudged_id or self.ledger.agenda.new_id("ev")
        self.ledger.put(replace(evidence, id=name, links=(link,), iteration=self.ledger.agenda.iteration))
        self._evidence_by_source[evidence.source].append(name)
        if not evidence.checked:
            return {"evidence": name, "unverified": evidence.note}
        self.new_evidence_count += 1
        if is_retracted(evidence.status):
            return {"evidence": name, "no_weight": "the work was retracted"}
        return {"evidence": name}


def _is_unjudged_copy(other: Evidence, evidence: Evidence) -> bool:
    """Tell whether `other` is the same passage as `evidence`, gathered without a model and not yet linked."""
    if other.links or not (other.checked and evidence.checked):
        return False
    gathered, judged = other.checked[0].whole, evidence.checked[0].whole
    return judged in gathered or gathered in judged


def _duplicate_key(evidence: Evidence, link: Link) -> tuple[object, ...]:
    """Return what two findings on one claim and source must share to count as the same finding."""
    side = Verdict.SUPPORTS if link.verdict in SUPPORTING else link.verdict
    sentences = tuple(quote.whole for quote in evidence.quotes)
    condition = link.condition if side == Verdict.QUALIFIES else ""
    source = (evidence.snapshot, evidence.source_type, evidence.authority, bool(evidence.checked))
    return (side, condition, sentences, source)


def _are_equivalent(first: str, second: str) -> bool:
    """Tell whether one statement only adds a word or two to the other, changing no number or negation."""
    if find_numbers(first) != find_numbers(second):
        return False
    if len(negations(first)) != len(negations(second)):
        return False
    shorter, longer = sorted((term_set(first), term_set(second)), key=len)
    return shorter <= longer and similarity(first, second) >= _NEARLY_THE_SAME
