"""One session's ledger in memory: its records, their scores, and which of them have changed."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from pathfinder.core.addresses import is_web
from pathfinder.core.errors import Problem, Refusal
from pathfinder.core.strings import clip, one_line
from pathfinder.documents import identity
from pathfinder.documents.head.statuses import is_retracted
from pathfinder.research.ledger import scope
from pathfinder.research.ledger.audit import Audit
from pathfinder.research.ledger.binding import Binding, binding_of
from pathfinder.research.ledger.depth import DEFAULT_WORKERS, DEPTHS, Depth
from pathfinder.research.ledger.models import Agenda, Claim, Evidence, Hole, Link, checksum
from pathfinder.research.ledger.scoring import (
    CLAIM_EDITED,
    STANDINGS,
    ClaimScore,
    ScoredLink,
    discount_superseded,
    score_claim,
    score_link,
)
from pathfinder.sessions.catalog import Session
from pathfinder.store import Document
from pathfinder.text.labels import Language
from pathfinder.text.terms import similarity

AGENDA_FILE, ANSWER_FILE = "holes.json", "answer.md"


class ScoredClaim(NamedTuple):
    """A claim with its links to evidence, and the score that they add up to."""

    claim: Claim
    links: list[ScoredLink]
    score: ClaimScore

    @property
    def conditions(self) -> list[str]:
        """The claim's own conditions, followed by those of the evidence that counts."""
        conditions = list(self.claim.conditions)
        for scored_link in self.links:
            if scored_link.link.condition and not scored_link.discounted:
                conditions.append(scored_link.link.condition)
        return list(dict.fromkeys(conditions))

    @property
    def full_statement(self) -> str:
        """The statement, with its conditions in parentheses."""
        if conditions := self.conditions:
            return f"{self.claim.statement} ({'; '.join(conditions)})"
        return self.claim.statement


# What a link's score depends on: its evidence, itself, the number of its work, and why that is ruled out.
_LinkInput = tuple[Evidence, Link, int, str]
# A step changes a few claims of hundreds, so each claim's last score is kept with what it was made from.
_score_cache: dict[str, tuple[list[_LinkInput], ScoredClaim]] = {}


def _score(claim: Claim, inputs: list[_LinkInput]) -> ScoredClaim:
    if claim.id in _score_cache:
        cached_inputs, cached = _score_cache[claim.id]
        if cached.claim is claim and cached_inputs == inputs:
            return cached
    links = []
    for evidence, link, work, ruled_out in inputs:
        binding = binding_of(evidence.id, link, claim)
        scored_link = score_link(evidence, _without_stale_audit(link, claim), work, ruled_out)
        if binding is Binding.EDITED and not scored_link.discounted:
            scored_link = scored_link._replace(discounted=CLAIM_EDITED)
        if binding is not Binding.FOREIGN:
            links.append(scored_link)
    links = discount_superseded(links)
    scored = ScoredClaim(claim, links, score_claim(links))
    _score_cache[claim.id] = (inputs, scored)
    return scored


def _without_stale_audit(link: Link, claim: Claim) -> Link:
    """Drop the link's audit if the claim has been reworded since."""
    if link.audited and link.audited != checksum(claim.statement):
        return link.without_audit()
    return link


