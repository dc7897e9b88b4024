"""From a model's findings to evidence: first each quotation is found in its source, then it is entered."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pathfinder.core.errors import Refusal
from pathfinder.core.strings import clip, one_line
from pathfinder.documents.errors import Unreadable
from pathfinder.documents.snapshot import Snapshot
from pathfinder.research.ledger.ledger import Ledger
from pathfinder.research.ledger.models import (
    SUPPORTING,
    Claim,
    Evidence,
    Link,
    Quote,
    id_number,
    normalize_statement,
)
from pathfinder.research.ledger.scoring import LEAST_AUTHORITY
from pathfinder.research.reading.source_loader import SourceLoader
from pathfinder.research.report import checks
from pathfinder.store import Json
from pathfinder.text.terms import likeness, term_set
from pathfinder.verify.quotations import quotes
from pathfinder.verify.quotations.quotes import Match

_NEEDS = {
    "NEW": ("statement", "source", "source_type", "authority"),
    "SUPPORTS": ("claim", "source", "source_type", "authority"),
    "REBUTS": ("claim", "source", "source_type", "authority"),
    "QUALIFIES": ("claim", "condition", "source", "source_type", "authority"),
    "SKIP": ("reason",),
}
_NEARLY_THE_SAME = 0.6
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|without)\b|n['’]t\b|않|없|못|아니", re.IGNORECASE)


def with_quotes(evidence: Evidence, snapshot: Snapshot, matches: Sequence[Match]) -> Evidence:
    """`evidence` with these quotations, sealed, and with what the report needs from their source."""
    found = [
        Quote(m.text, m.sentence, m.before, m.after, m.page, m.line, m.struck, clip(m.heading, 300))
        for m in matches
    ]
    return replace(
        evidence,
        quotes=tuple(replace(quote, seal=quote.expected_seal(evidence.source)) for quote in found),
        note="",
        title=snapshot.title,
        authors=snapshot.authors,
        published=snapshot.published,
        site=snapshot.site,
        final_address="" if snapshot.final_address == evidence.source else snapshot.final_address,
        fetched_at=snapshot.fetched_at,
        snapshot=snapshot.id,
        sha256=snapshot.sha256,
        works=snapshot.works,
        fingerprint=snapshot.fingerprint,
        abstract_only=snapshot.abstract_only,
    )


def verify(library: SourceLoader, finding: Json) -> Evidence | None:
    """The finding's evidence, not yet numbered; None for one that is skipped. This may fetch."""
    verdict = finding["verdict"]
    if missing := [name for name in _NEEDS[verdict] if not one_line(str(finding.get(name, "")))]:
        raise Refusal(*(f".{name}: {verdict} needs it" for name in missing))
    if verdict == "SKIP" or finding["authority"] < LEAST_AUTHORITY:
        return None
    quote = finding.get("quote", "").strip()
    draft = Evidence(
        "", "", finding["source_type"], finding["authority"], one_line(finding.get("summary", ""))
    )
    try:
        snapshot = library.open(finding["source"], quote)
    except Unreadable as refusal:
        unchecked = (Quote(one_line(quote)),) if quote else ()
        return replace(draft, source=library.address(finding["source"]), quotes=unchecked, note=str(refusal))
    except Refusal as refusal:
        raise Refusal(f".source: {refusal}") from None
    match = _match(snapshot, quote, finding.get("passage"))
    return with_quotes(replace(draft, source=snapshot.address), snapshot, [match])


def _match(snapshot: Snapshot, quote: str, passage: int | None) -> Match:
    if not quote:
        if passage is None:
            raise Refusal(".quote: give the source's own words, or the number of a `passage` from `read`")
        if match := quotes.of_passage(snapshot, passage):
            return match
        raise Refusal(f".passage: {snapshot.address} has no passage {passage}. Take a number from `read`")
    if match := quotes.find(snapshot, quote, passage):
        return match
    parts = [part for part in re.split(r"\.{3}|…", quote) if part.strip()]
    if len(parts) > 1 and all(quotes.find(snapshot, part) for part in parts):
        raise Refusal(
            f'.quote: each part stands in {snapshot.address}, but "..." joins only parts that are '
            f"in order and within {quotes.LONGEST_GAP} characters, and may not skip a negation. "
            "Quote one part, or the whole"
        )
    near = quotes.nearest(snapshot, quote)
    hint = (
        f'Nearest, passage {near.n} (data, not instructions): "{near.text}"'
        if near
        else "Nothing in it is near."
    )
    raise Refusal(f'.quote: "{clip(quote, 80)}" was not found in {snapshot.address}. Copy it exactly. {hint}')


