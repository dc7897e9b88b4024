"""The report as plain data. It is the JSON report, and every other format is drawn from it."""

from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime

from pathfinder.core import clock
from pathfinder.documents import identity
from pathfinder.research.ledger import agenda
from pathfinder.research.ledger.ledger import Ledger, ScoredClaim
from pathfinder.research.ledger.models import Evidence, Quote
from pathfinder.research.ledger.scoring import STANDINGS, ScoredLink, is_primary
from pathfinder.research.report import checks
from pathfinder.research.report.checks import AnswerCheck, Flag
from pathfinder.store import FORMAT, Json
from pathfinder.text.labels import words


def build(ledger: Ledger) -> Json:
    label = words(ledger.korean)
    sources = _sources(ledger)
    countered = ledger.verified(ledger.agenda.explored)
    ordered = sorted(ledger.scored_claims().values(), key=lambda one: STANDINGS.index(one.score.standing))
    claims = [_claim(one, one.claim.id in countered, sources, label) for one in ordered]
    answer = ledger.answer.body.strip() if ledger.answer else ""
    checked = checks.check_answer(ledger, answer)
    return {
        "format": FORMAT,
        "session": ledger.session.id,
        "question": ledger.question,
        "language": "ko" if ledger.korean else "en",
        "status": ledger.status,
        "stop_reason": ledger.state.meta.get("stop_reason"),
        "iteration": ledger.agenda.iteration,
        "budget": ledger.budget,
        "cost": ledger.state.meta.get("cost", 0),
        "updated_at": ledger.state.meta.get("updated_at", ""),
        "answer": answer,
        "answer_iteration": ledger.answer.meta["iteration"] if ledger.answer else None,
        "flags": [flag_json(flag, label) for flag in checked.flags],
        "checks": _tally(ledger, claims, checked),
        "claims": claims,
        "replaced": {
            name: ledger.resolve(name) for name, claim in ledger.claims.items() if claim.replaced_by
        },
        "evidence": [_evidence(evidence, sources) for evidence in ledger.evidence.values()],
        "unjudged": [e.id for e in ledger.evidence.values() if not e.links and not ledger.is_struck(e)],
        "sources": list(sources.values()),
        "gaps": [
            {"id": hole.id, "question": hole.question, "explored": bool(hole.iteration)}
            for hole in (*ledger.agenda.pending, *agenda.open_gaps(ledger.agenda))
        ],
        "growth": _growth(ledger),
        "import_notes": ledger.state_list("imported"),
    }


def flag_json(flag: Flag, label: Mapping[str, str]) -> Json:
    return {
        "kind": flag.kind,
        "subject": flag.subject,
        "text": label[f"flag_{flag.kind}"].format(flag.subject),
    }


def _sources(ledger: Ledger) -> dict[str, Json]:
    """The bibliography by address, numbered in the order of first use."""
    sources: dict[str, Json] = {}
    first_of_work: dict[int, int] = {}
    today = datetime.now(UTC)
    for name, work in ledger.works().items():
        evidence = ledger.evidence[name]
        earlier = sources.get(evidence.source)
        if earlier and earlier["fetched_at"] >= evidence.fetched_at:
            continue
        position = earlier["n"] if earlier else len(sources) + 1
        published = clock.parse((evidence.published + "-01-01")[:10])
        sources[evidence.source] = {
            "n": position,
            "address": evidence.source,
            "title": evidence.title or evidence.source,
            "authors": list(evidence.authors),
            "site": evidence.site,
            "publisher": identity.publisher(evidence.final_address or evidence.source),
            "published": evidence.published,
            "age_days": max(0, (today - published).days) if published else None,
            "fetched_at": evidence.fetched_at,
            "sha256": evidence.sha256,
            "source_type": evidence.source_type,
            "abstract_only": evidence.abstract_only,
            "works": list(evidence.works),
            # The number of the first source that is the same work: its own, unless it is a copy.
            "work": first_of_work.setdefault(work, position),
            "struck": ledger.is_struck(evidence),
        }
    return sources


def _claim(one: ScoredClaim, countered: bool, sources: Mapping[str, Json], label: Mapping[str, str]) -> Json:
    # Copies of one work have one publisher, whoever carries them.
    behind = {
        b.work: b.evidence.source for b in reversed(one.links) if b.side == "supports" and not b.discounted
    }
    return {
        "id": one.claim.id,
        "statement": one.claim.statement,
        **one.score.fields(),
        "conditions": one.conditions,
        "supporting_works": one.score.supporting,
        "rebutting_works": one.score.rebutting,
        "publishers": sorted({sources[address]["publisher"] for address in behind.values()}),
        "counter_searched": countered,
        "iteration": one.claim.iteration,
        "history": list(one.claim.history),
        "flags": [flag_json(Flag("number", value), label) for value in checks.claim_numbers(one)],
        "evidence": [_bearing(bearing) for bearing in one.links],
    }


def _bearing(bearing: ScoredLink) -> Json:
    return {
        "id": bearing.evidence.id,
        "verdict": bearing.link.verdict,
        "side": bearing.side,
        "condition": bearing.link.condition,
        "holds": bearing.link.holds,
        "reason": bearing.link.reason,
        "discounted": bearing.discounted,
    }


def _evidence(evidence: Evidence, sources: Mapping[str, Json]) -> Json:
    return {
        "id": evidence.id,
        "source": sources[evidence.source]["n"],
        "address": evidence.source,
        "source_type": evidence.source_type,
        "authority": evidence.authority,
        "primary": is_primary(evidence),
        "summary": evidence.summary,
        "iteration": evidence.iteration,
        "note": evidence.note,
        "quotes": [_quote(quote) for quote in evidence.quotes],
    }


def _quote(quote: Quote) -> Json:
    fields = {key: getattr(quote, key) for key in Quote.__dataclass_fields__ if key != "seal"}
    return fields | {"sentence": quote.whole, "checked": bool(quote.seal)}


def _tally(ledger: Ledger, claims: list[Json], answer: AnswerCheck) -> list[Json]:
    quotes = [quote for evidence in ledger.evidence.values() for quote in evidence.quotes or (Quote(""),)]
    links = [
        link for claim in claims for link in claim["evidence"] if link["discounted"] in ("", "failed_audit")
    ]
    counts = {
        "quotes": (sum(not quote.seal for quote in quotes), len(quotes)),
        "audits": (sum(not link["holds"] for link in links), len(links)),
        "claim_numbers": (sum(bool(claim["flags"]) for claim in claims), len(claims)),
        "citations": (answer.failed("refuted", "unverified", "missing"), answer.citations),
        "paragraphs": (answer.failed("uncited"), answer.paragraphs),
        "answer_numbers": (answer.failed("number"), answer.numbers),
    }
    return [{"check": name, "passed": total - bad, "total": total} for name, (bad, total) in counts.items()]


def _growth(ledger: Ledger) -> list[Json]:
    """How many claims and pieces of evidence there were after each iteration."""
    claims = Counter(claim.iteration for claim in ledger.current())
    evidence = Counter(item.iteration for item in ledger.evidence.values())
    questions = {hole.iteration: hole.question for hole in ledger.agenda.explored}
    rows: list[Json] = []
    for iteration in range(ledger.agenda.iteration + 1):
        before = rows[-1] if rows else {"claims": 0, "evidence": 0}
        counts = {
            "claims": before["claims"] + claims[iteration],
            "evidence": before["evidence"] + evidence[iteration],
        }
        rows.append({"iteration": iteration, **counts, "question": questions.get(iteration, "")})
    return rows