@dataclass
class Ledger:
    """A session's claims, evidence, agenda and answer. Changes stay in memory until they are saved."""

    session: Session
    state: Document
    agenda: Agenda
    claims: dict[str, Claim] = field(default_factory=dict)
    evidence: dict[str, Evidence] = field(default_factory=dict)
    # The model's answer; its header has the iteration at which it was written.
    answer: Document | None = None
    audit: Audit = field(default_factory=Audit)
    # Ids of the claims and evidence whose files must be written.
    changed_ids: set[str] = field(default_factory=set)
    _scored: dict[str, ScoredClaim] | None = None

    @property
    def question(self) -> str:
        return str(self.state.meta["question"])

    @property
    def status(self) -> str:
        return str(self.state.meta["status"])

    @property
    def is_finished(self) -> bool:
        """Whether the research is completed, or was when the follow-up question in hand was asked."""
        follow_up = self.audit.open_follow_up
        return (follow_up.resume_status if follow_up else self.status) == "completed"

    @property
    def budget(self) -> int:
        return int(self.state.meta.get("budget", 0))

    @property
    def iterations_left(self) -> int:
        return max(0, self.budget - self.agenda.iteration)

    @property
    def depth(self) -> Depth | None:
        """The session's depth. A session with none has no review, and its answer is not audited."""
        return DEPTHS.get(self.state.meta.get("depth", ""))

    @property
    def worker_count(self) -> int:
        """How many workers the session runs side by side."""
        return int(self.state.meta.get("parallel", DEFAULT_WORKERS if self.depth else 1))

    @property
    def awaits_review(self) -> bool:
        """Whether the session's answer is still to be reviewed."""
        return self.depth is not None and self.depth.has_review and not self.audit.reviewed

    @property
    def answer_text(self) -> str:
        """The answer in Markdown, or an empty string if there is none yet."""
        return self.answer.body.strip() if self.answer else ""

    @property
    def language(self) -> Language:
        """The language of the fixed words in the session's files and reports."""
        return Language.of(self.question)

    def state_list(self, key: str) -> list[str]:
        """Return one of the session's lists: `sources`, `allow`, `deny` or `struck`."""
        return list(self.state.meta.get(key, ()))

    def set(self, **keys: Any) -> None:
        """Change keys in the header of `session.md`."""
        self.state = self.state.changed(**keys)
        if "struck" in keys:
            self._scored = None
            self.changed_ids.update(self.claims)

    def put(self, record: Claim | Evidence) -> None:
        """Add a claim or a piece of evidence, or replace the one with the same id."""
        if isinstance(record, Claim):
            self.claims[record.id] = record
        else:
            earlier = self.evidence[record.id].links if record.id in self.evidence else ()
            self.changed_ids.update(link.claim for link in (*earlier, *record.links))
            self.evidence[record.id] = record
        self.changed_ids.add(record.id)
        self._scored = None

    def add_hole(self, kind: str, question: str, **fields: Any) -> Hole:
        """Add a pending hole of this type to the agenda, and return it."""
        hole = Hole(
            self.agenda.new_id("hole"), kind, one_line(question), asked=self.agenda.iteration, **fields
        )
        self.agenda.pending.append(hole)
        return hole

    def current_claims(self) -> list[Claim]:
        """Return the claims that no merge or split has replaced."""
        return [claim for claim in self.claims.values() if not claim.replaced_by]

    def resolve(self, name: str) -> list[str]:
        """Return the ids of the current claims that an id stands for, following merges and splits."""
        current_ids, seen, waiting = [], set(), [name]
        while waiting:
            claim = self.claims.get(waiting.pop(0))
            if claim and claim.id not in seen:
                seen.add(claim.id)
                waiting += claim.replaced_by
                if not claim.replaced_by:
                    current_ids.append(claim.id)
        return current_ids

    def resolve_one(self, name: str, about: str = "") -> str:
        """Return the id of the one current claim that `name` stands for, or refuse.

        If there is no such claim, the refusal suggests the claim whose words are nearest to `about`.
        """
        current_ids = self.resolve(name)
        if len(current_ids) == 1:
            return current_ids[0]
        if current_ids:
            raise Refusal(
                Problem(
                    "split_claim", (), f"{name} was split into {', '.join(current_ids)}. Name one of those."
                )
            )
        nearest = max(
            self.current_claims(), key=lambda claim: similarity(about, claim.statement), default=None
        )
        hint = f'Nearest: {nearest.id} "{clip(nearest.statement, 100)}"' if nearest else "There is none yet."
        raise Refusal(Problem("unknown_claim", (), f'no claim "{clip(name, 40)}". {hint}'))

    def is_struck(self, evidence: Evidence) -> bool:
        """Tell whether the user has struck this evidence's source, or another copy of the same work."""
        rules = self.state.meta.get("struck", ())
        if any(identity.address_key(rule) in evidence.works for rule in rules if is_web(rule)):
            return True
        return any(scope.covers(rules, name) for name in (evidence.source, evidence.final_address) if name)

    def work_numbers(self) -> dict[str, int]:
        """Map each evidence id to a number that is the same for all evidence from one work."""
        distinct: dict[tuple[tuple[str, ...], str], int] = {}
        positions = [
            distinct.setdefault((e.works or (e.source,), e.fingerprint), len(distinct))
            for e in self.evidence.values()
        ]
        groups = identity.group(list(distinct))
        return dict(zip(self.evidence, map(groups.__getitem__, positions), strict=True))

    def scored_claims(self) -> dict[str, ScoredClaim]:
        """Return every current claim with its score, by id, strongest first."""
        if self._scored is None:
            inputs: dict[str, list[_LinkInput]] = {claim.id: [] for claim in self.current_claims()}
            any_struck = bool(self.state.meta.get("struck"))
            works = self.work_numbers()
            with_status = [evidence for evidence in self.evidence.values() if evidence.status]
            retracted = {works[evidence.id] for evidence in with_status if is_retracted(evidence.status)}
            for name, work in works.items():
                evidence = self.evidence[name]
                ruled_out = "retracted" if work in retracted else ""
                if any_struck and self.is_struck(evidence):
                    ruled_out = "struck"
                for link in evidence.links:
                    if link.claim in inputs:
                        inputs[link.claim].append((evidence, link, work, ruled_out))
            ranked = [_score(self.claims[name], links) for name, links in inputs.items()]
            ranked.sort(key=lambda scored: (-scored.score.tenths, STANDINGS.index(scored.score.standing)))
            self._scored = {scored.claim.id: scored for scored in ranked}
        return self._scored

    def replace_link(self, scored_link: ScoredLink, link: Link) -> None:
        """Replace one link of a piece of evidence with `link`."""
        evidence = self.evidence[scored_link.evidence.id]
        claim = self.claims[link.claim]
        links = tuple(
            link if _without_stale_audit(old, claim) == scored_link.link else old for old in evidence.links
        )
        self.put(replace(evidence, links=links))

    def foreign_links(self) -> list[tuple[Evidence, Link]]:
        """Return the links that were made for another claim than the one that now has their claim's id."""
        return [
            (evidence, link)
            for evidence in self.evidence.values()
            for link in evidence.links
            if link.claim in self.claims
            and binding_of(evidence.id, link, self.claims[link.claim]) is Binding.FOREIGN
        ]

    def verify_targets(self, holes: Iterable[Hole]) -> frozenset[str]:
        """Return the ids of the claims that the verify holes among `holes` are aimed at."""
        aimed = (hole.target_claim for hole in holes if hole.type == "verify")
        return frozenset(name for target in aimed for name in self.resolve(target))