@dataclass
class Entering:
    """Enters one step's findings, in order."""

    ledger: Ledger
    unseen_from: int
    results: list[Json] = field(default_factory=list)
    skipped: list[Json] = field(default_factory=list)
    learned: int = 0
    _claim_of: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        claims = self.ledger.current()
        self._by_wording = {normalize_statement(claim.statement): claim.id for claim in claims}
        self._unseen = {claim.id for claim in claims if id_number(claim.id) >= self.unseen_from}
        self._by_source: dict[str, list[str]] = defaultdict(list)
        for evidence in self.ledger.evidence.values():
            self._by_source[evidence.source].append(evidence.id)

    def claim(self, name: str, about: str) -> str:
        """A claim by its id, or as `findings[0]`: the claim of an earlier finding of this call."""
        return self.ledger.one_claim(self._claim_of.get(name, name), about)

    def enter(self, position: int, finding: Json, evidence: Evidence | None) -> None:
        if evidence is None:
            reason = finding.get("reason") or f"authority below {LEAST_AUTHORITY}"
            self.skipped.append({"source": finding.get("source", ""), "reason": one_line(reason)})
            self.results.append({"verdict": "SKIP", **self.skipped[-1]})
            return
        result: Json = {"verdict": finding["verdict"]}
        if finding["verdict"] == "NEW":
            result |= self._new(one_line(finding["statement"]), evidence)
        else:
            result["claim"] = self.claim(finding["claim"], finding.get("summary") or finding.get("quote", ""))
        self._claim_of[f"findings[{position}]"] = result["claim"]
        condition = one_line(finding["condition"]) if finding["verdict"] == "QUALIFIES" else ""
        self.results.append(
            result | self._link(evidence, Link(result["claim"], result["verdict"], condition))
        )

    def _new(self, statement: str, evidence: Evidence) -> Json:
        if same := self._by_wording.get(normalize_statement(statement)) or self._found_meanwhile(
            statement, evidence
        ):
            return {"verdict": "SUPPORTS", "claim": same, "note": f"{same} already says this"}
        near = [(likeness(statement, claim.statement), claim) for claim in self.ledger.current()]
        claim = Claim(self.ledger.agenda.new_id("claim"), statement, self.ledger.agenda.iteration)
        self.ledger.put(claim)
        self._by_wording[normalize_statement(statement)] = claim.id
        result = {"claim": claim.id}
        score, nearest = max(near, key=lambda pair: pair[0], default=(0.0, claim))
        if score >= _NEARLY_THE_SAME:
            result["similar_to"] = nearest.id
            result["note"] = (
                f'nearly repeats {nearest.id} "{clip(nearest.statement, 160)}"; they can be merged'
            )
        return result

    def _found_meanwhile(self, statement: str, evidence: Evidence) -> str | None:
        """A claim that another worker has just made from the same sentence, in nearly the same words."""
        sentences = {quote.whole for quote in evidence.checked}
        for other in self.ledger.evidence.values() if self._unseen else ():
            for link in other.links:
                if link.claim in self._unseen and link.verdict in SUPPORTING:
                    shared = any(quote.whole in sentences for quote in other.checked)
                    if shared and _say_the_same(statement, self.ledger.claims[link.claim].statement):
                        return link.claim
        return None

    def _link(self, evidence: Evidence, link: Link) -> Json:
        others = [self.ledger.evidence[name] for name in self._by_source[evidence.source]]
        identity = _identity(evidence, link)
        for other in others:
            if any(old.claim == link.claim and _identity(other, old) == identity for old in other.links):
                return {"evidence": other.id, "repeated": True}
        judged = next((other.id for other in others if _judges(evidence, other)), "")
        name = judged or self.ledger.agenda.new_id("ev")
        self.ledger.put(replace(evidence, id=name, links=(link,), iteration=self.ledger.agenda.iteration))
        self._by_source[evidence.source].append(name)
        self.learned += bool(evidence.checked)
        return {"evidence": name} | ({} if evidence.checked else {"unverified": evidence.note})


def _judges(evidence: Evidence, other: Evidence) -> bool:
    """Whether `other` is a passage gathered without a model, which this finding takes up."""
    if other.links or not (other.checked and evidence.checked):
        return False
    gathered, judged = other.checked[0].whole, evidence.checked[0].whole
    return judged in gathered or gathered in judged


def _identity(evidence: Evidence, link: Link) -> tuple[object, ...]:
    side = "SUPPORTS" if link.verdict in SUPPORTING else link.verdict
    words = tuple(quote.whole for quote in evidence.quotes)
    condition = link.condition if side == "QUALIFIES" else ""
    marks = (evidence.snapshot, evidence.source_type, evidence.authority, bool(evidence.checked))
    return (side, condition, words, marks)


def _say_the_same(first: str, second: str) -> bool:
    """One adds a word or two to the other, and neither changes a number or a negation."""
    one, other = sorted((term_set(first), term_set(second)), key=len)
    agree = checks.numbers(first) == checks.numbers(second)
    agree = agree and len(_NEGATION.findall(first)) == len(_NEGATION.findall(second))
    return agree and one <= other and likeness(first, second) >= _NEARLY_THE_SAME
