"""One session's ledger in memory: its records, what they weigh, and which of them have changed."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip, is_korean, one_line
from pathfinder.documents import identity
from pathfinder.research.ledger import scope
from pathfinder.research.ledger.models import Agenda, Claim, Evidence, Hole, Link, seal
from pathfinder.research.ledger.scoring import STANDINGS, ClaimScore, ScoredLink, score_claim, score_link
from pathfinder.sessions.catalog import Session
from pathfinder.store import Document
from pathfinder.text.terms import likeness

AGENDA_FILE, ANSWER_FILE = "holes.json", "answer.md"


class ScoredClaim(NamedTuple):
    """A claim with all that bears on it."""

    claim: Claim
    links: list[ScoredLink]
    score: ClaimScore

    @property
    def conditions(self) -> list[str]:
        found = (b.link.condition for b in self.links if b.link.condition and not b.discounted)
        return list(dict.fromkeys([*self.claim.conditions, *found]))

    @property
    def full_statement(self) -> str:
        """The statement with its conditions."""
        conditions = self.conditions
        return f"{self.claim.statement} ({'; '.join(conditions)})" if conditions else self.claim.statement


_Input = tuple[Evidence, Link, int, bool]
# A step changes a few claims of hundreds, so each claim's last result is kept with what it was made from.
_last: dict[str, tuple[list[_Input], ScoredClaim]] = {}


def _weighed(claim: Claim, inputs: list[_Input]) -> ScoredClaim:
    earlier = _last.get(claim.id)
    if earlier and earlier[1].claim is claim and earlier[0] == inputs:
        return earlier[1]
    bearings = [
        score_link(evidence, _in_force(link, claim), work, struck) for evidence, link, work, struck in inputs
    ]
    result = ScoredClaim(claim, bearings, score_claim(bearings))
    _last[claim.id] = (inputs, result)
    return result


def _in_force(link: Link, claim: Claim) -> Link:
    """The link, without its audit if that was of another wording."""
    lapsed = link.audited and link.audited != seal(claim.statement)
    return Link(link.claim, link.verdict, link.condition) if lapsed else link


@dataclass
class Ledger:
    session: Session
    state: Document
    agenda: Agenda
    claims: dict[str, Claim] = field(default_factory=dict)
    evidence: dict[str, Evidence] = field(default_factory=dict)
    # The model's answer; its header has the iteration at which it was written.
    answer: Document | None = None
    # Ids of the claims and evidence whose files must be written.
    touched: set[str] = field(default_factory=set)
    _weighed: dict[str, ScoredClaim] | None = None

    @property
    def question(self) -> str:
        return str(self.state.meta["question"])

    @property
    def status(self) -> str:
        return str(self.state.meta["status"])

    @property
    def budget(self) -> int:
        return int(self.state.meta.get("budget", 0))

    @property
    def left(self) -> int:
        return max(0, self.budget - self.agenda.iteration)

    @property
    def korean(self) -> bool:
        return is_korean(self.question)

    def state_list(self, key: str) -> list[str]:
        """One of the session's lists: `sources`, `allow`, `deny` or `struck`."""
        return list(self.state.meta.get(key, ()))

    def set(self, **keys: Any) -> None:
        self.state = self.state.changed(**keys)
        if "struck" in keys:
            self._weighed = None
            self.touched.update(self.claims)

    def put(self, record: Claim | Evidence) -> None:
        if isinstance(record, Claim):
            self.claims[record.id] = record
        else:
            earlier = self.evidence[record.id].links if record.id in self.evidence else ()
            self.touched.update(link.claim for link in (*earlier, *record.links))
            self.evidence[record.id] = record
        self.touched.add(record.id)
        self._weighed = None

    def ask(self, kind: str, question: str, **fields: Any) -> Hole:
        hole = Hole(
            self.agenda.new_id("hole"), kind, one_line(question), asked=self.agenda.iteration, **fields
        )
        self.agenda.pending.append(hole)
        return hole

    def current(self) -> list[Claim]:
        return [claim for claim in self.claims.values() if not claim.replaced_by]

    def resolve(self, name: str) -> list[str]:
        """The current claims that `name` stands for after any merges and splits."""
        found, seen, waiting = [], set(), [name]
        while waiting:
            claim = self.claims.get(waiting.pop(0))
            if claim and claim.id not in seen:
                seen.add(claim.id)
                waiting += claim.replaced_by
                found += [] if claim.replaced_by else [claim.id]
        return found

    def one_claim(self, name: str, about: str = "") -> str:
        """The single current claim that `name` stands for. `about` helps to suggest another."""
        found = self.resolve(name)
        if len(found) == 1:
            return found[0]
        if found:
            raise Refusal(f"{name} was split into {', '.join(found)}. Name one of those.")
        nearest = max(self.current(), key=lambda claim: likeness(about, claim.statement), default=None)
        hint = f'Nearest: {nearest.id} "{clip(nearest.statement, 100)}"' if nearest else "There is none yet."
        raise Refusal(f'no claim "{clip(name, 40)}". {hint}')

    def is_struck(self, evidence: Evidence) -> bool:
        rules = self.state.meta.get("struck", ())
        if any(identity.address_key(rule) in evidence.works for rule in rules if identity.is_web(rule)):
            return True
        return any(scope.covers(rules, name) for name in (evidence.source, evidence.final_address) if name)

    def works(self) -> dict[str, int]:
        """For each piece of evidence, the number of the work that it quotes."""
        distinct: dict[tuple[tuple[str, ...], str], int] = {}
        marks = [
            distinct.setdefault((e.works or (e.source,), e.fingerprint), len(distinct))
            for e in self.evidence.values()
        ]
        groups = identity.group(list(distinct))
        return dict(zip(self.evidence, map(groups.__getitem__, marks), strict=True))

    def scored_claims(self) -> dict[str, ScoredClaim]:
        """Every current claim by id, strongest first."""
        if self._weighed is None:
            inputs: dict[str, list[_Input]] = {claim.id: [] for claim in self.current()}
            striking = bool(self.state.meta.get("struck"))
            for name, work in self.works().items():
                evidence = self.evidence[name]
                struck = striking and self.is_struck(evidence)
                for link in evidence.links:
                    if link.claim in inputs:
                        inputs[link.claim].append((evidence, link, work, struck))
            every = [_weighed(self.claims[name], found) for name, found in inputs.items()]
            every.sort(key=lambda one: (-one.score.tenths, STANDINGS.index(one.score.standing)))
            self._weighed = {one.claim.id: one for one in every}
        return self._weighed

    def relink(self, bearing: ScoredLink, link: Link) -> None:
        """Put `link` in place of the one that `bearing` stands for."""
        evidence = self.evidence[bearing.evidence.id]
        claim = self.claims[link.claim]
        links = tuple(link if _in_force(old, claim) == bearing.link else old for old in evidence.links)
        self.put(replace(evidence, links=links))

    def verified(self, holes: Iterable[Hole]) -> frozenset[str]:
        """The claims at which a verify hole among `holes` is aimed."""
        aimed = (hole.target_claim for hole in holes if hole.type == "verify")
        return frozenset(name for target in aimed for name in self.resolve(target))
